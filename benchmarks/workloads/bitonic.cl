// Sorts each block's slice with a bitonic network. Blocks have BLOCK threads.
#define BLOCK 256

__kernel void bitonic(__global const float* in, __global float* out)
{
    __local float keys[BLOCK];
    int t = get_local_id(0);
    int i = get_global_id(0);

    keys[t] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int size = 2; size <= BLOCK; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            int partner = t ^ distance;
            if (partner > t) {
                float mine = keys[t];
                float theirs = keys[partner];
                if ((mine > theirs) == ((t & size) == 0)) {
                    keys[t] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[i] = keys[t];
}
