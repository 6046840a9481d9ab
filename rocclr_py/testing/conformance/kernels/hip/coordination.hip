// Kernels that order their threads by hand, with volatile memory, fences and atomics.
#include <hip/hip_runtime.h>

// The last 64 values are summed with no barrier, which relies on a warp running in step.
extern "C" __global__ void warp_synchronous_sum(const int *in, int *sums) {
    __shared__ int partial[256];
    int t = threadIdx.x;
    partial[t] = in[blockIdx.x * 256 + t];
    __syncthreads();
    for (int active = 128; active > 32; active >>= 1) {
        if (t < active)
            partial[t] += partial[t + active];
        __syncthreads();
    }
    if (t < 32) {
        volatile int *v = partial;
        v[t] += v[t + 32];
        v[t] += v[t + 16];
        v[t] += v[t + 8];
        v[t] += v[t + 4];
        v[t] += v[t + 2];
        v[t] += v[t + 1];
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

__device__ int block_inclusive_scan(int value, int *scratch) {
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        scratch[threadIdx.x] = value;
        __syncthreads();
        value += threadIdx.x >= distance ? scratch[threadIdx.x - distance] : 0;
        __syncthreads();
    }
    return value;
}

__device__ unsigned blocks_done = 0;

// The block that finishes last adds up the others' sums. atomicInc wraps for the next launch.
extern "C" __global__ void last_block_sum(const int *in, volatile int *partial, int *total) {
    __shared__ int scratch[64];
    __shared__ bool is_last;
    int sum = block_inclusive_scan(in[blockIdx.x * 64 + threadIdx.x], scratch);
    if (threadIdx.x == 63) {
        partial[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last) {
        sum = block_inclusive_scan(threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0, scratch);
        if (threadIdx.x == 63)
            *total = sum;
    }
}

// One lane of each warp takes the lock: lanes of one warp could wait on each other for ever.
extern "C" __global__ void spin_lock(int *lock, volatile int *count, volatile int *log) {
    if (threadIdx.x % warpSize)
        return;
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    int place = *count;
    log[place] = blockIdx.x * blockDim.x + threadIdx.x;
    *count = place + 1;
    __threadfence();
    atomicExch(lock, 0);
}

// A scan in one pass. Tiles are handed out in order, so a block waits only on running ones.
// The top two bits of a tile's status say whether the rest is its own sum or the sum so far.
extern "C" __global__ void look_back_scan(int *data, unsigned *next_tile, unsigned *status) {
    constexpr unsigned OWN = 1u << 30, SO_FAR = 2u << 30;
    __shared__ int scratch[64], tile, before;
    if (threadIdx.x == 0)
        tile = atomicAdd(next_tile, 1u);
    __syncthreads();
    int value = block_inclusive_scan(data[tile * 64 + threadIdx.x], scratch);
    if (threadIdx.x == 63) {
        atomicExch(&status[tile], OWN | value);
        int sum = 0;
        for (int earlier = tile - 1; earlier >= 0; --earlier) {
            unsigned seen;
            do {
                seen = atomicOr(&status[earlier], 0u);
            } while (seen == 0);
            sum += seen % OWN;
            if (seen & SO_FAR)
                break;
        }
        atomicExch(&status[tile], SO_FAR | (sum + value));
        before = sum;
    }
    __syncthreads();
    data[tile * 64 + threadIdx.x] = before + value;
}

// The first warp waits for a value that the last one makes.
extern "C" __global__ void hand_over(int *out) {
    __shared__ volatile int message;
    __shared__ int ready;
    if (threadIdx.x == 0)
        ready = 0;
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) {
        message = 100 + blockIdx.x;
        __threadfence_block();
        atomicExch(&ready, 1);
    } else if (threadIdx.x == 0) {
        while (!atomicAdd(&ready, 0)) {
        }
        __threadfence_block();
        out[blockIdx.x] = message;
        __threadfence_system();
    }
}

// Persistent warps draw rows from a queue until it is empty.
extern "C" __global__ void work_queue(int rows, int columns, int *next_row, const int *in,
                                      int *sums) {
    int lane = threadIdx.x % warpSize;
    while (true) {
        int row = 0, sum = 0;
        if (lane == 0)
            row = atomicAdd(next_row, 1);
        row = __shfl(row, 0);
        if (row >= rows)
            return;
        for (int c = lane; c < columns; c += warpSize)
            sum += in[row * columns + c];
        atomicAdd(&sums[row], sum);
    }
}
