"""On a CPU device, a block may wait for one that has not started."""

import numpy as np
import pytest

import rocclr_py as rc

#: Each block has values, a private array and both kinds of shared memory to keep while it waits.
SOURCE = """__global__ void k(int* flags, int* out, int step, int bad) {
    __shared__ int fixed[24];
    extern __shared__ int given[];
    int t = threadIdx.x + 8 * threadIdx.y, blocks = gridDim.x * gridDim.y, own[5];
    int b = blockIdx.x + gridDim.x * blockIdx.y;
    for (int i = 0; i < 5; ++i) own[(i + t) % 5] = b * i;
    int* mine = t % 2 ? fixed + t : given + t;
    *mine = b + t;
    if (t == 3 && !step) {
        atomicAdd(flags, 1);
        while (atomicAdd(flags, 0) < blocks) {}
    }
    if (t == 3 && step && b + step >= 0 && b + step < blocks)
        while (!*(volatile int*)(flags + b + step)) {}
    __syncthreads();
    if (t == 5 && step) atomicExch(flags + b, 1);
    assert(b != bad);
    out[24 * b + t] = 1000 * own[(2 + t + out[24 * b + t]) % 5] + *mine + blockIdx.y;
}"""


def run(step, bad=-1):
    flags, out = rc.zeros(300, np.int32), rc.zeros((300, 24), np.int32)
    rc.Program(SOURCE).kernel("k")[(100, 3), (8, 3), 96](flags, out, step, bad)
    return out.numpy()


@pytest.mark.parametrize("step", [0, 1, 70, -1], ids=["all", "next", "far", "previous"])
def test_blocks_wait_for_others_and_keep_their_state(opencl, step):
    block, thread = np.mgrid[:300, :24]
    assert run(step).tolist() == (2001 * block + thread + block // 100).tolist()


def test_a_fault_names_the_block_that_was_taken_over(fresh):
    fresh()
    with pytest.raises(rc.KernelFault, match=r"block \(99, 2, 0\)"):
        run(1, bad=299)
