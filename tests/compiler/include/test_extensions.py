"""Parts of the library that only some GPU toolchains have, and so the conformance suite omits."""

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.testing.conformance.kernels.lanes import per_group
from rocclr_py.testing.conformance.kernels.support import FOLDER, integers, launch
from rocclr_py.testing.conformance.kernels.test_atomics import check_every_atomic


@pytest.fixture(autouse=True)
def on_the_cpu():
    with rc.Runtime("cpu"):
        yield


@pytest.mark.parametrize(
    ("name", "dtype"), [("unsigned char", np.uint8), ("short", np.int16), ("long long", np.int64)]
)
def test_atomics_of_other_widths(name, dtype):
    program = rc.Program(f'#include "atomics.h"\nINSTANTIATE({name})', [f"-I{FOLDER}"])
    check_every_atomic(program.kernel(f"every_atomic<{name}>"), dtype)


def test_short_floats_in_atomics_and_volatile_memory():
    source = """
    #include <hip/hip_bf16.h>
    #include <hip/hip_fp16.h>
    __global__ void k(half* sums, __hip_bfloat16* brain) {
        __shared__ volatile half cells[50];
        cells[threadIdx.x] = half(threadIdx.x % 2 + 1);
        half mine = cells[threadIdx.x];
        atomicAdd(sums + threadIdx.x % 2, mine);
        unsafeAtomicAdd((half2*)sums + 1, half2(mine, 1));
        atomicAdd(brain, __float2bfloat16(1));
    }"""
    sums, brain = np.zeros(4, np.float16), np.zeros(1, np.uint16)
    launch(rc.Program(source).kernel("k"), 2, 50, sums, brain)
    assert sums.tolist() == [50, 100, 150, 100]
    assert (brain.astype(np.uint32) << 16).view(np.float32)[0] == 100


def test_shuffles_of_structs_and_partitions_by_label():
    source = """
    #include <hip/hip_cooperative_groups.h>
    namespace cg = cooperative_groups;
    struct Odd { char letters[7]; };
    __global__ void k(const int* labels, int4* out) {
        int t = threadIdx.x;
        Odd odd{};
        odd.letters[6] = t;
        auto tile = cg::tiled_partition<32>(cg::this_thread_block());
        auto alike = cg::labeled_partition(tile, labels[t]);
        out[t] = {__shfl_xor(odd, 1).letters[6] + __shfl_xor(make_float3(0, 0, 100 * t), 2).z,
                  cg::exclusive_scan(alike, t), alike.meta_group_size(),
                  __reduce_max_sync(0xffffull << (t & 48), 0.5f * t) * 2};
    }"""
    labels, out, t = integers(1, 64, high=5), np.zeros((64, 4), np.int32), np.arange(64)
    launch(rc.Program(source).kernel("k"), 1, 64, labels, out)
    alike_before = (labels == labels[:, None]) & (t // 32 == t[:, None] // 32) & (t < t[:, None])
    expected = [(t ^ 1) + 100 * (t ^ 2), alike_before @ t, [5] * 64, per_group(np.maximum, t, 16)]
    np.testing.assert_array_equal(out.T, expected)
