// Graphs are in compressed rows: the edges of v lead to targets[starts[v]] up to starts[v + 1].
#include <hip/hip_runtime.h>

// One level of a breadth-first search. A warp reserves its places in the next frontier at once.
extern "C" __global__ void expand_frontier(int size, int level, const int *starts,
                                           const int *targets, const int *frontier, int *levels,
                                           int *next, int *next_size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % warpSize;
    int edge = i < size ? starts[frontier[i]] : 0, end = i < size ? starts[frontier[i] + 1] : 0;
    for (; __any(edge < end); ++edge) {
        bool claimed = edge < end && atomicCAS(&levels[targets[edge]], -1, level) == -1;
        unsigned long long winners = __ballot(claimed);
        int base = 0;
        if (lane == 0 && winners)
            base = atomicAdd(next_size, __popcll(winners));
        base = __shfl(base, 0);
        if (claimed)
            next[base + __popcll(winners & ((1ull << lane) - 1))] = targets[edge];
    }
}

// One round of Bellman-Ford, from `before` into `after`.
extern "C" __global__ void relax_edges(int n, const int *starts, const int *targets,
                                       const unsigned *lengths, const unsigned *before,
                                       unsigned *after, int *changed) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= n || before[v] == ~0u)
        return;
    for (int e = starts[v]; e < starts[v + 1]; ++e)
        if (atomicMin(&after[targets[e]], before[v] + lengths[e]) > before[v] + lengths[e])
            atomicOr(changed, 1);
}

__device__ int find_root(int *parents, int v) {
    for (int parent; (parent = atomicAdd(&parents[v], 0)) != v;)
        v = parent;
    return v;
}

// Lock-free union-find, which hangs the larger root under the smaller.
extern "C" __global__ void join_components(int n, const int *starts, const int *targets,
                                           int *parents) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    for (int e = v < n ? starts[v] : 0; v < n && e < starts[v + 1]; ++e) {
        int a = v, b = targets[e];
        while (true) {
            a = find_root(parents, a), b = find_root(parents, b);
            if (a == b || atomicCAS(&parents[max(a, b)], max(a, b), min(a, b)) == max(a, b))
                break;
        }
    }
}

// Eight lanes for each vertex.
extern "C" __global__ void page_rank(int n, const int *starts, const int *targets,
                                     const float *ranks, float *next) {
    int v = (blockIdx.x * blockDim.x + threadIdx.x) / 8, lane = threadIdx.x % 8;
    if (v >= n)
        return;
    float sum = 0;
    for (int e = starts[v] + lane; e < starts[v + 1]; e += 8)
        sum += ranks[targets[e]] / (starts[targets[e] + 1] - starts[targets[e]]);
    for (int delta = 4; delta > 0; delta /= 2)
        sum += __shfl_down(sum, delta, 8);
    if (lane == 0)
        next[v] = 0.15f / n + 0.85f * sum;
}

// Intersects sorted lists of neighbours.
extern "C" __global__ void count_triangles(int n, const int *starts, const int *targets,
                                           int *counts) {
    int v = blockIdx.x * blockDim.x + threadIdx.x, found = 0;
    if (v >= n)
        return;
    for (const int *u = targets + starts[v], *end = targets + starts[v + 1]; u != end; ++u) {
        const int *a = u + 1, *b = targets + starts[*u], *b_end = targets + starts[*u + 1];
        while (a < end && b < b_end) {
            if (*a < *b)
                ++a;
            else if (*b < *a)
                ++b;
            else
                ++found, ++a, ++b;
        }
    }
    counts[v] = found;
}

extern "C" __global__ void floyd_warshall(int *distances) {
    __shared__ int d[24][24];
    int i = threadIdx.y, j = threadIdx.x;
    d[i][j] = distances[i * 24 + j];
    for (int k = 0; k < 24; ++k) {
        __syncthreads();
        if (i != k && j != k)
            d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
    }
    distances[i * 24 + j] = d[i][j];
}

// A depth-first search from each vertex, with a stack and a visited set for each thread.
extern "C" __global__ void count_reachable(int n, const int *starts, const int *targets,
                                           int *counts) {
    int source = blockIdx.x * blockDim.x + threadIdx.x, depth = 0, count = 0;
    if (source >= n)
        return;
    short stack[256];
    unsigned seen[8] = {};
    stack[depth++] = source;
    seen[source / 32] |= 1u << source % 32;
    while (depth) {
        int v = stack[--depth];
        ++count;
        for (int e = starts[v]; e < starts[v + 1]; ++e) {
            int u = targets[e];
            if (!(seen[u / 32] >> u % 32 & 1)) {
                seen[u / 32] |= 1u << u % 32;
                stack[depth++] = u;
            }
        }
    }
    counts[source] = count;
}

// Levenshtein distance along anti-diagonals. Thread t owns row t of the table.
extern "C" __global__ void edit_distance(int columns, const char *a, const char *b, int *distance) {
    __shared__ short diagonals[3][41];
    int row = threadIdx.x, last = blockDim.x - 1;
    for (int d = 0; d <= last + columns; ++d) {
        short *now = diagonals[d % 3], *previous = diagonals[(d + 2) % 3],
              *older = diagonals[(d + 1) % 3];
        int column = d - row;
        if (column >= 0 && column <= columns)
            now[row] = !row || !column ? d
                                       : min(min(previous[row], previous[row - 1]) + 1,
                                             older[row - 1] + (a[row - 1] != b[column - 1]));
        __syncthreads();
    }
    if (row == last)
        *distance = diagonals[(last + columns) % 3][last];
}
