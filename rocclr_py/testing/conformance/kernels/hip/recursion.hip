#include <hip/hip_runtime.h>

__device__ int ways(int total, int largest) {
    if (total == 0)
        return 1;
    int count = 0;
    for (int part = min(total, largest); part >= 1; --part)
        count += ways(total - part, part);
    return count;
}

__device__ int male(int n);
__device__ int female(int n) { return n ? n - male(female(n - 1)) : 1; }
__device__ int male(int n) { return n ? n - female(male(n - 1)) : 0; }

extern "C" __global__ void recursive_counts(int2 *out) {
    int t = threadIdx.x;
    out[t] = make_int2(ways(t % 9, t), female(t % 8));
}

// Each call has a buffer of its own, and passes on a pointer into its caller's.
__device__ void merge_sort(short *keys, int n) {
    if (n < 2)
        return;
    short left[8];
    int half = n / 2;
    for (int i = 0; i < half; ++i)
        left[i] = keys[i];
    merge_sort(left, half);
    merge_sort(keys + half, n - half);
    for (int i = 0, j = half, k = 0; i < half; ++k)
        keys[k] = j == n || left[i] <= keys[j] ? left[i++] : keys[j++];
}

extern "C" __global__ void recursive_sort(short *keys) {
    __shared__ short rows[40][16];
    int t = threadIdx.x;
    for (int i = 0; i < 16; ++i)
        rows[t][i] = keys[t * 16 + i];
    merge_sort(rows[t], 16);
    __syncthreads();
    for (int i = 0; i < 16; ++i)
        keys[t * 16 + i] = rows[39 - t][i];
}
