"""A dot product with shared memory, warp shuffles and atomics, on whatever device is at hand."""

import numpy as np

import rocclr_py as rc

SOURCE = """
__device__ float sum_of_warp(float value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down(value, distance);
    return value;
}

__global__ void dot(int n, const float* x, const float* y, float* total) {
    __shared__ float of_warp[32];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i] * y[i];

    sum = sum_of_warp(sum);
    if (threadIdx.x % warpSize == 0) of_warp[threadIdx.x / warpSize] = sum;
    __syncthreads();

    if (threadIdx.x < warpSize) {
        sum = sum_of_warp(threadIdx.x < blockDim.x / warpSize ? of_warp[threadIdx.x] : 0.0f);
        if (threadIdx.x == 0) atomicAdd(total, sum);
    }
}
"""

n = 1_000_000
x, y = np.random.default_rng(0).random((2, n), np.float32)

dot = rc.Program(SOURCE).kernel("dot")
total = rc.zeros(1, np.float32)
dot[64, 256](n, rc.to_device(x), rc.to_device(y), total)

result, expected = total.numpy()[0], x.astype(np.float64) @ y
print(f"{rc.device().name}: x . y = {result:.1f}; NumPy gives {expected:.1f}")
np.testing.assert_allclose(result, expected, rtol=1e-4)
