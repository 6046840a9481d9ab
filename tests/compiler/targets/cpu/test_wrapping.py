"""A 32-bit index may wrap between two lanes, fields or iterations."""

import mmap

import numpy as np
import pytest

import rocclr_py as rc

SOURCE = """template <class Index>
__global__ void k(int way, unsigned h, char* r, int* order, int* o) {
    unsigned t = threadIdx.x;
    auto at = [&](unsigned i) -> char& { return r[Index(h + i)]; };
    if (way == 0) o[t] = at(t), at(t) = 100;
    if (way == 1) o[t] = at(63 - t), at(63 - t) = 100;
    if (way == 2) o[t] = at(3 * t) + 1000 * at(3 * t + 1) + 1000000 * at(3 * t + 2);
    if (way == 3) o[t] = at(20 * t), at(20 * t) = 100;
    if (way == 4) o[t] = at(order[t]), at(order[t]) = 100;
    if (way == 5 && t < 3) o[t] = at(t), at(t) = 100;
    if (way == 6) for (unsigned j = 0; j < order[20]; j++) o[t] += at(t * order[20] + j);
    if (way == 7) {
        char* p = &at(t);
        for (int j = 0; j < order[2]; j++, p += order[0]) { o[t] += *p; __syncthreads(); }
    }
    if (way == 8) {
        int2& pair = ((int2*)r)[Index(h + t)];
        o[t] = pair.x + pair.y, pair = make_int2(1, 2);
    }
    if (way == 9) o[t] = atomicAdd((int*)r + Index(h + t), 7);
    if (way == 10 && order[t] != 40) order[t] += 1, o[t] = at(t) + order[t] - t - 1, at(t) = 100;
}"""
#: Enough for 2**32 pairs. Only the pages that are touched take memory.
BYTES = 2**35


def expected(way, index, ring):
    t = np.arange(64)
    if way == 2:
        return sum(1000**each * ring[index(3 * t + each)].astype(int) for each in range(3))
    if way == 6:
        return ring[index(np.arange(64 * 20))].reshape(64, 20).sum(1)
    if way == 7:
        return 2 * ring[index(t)].astype(int)
    if way == 8:
        return ring.view(np.int32).reshape(-1, 2)[index(t, 8)].sum(1, np.int32)
    if way == 9:
        return ring.view(np.int32)[index(t, 4)]
    if way == 10:
        return ring[index(t)] * (t != 40)
    places = {1: 63 - t, 3: 20 * t}.get(way, t)
    return ring[index(places)] * (t < (3 if way == 5 else 64))


@pytest.mark.parametrize("signed", [False, True])
def test_an_index_may_wrap(signed):
    try:
        pages = mmap.mmap(-1, BYTES, mmap.MAP_PRIVATE | 0x4000)  # MAP_NORESERVE
    except OSError:
        pytest.skip("this machine does not overcommit memory")
    ring, rng = np.frombuffer(pages, np.int8), np.random.default_rng(0)
    origin, start = BYTES // 2 * signed, 2 ** (32 - signed) - 5

    def index(offsets, size=1):
        wrapped = (start + offsets).astype(np.int32 if signed else np.uint32)
        return origin // size + wrapped.astype(np.int64)

    k = rc.Program(SOURCE).kernel(f"k<{'int' if signed else 'unsigned'}>")
    order = rc.to_device(np.arange(64, dtype=np.int32))
    for way in range(11):
        for dtype in (np.int8, np.int32, np.int64):
            places = index(np.arange(1280), np.dtype(dtype).itemsize)
            ring.view(dtype)[places] = rng.integers(1, 99, len(places))
        want, o = expected(way, index, ring), rc.zeros(64, np.int32)
        k[1, 64](way, start, ring.ctypes.data + origin, order, o)
        np.testing.assert_array_equal(o.numpy(), want, f"way {way}")
        if way in (0, 1, 3, 4, 5, 10):
            assert (expected(way, index, ring)[:3] == 100).all()
            assert (expected(way, index, ring)[want > 0] == 100).all()
        if way == 8:
            assert (expected(way, index, ring) == 3).all()
        if way == 9:
            assert (expected(way, index, ring) == want + 7).all()
