"""On a CPU device, a block may wait for one that has not started, or for another stream."""

import time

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


HELD = """__global__ void held(volatile int* flag, int* out) {
    __shared__ int kept[32];
    int i = blockIdx.x * 32 + threadIdx.x, own = 3 * out[i];
    kept[threadIdx.x] = i;
    if (threadIdx.x == 7) while (!*flag) {}
    __syncthreads();
    out[i] = own + kept[31 - threadIdx.x] + *flag;
}
__global__ void set(int* flag) { *flag = 5; }"""


@pytest.mark.parametrize(("streams", "blocks"), [(1, 200), (1, 20_000), (9, 1)])
@pytest.mark.parametrize("setter", ["kernel", "copy"])
def test_waiting_blocks_make_way_for_another_stream(either, streams, blocks, setter):
    program, flag, other = rc.Program(HELD), rc.zeros(1, np.int32), rc.Stream()
    outs = [rc.to_device(np.ones(32 * blocks, np.int32)) for _ in range(streams)]
    rc.synchronize()
    waiters = [rc.Stream() for _ in outs]
    for stream, out in zip(waiters, outs, strict=True):
        for _ in range(2):
            program.kernel("held")[blocks, 32, 0, stream](flag, out)
    time.sleep(0.5)
    assert not any(stream.done() for stream in waiters)
    if setter == "kernel":
        program.kernel("set")[1, 1, 0, other](flag)
    else:
        flag.copy_from(np.array([5], np.int32), stream=other)
    rc.synchronize()
    term = (np.arange(32 * blocks) ^ 31) + 5
    assert all(out.numpy().tolist() == (3 * (3 + term) + term).tolist() for out in outs)
