"""Threads that wait for one another without a barrier."""

import numpy as np
import pytest

import rocclr_py as rc


def test_a_warp_can_wait_for_a_later_one(dialect, run):
    source = """__global__ void k(int* o) {
        __shared__ int turn, total;
        int t = threadIdx.x, warp = t / warpSize;
        if (t == 0) turn = blockDim.x / warpSize - 1, total = 0;
        __syncthreads();
        while (*(volatile int*)&turn != warp) {}
        int before = __shfl(*(volatile int*)&total, 0);
        if (t % warpSize == 0) {
            *(volatile int*)&total = 10 * before + warp + 1;
            __threadfence_block();
            atomicSub(&turn, 1);
        }
        __syncthreads();
        o[blockIdx.x * blockDim.x + t] = total + before;
    }"""
    (got,) = run(source, 2, 256, np.zeros((2, 256), np.int32))
    assert got.tolist() == [np.repeat(4321 + np.array([432, 43, 4, 0]), 64).tolist()] * 2


def test_every_thread_can_take_one_lock(run):
    source = """__global__ void k(int* o) {
        __shared__ int lock;
        __shared__ volatile int count;
        if (threadIdx.x == 0) lock = 0, count = 0;
        __syncthreads();
        while (atomicCAS(&lock, 0, 1)) {}
        count = count + 1;
        atomicExch(&lock, 0);
        __syncthreads();
        o[threadIdx.x] = count;
    }"""
    with rc.Runtime("cpu"):
        assert run(source, 1, 100, np.zeros(100, np.int32))[0].tolist() == [100] * 100
        path = rc.Program(source).kernel("k").path(100)
    assert path.name == "scalar"
    assert "program.hip:6 spins on a lock" in path.reason


@pytest.mark.parametrize("threads", [64, 128])
def test_volatile_code_runs_in_lockstep(dialect, run, threads):
    source = """__global__ void k(int* x) {
        __shared__ volatile int s[128];
        int t = threadIdx.x, lane = t % warpSize;
        s[t] = x[t];
        for (int d = 1; d < warpSize; d *= 2)
            if (lane >= d) s[t] = s[t] + s[t - d];
        x[t] = s[t ^ (warpSize - 1)];
    }"""
    x = np.arange(threads, dtype=np.int32).reshape(-1, 64) % 7
    assert run(source, 1, threads, x)[0].tolist() == x.cumsum(axis=1)[:, ::-1].tolist()


def test_a_warp_meets_again_after_some_of_it_took_a_lock(run):
    source = """__global__ void k(int n, int* lock, int* o) {
        for (int i = 0; i < n; ++i) {
            o[threadIdx.x] += __popcll(__ballot(1));
            if (threadIdx.x % 9) continue;
            while (atomicCAS(lock, 0, 1)) {}
            atomicExch(lock, 0);
        }
    }"""
    with rc.Runtime("cpu"):
        _, got = run(source, 1, 64, 3, np.zeros(1, np.int32), np.zeros(64, np.int32))
    assert got.tolist() == [3 * 64] * 64
