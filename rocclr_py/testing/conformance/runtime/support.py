"""What the runtime tests share."""

from __future__ import annotations

import concurrent.futures
import ctypes
import gc
import subprocess
import sys
import textwrap
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import rocclr_py as rc
from rocclr_py import hip, hiprtc

T = TypeVar("T")

TO_DEVICE = hip.hipMemcpyKind.hipMemcpyHostToDevice
TO_HOST = hip.hipMemcpyKind.hipMemcpyDeviceToHost
ON_DEVICE = hip.hipMemcpyKind.hipMemcpyDeviceToDevice
ON_HOST = hip.hipMemcpyKind.hipMemcpyHostToHost
ANY = hip.hipMemcpyKind.hipMemcpyDefault
GLOBAL, THREAD_LOCAL, RELAXED = hip.hipStreamCaptureMode

#: Seconds after which something that should have happened counts as a hang.
PATIENCE = 30
#: Seconds that work which is wrongly free to run gets to do so. No pass depends on it.
HEAD_START = 0.03

_images: dict[tuple[str, str, int], bytes] = {}


def ok(result: tuple[Any, ...]) -> Any:
    """Require success, and return the call's output, or its outputs."""
    assert result[0] == 0, f"{result[0].name} from {hip.last_error_message()}"
    return result[1] if len(result) == 2 else result[1:]


def code(result: tuple[Any, ...]) -> str:
    """Return a call's status without its prefix, such as ``InvalidValue`` or ``Success``."""
    name: str = result[0].name
    return name.removeprefix("hip").removeprefix("Error")


def compile_image(source: str, options: Iterable[str] = ()) -> bytes:
    program = ok(hiprtc.hiprtcCreateProgram(source, "kernels.hip", 0, [], []))
    ok(hiprtc.hiprtcCompileProgram(program, len(flags := list(options)), flags))
    image = bytearray(ok(hiprtc.hiprtcGetCodeSize(program)))
    ok(hiprtc.hiprtcGetCode(program, image))
    ok(hiprtc.hiprtcDestroyProgram(program.createRef()))
    return bytes(image)


def shared_image() -> bytes:
    """Return kernels.hip, compiled for the current device."""
    device = rc.device()
    key = device.backend, device.arch, device.warp_size
    if key not in _images:
        _images[key] = compile_image(Path(__file__).with_name("kernels.hip").read_text())
    return _images[key]


def read(pointer: object, count: int = 1, dtype: Any = np.int32) -> list[int]:
    """Copy values to the host, through the null stream."""
    values = np.zeros(count, dtype)
    ok(hip.hipMemcpy(values, pointer, values.nbytes, ANY))
    return list(values.tolist())


def host_view(pointer: Any, count: int, dtype: Any = np.int32) -> np.ndarray[Any, Any]:
    size = count * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(int(pointer)), dtype)


def location(device: int = 0) -> hip.hipMemLocation:
    return hip.hipMemLocation(hip.hipMemLocationType.hipMemLocationTypeDevice, device)


def pool_props(device: int = 0, **fields: object) -> hip.hipMemPoolProps:
    kind = hip.hipMemAllocationType.hipMemAllocationTypePinned
    return hip.hipMemPoolProps(allocType=kind, location=location(device), **fields)


def node_types(graph: object) -> list[str]:
    nodes, _ = ok(hip.hipGraphGetNodes(graph))
    return [
        ok(hip.hipGraphNodeGetType(node)).name.removeprefix("hipGraphNodeType") for node in nodes
    ]


def edges(graph: object) -> set[tuple[int, int]]:
    """Return the edges, with nodes numbered in the order in which they were added."""
    nodes, _ = ok(hip.hipGraphGetNodes(graph))
    starts, ends, _ = ok(hip.hipGraphGetEdges(graph))
    return {(nodes.index(a), nodes.index(b)) for a, b in zip(starts, ends, strict=True)}


def in_threads(*functions: Callable[[], T]) -> list[T]:
    """Run each function in a new thread, all at once, and return their results."""
    futures: list[concurrent.futures.Future[T]] = []

    def run(function: Callable[[], T], future: concurrent.futures.Future[T]) -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    for function in functions:
        futures.append(concurrent.futures.Future())
        # Daemons, unlike a pool's threads, let the test run end after a hang.
        threading.Thread(target=run, args=(function, futures[-1]), daemon=True).start()
    return [future.result(PATIENCE) for future in futures]


def in_thread(function: Callable[[], T]) -> T:
    return in_threads(function)[0]


