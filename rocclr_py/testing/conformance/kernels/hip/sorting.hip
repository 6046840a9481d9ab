#include <hip/hip_runtime.h>

template <class T> __device__ void exchange(T &a, T &b) {
    T held = a;
    a = b, b = held;
}

extern "C" __global__ void bitonic_sort(float *keys, int *values) {
    __shared__ float k[1024];
    __shared__ int v[1024];
    unsigned t = threadIdx.x, i = blockIdx.x * 1024 + t;
    k[t] = keys[i], v[t] = values[i];
    __syncthreads();
    for (unsigned size = 2; size <= 1024; size <<= 1)
        for (unsigned stride = size >> 1; stride > 0; stride >>= 1) {
            unsigned other = t ^ stride;
            if (other > t && (k[t] > k[other]) == !(t & size)) {
                exchange(k[t], k[other]);
                exchange(v[t], v[other]);
            }
            __syncthreads();
        }
    keys[i] = k[t], values[i] = v[t];
}

// Sorts each warp's keys in registers.
extern "C" __global__ void warp_sort(long long *keys) {
    int lane = threadIdx.x % warpSize;
    long long key = keys[threadIdx.x];
    for (int size = 2; size <= warpSize; size *= 2)
        for (int stride = size / 2; stride; stride /= 2) {
            long long other = __shfl_xor(key, stride);
            bool keeps_smaller = !(lane & stride) == !(lane & size);
            key = keeps_smaller ? min(key, other) : max(key, other);
        }
    keys[threadIdx.x] = key;
}

// Splits a block's keys by one bit at a time, ranking them with ballots.
extern "C" __global__ void radix_sort(unsigned short *keys) {
    __shared__ unsigned short sorted[256];
    __shared__ int ones_in_warp[8];
    int t = threadIdx.x, lane = t % warpSize, warp = t / warpSize;
    unsigned short key = keys[blockIdx.x * 256 + t];
    for (int bit = 0; bit < 16; ++bit) {
        bool one = key >> bit & 1;
        unsigned long long votes = __ballot(one);
        if (lane == 0)
            ones_in_warp[warp] = __popcll(votes);
        int zeros = __syncthreads_count(!one), ones_before = __popcll(votes & ~(~0ull << lane));
        for (int w = 0; w < warp; ++w)
            ones_before += ones_in_warp[w];
        sorted[one ? zeros + ones_before : t - ones_before] = key;
        __syncthreads();
        key = sorted[t];
    }
    keys[blockIdx.x * 256 + t] = key;
}

// Merge path: each thread finds where its seven outputs start, and merges them.
extern "C" __global__ void merge(int a_size, const int *a, int b_size, const int *b, int *out) {
    int first = 7 * (blockIdx.x * blockDim.x + threadIdx.x), last = min(first + 7, a_size + b_size);
    int low = max(0, first - b_size), high = min(first, a_size);
    while (low < high) {
        int middle = (low + high) >> 1;
        if (a[middle] <= b[first - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    for (int i = low, j = first - low, k = first; k < last; ++k)
        out[k] = j >= b_size || (i < a_size && a[i] <= b[j]) ? a[i++] : b[j++];
}

__device__ void sift_down(int *heap, int root, int size) {
    for (int child; (child = 2 * root + 1) < size; root = child) {
        child += child + 1 < size && heap[child] < heap[child + 1];
        if (heap[root] >= heap[child])
            return;
        exchange(heap[root], heap[child]);
    }
}

// One segment for each thread, in place.
extern "C" __global__ void segmented_heap_sort(const int *starts, int *keys) {
    int *heap = keys + starts[threadIdx.x], size = starts[threadIdx.x + 1] - starts[threadIdx.x];
    for (int root = size / 2 - 1; root >= 0; --root)
        sift_down(heap, root, size);
    while (size > 1) {
        exchange(heap[0], heap[--size]);
        sift_down(heap, 0, size);
    }
}

// Blelloch's exclusive scan of 512 values, padded against bank conflicts.
#define PADDED(i) ((i) + ((i) >> 5))
extern "C" __global__ void blelloch_scan(int *data) {
    __shared__ int tree[PADDED(512)];
    int t = threadIdx.x, offset = 1;
    tree[PADDED(t)] = data[t], tree[PADDED(t + 256)] = data[t + 256];
    for (int active = 256; active > 0; active >>= 1, offset <<= 1) {
        __syncthreads();
        if (t < active)
            tree[PADDED(offset * (2 * t + 2) - 1)] += tree[PADDED(offset * (2 * t + 1) - 1)];
    }
    if (t == 0)
        tree[PADDED(511)] = 0;
    for (int active = 1; active < 512; active <<= 1) {
        offset >>= 1;
        __syncthreads();
        if (t < active) {
            int &left = tree[PADDED(offset * (2 * t + 1) - 1)],
                &right = tree[PADDED(offset * (2 * t + 2) - 1)];
            exchange(left, right);
            right += left;
        }
    }
    __syncthreads();
    data[t] = tree[PADDED(t)], data[t + 256] = tree[PADDED(t + 256)];
}

// Finds the key of a given rank, a byte at a time from the top.
extern "C" __global__ void radix_select(int n, int rank, const unsigned *keys, unsigned *result) {
    __shared__ int counts[256];
    unsigned prefix = 0, known = 0;
    for (int shift = 24; shift >= 0; shift -= 8) {
        counts[threadIdx.x] = 0;
        __syncthreads();
        for (int i = threadIdx.x; i < n; i += 256)
            if ((keys[i] & known) == prefix)
                atomicAdd(&counts[keys[i] >> shift & 255], 1);
        __syncthreads();
        unsigned digit = 0;
        while (rank >= counts[digit])
            rank -= counts[digit++];
        prefix |= digit << shift, known |= 255u << shift;
        __syncthreads();
    }
    if (threadIdx.x == 0)
        *result = prefix;
}

// Counts keys in an open-addressed table of 512 slots, where 0 marks a free one.
extern "C" __global__ void hash_count(const unsigned *keys, unsigned *slots, int *counts) {
    unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned slot = key * 2654435761u >> 23;; slot = (slot + 1) % 512) {
        unsigned found = atomicCAS(&slots[slot], 0u, key);
        if (found == 0 || found == key) {
            atomicAdd(&counts[slot], 1);
            return;
        }
    }
}
