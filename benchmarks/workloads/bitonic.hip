// Sorts each block's slice with a bitonic network. Blocks have BLOCK threads.
#define BLOCK 256

extern "C" __global__ void bitonic(const float* in, float* out)
{
    __shared__ float keys[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    keys[t] = in[i];
    __syncthreads();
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
            __syncthreads();
        }
    }
    out[i] = keys[t];
}
