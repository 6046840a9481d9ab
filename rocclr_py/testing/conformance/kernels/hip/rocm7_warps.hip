// Warp functions that ROCm has from release 7.
#include <hip/hip_runtime.h>

#include "emit.h"

extern "C" __global__ void reductions(int n, int *rows, const int *values) {
    THREAD_INDEX(i);
    int v = values[i];
    const unsigned long long all = __activemask(), odd_values = __ballot(v & 1);
    EMIT(__reduce_add_sync(all, v));
    EMIT(__reduce_min_sync(all, v));
    EMIT(__reduce_max_sync(all, v));
    EMIT(__reduce_max_sync(all, unsigned(v)));
    EMIT(__reduce_and_sync(all, v | 0x55u));
    EMIT(__reduce_or_sync(all, 1u << (v & 31)));
    EMIT(__reduce_xor_sync(all, unsigned(v)));
    EMIT(v & 1 ? __reduce_add_sync(odd_values, v) : 0);
}

// Each warp scans its part of shared memory, with __syncwarp between reads and writes.
extern "C" __global__ void warp_scan_in_shared(int *data) {
    __shared__ int values[128];
    int t = threadIdx.x;
    values[t] = data[t];
    for (int distance = 1; distance < warpSize; distance *= 2) {
        __syncwarp();
        int earlier = t % warpSize >= distance ? values[t - distance] : 0;
        __syncwarp();
        values[t] += earlier;
    }
    data[t] = values[t];
}
