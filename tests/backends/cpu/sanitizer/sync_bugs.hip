// Launched and marked as memory_bugs.hip says. A warp has 64 lanes.
#include <hip/hip_cooperative_groups.h>

#define KERNEL(name) extern "C" __global__ void name(int *o, int *u)
#define t ((int)threadIdx.x)

// <<<1, 64>>> data race between threads of a block; shared variable 's'
KERNEL(missing_barrier_after_write) {
    __shared__ int s[64];
    s[t] = t;         // here
    o[t] = s[63 - t]; // here
}

// <<<1, 32>>> data race; shared variable 's'
KERNEL(missing_barrier_after_read) {
    __shared__ int s[32];
    for (int round = 0; round < 2; round++) {
        s[t] = t + round; // here
        __syncthreads();
        o[t] += s[t ^ 1]; // here
    }
}

// <<<1, 8>>> data race; seen 7 times
KERNEL(many_writers) {
    __shared__ int s;
    s = t; // here
}

// <<<1, 64>>> data race; shared variable 'bins'
KERNEL(histogram_without_atomics) {
    __shared__ int bins[4];
    if (t < 4)
        bins[t] = 0;
    __syncthreads();
    bins[t % 4]++; // here
}

// <<<1, 64>>> data race; atomic write
KERNEL(counter_cleared_without_a_barrier) {
    __shared__ int count;
    if (t == 0)
        count = 0;        // here
    atomicAdd(&count, 1); // here
}

// <<<1, 64>>> data race
KERNEL(reduction_without_volatile) {
    __shared__ int s[64];
    s[t] = t;
    __syncthreads();
    for (int step = 32; t < step; step /= 2)
        s[t] += s[t + step]; // here
}

// <<<1, 256>>> data race
KERNEL(volatile_across_warps) {
    __shared__ volatile int s[256];
    s[t] = t;
    __syncthreads();
    if (t < 128)
        s[t] += s[t + 128]; // here
    if (t < 64)
        s[t] += s[t + 64]; // here
}

// <<<1, 64>>> data race
KERNEL(volatile_on_both_sides_of_a_branch) {
    __shared__ volatile int word;
    if (t == 0)
        word = 0;
    __syncthreads();
    if (t == 0)
        word = 1; // here
    else
        o[t] = word; // here
}

// <<<1, 32>>> data race
KERNEL(volatile_is_not_atomic) {
    __shared__ volatile int sum;
    if (t == 0)
        sum = 0;
    __syncthreads();
    sum += t; // here
}

// <<<1, 128>>> data race
KERNEL(syncwarp_across_warps) {
    __shared__ int s[128];
    s[t] = t; // here
    __syncwarp();
    if (t < 64)
        o[t] = s[t + 64]; // here
}

// <<<1, 2>>> data race
KERNEL(bytes_of_one_word) {
    if (t == 0)
        o[0] = 7; // here
    else
        ((char *)o)[2] = 1; // here
}

// <<<1, 63>>> data race between threads of a block; 'o'
KERNEL(shift_in_place) {
    int next = o[t + 1]; // here
    o[t] = next;         // here
}

// <<<4, 1>>> data race between blocks
KERNEL(sum_without_atomics) {
    o[0] += 1; // here
}

// <<<2, 8>>> data race between blocks; block (0, 0, 0); block (1, 0, 0)
KERNEL(barrier_does_not_span_blocks) {
    o[blockIdx.x * 8 + t] = 1; // here
    __syncthreads();
    u[blockIdx.x * 8 + t] = o[(1 - blockIdx.x) * 8 + t]; // here
}

// <<<3, 4>>> data race between blocks
KERNEL(early_reader_among_many) {
    int seen = o[0]; // here
    __syncthreads();
    if (blockIdx.x == 2 && t == 0)
        o[0] = seen + 1; // here
}

// <<<2, 1>>> data race between blocks
KERNEL(plain_read_of_a_counter) {
    atomicAdd(o, 1);      // here
    u[blockIdx.x] = o[0]; // here
}

// <<<2, 1>>> data race between blocks
KERNEL(block_scope_atomic_across_blocks) {
    atomicAdd_block(o, 1); // here
}

// <<<2, 1>>> data race between blocks
KERNEL(flag_without_a_fence) {
    if (blockIdx.x == 0) {
        o[1] = 42; // here
        atomicExch(o, 1);
    } else {
        while (!atomicAdd(o, 0)) {
        }
        o[2] = o[1]; // here
    }
}

