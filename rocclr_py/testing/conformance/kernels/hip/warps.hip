// Shuffles, votes and matches. Blocks are whole warps.
#include <hip/hip_runtime.h>

#include "emit.h"

extern "C" __global__ void shuffles(int n, long long *rows, const int *values, const int *widths) {
    THREAD_INDEX(i);
    int v = values[i], width = widths[i];
    long long wide = v * 0x100000001ll;
    EMIT(__shfl(v, 3));
    EMIT(__shfl(v, v));
    EMIT(__shfl(v, i + 1, width));
    EMIT(__shfl(v, -1, 16));
    EMIT(__shfl_up(v, 1));
    EMIT(__shfl_up(v, 17));
    EMIT(__shfl_up(v, 3, width));
    EMIT(__shfl_up(v, v % 4, 8));
    EMIT(__shfl_down(v, 0));
    EMIT(__shfl_down(v, 5));
    EMIT(__shfl_down(v, warpSize / 2));
    EMIT(__shfl_down(v, 2, width));
    EMIT(__shfl_xor(v, 1));
    EMIT(__shfl_xor(v, warpSize - 1));
    EMIT(__shfl_xor(v, 4, width));
    EMIT(__shfl_down(wide, 1));
    EMIT(__shfl_xor(float(v), 7));
    EMIT(__shfl_sync(~0ull, wide, 2, 4));
    EMIT(__shfl_up_sync(~0ull, v, 2));
    EMIT(__shfl_down_sync(~0ull, v, 2, 32));
    EMIT(__shfl_xor_sync(~0ull, unsigned(v), 16));
}

extern "C" __global__ void votes(int n, unsigned long long *rows, const int *values) {
    THREAD_INDEX(i);
    int v = values[i], same;
    const unsigned long long all = __activemask();
    EMIT(all);
    EMIT(__ballot(v & 2));
    EMIT(__any(v == 3) != 0);
    EMIT(__all(v) != 0);
    EMIT(__ballot_sync(all, v > 1));
    EMIT(__any_sync(all, v == 0) != 0);
    EMIT(__all_sync(all, v < 4) != 0);
    EMIT(__match_any(v));
    EMIT(__match_any_sync(all, (long long)v << 32));
    EMIT(__match_any(v / 2 * 0.5f));
    EMIT(__match_all(v, &same));
    EMIT(same != 0);
    EMIT(__match_all_sync(all, v / 8, &same));
}

extern "C" __global__ void shuffle_in_branches(int *o) {
    int t = threadIdx.x, v = 100 + t;
    if (t & 1)
        o[t] = __shfl(v, 5);
    else
        o[t] = -__shfl(v, 6);
}

extern "C" __global__ void assume_32_lanes(int *o) {
    int v = 1;
    for (int d = 16; d; d /= 2)
        v += __shfl_down(v, d);
    if (!threadIdx.x)
        o[0] = v == warpSize;
}

// Lanes leave the loop at different times, and the mask follows those that remain.
extern "C" __global__ void shrinking_mask(const int *rounds, int *o) {
    int t = threadIdx.x, sum = 0;
    unsigned long long mask = __ballot(rounds[t] > 0);
    for (int round = 0; round < rounds[t]; ++round) {
        sum += __shfl_sync(mask, t, __ffsll(mask) - 1) + 1000 * __popcll(mask);
        mask = __ballot_sync(mask, round + 1 < rounds[t]);
    }
    o[t] = sum;
}

// Each warp takes its own path, and the halves of a warp vote apart.
extern "C" __global__ void warps_apart(const int *in, int *o) {
    int t = threadIdx.x, warp = t / warpSize, lane = t % warpSize, v = in[t];
    for (int round = 0; round < warp; ++round)
        v += __shfl_xor(v, 1 << round % 4);
    unsigned long long odd_lanes = __ballot(lane & 1), even_lanes = __ballot(~lane & 1);
    if (lane & 1)
        v = __popcll(__ballot_sync(odd_lanes, v & 1));
    else if (warp % 2)
        v = __shfl_up_sync(even_lanes, v, 2);
    o[t] = v;
}

// Only the first lane sets the variables, as in most code that broadcasts.
extern "C" __global__ void broadcast_unset(int *counter, int3 *o) {
    int ticket;
    long long wide;
    float real;
    if (threadIdx.x % warpSize == 0) {
        ticket = atomicAdd(counter, 1);
        wide = ticket + 10, real = ticket + 20;
    }
    o[threadIdx.x] = make_int3(__shfl(ticket, 0), __shfl(wide, 0), __shfl_sync(~0ull, real, 0));
}
