"""Times three arithmetic-bound workloads, scaled up, on one core and on all of them."""

from __future__ import annotations

import argparse
import os

from overheads import in_new_process
from timing import median_seconds, open_cpu_queue, prepare_hip, prepare_twin
from workloads.workloads import WORKLOADS

SIZES = {"matmul": (1500,), "nbody": (16384,), "mandelbrot": (2800, 2100)}


def seconds_on(cores: list[int], library: str | None) -> list[float]:
    os.sched_setaffinity(0, cores)
    # PoCL counts the machine's cores, and not the process's.
    os.environ["POCL_MAX_PTHREAD_COUNT"] = os.environ["POCL_CPU_MAX_CU_COUNT"] = str(len(cores))
    os.environ["ROCCLR_BACKEND"] = "cpu"
    queue = None if library is None else open_cpu_queue(library)[0]
    workloads = (WORKLOADS[name](*size) for name, size in SIZES.items())
    return [
        median_seconds(prepare_twin(each, queue) if queue else prepare_hip(each))
        for each in workloads
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=LIBRARY")
    peers = dict(each.split("=", 1) for each in parser.parse_args().peer)
    cores = sorted(os.sched_getaffinity(0))
    for runtime, library in {"rocclr_py": None, **peers}.items():
        alone, together = (in_new_process(seconds_on, each, library) for each in (cores[:1], cores))
        for name, one, many in zip(SIZES, alone, together, strict=True):
            times = f"{1e3 * one:7.1f} ms on 1 core, {1e3 * many:6.1f} on {len(cores)}"
            print(f"{runtime:10} {name:11} {times}: {one / many:.1f} times")


if __name__ == "__main__":
    main()
