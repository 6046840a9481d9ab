import numpy as np
import pytest


def test_a_local_array_with_one_index_for_all_lanes_is_contiguous(run, kernel, c_of):
    body = """int a[80] = {}; for (int i = 0; i < n; ++i) a[i] = i * o[t];
              __syncthreads(); for (int i = 1; i < n; ++i) o[t] += a[n - i] * i;"""
    source = kernel("int n, int* o", body)
    (got,) = run(source, 1, 64, 4, np.arange(64, dtype=np.int32))
    assert got.tolist() == list(range(0, 11 * 64, 11))
    assert not any(kind in c_of(source) for kind in ("strided", "indexed", "scattered"))


def test_a_cast_may_misalign_a_read_of_a_local(run, kernel):
    body = """int words[16]; for (int j = 0; j < 16; ++j) words[j] = 0x01010101 * (t + j);
              o[t] = *(int*)((char*)words + at);"""
    (got,) = run(kernel("int at, int* o", body), 1, 64, 5, np.zeros((64, 4), np.int8).view("i4"))
    assert got.view(np.int8).tolist() == [[t + 1, t + 1, t + 1, t + 2] for t in range(64)]


@pytest.mark.parametrize("other", ["a + 40", "b", "o + 64 + 40 * t"])
def test_a_pointer_may_walk_over_locals(run, kernel, other):
    body = f"""int a[80], b[40], sum = 0, *const start = t % 2 ? a : {other};
               for (int *p = start, i = 0; i < n; ++i) *p = t + i, p += 1;
               for (int i = 0; i < n; i += n / 10) sum += start[i]; o[t] = sum;"""
    (got,) = run(kernel("int n, int* o", body), 1, 64, 30, np.zeros(64 * 41, np.int32))
    assert got[:64].tolist() == [10 * t + 135 for t in range(64)]


def test_a_small_matrix_that_short_loops_index_needs_no_memory(run, kernel, c_of):
    body = """int m[16];
              for (int i = 0; i < 16; i++) m[i] = x[64 * i + t] * (x[i] + t) / 7 % 1000;
              for (int i = 0; i < 16; i++) o[64 * i + t] = m[i] + m[i % 4 * 4 + i / 4];"""
    source = kernel("int* x, int* o", body)
    x = np.arange(1024, dtype=np.int32).reshape(16, 64)
    _, got = run(source, 1, 64, x, np.zeros_like(x))
    m = (x * (x[0, :16, None] + np.arange(64)) // 7 % 1000).reshape(4, 4, 64)
    np.testing.assert_array_equal(got.reshape(m.shape), m + m.swapaxes(0, 1))
    assert "_local_" not in c_of(source)
