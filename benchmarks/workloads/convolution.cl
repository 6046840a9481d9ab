// A 7 x 7 filter over an image whose edges repeat. Blocks are TILE x TILE.
#define TILE 16
#define RADIUS 3
#define TAPS (2 * RADIUS + 1)
#define PADDED (TILE + 2 * RADIUS)

__kernel void convolution(int width, int height, __global const float* filter,
                          __global const float* in, __global float* out)
{
    __local float tile[PADDED][PADDED];
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int left = get_group_id(0) * TILE;
    int top = get_group_id(1) * TILE;

    for (int r = ty; r < PADDED; r += TILE) {
        for (int c = tx; c < PADDED; c += TILE) {
            int y = min(max(top + r - RADIUS, 0), height - 1);
            int x = min(max(left + c - RADIUS, 0), width - 1);
            tile[r][c] = in[y * width + x];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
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
