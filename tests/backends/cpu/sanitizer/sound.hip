// Correct kernels that look like the planted bugs. Each comment gives the launch, and then what
// o[0] must be afterwards. A warp has 64 lanes.
#include <hip/hip_cooperative_groups.h>

#define KERNEL(name) extern "C" __global__ void name(int *o, int *u)
#define t ((int)threadIdx.x)

// <<<1, 128>>> 8128
KERNEL(volatile_warp_reduction) {
    __shared__ int s[128];
    s[t] = t;
    __syncthreads();
    volatile int *v = s;
    for (int step = 64; step; step /= 2)
        if (t < 64 && t < step)
            v[t] += v[t + step];
    if (t == 0)
        o[0] = s[0];
}

// <<<1, 64>>> 63
KERNEL(plain_write_after_a_volatile_read) {
    __shared__ int s[64];
    volatile int *v = s;
    v[t] = t;
    s[t] = v[63 - t];
    o[t] = s[t];
}

// <<<1, 128>>> 10
KERNEL(volatile_broadcast_from_a_branch) {
    __shared__ volatile int word[2];
    int sum = 0;
    for (int i = 0; i < blockDim.x / 25; ++i) {
        if (t % 64 == 9 * i)
            word[t / 64] = i;
        sum += word[t / 64];
    }
    if (t >= 64)
        o[t - 64] = sum;
}

// <<<1, 64>>> 63
KERNEL(volatile_read_after_a_divergent_loop) {
    __shared__ volatile int s[64];
    int i = 0;
    do
        s[t] = i;
    while (++i <= t);
    o[t] = s[63 - t];
}

// <<<1, 64>>> 2016
KERNEL(syncwarp_reduction) {
    __shared__ int s[64];
    s[t] = t;
    for (int step = 32; step; step /= 2) {
        __syncwarp();
        if (t < step)
            s[t] += s[t + step];
    }
    if (t == 0)
        o[0] = s[0];
}

// <<<1, 32>>> 32
KERNEL(unused_lanes_read_inactive_ones) {
    double v = 1;
    int most = t;
    for (int d = 16; d; d /= 2) {
        v += __shfl_down(v, d);
        int other = __shfl_down(most, d);
        most = other > most ? other : most;
    }
    if (t == 0)
        o[0] = most == 31 ? v : -1;
}

// <<<1, 40>>> 40
KERNEL(guarded_shuffle) {
    int v = 1;
    for (int d = 32; d; d /= 2) {
        int other = __shfl_down(v, d);
        if (t + d < 40)
            v += other;
    }
    o[t] = v;
}

// <<<2, 64>>> 1
KERNEL(everybody_stores_one_value) {
    __shared__ int found;
    found = 1;
    o[0] = found;
}

// <<<1, 64>>> 50462976
KERNEL(neighbouring_bytes) { ((char *)o)[t] = t; }

// <<<8, 16>>> 128
KERNEL(last_block_sums_up) {
    __shared__ bool is_last;
    if (t < 4)
        u[blockIdx.x * 4 + t] = 4;
    __threadfence();
    __syncthreads();
    if (t == 0)
        is_last = atomicAdd(o + 1, 1) == gridDim.x - 1;
    __syncthreads();
    if (is_last)
        atomicAdd(o, u[t] + u[t + 16]);
}

// <<<20, 2>>> 20
KERNEL(look_back) {
    volatile int *flags = o + 32;
    int b = blockIdx.x;
    if (t)
        return;
    while (b && !flags[b - 1]) {
    }
    u[b] = b ? u[b - 1] + 1 : 1;
    o[0] = u[b];
    __threadfence();
    flags[b] = 1;
}

// <<<2, 1>>> 42
KERNEL(first_block_waits_for_the_second) {
    if (blockIdx.x) {
        u[0] = 42;
        __hip_atomic_store(o + 1, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
    } else {
        while (!__hip_atomic_load(o + 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)) {
        }
        o[0] = u[0];
    }
}

// <<<3, 70>>> 210
KERNEL(spin_lock) {
    for (bool done = false; !done;) {
        if (atomicCAS(o + 1, 0, 1) == 0) {
            __threadfence();
            o[0] += 1;
            __threadfence();
            atomicExch(o + 1, 0);
            done = true;
        }
    }
}

// <<<1, 128>>> 7
KERNEL(flag_between_warps) {
    __shared__ volatile int ready;
    __shared__ int data;
    if (t == 0)
        ready = 0;
    __syncthreads();
    if (t == 64) {
        data = 7;
        __threadfence_block();
        ready = 1;
    } else if (t == 0) {
        while (!ready) {
        }
        o[0] = data;
    }
}

// <<<4, 32>>> 128
KERNEL(compare_and_swap_loop) {
    int old = *o, assumed;
    do {
        assumed = old;
        old = atomicCAS(o, assumed, assumed + 1);
    } while (old != assumed);
}

// <<<4, 32>>> 31
KERNEL(test_before_atomic_maximum) {
    if (o[0] < t)
        atomicMax(&o[0], t);
}

// <<<6, 4>>> 5
KERNEL(cooperative_grid) {
    if (t == 0)
        u[blockIdx.x] = blockIdx.x;
    cooperative_groups::this_grid().sync();
    if (t == 1)
        o[blockIdx.x] = u[5 - blockIdx.x];
}

struct Padded {
    char tag;
    double value;
    short rest[3];
};
// <<<1, 1>>> 3
KERNEL(copy_of_a_padded_struct) {
    __shared__ Padded copy;
    Padded *p = (Padded *)u;
    p->tag = 1;
    p->value = 2;
    copy = *p;
    Padded own = *p;
    o[0] = copy.tag + own.value;
}

struct Bits {
    unsigned low : 3, high : 5;
};
// <<<1, 1>>> 11
KERNEL(bit_fields) {
    Bits *bits = (Bits *)u;
    bits->low = 2;
    bits->high = 9;
    o[0] = bits->low + bits->high;
}

__device__ int sum_down(int *outer, int depth) {
    int own[2] = {depth, outer[0]};
    return depth ? own[0] + sum_down(own, depth - 1) : own[1];
}
// <<<1, 3>>> 56
KERNEL(locals_in_recursion) {
    int seed[1] = {0};
    o[t] = sum_down(seed, 10);
}

// <<<1, 4>>> 64
KERNEL(pointers_that_wander) {
    int *from_one = o - 1, *a = o + 8, *b = u + 8, count = 0;
    for (int *end = o + 64; t == 0 && end != o; end--)
        count += end[-1] + 1;
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        a[t] = round;
        int *other = a;
        a = b, b = other;
    }
    from_one[t + 1] = count;
}

