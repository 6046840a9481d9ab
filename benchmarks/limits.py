"""Measures the machine's memory bandwidth and arithmetic rate, with plain C on every core."""

from __future__ import annotations

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from rocclr_py.compiler import toolchain
from timing import median_seconds
from workloads.workloads import Workload, saxpy


def measure() -> dict[str, float]:
    """The seconds for the saxpy workload, bytes a second, and float operations a second."""
    flags = ["-O3", "-mprefer-vector-width=512", *toolchain.native_flags()]
    source = Path(__file__).with_suffix(".c")
    library = ctypes.CDLL(str(toolchain.shared_library([source], flags)))
    library.saxpy.argtypes = [ctypes.c_size_t, ctypes.c_float, ctypes.c_void_p, ctypes.c_void_p]
    library.multiply_add.argtypes = [ctypes.c_size_t, ctypes.c_float]
    library.multiply_add.restype = ctypes.c_double
    cores = len(os.sched_getaffinity(0))
    _, a, x, y = saxpy().args
    parts = list(
        zip(np.array_split(np.array(x), cores), np.array_split(np.array(y), cores), strict=True)
    )
    with ThreadPoolExecutor(cores) as pool:

        def stream() -> None:
            list(pool.map(lambda p: library.saxpy(len(p[0]), a, p[0].ctypes, p[1].ctypes), parts))

        def compute() -> float:
            return sum(pool.map(library.multiply_add, [5_000_000] * cores, [0.5] * cores))

        seconds = median_seconds(stream)
        rate = compute() / median_seconds(compute)
    return {"saxpy": seconds, "bytes_per_second": 3 * x.nbytes / seconds, "flops": rate}


def least_bytes(workload: Workload) -> int:
    """Each input read once, and the output read and written, as a cached store does."""
    sizes = [arg.nbytes for arg in workload.args if isinstance(arg, np.ndarray)]
    return sum(sizes) + sizes[-1]


def least_flops(workload: Workload) -> int:
    """The additions and multiplications in the source, for the kernels that they dominate."""
    n, m = (int(arg) if np.isscalar(arg) else 0 for arg in workload.args[:2])
    counts = {
        "matmul": 2 * n**3,
        "nbody": 19 * n**2,
        "convolution": 98 * n * m,
        "kmeans": 24 * n * m,
    }
    return counts.get(workload.name, 0)
