// Running totals within each block's slice, by doubling. Blocks have BLOCK threads.
#define BLOCK 256

extern "C" __global__ void scan(int n, const int* in, int* out)
{
    __shared__ int totals[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    totals[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        int earlier = t >= distance ? totals[t - distance] : 0;
        __syncthreads();
        totals[t] += earlier;
        __syncthreads();
    }
    if (i < n) {
        out[i] = totals[t];
    }
}