__device__ unsigned retired;
// <<<4, 8>>> 4
KERNEL(last_block_resets_the_counter) {
    __shared__ bool is_last;
    if (t == 0) {
        u[blockIdx.x] = 1;
        __threadfence();
        is_last = atomicInc(&retired, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && t == 5) {
        o[0] = u[0] + u[1] + u[2] + u[3];
        retired = 0;
    }
}

// <<<8, 64>>> 512
KERNEL(look_back_by_a_whole_warp) {
    const unsigned long long partial = 1ull << 32, inclusive = 2ull << 32;
    volatile unsigned long long *status = (unsigned long long *)(o + 2);
    __shared__ int tile;
    if (t == 0) {
        tile = atomicAdd(o + 1, 1);
        status[tile] = partial | 64;
    }
    __syncthreads();
    unsigned long long word;
    do {
        word = t < tile ? status[tile - 1 - t] : inclusive;
    } while (__any(word == 0));
    int sum = t < __ffsll(__ballot(word >= inclusive)) ? (int)word : 0;
    for (int d = 32; d; d /= 2)
        sum += __shfl_xor(sum, d);
    if (t == 0)
        status[tile] = inclusive | (sum + 64);
    if (t == 0 && tile == 7)
        o[0] = sum + 64;
}

// <<<1, 8>>> 15
KERNEL(tree_built_from_its_leaves) {
    u[8 + t] = 1;
    for (int node = (8 + t) / 2; node; node /= 2) {
        __threadfence();
        if (atomicAdd(o + node, 1) == 0)
            return;
        u[node] = u[2 * node] + u[2 * node + 1] + 1;
    }
    o[0] = u[1];
}

// <<<2, 32>>> 2
KERNEL(test_before_claiming) {
    if (!(o[1] & 4) && !(atomicOr(o + 1, 4) & 4))
        atomicAdd(o, 1);
    if (o[2] == 0 && atomicExch(o + 2, 1) == 0)
        atomicAdd(o, 1);
}

struct Small {
    int number;
    char first, second;
};
__device__ int total(Small small) { return small.number + small.first + small.second; }
// <<<1, 1>>> 6
KERNEL(padded_struct_as_an_argument) {
    Small *small = (Small *)u;
    small->number = 1, small->first = 2, small->second = 3;
    o[0] = total(*small);
}

// <<<1, 1>>> 3
KERNEL(copy_of_a_long_and_nearly_empty_struct) {
    __shared__ struct {
        int count, items[200];
    } list, copy;
    list.count = 1, list.items[0] = 2;
    copy = list;
    o[0] = copy.count + copy.items[0];
}

// <<<1, 40>>> 39
KERNEL(shuffle_tested_before_its_guard) {
    int next = __shfl_down(t / 4, 1), most = t;
    bool is_tail = next != t / 4 || t == 39;
    if (is_tail && ((next != t / 4) | (t == 39)) && (t == 39 || next > t / 4))
        u[t / 4] = t;
    for (int d = 32; d; d /= 2) {
        int other = __shfl_down(most, d);
        if (other > most && t + d < 40)
            most = other;
    }
    o[t] = most;
}

// <<<3, 8>>> 72
KERNEL(heap_blocks_change_hands) {
    __shared__ int *common;
    if (t == 0)
        common = new int[8];
    __syncthreads();
    int *own = (int *)malloc(16), *end = own + 4;
    end[-1] = 3;
    common[t] = own[3];
    free(own);
    free(nullptr);
    __syncthreads();
    atomicAdd(o, common[7 - t]);
    __syncthreads();
    if (t == 0)
        delete[] common;
}

__device__ void split(int number, int &low, int *high) { low = number % 8, *high = number / 8; }
// <<<1, 64>>> 21
KERNEL(locals_that_are_set_late) {
    int broadcast, low, high, items[4], first[2], second[2], unused;
    if (t == 0)
        broadcast = 18;
    broadcast = __shfl(broadcast, 0);
    split(broadcast, low, &high);
    for (int i = 0; i < 4; i++)
        if (i <= t)
            items[i] = low + high;
    int *chosen = t % 2 ? first : second, copy = unused;
    chosen[1] = 1;
    o[t] = (t % 2 ? first[1] : second[1]) + (t < 3 ? 5 * items[t] : items[3]) + (t < 0 ? copy : 0);
}

// <<<1, 1>>> 5
KERNEL(heap_block_reused_for_less) {
    free(malloc(128));
    int *volatile end = (int *)malloc(80) + 20;
    end[-1] = 5;
    o[0] = end[-1];
}

// <<<1, 1>>> 6
KERNEL(local_that_an_atomic_sets) {
    int slot[1];
    atomicExch(slot, 6);
    o[0] = slot[0];
}
