"""A translated kernel is HIP, so the CPU can run it beside its original."""

import re

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.backend import Source, Target
from rocclr_py.backend.host import relocated_image
from rocclr_py.compiler.frontend import compile_sources
from rocclr_py.compiler.targets.hip import DATA_NAME, KERNEL_NAME, translate_kernel

SOURCE = """
#include <hip/hip_fp16.h>
__constant__ int weights[4] = {3, 1, 4, 1};
__device__ int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2) + weights[n & 3]; }

extern "C" __global__ void divergent(int *v) {
    __shared__ volatile int row[96];
    int t = threadIdx.x, x = v[t];
    row[t] = x;
    if (x % 11 == 0) return;
    for (int round = 0; round < x % 4; ++round) {
        if (x & 1 || round == 1) x += __popcll(__ballot(x & 2));
        for (int inner = t % 3; inner; --inner) x ^= __shfl_xor(x, inner) & 63;
        if (x % 7 == 3) break;
    }
    row[t] = row[t ^ 1] + x;
    v[t] = row[t ^ 2] + __syncthreads_count(x & 4);
}
__device__ int climb(int n) { return n ? climb(n - 1) * 3 + __popcll(__activemask()) : 1; }
extern "C" __global__ void waits(int *v) {
    __shared__ volatile int row[96];
    __shared__ int lock, flag, total;
    int t = threadIdx.x;
    lock = flag = total = 0;
    __syncthreads();
    if (t == 0) while (!atomicAdd(&flag, 0)) {}
    else if (t == 9) atomicExch(&flag, __ballot(1));
    while (atomicCAS(&lock, 0, 1)) {}
    *(volatile int *)&total += v[t];
    atomicExch(&lock, 0);
    __syncthreads();
    row[t] = total + climb(t % 4);
    v[t] = row[t ^ 1];
}
extern "C" __global__ void converged(int *v) {
    int x = v[threadIdx.x];
    for (int distance = 16; distance; distance /= 2) x += __shfl_down(x, distance);
    v[threadIdx.x] = x;
}
extern "C" __global__ void arithmetic(int *v) {
    extern __shared__ unsigned short counts[];
    int t = threadIdx.x, x = v[t], local[5] = {x, 1, 2, 3, 4};
    if (t < 2) counts[t] = 0;
    __syncthreads();
    __hip_atomic_fetch_add(counts + 1, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
    atomicMin(v + 100, -x), atomicInc((unsigned *)v + 101, 1000);
    __syncthreads();
    unsigned __int128 wide = (unsigned __int128)x << 70;
    v[t] = depth(x % 9) + local[x % 5] + counts[1] + __clz(x) + __ffs(x) + (__brev(x) >> 20) +
           int(wide / (x + 5) >> 60) + int(ldexpf(sinf(x), 9) + float(__half(x / 7.f)) * 99);
}
"""


@pytest.fixture(scope="module")
def code():
    return compile_sources([Source(SOURCE)], Target("sm_90", 32))


@pytest.mark.parametrize("name", ["divergent", "waits", "converged", "arithmetic"])
def test_it_gives_the_originals_results(code, name):
    values = np.random.default_rng(5).integers(1, 900, 102, np.int32)
    with rc.Runtime("cpu", warp_size=32):
        expected, found = rc.to_device(values), rc.to_device(values)
        rc.Program(SOURCE).kernel(name)[1, 96, 4](expected)
        program = rc.Program(translate_kernel(code, name, has_lockstep=False))
        data = rc.to_device(np.frombuffer(relocated_image(code.data, 0), np.uint8))
        program.symbol(DATA_NAME, np.uint64).fill(data.ptr)
        arguments = np.array([found.ptr, 0], np.uint64).view([("bytes", "i1", 16)])[0]
        program.kernel(KERNEL_NAME)[1, 96, 4](arguments)
        assert found.numpy().tolist() == expected.numpy().tolist() != values.tolist()


def test_only_warps_that_may_part_are_kept_in_step(code):
    cases = [("divergent", False), ("divergent", True), ("converged", False)]
    assert ["goto stop" in translate_kernel(code, *case) for case in cases] == [True, False, False]


def test_a_computed_format_is_refused_with_its_line():
    code = compile_sources(
        [Source("\n__global__ void k(char *s) { printf(s); }")], Target("sm_90", 32)
    )
    with pytest.raises(rc.CompileError, match=r"program\.hip:2.*string literal"):
        translate_kernel(code, "_Z1kPc", has_lockstep=False)


def test_each_clock_keeps_its_own_rate():
    source = Source("__global__ void k(long *o) { o[0] = clock64(); o[1] = wall_clock64(); }")
    text = translate_kernel(compile_sources([source], Target("sm_90", 32)), "_Z1kPl", False)
    assert re.findall(r"\w*clock64", text) == ["clock64", "wall_clock64"]
