#include <cfloat>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

struct Sum {
    __device__ float operator()(float a, float b) const { return a + b; }
};
struct Max {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op> __device__ __forceinline__ float warp_reduce(float v, Op op) {
#pragma unroll
    for (int mask = warpSize / 2; mask > 0; mask >>= 1)
        v = op(v, __shfl_xor(v, mask));
    return v;
}

template <class Op> __device__ float block_reduce(float v, Op op, float identity) {
    static __shared__ float partial[32];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    v = warp_reduce(v, op);
    __syncthreads();
    if (lane == 0)
        partial[warp] = v;
    __syncthreads();
    return warp_reduce(lane < blockDim.x / warpSize ? partial[lane] : identity, op);
}

extern "C" __global__ void layer_norm(int cols, const float *__restrict__ in,
                                      const float *__restrict__ gamma,
                                      const float *__restrict__ beta, float *__restrict__ out) {
    const float *row = in + (size_t)blockIdx.x * cols;
    float sum = 0;
    for (int c = threadIdx.x; c < cols; c += blockDim.x)
        sum += row[c];
    float mean = block_reduce(sum, Sum(), 0) / cols, squares = 0;
    for (int c = threadIdx.x; c < cols; c += blockDim.x)
        squares += (row[c] - mean) * (row[c] - mean);
    float scale = rsqrtf(block_reduce(squares, Sum(), 0) / cols + 1e-5f);
    for (int c = threadIdx.x; c < cols; c += blockDim.x)
        out[blockIdx.x * cols + c] = (row[c] - mean) * scale * __ldg(gamma + c) + __ldg(beta + c);
}

// One warp for each row, two halves at a time.
extern "C" __global__ void rms_norm_half(int rows, int pairs, const half *in, half *out) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize, lane = threadIdx.x % warpSize;
    if (row >= rows)
        return;
    const half2 *source = reinterpret_cast<const half2 *>(in) + row * pairs;
    float squares = 0;
    for (int p = lane; p < pairs; p += warpSize) {
        float2 v = __half22float2(source[p]);
        squares += v.x * v.x + v.y * v.y;
    }
    half2 scale = __float2half2_rn(rsqrtf(warp_reduce(squares, Sum()) / (2 * pairs)));
    for (int p = lane; p < pairs; p += warpSize)
        reinterpret_cast<half2 *>(out)[row * pairs + p] = __hmul2(source[p], scale);
}

extern "C" __global__ void cross_entropy(int classes, const float *logits, const int *labels,
                                         float *gradient, float *total_loss) {
    const float *row = logits + blockIdx.x * classes;
    float peak = -FLT_MAX, sum = 0;
    for (int c = threadIdx.x; c < classes; c += blockDim.x)
        peak = max(peak, row[c]);
    peak = block_reduce(peak, Max(), -FLT_MAX);
    for (int c = threadIdx.x; c < classes; c += blockDim.x)
        sum += __expf(row[c] - peak);
    sum = block_reduce(sum, Sum(), 0);
    int label = labels[blockIdx.x];
    for (int c = threadIdx.x; c < classes; c += blockDim.x)
        gradient[blockIdx.x * classes + c] = __expf(row[c] - peak) / sum - (c == label);
    if (threadIdx.x == 0)
        atomicAdd(total_loss, logf(sum) + peak - row[label]);
}

// Causal attention with an online softmax. A thread owns a query; keys pass through in tiles.
template <int DIM, int TILE>
__global__ void attention(int length, const float *q, const float *k, const float *v, float *out) {
    __shared__ float keys[TILE][DIM], values[TILE][DIM];
    int head = blockIdx.y * length * DIM, query = blockIdx.x * blockDim.x + threadIdx.x;
    float mine[DIM], sum[DIM] = {}, peak = -FLT_MAX, weight = 0;
    for (int d = 0; d < DIM; ++d)
        mine[d] = query < length ? q[head + query * DIM + d] * rsqrtf(DIM) : 0;
    for (int first = 0; first < length; first += TILE) {
        int count = min(TILE, length - first);
        for (int i = threadIdx.x; i < count * DIM; i += blockDim.x) {
            keys[i / DIM][i % DIM] = k[head + first * DIM + i];
            values[i / DIM][i % DIM] = v[head + first * DIM + i];
        }
        __syncthreads();
        for (int j = 0; j < count && first + j <= query; ++j) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < DIM; ++d)
                score += mine[d] * keys[j][d];
            float higher = fmaxf(peak, score), decay = expf(peak - higher),
                  p = expf(score - higher);
            weight = weight * decay + p;
#pragma unroll
            for (int d = 0; d < DIM; ++d)
                sum[d] = sum[d] * decay + p * values[j][d];
            peak = higher;
        }
        __syncthreads();
    }
    if (query < length)
        for (int d = 0; d < DIM; ++d)
            out[head + query * DIM + d] = sum[d] / weight;
}
template __global__ void attention<8, 16>(int, const float *, const float *, const float *,
                                          float *);

