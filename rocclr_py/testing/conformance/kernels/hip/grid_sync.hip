#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

namespace cg = cooperative_groups;

// A scan of the whole array in one launch. Shared and private values live across the syncs.
extern "C" __global__ void grid_scan(int n, int *data, int *spare, int *kept) {
    __shared__ int marks[96];
    cg::grid_group grid = cg::this_grid();
    int rounds = 0;
    marks[threadIdx.x] = grid.thread_rank();
    for (int distance = 1; distance < n; distance *= 2, ++rounds) {
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            spare[i] = data[i] + (i >= distance ? data[i - distance] : 0);
        grid.sync();
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            data[i] = spare[i];
        cg::sync(grid);
    }
    kept[grid.thread_rank()] = 1000 * rounds + marks[95 - threadIdx.x];
}
