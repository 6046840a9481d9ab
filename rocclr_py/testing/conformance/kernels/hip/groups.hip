#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include "emit.h"

namespace cg = cooperative_groups;

// Serves a block or a tile of any size. The sum ends up with rank 0.
__device__ int sum_in_shared(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int half = group.size() / 2; half > 0; half /= 2) {
        scratch[rank] = value;
        group.sync();
        if (rank < half)
            value += scratch[rank + half];
        group.sync();
    }
    return rank == 0 ? value : 0;
}

extern "C" __global__ void tiles(int n, long long *rows, const int *values) {
    THREAD_INDEX(i);
    __shared__ int scratch[128];
    int v = values[i];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    auto quad = cg::tiled_partition<4>(block);
    cg::thread_group eight = cg::tiled_partition(block, 8);
    EMIT(block.size());
    EMIT(block.thread_rank());
    EMIT(block.group_index().x * block.group_dim().x + block.thread_index().x);
    EMIT(sum_in_shared(block, scratch, v));
    cg::sync(block);
    EMIT(sum_in_shared(eight, scratch + threadIdx.x / 8 * 8, v));
    EMIT(tile.size());
    EMIT(tile.thread_rank());
    EMIT(tile.meta_group_rank());
    EMIT(tile.meta_group_size());
    EMIT(tile.shfl(v, 5));
    EMIT(tile.shfl_up(v, 2));
    EMIT(tile.shfl_down(v, 2));
    EMIT(quad.shfl_xor(v, 3));
    EMIT(quad.meta_group_rank());
    EMIT(quad.any(v & 1) != 0);
    EMIT(quad.all(v & 1) != 0);
    EMIT(tile.ballot(v & 1));
    EMIT(tile.match_any(v % 3));
}

// The lanes with an odd value form a group. Results are 0 for the others.
extern "C" __global__ void coalesced(int n, long long *rows, const int *values) {
    THREAD_INDEX(i);
    int v = values[i];
    if (v & 1) {
        cg::coalesced_group group = cg::coalesced_threads();
        EMIT(group.size());
        EMIT(group.thread_rank());
        EMIT(group.shfl(v, 0));
        EMIT(group.shfl_up(v, 1));
        EMIT(group.shfl_down(v, 2));
        EMIT(group.ballot(v & 2));
        EMIT(cg::tiled_partition(group, 4).thread_rank());
    }
}

// Keeps the odd values, with one atomic addition for each warp.
extern "C" __global__ void filter(const int *values, int *count, int *kept) {
    if (values[threadIdx.x] % 2 == 0)
        return;
    cg::coalesced_group group = cg::coalesced_threads();
    int first;
    if (group.thread_rank() == 0)
        first = atomicAdd(count, group.size());
    kept[group.shfl(first, 0) + group.thread_rank()] = values[threadIdx.x];
}
