import numpy as np

EXCHANGES = """
    __shared__ int s[64];
    int i = t;
    for (int d = 0; d < 64; ++d) {
        s[i] = -1;
        __syncthreads();
        if (i % 3 && (i ^ d) < n) s[i ^ d] = x[i ^ d] + 100 * i;
        __syncthreads();
        if (i % 5) o[64 * d + i] = s[d ^ i];
        __syncthreads();
    }"""


def test_a_xor_with_any_distance_moves_the_active_lanes_alone(
    run, kernel, c_of, before_a_guard_page
):
    source = kernel("int n, int* x, int* o", EXCHANGES)
    x = before_a_guard_page(np.arange(50, dtype=np.int32))
    *_, got = run(source, 1, 64, 50, x.ctypes.data, np.zeros((64, 64), np.int32))
    i, d = np.arange(64), np.arange(64)[:, None]
    want = np.where((i % 3 != 0) & (i ^ d < 50), (i ^ d) + 100 * i, -1) * (i % 5 != 0)
    np.testing.assert_array_equal(got, want)
    for name in ("load_flipped", "load_flipped_shared", "store_flipped_shared"):
        assert f"rc_{name}(" in c_of(source)


def test_an_index_that_is_not_aligned_to_a_vector_is_gathered(run, kernel, c_of):
    source = kernel("int n, int* x, int* o", "o[t] = x[(t + 1) ^ n];")
    x = np.arange(128, dtype=np.int32)
    _, got = run(source, 1, 64, 5, x, np.zeros(64, np.int32))
    np.testing.assert_array_equal(got, (x[:64] + 1) ^ 5)
    assert "flipped" not in c_of(source)
