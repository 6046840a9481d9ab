// Group algorithms that ROCm has from release 7.
#include <hip/cooperative_groups/hip_reduce.h>
#include <hip/cooperative_groups/hip_scan.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include "emit.h"

namespace cg = cooperative_groups;

extern "C" __global__ void group_algorithms(int n, int *rows, const int *values) {
    THREAD_INDEX(i);
    int v = values[i];
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    cg::coalesced_group alike = cg::binary_partition(tile, v & 1);
    EMIT(cg::reduce(tile, v, cg::plus<int>()));
    EMIT(cg::reduce(tile, v, cg::less<int>()));
    EMIT(cg::reduce(tile, v, cg::greater<int>()));
    EMIT(cg::reduce(tile, v, cg::bit_xor<int>()));
    EMIT(cg::inclusive_scan(tile, v));
    EMIT(cg::exclusive_scan(tile, v));
    EMIT(cg::tiled_partition<4>(tile).meta_group_rank());
    EMIT(alike.size());
    EMIT(cg::reduce(alike, v, cg::plus<int>()));
}
