// The nearest centre to each point. A point's coordinates lie together.
#define DIMS 8

extern "C" __global__ void kmeans(int n, int k, const float* points, const float* centres,
                                  int* nearest)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float point[DIMS];
    for (int d = 0; d < DIMS; ++d) {
        point[d] = points[i * DIMS + d];
    }
    float least = 3.0e38f;
    int best = 0;
    for (int c = 0; c < k; ++c) {
        float squared = 0.0f;
        for (int d = 0; d < DIMS; ++d) {
            float gap = point[d] - centres[c * DIMS + d];
            squared += gap * gap;
        }
        if (squared < least) {
            least = squared;
            best = c;
        }
    }
    nearest[i] = best;
}
