"""Times the cuda backend beside CuPy on one NVIDIA GPU: kernels, launches and graph replay."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

import rocclr_py as rc
from timing import prepare_hip
from workloads.workloads import WORKLOADS, Workload

#: Arguments that make each workload long enough for its launch not to count.
SIZES = {
    "saxpy": (128_000_003,),
    "grid_stride": (96_000_003, 4224),
    "stencil": (10_000, 10_003),
    "transpose": (10_000, 9_000),
    "reduce": (128_000_003,),
    "matmul": (3000,),
    "nbody": (100_000,),
    "histogram": (500_000_003, 4224),
    "mandelbrot": (8000, 6000),
    "softmax": (65_536, 1000),
}
# CUDA no longer has the shuffle that softmax uses.
CUPY_PRELUDE = "#define __shfl_down(value, delta) __shfl_down_sync(~0u, value, delta)\n"
# CuPy always compiles with this, and HIP by default does not.
FLUSH_DENORMALS = "-fgpu-flush-denormals-to-zero"
GRAPH_KERNELS = 100

Launch = Callable[[], object]


def seconds_each(launches: list[Launch], batch: int, rounds: int, host_only: bool) -> list[float]:
    """The median time of each launch. They take turns, so that they meet the same clocks."""
    samples: list[list[float]] = [[] for _ in launches]
    for _ in range(rounds + 1):
        for launch, times in zip(launches, samples, strict=True):
            start = time.perf_counter()
            for _ in range(batch):
                launch()
            queued = time.perf_counter()
            cupy.cuda.runtime.deviceSynchronize()
            times.append(((queued if host_only else time.perf_counter()) - start) / batch)
            rc.synchronize()
    return [statistics.median(times[1:]) for times in samples]


def ours(workload: Workload, *options: str) -> tuple[Launch, list[Any]]:
    kernel = rc.Program(workload.hip_source, options).kernel(workload.name)
    args = [rc.to_device(arg) if isinstance(arg, np.ndarray) else arg for arg in workload.args]
    return lambda: kernel[workload.grid, workload.block](*args), args


def cupys(workload: Workload) -> tuple[Launch, list[Any]]:
    kernel = cupy.RawKernel(CUPY_PRELUDE + workload.hip_source, workload.name)
    args = tuple(cupy.asarray(arg) if isinstance(arg, np.ndarray) else arg for arg in workload.args)
    return lambda: kernel(workload.grid, workload.block, args), list(args)


def compare_kernels() -> None:
    print(f"{'kernel':12} {'CuPy ms':>8} {'ours ms':>8} {'ratio':>6} {'flushing denormals':>19}")
    for name, size in SIZES.items():
        # NumPy checks the usual size. At the large one, our result must match CuPy's.
        prepare_hip(WORKLOADS[name]())
        workload = WORKLOADS[name](*size)
        prepared = [cupys(workload), ours(workload), ours(workload, FLUSH_DENORMALS)]
        results = []
        for launch, args in prepared:
            launch()
            results.append(cupy.from_dlpack(args[-1]))
        for result in results[1:]:
            cupy.testing.assert_array_equal(cupy.allclose(result, results[0], 1e-4, 1e-6), True)
        peer, plain, flushing = seconds_each([launch for launch, _ in prepared], 10, 9, False)
        times = f"{peer * 1e3:8.3f} {plain * 1e3:8.3f}"
        print(f"{name:12} {times} {plain / peer:6.3f} {flushing / peer:19.3f}")


def compare_launches() -> None:
    source = WORKLOADS["saxpy"](1).hip_source
    kernel, raw = rc.Program(source).kernel("saxpy"), cupy.RawKernel(source, "saxpy")
    x, y, stream = rc.full(64, 1, np.float32), rc.zeros(64, np.float32), rc.Stream()
    arguments = (np.int32(64), np.float32(1), cupy.ones(64, "f"), cupy.zeros(64, "f"))
    launches = {
        "CuPy RawKernel": lambda: raw((1,), (64,), arguments),
        "checked launch": lambda: kernel[1, 64](64, 1.0, x, y),
        "on a stream": lambda: kernel[1, 64, 0, stream](64, 1.0, x, y),
    }
    times = seconds_each([*launches.values()], 500, 41, True)
    print("\nhost time of a four-argument launch")
    for name, seconds in zip(launches, times, strict=True):
        print(f"{name:16} {seconds * 1e6:6.2f} us {seconds / times[0]:6.2f}")

    peer_stream = cupy.cuda.Stream(non_blocking=True)
    with peer_stream:
        peer_stream.begin_capture()
        for _ in range(GRAPH_KERNELS):
            raw((1,), (64,), arguments)
        peer_graph = peer_stream.end_capture()
    with stream.capture() as graph:
        for _ in range(GRAPH_KERNELS):
            kernel[1, 64, 0, stream](64, 1.0, x, y)
    y.fill(0)
    graph.launch(stream)
    np.testing.assert_array_equal(y.numpy(), GRAPH_KERNELS)
    replays = [lambda: peer_graph.launch(peer_stream), lambda: graph.launch(stream)]
    print(f"\nreplay of {GRAPH_KERNELS} kernels")
    for what, host_only in (("host time", True), ("until done", False)):
        peer, replay = seconds_each(replays, 5, 41, host_only)
        print(f"{what:16} CuPy {peer * 1e6:6.1f} us, ours {replay * 1e6:6.1f} {replay / peer:6.2f}")


if __name__ == "__main__":
    with rc.Runtime("cuda"):
        version = cupy.cuda.runtime.driverGetVersion()
        print(f"{rc.device().name}, driver API {version}, CuPy {cupy.__version__}\n")
        compare_kernels()
        compare_launches()
