"""Each kind of CPU takes its own paths through the headers, so each is tried here."""

import os

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler import toolchain
from rocclr_py.compiler.targets import cpu

SOURCE = """#include <hip/hip_fp16.h>
template <class T> __device__ void move(const int* order, const T* in, T* out, int n) {
    int t = threadIdx.x, b = blockDim.x;
    if (t % 7 == n) return;
    out[t] = in[3 * t] + in[200 - 2 * t] + in[min(t + 5, b - 1)] + in[order[t]] + in[size_t(t) * t];
    out[b + (t ^ 5)] = in[t ^ 3];
    out[2 * b + order[t]] = in[11 * t];
    out[4 * b - 1 - t] = t;
    out[4 * b + 2 * t] = t;
}
extern "C" __global__ void k(int n, int* order, char* a, float* b, long* c, __half* h) {
    move(order, a, a + 4096, n), move(order, b, b + 4096, n), move(order, c, c + 4096, n);
    h[threadIdx.x] = __shfl_xor(expf(h[threadIdx.x]), 19);
}"""
NEEDS = {"x86-64": "sse2", "x86-64-v3": "avx2", "x86-64-v4": "avx512bw"}


@pytest.mark.parametrize("level", NEEDS)
def test_memory_shuffles_and_halves_on_each_level_of_x86(level, build_for, run):
    if NEEDS[level] not in toolchain.host_features():
        pytest.skip(f"this CPU lacks {NEEDS[level]}")
    build_for(level)
    rng, t = np.random.default_rng(0), np.arange(64)
    order, data = rng.permutation(64).astype(np.int32), rng.integers(0, 20, 4096 + 384)
    arrays = [data.astype(dtype) for dtype in (np.int8, np.float32, np.int64)]
    halves = np.linspace(-18, 11, 64).astype(np.float16)
    for skipped in (3, -1):
        with rc.Runtime("cpu", dialect="vector"):
            _, *got, grown = run(SOURCE, 1, 64, skipped, order, *arrays, halves)
        on, want = t[t % 7 != skipped], data.copy()
        sources = (3 * on, 200 - 2 * on, np.minimum(on + 5, 63), order[on], on * on)
        out = want[4096:]
        out[on] = sum(data[each] for each in sources)
        out[64 + (on ^ 5)], out[128 + order[on]] = data[on ^ 3], data[11 * on]
        out[255 - on] = out[256 + 2 * on] = on
        assert [each.tolist() for each in got] == [want.tolist()] * 3
        assert grown.tolist() == np.exp(halves.astype(float)).astype(np.float16)[t ^ 19].tolist()


def test_the_generated_c_compiles_for_arm(tmp_path):
    with rc.Runtime("cpu"):
        (tmp_path / "k.c").write_text(cpu.generate_c(rc.Program(SOURCE)._code, "k", (64, 1, 1)))
    flags = ["--target=aarch64-linux-gnu", "-std=gnu23", "-w", f"-I{cpu.INCLUDE_DIRECTORY}"]
    result = toolchain.run([*toolchain.clang(), *flags, "-c", "k.c", "-o", os.devnull], tmp_path)
    assert result.returncode == 0, result.stderr
