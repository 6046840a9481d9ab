"""Times the workloads on the cpu backend, beside their OpenCL twins on CPU runtimes.

Every kernel is verified first. Each runtime has its own process, and they take turns at each
kernel, so a change in the machine's speed meets them all alike.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import limits
from timing import median_seconds, open_cpu_queue, prepare_hip, prepare_twin
from workloads.workloads import EXTRA_WORKLOADS, WORKLOADS

OURS = "rocclr_py"
ALL = WORKLOADS | EXTRA_WORKLOADS


class Contestant:
    """The state of one runtime's process."""

    queue: object = None
    run: Callable[[], None]

    @classmethod
    def open(cls, library: str | None) -> str:
        if library is None:
            os.environ["ROCCLR_BACKEND"] = "cpu"
            return OURS
        cls.queue, description = open_cpu_queue(library)
        return description

    @classmethod
    def prepare(cls, name: str) -> None:
        workload = ALL[name]()
        cls.run = prepare_twin(workload, cls.queue) if cls.queue else prepare_hip(workload)

    @classmethod
    def time(cls) -> float:
        # Lets the threads of the last runtime stop spinning.
        time.sleep(0.05)
        return median_seconds(cls.run, budget=0.1)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", default=list(ALL))
    parser.add_argument(
        "--peer",
        action="append",
        metavar="NAME=LIBRARY",
        required=True,
        help="an OpenCL runtime, such as PoCL 7.1's libpocl.so.2; without a library, PoCL's wheel",
    )
    parser.add_argument("--rounds", type=int, default=5, help="turns, of which the best counts")
    parser.add_argument("--save", type=Path, help="write the results as JSON, for plot.py")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    peers = dict(each.split("=", 1) for each in arguments.peer)
    pools = {name: ProcessPoolExecutor(1, get_context("spawn")) for name in (OURS, *peers)}
    for name, pool in pools.items():
        print(f"{name}: {pool.submit(Contestant.open, peers.get(name)).result()}")
    machine = [limits.measure() for _ in range(arguments.rounds)]
    bandwidth, flops = (max(each[key] for each in machine) for key in ("bytes_per_second", "flops"))
    print(f"machine: {bandwidth / 1e9:.0f} GB/s, {flops / 1e9:.0f} GFLOP/s\n")

    columns = [*(f"{name} ms" for name in pools), *(f"x {name}" for name in peers), "x best"]
    print(f"{'':14}" + "".join(f"{each:>14}" for each in [*columns, "memory ms", "arithmetic ms"]))
    results: dict[str, dict[str, float]] = {}
    for name in arguments.names:
        for pool in pools.values():
            pool.submit(Contestant.prepare, name).result()
        turns = [
            {who: pool.submit(Contestant.time).result() for who, pool in pools.items()}
            for _ in range(arguments.rounds)
        ]
        best = results[name] = {who: min(turn[who] for turn in turns) for who in pools}
        workload = ALL[name]()
        floors = [limits.least_bytes(workload) / bandwidth, limits.least_flops(workload) / flops]
        row = [
            *(1e3 * each for each in best.values()),
            *speedups(best),
            *(1e3 * each for each in floors),
        ]
        print(
            f"{name:14}" + "".join(f"{each:14.2f}" if each else f"{'-':>14}" for each in row),
            flush=True,
        )

    for label, group in (("the ten", WORKLOADS), ("the six", EXTRA_WORKLOADS)):
        if group.keys() <= results.keys():
            ratios = zip(*(speedups(results[name]) for name in group), strict=True)
            means = "".join(f"{statistics.geometric_mean(each):14.2f}" for each in ratios)
            print(f"{'mean, ' + label:{14 + 14 * len(pools)}}{means}")
    if "saxpy" in results:
        # The host's memory changes speed, so these two take turns as well.
        pools[OURS].submit(Contestant.prepare, "saxpy").result()
        share = statistics.median(
            limits.measure()["saxpy"] / pools[OURS].submit(Contestant.time).result()
            for _ in range(arguments.rounds)
        )
        print(f"\nsaxpy runs at {share:.0%} of the speed of a threaded C loop")
    if arguments.save:
        arguments.save.write_text(json.dumps(results, indent=1), encoding="utf-8")


def speedups(seconds: dict[str, float]) -> list[float]:
    """Our speed over each peer's, and then over the best one's."""
    ratios = [each / seconds[OURS] for name, each in seconds.items() if name != OURS]
    return [*ratios, min(ratios)]


if __name__ == "__main__":
    main()