// Each of 8 x 8 threads holds 4 x 4 results. Sizes are multiples of 32.
extern "C" __global__ void __launch_bounds__(64)
    register_tiled_gemm(int n, int depth, const float *a, const float *b, float *c) {
    __shared__ float4 a_tile[8][8], b_tile[8][8];
    int t = threadIdx.y * 8 + threadIdx.x, top = blockIdx.y * 32, left = blockIdx.x * 32;
    float4 sums[4];
    for (float4 &sum : sums)
        sum = make_float4(0, 0, 0, 0);
    for (int k0 = 0; k0 < depth; k0 += 8) {
        float4 loaded =
            *reinterpret_cast<const float4 *>(&a[(top + t / 2) * depth + k0 + t % 2 * 4]);
        float *transposed = reinterpret_cast<float *>(a_tile[t % 2 * 4]) + t / 2;
        transposed[0] = loaded.x, transposed[32] = loaded.y;
        transposed[64] = loaded.z, transposed[96] = loaded.w;
        b_tile[t / 8][t % 8] =
            *reinterpret_cast<const float4 *>(&b[(k0 + t / 8) * n + left + t % 8 * 4]);
        __syncthreads();
        for (int k = 0; k < 8; ++k) {
            float4 column = a_tile[k][threadIdx.y], row = b_tile[k][threadIdx.x];
            sums[0] += column.x * row, sums[1] += column.y * row;
            sums[2] += column.z * row, sums[3] += column.w * row;
        }
        __syncthreads();
    }
    for (int r = 0; r < 4; ++r)
        reinterpret_cast<float4 *>(&c[(top + threadIdx.y * 4 + r) * n + left])[threadIdx.x] =
            sums[r];
}

// 3 x 3 filters with zero padding, a ReLU, and 2 x 2 max pooling. blockIdx.z is the filter.
extern "C" __global__ void conv_relu_pool(int channels, int size, const float *image,
                                          const float *filters, float *out) {
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    if (px >= size / 2 || py >= size / 2)
        return;
    float best = 0;
    for (int corner = 0; corner < 4; ++corner) {
        float sum = 0;
        for (int c = 0; c < channels; ++c)
            for (int tap = 0; tap < 9; ++tap) {
                int y = 2 * py + corner / 2 + tap / 3 - 1, x = 2 * px + corner % 2 + tap % 3 - 1;
                if (x < 0 || y < 0 || x >= size || y >= size)
                    continue;
                sum += image[(c * size + y) * size + x] *
                       filters[(blockIdx.z * channels + c) * 9 + tap];
            }
        best = sum > best ? sum : best;
    }
    out[(blockIdx.z * (size / 2) + py) * (size / 2) + px] = best;
}

// Eight 4-bit weights to a word, and one scale for each four words. One warp for each row.
extern "C" __global__ void quantised_gemv(int words, const unsigned *weights, const half *scales,
                                          const float *x, float *y) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int w = threadIdx.x; w < words; w += warpSize) {
        unsigned packed = weights[row * words + w];
        float dot = 0;
        for (int i = 0; i < 8; ++i, packed >>= 4)
            dot += (int(packed & 15) - 8) * x[w * 8 + i];
        sum += dot * __half2float(scales[(row * words + w) / 4]);
    }
    sum = warp_reduce(sum, Sum());
    if (threadIdx.x == 0)
        y[row] = sum;
}

extern "C" __global__ void rotary_gelu(int dim, float2 *x) {
    float angle = blockIdx.x * powf(10000.0f, -2.0f * threadIdx.x / dim), s, c;
    sincosf(angle, &s, &c);
    auto gelu = [](float v) {
        return 0.5f * v * (1 + tanhf(0.7978845608f * (v + 0.044715f * v * v * v)));
    };
    float2 &pair = x[blockIdx.x * (dim / 2) + threadIdx.x];
    pair = make_float2(gelu(pair.x * c - pair.y * s), gelu(pair.x * s + pair.y * c));
}

struct AdamSettings {
    float rate, beta1, beta2, epsilon;
    int step;
    bool decays;
};

extern "C" __global__ void adam(long long n, AdamSettings s, const float *gradient, float *m,
                                float *v, float *weights) {
    for (long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x; i < n;
         i += gridDim.x * blockDim.x) {
        float g = gradient[i] + (s.decays ? 0.01f * weights[i] : 0);
        m[i] = fmaf(s.beta1, m[i] - g, g);
        v[i] = fmaf(s.beta2, v[i] - g * g, g * g);
        weights[i] -= s.rate * m[i] / (1 - powf(s.beta1, s.step)) /
                      (sqrtf(v[i] / (1 - powf(s.beta2, s.step))) + s.epsilon);
    }
}

// One step of Lloyd's algorithm. Shared memory holds k sums of (x, y, count).
extern "C" __global__ void kmeans_step(int n, int k, const float2 *points, const float2 *centres,
                                       int *labels, float *sums) {
    extern __shared__ float local[];
    for (int i = threadIdx.x; i < 3 * k; i += blockDim.x)
        local[i] = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int best = -1;
        float nearest = FLT_MAX;
        for (int c = 0; c < k; ++c) {
            float distance = hypotf(points[i].x - centres[c].x, points[i].y - centres[c].y);
            if (distance < nearest)
                nearest = distance, best = c;
        }
        labels[i] = best;
        atomicAdd(&local[3 * best], points[i].x);
        atomicAdd(&local[3 * best + 1], points[i].y);
        atomicAdd(&local[3 * best + 2], 1.0f);
    }
    __syncthreads();
    if (threadIdx.x < 3 * k)
        atomicAdd(&sums[threadIdx.x], local[threadIdx.x]);
}

// Each thread keeps its K best in a sorted local array.
extern "C" __global__ void nearest_neighbours(int queries, int n, const int *wanted,
                                              const int *points, int *neighbours) {
    constexpr int K = 5;
    int q = blockIdx.x * blockDim.x + threadIdx.x, found = 0, distances[K], indices[K];
    if (q >= queries)
        return;
    for (int p = 0; p < n; ++p) {
        int distance = abs(points[p] - wanted[q]);
        if (found == K && distance >= distances[K - 1])
            continue;
        int slot = found < K ? found++ : K - 1;
        for (; slot > 0 && distances[slot - 1] > distance; --slot)
            distances[slot] = distances[slot - 1], indices[slot] = indices[slot - 1];
        distances[slot] = distance, indices[slot] = p;
    }
    for (int i = 0; i < found; ++i)
        neighbours[q * K + i] = indices[i];
}
