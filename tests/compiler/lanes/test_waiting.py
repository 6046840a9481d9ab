"""Threads that wait for one another without a barrier."""

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.testing.conformance.kernels import support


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


@pytest.mark.parametrize(
    ("guard", "takers", "path"),
    [("t == 0", 1, "vector"), ("t % 64 == 5 && n", 3, "vector"), ("t % 32 == 0", 6, "scalar")],
)
def test_a_lock_that_one_lane_of_a_warp_takes_needs_no_scalar_code(run, guard, takers, path):
    source = f"""__global__ void k(int n, int* lock, volatile int* count) {{
        unsigned t = threadIdx.x;
        if ({guard}) {{
            while (atomicCAS(lock, 0, 1)) {{}}
            *count = *count + n;
            atomicExch(lock, 0);
        }}
    }}"""
    with rc.Runtime("cpu", warp_size=64):
        _, count = run(source, 50, 192, 2, np.zeros(1, np.int32), np.zeros(1, np.int32))
        assert rc.Program(source).kernel("k").path(192).name == path
    assert count == 100 * takers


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


def test_a_loop_may_poll_plain_memory_around_a_fence(dialect, run):
    source = """__global__ void k(int* o) {
        __shared__ int flag;
        if (threadIdx.x == 0) flag = 0;
        __syncthreads();
        if (threadIdx.x == 0) { while (!flag) __threadfence_block(); o[1] = flag; }
        if (threadIdx.x == 64) while (!o[0]) __threadfence();
        if (threadIdx.x == 64) flag = o[0] + 1;
        if (threadIdx.x == 128) o[0] = 5;
    }"""
    assert run(source, 1, 192, np.zeros(2, np.int32))[0].tolist() == [5, 6]


def test_a_lane_may_wait_for_the_other_side_of_its_branch(dialect, run):
    source = """__global__ void k(volatile int* o) {
        if (threadIdx.x < 3) { while (o[0] != 2) {} o[1] = 9; }
        else { o[0] = 1; o[0] = 2; }
    }"""
    assert run(source, 1, 64, np.zeros(2, np.int32))[0].tolist() == [2, 9]


def test_a_loop_may_poll_through_a_recursive_function(dialect, run):
    source = """__device__ int sum(volatile int* p, int n) {
        return n < 2 ? *p : sum(p, n / 2) + sum(p + n / 2, n - n / 2);
    }
    __global__ void k(int n, int* o) {
        if (threadIdx.x == 0) { while (sum(o, n) < n) {} o[n] = 7; }
        if (threadIdx.x / 64) atomicExch(o + threadIdx.x % n, 1);
    }"""
    assert run(source, 1, 128, 4, np.zeros(5, np.int32))[0].tolist() == [1, 1, 1, 1, 7]


@pytest.mark.parametrize("options", [{"dialect": "vector"}, {"sanitize": True}], ids=str)
def test_blocks_may_wait_for_later_ones(options):
    seen, flags = np.zeros(300, np.uint32), np.zeros(2000, np.int32)
    with rc.Runtime("cpu", threads=1, **options):
        support.run("waiting.all_blocks_meet", len(seen), 64, np.zeros(1, np.uint32), seen)
        support.run("waiting.wait_for_next_block", len(flags), 64, flags)
    assert (seen == len(seen)).all()
    assert flags.all()


@pytest.mark.parametrize("options", [{}, {"dialect": "scalar"}, {"sanitize": True}], ids=str)
def test_a_recursive_function_may_wait_for_a_later_warp(run, options):
    source = """__device__ int walk(int* turn, int mine, int depth) {
        volatile int kept[3] = {depth, mine, (int)threadIdx.x};
        if (!depth) { while (atomicAdd(turn, 0) < mine) {} return 1; }
        return walk(turn, mine, depth - 1) + walk(turn, mine, depth / 2) + kept[depth % 3];
    }
    __global__ void k(int depth, int* turn, int* o) {
        int mine = (blockDim.x - 1 - threadIdx.x) / warpSize;
        o[threadIdx.x] = walk(turn, mine, depth + threadIdx.x % 2);
        if (threadIdx.x % warpSize == 0) atomicAdd(turn, 1);
    }"""

    def walk(t, depth):
        own = (depth, (191 - t) // 64, t)[depth % 3]
        return walk(t, depth - 1) + walk(t, depth // 2) + own if depth else 1

    with rc.Runtime("cpu", **options):
        _, got = run(source, 1, 192, 4, np.zeros(1, np.int32), np.zeros(192, np.int32))
    assert got.tolist() == [walk(t, 4 + t % 2) for t in range(192)]


def test_threads_that_wait_for_the_clock_do_so_together(dialect, run):
    source = """__global__ void k(long long* times) {
        long long* own = times + 2 * (blockIdx.x * blockDim.x + threadIdx.x);
        long long now = own[0] = wall_clock64();
        while (now - own[0] < 2000000) now = wall_clock64();
        own[1] = now;
    }"""
    (times,) = run(source, 2, 256, np.zeros((2, 256, 2), np.int64))
    starts, ends = times[..., 0], times[..., 1]
    assert (ends - starts >= 2000000).all()
    assert (starts.max(axis=1) < ends.min(axis=1)).all()
