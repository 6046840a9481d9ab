"""Overlap work on two streams, join them, and replay the whole as a graph.

To see it, run ``rocclr run --trace trace.json streams.py`` and open the file in Perfetto.
"""

import numpy as np

import rocclr_py as rc

program = rc.Program("""
__global__ void settle(float* x, float square, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float root = 1 + i;
    for (int step = 0; step < steps; ++step) root = (root + square / root) / 2;
    x[i] = root;
}

__global__ void add(float* x, const float* y) { x[threadIdx.x] += y[threadIdx.x]; }
""")
settle, add = program.kernel("settle"), program.kernel("add")
x, y = rc.empty(256, np.float32), rc.empty(256, np.float32)
left, right = rc.Stream(), rc.Stream()


def queue_work() -> None:
    right.wait(left)
    settle[1, 256, 0, left](x, 9.0, 200_000)
    settle[1, 256, 0, right](y, 16.0, 200_000)
    left.wait(right)
    add[1, 256, 0, left](x, y)


queue_work()
assert np.allclose(x.numpy(), 3 + 4)

with left.capture() as graph:
    queue_work()
x.fill(0)
start = left.record()
graph.launch(left)
print(f"The graph took {start.elapsed_ms(left.record()):.2f} ms on {rc.device().name}")
assert np.allclose(x.numpy(), 3 + 4)
