// Running totals within each block's slice, by doubling. Blocks have BLOCK threads.
#define BLOCK 256

__kernel void scan(int n, __global const int* in, __global int* out)
{
    __local int totals[BLOCK];
    int t = get_local_id(0);
    int i = get_global_id(0);

    totals[t] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        int earlier = t >= distance ? totals[t - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        totals[t] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) {
        out[i] = totals[t];
    }
}
