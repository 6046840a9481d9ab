"""Times the sanitizer beside Oclgrind's race and bounds checks, on the ten workloads.

Needs pyopencl and Oclgrind (Debian's ``oclgrind``). The sizes are small because Oclgrind is an
interpreter. Both tools verify each workload first, and neither's compile time is counted.
"""

from __future__ import annotations

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import rocclr_py as rc
from timing import median_seconds, prepare_hip, prepare_twin
from workloads.workloads import WORKLOADS

SIZES = {
    "saxpy": (200_003,),
    "grid_stride": (200_003, 60),
    "stencil": (300, 303),
    "transpose": (250, 300),
    "reduce": (40_003,),
    "matmul": (70,),
    "nbody": (400,),
    "histogram": (200_003, 60),
    "mandelbrot": (120, 90),
    "softmax": (32, 1000),
}


def seconds_of(run: Callable[[], None]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    parser.add_argument("--oclgrind", type=Path, default=default, help="its ICD library")
    library = parser.parse_args().oclgrind
    if not library.exists():
        parser.error(f"{library} is missing; install Oclgrind, or name its library")
    os.environ.update(OCL_ICD_VENDORS=str(library), OCLGRIND_DATA_RACES="1", PYOPENCL_NO_CACHE="1")
    import pyopencl as cl

    (platform,) = (each for each in cl.get_platforms() if "Oclgrind" in each.name)
    queue = cl.CommandQueue(cl.Context(platform.get_devices()))
    ratios = []
    print(f"{'workload':12}{'sanitizer ms':>14}{'Oclgrind ms':>14}{'times faster':>14}")
    for name, sizes in SIZES.items():
        workload = WORKLOADS[name](*sizes)
        with rc.Runtime("cpu", sanitize=True):
            ours = median_seconds(prepare_hip(workload))
        theirs = seconds_of(prepare_twin(workload, queue))
        ratios.append(theirs / ours)
        print(f"{name:12}{ours * 1e3:14.1f}{theirs * 1e3:14.0f}{ratios[-1]:14.0f}", flush=True)
    print(f"{'geometric mean':40}{statistics.geometric_mean(ratios):14.0f}")


if __name__ == "__main__":
    main()
