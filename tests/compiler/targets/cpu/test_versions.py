import numpy as np
import pytest


@pytest.mark.parametrize("width", [1, 7, 40, -40, 1000])
def test_a_flattened_index_has_a_version_without_gathers(run, kernel, c_of, width):
    body = "int i = t - 30; o[t] = x[i / w + 99] + 1000 * x[i % w + 99];"
    source = kernel("int w, int* x, int* o", body)
    _, got = run(source, 1, 128, width, np.arange(-99, 200, dtype="i4"), np.zeros(128, np.int32))
    i = np.arange(128) - 30
    assert got.tolist() == (np.trunc(i / width) + 1000 * np.fmod(i, width)).tolist()
    assert "rc_load_vu32" in c_of(source)


def test_a_warp_for_each_row_reads_it_without_gathers(run, kernel, c_of):
    body = """int i = t + first, row = i / warpSize, sum = 0;
              for (int j = i % warpSize; j < n; j += warpSize) sum += x[(row + 1) * n + j + 64];
              o[t] = sum + __shfl_xor(sum, 1);"""
    source = kernel("int first, int n, int* x, int* o", body)
    x = np.arange(500, dtype=np.int32)
    for first in (0, 5, -70):
        _, got = run(source, 1, 128, first, 100, x, np.zeros(128, np.int32))
        places = [(int(i / 64), int(np.fmod(i, 64))) for i in range(first, first + 128)]
        sums = np.array([x[164 + 100 * row + np.arange(j, 100, 64)].sum() for row, j in places])
        assert got.tolist() == (sums + sums[np.arange(128) ^ 1]).tolist()
    assert "rc_load_vu32" in c_of(source)


@pytest.mark.parametrize("index", ["(threadIdx.x - 2) % n", "(threadIdx.x - 2) & (n - 1)"])
def test_a_wrapped_index_may_come_back_into_range(run, kernel, index):
    source = kernel("size_t n, int halo, int* x, int* o", f"if (t < halo) o[t] = x[{index}];")
    _, got = run(source, 1, 64, 256, 2, np.arange(256, dtype=np.int32), np.zeros(2, np.int32))
    assert got.tolist() == [254, 255]


@pytest.mark.parametrize(("name", "dtype"), [("int", np.int32), ("unsigned", np.uint32)])
def test_a_clamped_index_is_right_at_both_edges_under_any_mask(run, kernel, c_of, name, dtype):
    body = f"""{name} *p = cases + 4 * blockIdx.x, low = p[1], high = low + 40;
               if (t < p[2] || t > p[3]) return;
               o[blockIdx.x * 64 + t] = x[min(max({name}(p[0] + threadIdx.x), low), high) - low];"""
    source = kernel(f"{name}* cases, int* x, int* o", body)
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    cases = [
        (low + shift, low, first, last)
        for low in (least, 100, most - 40)
        for shift in (-19, -3, 0, 10, 25, 26)
        for first, last in ((0, 63), (3, 14), (4, 15), (19, 59))
    ]
    cases, t = np.array(cases).astype(dtype), np.arange(64, dtype=dtype)
    x, out = np.arange(1, 42, dtype=np.int32), np.zeros((len(cases), 64), np.int32)
    *_, got = run(source, len(cases), 64, cases, x, out)
    start, low, first, last = cases.T[:, :, None]
    wanted = x[np.clip(start + t, low, low + 40) - low] * ((first <= t) & (t <= last))
    np.testing.assert_array_equal(got, wanted)
    assert "rc_load_vu32" in c_of(source)
