#include <hip/hip_runtime.h>

struct View {
    char step;
    float *data;
    int size;
};

extern "C" __global__ void copy_view(View from, View to) {
    if (threadIdx.x < to.size)
        to.data[threadIdx.x * to.step] = from.data[threadIdx.x * from.step];
}

extern "C" __global__ void sum_rows(int count, const float *const *rows, float *sums) {
    float sum = 0;
    for (int r = threadIdx.x % 2; r < count; ++r)
        if (rows[r])
            sum += rows[r][threadIdx.x];
    sums[threadIdx.x] = sum;
}

struct Node {
    Node *next;
    int value;
};

extern "C" __global__ void link_nodes(const int *successors, Node *nodes) {
    int t = threadIdx.x;
    nodes[t] = {successors[t] < 0 ? nullptr : nodes + successors[t], t};
}

__device__ int bonuses[3] = {100, 200, 300};
__device__ int *bonus = bonuses + 1;

extern "C" __global__ void walk_nodes(const Node *nodes, int *sums) {
    // Shared memory holds pointers too, to itself and to global memory.
    __shared__ int own[50];
    __shared__ const int *extras[50];
    int t = threadIdx.x, sum = 0;
    own[t] = 1000 * t;
    extras[t] = t % 2 ? own + t : bonus;
    __syncthreads();
    for (const Node *node = nodes + t; node; node = node->next)
        sum += node->value;
    sums[t] = sum + *extras[49 - t];
}