// <<<2, 1>>> data race between blocks
KERNEL(fence_of_too_small_a_scope) {
    if (blockIdx.x == 0) {
        o[1] = 42; // here
        __threadfence_block();
        atomicExch(o, 1);
    } else if (atomicAdd(o, 0)) {
        o[2] = o[1]; // here
    }
}

// <<<2, 1>>> data race between blocks
KERNEL(data_written_after_the_fence) {
    if (blockIdx.x == 0) {
        __threadfence();
        o[1] = 42; // here
        atomicExch(o, 1);
    } else if (atomicAdd(o, 0)) {
        o[2] = o[1]; // here
    }
}

// <<<2, 1>>> data race between blocks
KERNEL(fence_without_a_flag) {
    if (blockIdx.x == 0)
        o[1] = 42; // here
    __threadfence();
    if (blockIdx.x == 1)
        o[2] = o[1]; // here
}

// <<<1, 64>>> divergent barriers
KERNEL(barrier_in_each_branch) {
    if (t < 32)
        __syncthreads(); // here
    else
        __syncthreads(); // here
}

// <<<1, 64>>> divergent barriers
KERNEL(barrier_skipped_by_some) {
    if (t < 16)
        __syncthreads(); // here
    o[t] = t;
    __syncthreads(); // here
}

// <<<1, 8>>> divergent barriers
KERNEL(barrier_in_an_uneven_loop) {
    for (int i = 0; i < t; i++)
        __syncthreads(); // here
    __syncthreads();     // here
}

// <<<1, 64>>> inactive lane 6
KERNEL(shuffle_from_the_other_branch) {
    int v = 100 + t;
    if (t & 1)
        o[t] = __shfl(v, 6); // here
    else
        o[t] = -__shfl(v, 6);
}

// <<<1, 48>>> inactive lane; thread (0, 0, 0)
KERNEL(reduction_over_a_partial_warp) {
    int v = 1;
    for (int d = 32; d; d /= 2)
        v += __shfl_down(v, d); // here
    if (t == 0)
        o[0] = v; // here
}

// <<<1, 64>>> inactive lane 63
KERNEL(wide_shuffle_from_an_exited_lane) {
    if (t > 40)
        return;
    double v = __shfl(1.0 * t, 63); // here
    if (v > 3)
        o[t] = 1;
}

// <<<1, 8>>> inactive lane
KERNEL(maximum_over_a_partial_warp) {
    int v = t;
    int other = __shfl_xor(v, 8); // here
    if (other > v)
        v = other;
    o[t] = v; // here
}

// <<<1, 64>>> data race
KERNEL(missing_barrier_with_data_that_are_all_ones) {
    __shared__ int tile[64];
    for (int round = 0; round < 2; round++) {
        tile[t] = 1; // here
        __syncthreads();
        o[t] += tile[63 - t]; // here
    }
}

// <<<1, 128>>> data race
KERNEL(volatile_across_warps_before_a_fence) {
    __shared__ volatile int s[128];
    s[t] = t; // here
    if (t < 64)
        o[t] = s[t + 64]; // here
    __threadfence();
}

// <<<1, 64>>> data race
KERNEL(maximum_read_before_it_is_complete) {
    atomicMax(o, t); // here
    u[t] = o[0];     // here
    __syncthreads();
    atomicMax(o, t + 100);
}

// <<<4, 1>>> data race between blocks
KERNEL(counter_reset_by_a_block_that_is_not_the_last) {
    __threadfence();
    if (atomicAdd(o, 1) == 2) // here
        o[0] = 0;             // here
}

// <<<4, 16>>> data race between blocks
KERNEL(ticket_taken_without_a_barrier) {
    __shared__ bool is_last;
    u[blockIdx.x * 16 + t] = 1; // here
    __threadfence();
    if (t == 0)
        is_last = atomicAdd(o + 1, 1) == 3;
    __syncthreads();
    if (is_last)
        atomicAdd(o, u[t]); // here
}

// <<<3, 8>>> a block exits before a grid sync
KERNEL(grid_sync_after_a_bounds_check) {
    if (blockIdx.x * 8 + t >= 16)
        return;
    cooperative_groups::this_grid().sync(); // here
}

// <<<2, 1>>> data race between blocks
KERNEL(malloc_is_no_fence) {
    void *block = malloc(8);
    o[0] += 1; // here
    free(block);
}

// <<<1, 40>>> inactive lane 40
KERNEL(shuffle_with_a_guard_that_is_off_by_one) {
    int next = __shfl_down(t, 1); // here
    if (next != t && t < 40)
        o[t] = 1;
}
