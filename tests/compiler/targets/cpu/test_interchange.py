import numpy as np
import pytest


def test_a_grid_stride_loop_is_interchanged_and_prefetched(run, kernel, c_of):
    body = """int i = blockIdx.x * blockDim.x + t, sum = 0;
              for (int j = i; j < n; j += gridDim.x * blockDim.x) sum += x[j]; o[i] = sum;"""
    source = kernel("int n, int* x, int* o", body)
    x = np.arange(1003, dtype=np.int32)
    _, got = run(source, 3, 64, 1003, x, np.zeros(192, np.int32))
    assert got.tolist() == [x[start::192].sum() for start in range(192)]
    assert "goto point1" in c_of(source)
    assert "__builtin_prefetch" in c_of(source)


@pytest.mark.parametrize("rows", [1, 8, 9, 30])
def test_a_walk_down_columns_goes_in_strips(run, kernel, c_of, rows):
    body = "int sum = 0; for (int j = 0; j < m; ++j) sum = 3 * sum + x[j * n + t]; o[t] = sum;"
    source = kernel("int m, int n, int* x, int* o", body)
    x = np.arange(rows * 64, dtype=np.int32).reshape(rows, 64)
    _, got = run(source, 1, 64, rows, 64, x, np.zeros(64, np.int32))
    assert got.tolist() == (3 ** np.arange(rows, dtype=np.int32)[::-1] @ x).tolist()
    assert "goto point1" in c_of(source)


@pytest.mark.parametrize("n", [5, 64 * 8, 64 * 8 + 21, 64 * 19 + 40])
def test_lanes_may_leave_a_strip_at_different_times(run, kernel, n):
    body = "int j = t, sum = 0; for (; j < n; j += 64) sum = 3 * sum + x[j]; o[t] = sum + j;"
    x = np.arange(n, dtype=np.int32)
    _, got = run(kernel("int n, int* x, int* o", body), 1, 64, n, x, np.zeros(64, np.int32))
    for t in range(64):
        own = x[t::64]
        assert got[t] == 3 ** np.arange(len(own), dtype=np.int32)[::-1] @ own + t + 64 * len(own)


def test_neighbours_in_a_line_share_one_prefetch(kernel, c_of):
    body = "int i = blockIdx.x * 64 + t; o[0] = x[i] + x[i + 1] + x[i + 2] + x[i + 900];"
    one = "int i = blockIdx.x * 64 + t; o[0] = x[i] + x[i + 900];"
    counts = [c_of(kernel("int* x, int* o", each)).count("prefetch(") for each in (body, one)]
    assert counts[0] == counts[1] > 0


@pytest.mark.parametrize(
    ("name", "dtype", "stride", "limit"),
    [("signed char", np.int8, 19, 40), ("short", np.int16, 4999, 9000)],
)
def test_a_narrow_index_may_wrap_past_its_bound_within_a_vector(
    run, kernel, name, dtype, stride, limit
):
    body = f"""{name} key = t * {stride}, step = 0; int j = t, sum = 0;
               do sum += x[j], j += 64, step += 64; while (({name})(key + step) < {limit});
               o[t] = sum;"""
    x = np.ones(64 * 2048, np.int32)
    _, got = run(kernel("int* x, int* o", body), 1, 64, x, np.zeros(64, np.int32))
    keys = (stride * np.arange(64)[:, None] + 64 * np.arange(1, 1025)).astype(dtype)
    assert got.tolist() == (1 + (keys >= limit).argmax(1)).tolist()
