// Block shapes, barriers and shared memory.
#include <hip/hip_runtime.h>

// Reports each thread's place, and what it learns from the rest of its block and its warp.
extern "C" __global__ void survey(int (*out)[8]) {
    __shared__ int ranks[1024];
    int threads = blockDim.x * blockDim.y * blockDim.z;
    int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int *mine = out[block * threads + rank];
    ranks[rank] = rank + block;
    mine[0] = threadIdx.x, mine[1] = threadIdx.y, mine[2] = threadIdx.z;
    mine[3] = __syncthreads_count(rank % 3 == 0);
    mine[4] = ranks[threads - 1 - rank];
    mine[5] = __popcll(__ballot(1));
    mine[6] = __shfl(rank, 0);
    mine[7] = __shfl_up(rank, 1);
}

extern "C" __global__ void barrier_after_exit(int *o) {
    __shared__ int s[128];
    int t = threadIdx.x;
    if (t >= 40)
        return;
    s[t] = t;
    __syncthreads();
    o[t] = s[39 - t];
}

extern "C" __global__ void static_beside_dynamic(int *o) {
    extern __shared__ int d[];
    __shared__ int f[16];
    int t = threadIdx.x;
    d[t] = t;
    f[t] = 100;
    __syncthreads();
    o[blockIdx.x * 16 + t] = d[15 - t] + f[t];
}

extern "C" __global__ void barrier_orders_global_memory(int *cells, int *o) {
    int first = blockIdx.x * blockDim.x, t = threadIdx.x;
    cells[first + t] = 3 * (first + t);
    __syncthreads();
    o[first + t] = cells[first + (t + 1) % blockDim.x];
}

extern "C" __global__ void voting_barriers(const int *flags, int3 *o) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    o[i].x = __syncthreads_count(flags[i]);
    o[i].y = __syncthreads_and(flags[i]) != 0;
    o[i].z = __syncthreads_or(flags[i]) != 0;
}

// All threads of a block agree on these branches, but only the data says so.
extern "C" __global__ void barriers_in_branches(const int *rounds, int *o) {
    __shared__ int s[96];
    int t = threadIdx.x, value = t, history[4] = {};
    for (int round = 0; round < rounds[blockIdx.x * 96 + t]; ++round) {
        s[t] = value;
        if (round % 2) {
            __syncthreads();
            value += s[95 - t];
        } else {
            __syncthreads();
            value ^= s[(t + round) % 96] + 1;
        }
        history[value % 4] += 1;
        __syncthreads();
    }
    o[blockIdx.x * 96 + t] = value * 10 + history[t % 4];
}

// One buffer carved into arrays of three types. Every extern array starts at the same address.
extern "C" __global__ void carve_dynamic_shared(long long *o) {
    extern __shared__ __align__(16) unsigned char bytes[];
    extern __shared__ long long wide[];
    __shared__ char odd[3];
    int t = threadIdx.x, n = blockDim.x;
    float *reals = reinterpret_cast<float *>(wide + n);
    char *letters = reinterpret_cast<char *>(reals + n);
    wide[t] = (1ll << 40) + t, reals[t] = 2 * t, letters[t] = t % 7;
    if (t < 3)
        odd[t] = t;
    __syncthreads();
    int other = n - 1 - t;
    o[t] = wide[other] + (int)reals[other] + letters[other] + bytes[8 * other] + odd[t % 3];
}
