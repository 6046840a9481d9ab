import numpy as np
import pytest

INDEX = "int i = blockIdx.x * blockDim.x + t;"
GRID_STRIDE = "for (; i < n; i += gridDim.x * blockDim.x)"
#: Beyond the part of an array that is stored in the usual way.
COUNT = 2**20 + 2**16 + 5


@pytest.mark.parametrize(
    ("store", "width", "shift"),
    [
        ("o[i] = i", 1, 0),
        ("o[i + 3] = i", 1, 3),
        ("((int4*)o)[i] = make_int4(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3)", 4, 0),
    ],
)
def test_an_array_that_is_only_filled_is_streamed(run, kernel, c_of, store, width, shift):
    source, n = kernel("int n, int* o", f"{INDEX} {GRID_STRIDE} {store};"), COUNT // width
    assert "rc_store_streaming" in c_of(source)
    (got,) = run(source, 7, 64, n, np.full(COUNT + 9, -1, np.int32))
    want = np.full_like(got, -1)
    want[shift : shift + n * width] = np.arange(n * width)
    np.testing.assert_array_equal(got, want)


def test_the_array_may_be_a_field_of_an_argument(kernel, c_of):
    source = "struct S { long n; int* o; };" + kernel("S s", f"{INDEX} s.o[i] = i;")
    assert "RC_ARRAY(8)" in c_of(source)


@pytest.mark.parametrize(
    "body",
    [
        "o[i] += 1;",
        "for (int j = 0; j < n; ++j) o[i] = x[j];",
        "o[i] = 1; *(volatile int*)x = 1;",
        "o[i] = 1; __threadfence(); *x = 1;",
        "o[i] = 1; atomicExch(x, 1);",
    ],
)
def test_stores_that_are_read_repeated_or_published_are_not(kernel, c_of, body):
    assert "rc_store_streaming" not in c_of(kernel("int n, int* x, int* o", INDEX + body))
