"""Times the ten workloads, translated to OpenCL C, beside their hand-written twins.

Both run on the device that the opencl backend's options choose, and take turns.
"""

from __future__ import annotations

import argparse
import dataclasses
import statistics
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl

import rocclr_py as rc
from rocclr_py_opencl.discovery import find_devices
from timing import prepare_hip, prepare_twin
from workloads.workloads import WORKLOADS, Workload

Run = Callable[[], None]


def scaled(name: str, scale: float) -> Workload:
    """A workload with about ``scale`` times the work."""
    side, blocks = scale**0.5, 960 * scale**0.5
    sizes: dict[str, tuple[float, ...]] = {
        "saxpy": (16_000_003 * scale,),
        "grid_stride": (8_000_003 * scale, blocks),
        "stencil": (3000 * side, 3003 * side),
        "transpose": (2500 * side, 3000 * side),
        "reduce": (4_000_003 * scale,),
        "matmul": (500 * scale ** (1 / 3),),
        "nbody": (5000 * side,),
        "histogram": (8_000_003 * scale, blocks),
        "mandelbrot": (1000 * side, 750 * side),
        "softmax": (2048 * scale,),
    }
    return WORKLOADS[name](*map(round, sizes[name]))


def prepare_both(name: str, scale: float, queue: cl.CommandQueue) -> list[Run]:
    """NumPy checks the usual size. At another, which it would be slow for, the two must agree."""
    workload = WORKLOADS[name]()
    runs = [prepare_twin(workload, queue), prepare_hip(workload)]
    if scale == 1:
        return runs
    outputs = []
    workload = dataclasses.replace(scaled(name, scale), check=lambda got: outputs.append(got[-1]))
    runs = [prepare_twin(workload, queue), prepare_hip(workload)]
    # Fusing otherwise changes a few of mandelbrot's chaotic counts.
    agreeing = np.count_nonzero(np.isclose(*outputs, rtol=1e-4, atol=1e-4)) / outputs[0].size
    if agreeing < (0.995 if name == "mandelbrot" else 1):
        raise AssertionError(f"only {agreeing:.3%} of {name}'s results agree with its twin's")
    return runs


def median_seconds_in_turns(runs: list[Run], budget: float) -> list[float]:
    samples: list[list[float]] = [[] for _ in runs]
    while len(samples[0]) < 7 or sum(samples[0]) < budget:
        for run, times in zip(runs, samples, strict=True):
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in samples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS), metavar="WORKLOAD")
    parser.add_argument("--scale", type=float, default=1, help="times the usual work")
    parser.add_argument("--seconds", type=float, default=0.5, help="to time each kernel for")
    arguments = parser.parse_args()
    with rc.Runtime("opencl") as runtime:
        device = find_devices(runtime.options.get("platform"), runtime.options.get("device"))[0]
        context = cl.Context([device])
        queue = cl.CommandQueue(context, device)
        print(f"{device.name}; {device.platform.name} {device.driver_version}")
        print(f"{'kernel':12} {'twin ms':>9} {'ours ms':>9} {'ratio':>6}")
        ratios = []
        for name in arguments.names:
            runs = prepare_both(name, arguments.scale, queue)
            twin, ours = median_seconds_in_turns(runs, arguments.seconds)
            ratios.append(ours / twin)
            print(f"{name:12} {twin * 1e3:9.3f} {ours * 1e3:9.3f} {ratios[-1]:6.2f}")
        print(f"{'geometric mean':32} {statistics.geometric_mean(ratios):6.2f}")


if __name__ == "__main__":
    main()