def run_script(
    script: str, environ: Mapping[str, str], *arguments: str
) -> subprocess.CompletedProcess[str]:
    """Run a script, with `hip` and this module's names, in a new process that must succeed."""
    text = f"from {__name__} import *\n{textwrap.dedent(script)}"
    command = [sys.executable, "-c", text, *arguments]
    done = subprocess.run(
        command, env=environ, capture_output=True, text=True, timeout=3 * PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return done


def live_objects() -> int:
    gc.collect()
    return len(gc.get_objects())


class Gate:
    """A host function that holds a stream until it is opened."""

    def __init__(self, stream: object) -> None:
        self.entered = threading.Event()
        self.passed = self.timed_out = False
        self._opened = threading.Event()
        ok(hip.hipLaunchHostFunc(stream, self._wait, None))

    def _wait(self, _: object) -> None:
        self.entered.set()
        self.timed_out = not self._opened.wait(PATIENCE)
        self.passed = True

    def open(self) -> None:
        self._opened.set()

    def blocks(self, call: Callable[[], tuple[Any, ...]]) -> bool:
        """Say whether a call waits for the gate, which opens a moment after the call is made."""
        timer = threading.Timer(HEAD_START, self.open)
        timer.start()
        ok(call())
        passed = self.passed
        timer.join()
        return passed

    def holds(self, stream: object) -> bool:
        """Say whether work queued now on a stream waits for the gate, which then opens."""
        seen: list[bool] = []
        ok(hip.hipLaunchHostFunc(stream, lambda _: seen.append(self.passed), None))
        self.blocks(lambda: hip.hipStreamSynchronize(stream))
        return seen == [True]


class Bench:
    """Makes what a test needs, and releases whatever the test leaves behind."""

    def __init__(self) -> None:
        self._gates: list[Gate] = []
        self._streams: list[object] = []
        self._owned: list[tuple[Callable[[Any], object], object]] = []
        self._module: hip.hipModule_t | None = None

    def own(self, result: tuple[Any, ...], release: Callable[[Any], object]) -> Any:
        made = ok(result)
        self._owned.append((release, made))
        return made

    def stream(self, flags: int = 0) -> Any:
        self._streams.append(self.own(hip.hipStreamCreateWithFlags(flags), hip.hipStreamDestroy))
        return self._streams[-1]

    def free_stream(self) -> Any:
        """A stream that takes no part in the null stream's order."""
        return self.stream(hip.hipStreamNonBlocking)

    def dead_stream(self) -> Any:
        stream = ok(hip.hipStreamCreate())
        ok(hip.hipStreamDestroy(stream))
        return stream

    def capturing(self, mode: hip.hipStreamCaptureMode = GLOBAL) -> Any:
        stream = self.stream()
        ok(hip.hipStreamBeginCapture(stream, mode))
        return stream

    def captured(self, stream: object) -> Any:
        return self.own(hip.hipStreamEndCapture(stream), hip.hipGraphDestroy)

    def gate(self, stream: object) -> Gate:
        self._gates.append(Gate(stream))
        return self._gates[-1]

    def event(self, flags: int = 0) -> Any:
        return self.own(hip.hipEventCreateWithFlags(flags), hip.hipEventDestroy)

    def recorded(self, stream: object) -> Any:
        event = self.event()
        ok(hip.hipEventRecord(event, stream))
        return event

    def device(self, values: Iterable[int], dtype: Any = np.int32) -> Any:
        """Device memory that holds ``values``."""
        array = np.array(values, dtype)
        pointer = self.own(hip.hipMalloc(array.nbytes), hip.hipFree)
        ok(hip.hipMemcpy(pointer, array, array.nbytes, TO_DEVICE))
        return pointer

    def pinned(self, values: Iterable[int], flags: int = 0) -> Any:
        """A NumPy array of int32 in pinned memory."""
        array = np.array(values, np.int32)
        view = host_view(
            self.own(hip.hipHostMalloc(array.nbytes, flags), hip.hipHostFree), array.size
        )
        view[:] = array
        return view

    def managed(self, size: int) -> Any:
        return self.own(hip.hipMallocManaged(size, hip.hipMemAttachGlobal), hip.hipFree)

    def registered(self, count: int) -> Any:
        array = np.zeros(count, np.int32)
        ok(hip.hipHostRegister(array, array.nbytes, 0))
        self._owned.append((hip.hipHostUnregister, array))
        return array

    def graph(self) -> Any:
        return self.own(hip.hipGraphCreate(0), hip.hipGraphDestroy)

    def executable(self, graph: object, flags: int = 0) -> Any:
        return self.own(hip.hipGraphInstantiateWithFlags(graph, flags), hip.hipGraphExecDestroy)

    def module(self) -> Any:
        if self._module is None:
            self._module = self.own(hip.hipModuleLoadData(shared_image()), hip.hipModuleUnload)
        return self._module

    def kernel(self, name: str) -> Any:
        return ok(hip.hipModuleGetFunction(self.module(), name))

    def append(self, number: object, digit: int, stream: object) -> tuple[hip.hipError_t]:
        """Queue a kernel that adds a digit to the end of a number."""
        return hip.hipModuleLaunchKernel(
            self.kernel("append"), 1, 1, 1, 1, 1, 1, 0, stream, None, (number, digit)
        )

    def churn(self, state: object, stream: object) -> None:
        """Queue some milliseconds of work for the device itself, unlike a gate."""
        arguments = state, 4_000_000
        ok(hip.hipModuleLaunchKernel(self.kernel("churn"), *[1] * 6, 0, stream, None, arguments))

    def close(self) -> None:
        for gate in self._gates:
            gate.open()
        hip.hipThreadExchangeStreamCaptureMode(GLOBAL)
        for stream in self._streams:
            hip.hipStreamEndCapture(stream)
        # Statuses are ignored, since the test may have released any of these itself.
        for release, made in reversed(self._owned):
            release(made)
        assert not any(gate.timed_out for gate in self._gates), "a call waited for held work"
