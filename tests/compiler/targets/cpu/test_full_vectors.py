import numpy as np
import pytest

_STENCIL = "o[t] += x[t - 1] + 3 * x[t] + 5 * x[t + 1];"


@pytest.mark.parametrize("n", [2, 17, 40, 128])
def test_accesses_under_a_mask_have_a_copy_for_full_vectors(
    run, kernel, c_of, before_a_guard_page, n
):
    source = kernel("int n, int* x, int* o", f"if (t > 0 && t < n - 1) {_STENCIL}")
    x = before_a_guard_page(np.arange(n, dtype=np.int32) ** 2)
    (got,) = run(source, 1, 128, n, x.ctypes.data, np.ones(128, np.int32))
    assert got.tolist() == [1, *(1 + x[:-2] + 3 * x[1:-1] + 5 * x[2:])] + [1] * (129 - n)
    assert c_of(source).count("RC_IS_FULL") == 1


def test_code_that_always_has_full_vectors_is_not_copied(kernel, c_of):
    source = kernel("int* x, int* o", _STENCIL)
    assert "RC_IS_FULL" not in c_of(source)
    assert "RC_IS_FULL" in c_of(source, (50, 1, 1))


def test_a_large_kernel_is_copied_only_in_part(kernel, c_of):
    body = "".join(f"if (x[t] > {bound}) {_STENCIL}" for bound in range(0, 400, 2))
    assert 0 < c_of(kernel("int* x, int* o", body)).count("RC_IS_FULL") < 100
