"""What C leaves undefined, or a CPU lacks, must give a GPU's answer."""

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("dialect")
LOWEST, HIGHEST = -(2**31), 2**31 - 1


def test_division_never_traps(run):
    source = """__global__ void k(int* a, int* b, long* wide) {
        int t = threadIdx.x, x = a[t], y = b[t];
        a[t] = x / y, b[t] = x % y, wide[t] = wide[t] / y;
    }"""
    a = np.array([7, LOWEST, -7, HIGHEST, LOWEST, 5], np.int32)
    b = np.array([0, -1, 2, 3, HIGHEST, -9], np.int32)
    quotient, remainder, wide = run(source, 1, 6, a, b, a.astype(np.int64) << 32)
    assert quotient[2:].tolist() == [-3, HIGHEST // 3, -1, 0]
    assert remainder[2:].tolist() == [-1, 1, -1, 5]
    assert wide[2] == -7 << 31


def test_floats_become_integers_by_saturating(run):
    source = """__global__ void k(float* x, int* i, unsigned* u) {
        int t = threadIdx.x;
        i[t] = x[t], u[t] = x[t];
    }"""
    x = np.array([np.nan, 1e20, -1e20, -1.9, 3e9, LOWEST], np.float32)
    _, signed, unsigned = run(source, 1, 6, x, np.zeros(6, np.int32), np.zeros(6, np.uint32))
    assert signed.tolist() == [0, HIGHEST, LOWEST, -1, HIGHEST, LOWEST]
    assert unsigned.tolist() == [0, 2**32 - 1, 0, 0, 3_000_000_000, 0]


def test_wide_and_odd_integers(run):
    source = """__global__ void k(unsigned long* x, unsigned long* o, double* d) {
        int t = threadIdx.x;
        unsigned __int128 product = (unsigned __int128)x[t] * x[t + 1];
        unsigned _BitInt(21) odd = x[t];
        o[3 * t] = product / (x[t + 2] | 1) >> 3;
        o[3 * t + 1] = -(__int128)(product >> 1) % 1000003;
        o[3 * t + 2] = (_BitInt(21))(odd * odd) >> 2;
        d[t] = product;
    }"""
    x = np.random.default_rng(0).integers(0, 2**64, 22, np.uint64)
    _, got, floats = run(source, 1, 20, x, np.zeros((20, 3), np.uint64), np.zeros(20))
    for t, (a, b, c) in enumerate(zip(*(x[start:].tolist() for start in range(3)), strict=False)):
        square = (a * a + 2**20) % 2**21 - 2**20
        want = [a * b // (c | 1) >> 3, -((a * b >> 1) % 1000003), square >> 2]
        assert got[t].tolist() == [each % 2**64 for each in want]
        assert floats[t] == float(a * b)


def test_a_double_becomes_a_half_with_one_rounding(run):
    source = "__global__ void k(double* x, _Float16* h) { h[threadIdx.x] = x[threadIdx.x]; }"
    tie = 1 + 2.0**-11
    x = np.array([tie, tie + 2.0**-40, tie - 2.0**-40, -(2.0**-25) - 2.0**-70, 65519.9, np.inf])
    _, got = run(source, 1, 6, x, np.zeros(6, np.float16))
    assert got.tolist() == [1, 1 + 2.0**-10, 1, -(2.0**-24), 65504, np.inf]


def test_clangs_own_vectors_and_checked_arithmetic(run):
    source = """typedef short four __attribute__((ext_vector_type(4)));
    __global__ void k(long* x, int* o) {
        int t = threadIdx.x, product;
        four v = __builtin_bit_cast(four, x[t]);
        v = __builtin_elementwise_add_sat(v, v.wzyx);
        v[t % 4] = __builtin_mul_overflow((int)x[t], t, &product);
        o[t] = v[(t + 1) % 4];
        x[t] = __builtin_bit_cast(long, v);
    }"""
    parts = np.random.default_rng(0).integers(-(2**15), 2**15, (20, 4), np.int16)
    x, t = parts.view(np.int64).ravel(), np.arange(20)
    got, picked = run(source, 1, 20, x, np.zeros(20, np.int32))
    want = np.clip(parts.astype(int) + parts[:, ::-1], -(2**15), 2**15 - 1)
    product = x.astype(np.int32) * t
    want[t, t % 4] = product != product.astype(np.int32)
    assert got.view(np.int16).reshape(20, 4).tolist() == want.tolist()
    assert picked.tolist() == want[t, (t + 1) % 4].tolist()


def test_overlapping_moves_and_fills_of_any_length(run):
    source = """__global__ void k(char* rows) {
        int t = threadIdx.x;
        char* row = rows + 64 * t;
        __builtin_memmove(row + t % 5, row + 2, t);
        __builtin_memset(row + 40, t, t);
    }"""
    want = np.tile(np.arange(64, dtype=np.int8), (20, 1))
    (got,) = run(source, 1, 20, want)
    for t, row in enumerate(want):
        row[t % 5 : t % 5 + t] = row[2 : 2 + t].copy()
        row[40 : 40 + t] = t
    assert got.tolist() == want.tolist()


def test_empty_assembly_changes_nothing(run):
    source = """__global__ void k(int* o) {
        int x = o[0], y = 5;
        asm volatile("" ::: "memory");
        asm volatile("" : "+v"(x) : "v"(y));
        o[0] = x + 1;
    }"""
    assert run(source, 1, 1, np.array([2], np.int32))[0].tolist() == [3]


def test_lanes_may_be_further_apart_than_64_bits(run):
    source = """__global__ void k(int* o) {
        int t = threadIdx.x;
        o[t] = ((unsigned __int128)t << 70) / ((unsigned __int128)o[t] << 69);
    }"""
    assert run(source, 1, 20, np.full(20, 2, np.int32))[0].tolist() == list(range(20))
