// A 7 x 7 filter over an image whose edges repeat. Blocks are TILE x TILE.
#define TILE 16
#define RADIUS 3
#define TAPS (2 * RADIUS + 1)
#define PADDED (TILE + 2 * RADIUS)

extern "C" __global__ void convolution(int width, int height, const float* filter,
                                       const float* in, float* out)
{
    __shared__ float tile[PADDED][PADDED];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;

    for (int r = ty; r < PADDED; r += TILE) {
        for (int c = tx; c < PADDED; c += TILE) {
            int y = min(max(top + r - RADIUS, 0), height - 1);
            int x = min(max(left + c - RADIUS, 0), width - 1);
            tile[r][c] = in[y * width + x];
        }
    }
    __syncthreads();
    if (left + tx < width && top + ty < height) {
        float sum = 0.0f;
        for (int r = 0; r < TAPS; ++r) {
            for (int c = 0; c < TAPS; ++c) {
                sum += filter[r * TAPS + c] * tile[ty + r][tx + c];
            }
        }
        out[(top + ty) * width + left + tx] = sum;
    }
}
