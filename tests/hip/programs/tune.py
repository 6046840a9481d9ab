"""Tunes and verifies a kernel with Kernel Tuner, then checks that a wrong answer is caught."""

import kernel_tuner
import numpy as np

SOURCE = """
__constant__ float offset[1];

template <typename T> __global__ void vector_add(T* c, const T* a, const T* b, int n) {
  int i = blockIdx.x * block_size_x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i] + offset[0];
}
"""

n = np.int32(10_000)
a, b = np.random.default_rng(0).random((2, n), np.float32)


def tune(block_sizes, answer):
    return kernel_tuner.tune_kernel(
        "vector_add<float>",
        SOURCE,
        int(n),
        [np.zeros_like(a), a, b, n],
        {"block_size_x": block_sizes},
        lang="HIP",
        answer=[answer, None, None, None],
        cmem_args={"offset": np.float32([1])},
        quiet=True,
    )[0]


results = tune([64, 256], a + b + 1)
assert [result["block_size_x"] for result in results] == [64, 256]
assert all(result["time"] > 0 for result in results)
try:
    tune([64], a + b)
except RuntimeError as error:
    assert "verification failed" in str(error), error
    print("ok")
