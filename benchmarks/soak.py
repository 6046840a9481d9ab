"""Shows that long use leaks nothing, and that a graph's cost is linear in its nodes.

Threads launch kernels, and make and drop streams, events, graphs and modules through both front
ends. The process is measured after each round; the first half warms it up.
"""

from __future__ import annotations

import argparse
import gc
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import rocclr_py as rc
from rocclr_py import hip

SOURCE = """
__device__ int step = 1;
extern "C" __global__ void count(int* total) { *total += step; }
"""
ROUNDS = 10
WARM_ROUNDS = 5
#: What the allocators of Python and C may add without there being a leak.
SLACK_BYTES = 4 * 2**20
#: Dead handles are swept out in batches, so the number of objects rises and falls by this much.
SLACK_OBJECTS = 3000
RELAXED = hip.hipStreamCaptureMode.hipStreamCaptureModeRelaxed


class Footprint(NamedTuple):
    resident_bytes: int
    objects: int
    threads: int
    descriptors: int


def footprint() -> Footprint:
    for _ in range(2):  # Releasing one thing can let go of another.
        gc.collect()
        rc.synchronize()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return Footprint(
        pages * os.sysconf("SC_PAGE_SIZE"),
        len(gc.get_objects()),
        len(os.listdir("/proc/self/task")),
        len(os.listdir("/proc/self/fd")),
    )


def ok(result: tuple[Any, ...]) -> Any:
    if result[0] != hip.hipError_t.hipSuccess:
        raise RuntimeError(result[0].name)
    return result[1] if len(result) > 1 else None


def pythonic_cycle(image: bytes, total: rc.DeviceArray, after: rc.Stream) -> int:
    """Leaves everything to the garbage collector. Returns how often it counted."""
    kernel = rc.Program.from_bytes(image).kernel("count")
    stream = rc.Stream(blocking=False)
    stream.wait(after)
    with stream.capture() as graph:
        kernel[1, 1, 0, stream](total)
        kernel[1, 1, 0, stream](total)
    graph.launch(stream)
    stream.call(int)
    after.wait(stream.record())
    return 2


def hip_cycle(image: bytes, total: rc.DeviceArray) -> int:
    """Destroys everything by hand. Returns how often it counted."""
    module = ok(hip.hipModuleLoadData(image))
    function = ok(hip.hipModuleGetFunction(module, b"count"))
    stream = ok(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking))
    event = ok(hip.hipEventCreate())
    scratch = ok(hip.hipMallocAsync(4096, stream))
    ok(hip.hipStreamBeginCapture(stream, RELAXED))
    in_graph = ok(hip.hipMallocAsync(4096, stream))
    ok(hip.hipMemsetAsync(in_graph, 0, 4096, stream))
    ok(hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, None, (total.ptr,)))
    ok(hip.hipFreeAsync(in_graph, stream))
    graph = ok(hip.hipStreamEndCapture(stream))
    executable = ok(hip.hipGraphInstantiateWithFlags(graph, 0))
    ok(hip.hipGraphLaunch(executable, stream))
    ok(hip.hipFreeAsync(scratch, stream))
    ok(hip.hipEventRecord(event, stream))
    ok(hip.hipGraphExecDestroy(executable))
    ok(hip.hipGraphDestroy(graph))
    ok(hip.hipModuleUnload(module))
    ok(hip.hipEventSynchronize(event))
    ok(hip.hipEventDestroy(event))
    ok(hip.hipStreamDestroy(stream))
    return 1


def one_thread(
    program: rc.Program, totals: tuple[rc.DeviceArray, rc.DeviceArray], launches: int, cycles: int
) -> int:
    # Other threads are capturing, which by default would forbid this one to allocate or wait.
    ok(hip.hipThreadExchangeStreamCaptureMode(RELAXED))
    image, stream = program.to_bytes(), rc.Stream(blocking=False)
    launch = program.kernel("count")[1, 1, 0, stream]
    counted = 0
    for cycle in range(cycles):
        share = launches * (cycle + 1) // cycles - launches * cycle // cycles
        for _ in range(share):
            launch(totals[0])
        counted += share
        counted += (
            hip_cycle(image, totals[1]) if cycle % 2 else pythonic_cycle(image, totals[0], stream)
        )
    return counted


def one_round(program: rc.Program, threads: int, launches: int, cycles: int) -> None:
    totals = [(rc.zeros(1, np.int32), rc.zeros(1, np.int32)) for _ in range(threads)]
    rc.synchronize()
    with ThreadPoolExecutor(threads) as pool:
        counted = sum(pool.map(lambda pair: one_thread(program, pair, launches, cycles), totals))
    rc.synchronize()
    found = sum(int(total.numpy()[0]) for pair in totals for total in pair)
    if found != counted:
        raise RuntimeError(f"kernels counted {found}, not {counted}")


def soak(program: rc.Program, threads: int, launches: int, cycles: int) -> list[str]:
    """Return the measures that grew."""
    share = ROUNDS * threads
    samples = []
    print(f"{'round':>5} {'seconds':>8} {'MiB':>8} {'objects':>8} {'threads':>8} {'files':>6}")
    for number in range(1, ROUNDS + 1):
        start = time.perf_counter()
        one_round(program, threads, -(-launches // share), -(-cycles // share))
        samples.append(now := footprint())
        print(
            f"{number:5} {time.perf_counter() - start:8.2f} {now.resident_bytes / 2**20:8.1f} "
            f"{now.objects:8} {now.threads:8} {now.descriptors:6}"
        )
    # A thread that has been joined can still be listed for a moment, so compare the extremes.
    warm = Footprint(*map(max, zip(*samples[:WARM_ROUNDS], strict=True)))
    last = Footprint(*map(min, zip(*samples[-2:], strict=True)))
    slack = Footprint(SLACK_BYTES, SLACK_OBJECTS, 0, 0)
    measures = zip(Footprint._fields, warm, last, slack, strict=True)
    return [name for name, before, after, allowed in measures if after > before + allowed]


def graph_seconds(program: rc.Program, nodes: int) -> tuple[float, float]:
    """Processor time to capture and instantiate a chain of kernels, and to launch it once."""
    total, stream = rc.zeros(1, np.int32), rc.Stream()
    launch = program.kernel("count")[1, 1, 0, stream]
    start = time.process_time()
    with stream.capture() as graph:
        for _ in range(nodes):
            launch(total)
    built = time.process_time()
    graph.launch(stream)
    if total.numpy()[0] != nodes:
        raise RuntimeError(f"the graph counted {total.numpy()[0]}, not {nodes}")
    return built - start, time.process_time() - built


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=1_000_000)
    parser.add_argument("--cycles", type=int, default=10_000)
    parser.add_argument("--threads", type=int, default=8)
    parser.add_argument("--nodes", type=int, default=100_000)
    options = parser.parse_args()
    program = rc.Program(SOURCE)
    grown = soak(program, options.threads, options.launches, options.cycles)
    print(f"grew: {', '.join(grown)}" if grown else "flat")
    for nodes in (options.nodes // 10, options.nodes):
        build, run = (1e6 * seconds / nodes for seconds in graph_seconds(program, nodes))
        print(f"{nodes} nodes: {build:.1f} us each to build, {run:.1f} us each for a first launch")
    return 1 if grown else 0


if __name__ == "__main__":
    sys.exit(main())
