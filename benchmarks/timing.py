"""Verifies and times one workload, through this package or as its OpenCL twin."""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from workloads.workloads import Workload

_contexts: list[object] = []


def median_seconds(run: Callable[[], object], budget: float = 0.3) -> float:
    """The median of at least five runs, after one that is not counted."""
    run()
    samples: list[float] = []
    while len(samples) < 5 or sum(samples) < budget:
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def prepare_hip(workload: Workload) -> Callable[[], None]:
    """Check the workload on the current runtime, and return a launch that waits."""
    import rocclr_py as rc

    launch = rc.Program(workload.hip_source).kernel(workload.name)[workload.grid, workload.block]
    args = [rc.to_device(arg) if isinstance(arg, np.ndarray) else arg for arg in workload.args]

    def run() -> None:
        launch(*args)
        rc.synchronize()

    run()
    workload.check([arg.numpy() for arg in args if isinstance(arg, rc.DeviceArray)])
    return run


def prepare_twin(workload: Workload, queue: Any) -> Callable[[], None]:
    """Check the hand-written OpenCL twin on a pyopencl queue, and return a launch that waits."""
    import pyopencl as cl
    from pyopencl.array import Array, to_device

    kernel = cl.Kernel(cl.Program(queue.context, workload.opencl_source).build(), workload.name)
    args = [to_device(queue, arg) if isinstance(arg, np.ndarray) else arg for arg in workload.args]
    threads = tuple(int(size) for size in np.multiply(workload.grid, workload.block))
    kernel.set_args(*(arg.data if isinstance(arg, Array) else arg for arg in args))

    def run(keep_alive: object = args) -> None:
        cl.enqueue_nd_range_kernel(queue, kernel, threads, workload.block)
        queue.finish()

    run()
    workload.check([arg.get() for arg in args if isinstance(arg, Array)])
    return run


def open_cpu_queue(library: str) -> tuple[Any, str]:
    """A queue on the OpenCL runtime in ``library``, or on PoCL's wheel for "", and its version.

    A process can choose only once, before it imports pyopencl.
    """
    if library:
        os.environ["OCL_ICD_VENDORS"] = library
    import pyopencl as cl

    from rocclr_py_opencl import pocl

    devices = [each for platform in cl.get_platforms() for each in platform.get_devices()]
    usable = [each for each in devices if library or pocl.runs(each)]
    device = next((each for each in usable if each.type & cl.device_type.CPU), None)
    if device is None:
        raise RuntimeError(f"{library or 'PoCL'} has no CPU device among {devices}")
    if pocl.runs(device):
        pocl.prepare(device)
    # Intel's queue does not keep its context alive.
    _contexts.append(cl.Context([device]))
    return cl.CommandQueue(_contexts[-1]), f"{device.platform.name} {device.driver_version}"
