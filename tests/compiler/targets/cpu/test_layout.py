import numpy as np


def test_a_block_that_takes_its_rows_from_x_runs_along_y(run, kernel, c_of):
    body = "o[t * n + threadIdx.y] = 100 * t + threadIdx.y;"
    source = kernel("int n, int* o", body)
    (got,) = run(source, 1, (5, 16), 16, np.zeros((5, 16), np.int32))
    assert got.tolist() == (100 * np.arange(5)[:, None] + np.arange(16)).tolist()
    assert "rc_store_streaming_vu32" in c_of(source, (5, 16, 1))


def test_a_block_with_warp_operations_keeps_its_order(run, kernel):
    source = kernel("int n, int* o", "o[t * n + threadIdx.y] = __shfl_xor(t, 1);")
    (got,) = run(source, 1, (4, 16), 16, np.zeros((4, 16), np.int32))
    assert got.tolist() == [[row ^ 1] * 16 for row in range(4)]


def test_a_block_whose_warps_wait_for_one_another_keeps_its_order(run, kernel):
    body = """int y = threadIdx.y; while (atomicAdd(turn, 0) < 64 * y) {}
              o[t * n + y] = y; atomicAdd(turn, 1);"""
    source = kernel("int n, int* turn, int* o", body)
    _, got = run(source, 1, (64, 8), 8, np.zeros(1, np.int32), np.zeros((64, 8), np.int32))
    assert got.tolist() == [list(range(8))] * 64


def test_short_rows_are_padded_with_idle_threads(run, kernel, c_of):
    body = """int i = threadIdx.y * n + t, own[50];
              for (int j = 0; j < n; ++j) own[j] = x[i] + j;
              int count = __syncthreads_count(1);
              o[i] = x[i + 1] + x[i + 2] + own[n - 1] + 1000 * count + 100000 * blockDim.x;"""
    source, x = kernel("int n, int* x, int* o", body), np.arange(102, dtype=np.int32)
    _, got = run(source, 1, (14, 7), 14, x, np.zeros(100, np.int32))
    assert got.tolist() == [*(3 * x[:98] + 16 + 1_498_000), 0, 0]
    assert "#define THREADS 112" in c_of(source, (14, 7, 1))
