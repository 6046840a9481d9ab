// One block turns each row into its running sums. A row has one value for each thread.
template <typename T> __global__ void scan_rows(T* rows) {
    __shared__ T warp_totals[32];
    T* mine = rows + blockIdx.x * blockDim.x + threadIdx.x;
    unsigned lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

    T sum = *mine;
    for (unsigned distance = 1; distance < warpSize; distance *= 2) {
        T below = __shfl_up(sum, distance);
        if (lane >= distance) sum += below;
    }
    if (lane == warpSize - 1) warp_totals[warp] = sum;
    __syncthreads();

    for (unsigned earlier = 0; earlier < warp; ++earlier) sum += warp_totals[earlier];
    *mine = sum;
}
