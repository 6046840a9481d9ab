"""Queues, fences and native graphs, over the device's packet rings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs

from rocclr_py.backend import (
    AsyncQueue,
    Command,
    Copy,
    Fence,
    Fill,
    HipError,
    Launch,
    PitchedCopy,
    PitchedFill,
    Replay,
    hipError_t,
)
from rocclr_py.backend.host import quick_call
from rocclr_py_cpu import blits, native
from rocclr_py_cpu.device import Device, WorkerPool
from rocclr_py_cpu.hostcalls import HostcallBuffer
from rocclr_py_cpu.memory import round_up
from rocclr_py_cpu.native import ARGUMENT_ALIGNMENT
from rocclr_py_cpu.settings import QueueSettings

# Between two slices of a wait, Python can raise KeyboardInterrupt.
_WAIT_SLICE_NANOSECONDS = 50_000_000
_PENDING, _FAILED = 1, -1
_ARGUMENT_CHUNKS = 8
#: Up to this size, waking a worker takes longer than the copy.
_LARGEST_COPY_NOW = 2**16


class CpuFence(Fence):
    """A reference to a native signal."""

    def __init__(self, signal: Any, queue: CpuQueue) -> None:
        self.signal = signal
        self._queue = queue

    def __del__(self) -> None:
        # One atomic decrement: it takes no lock and never waits.
        self._queue.release_signal(self.signal)

    def value_within(self, nanoseconds: int) -> int:
        """Wait at most so long, and return the signal's value: 1 pending, 0 done, -1 failed."""
        queue = self._queue
        value: int = queue.wait_on_signal(self.signal, queue.pool.handle, nanoseconds)
        if queue.pool.listener.thread is None and queue.pool.listener.buffers:
            queue.pool.listener.flush(whole_lines_only=True)
        return value

    def peek(self) -> bool:
        value = self.value_within(0)
        if value == _FAILED:
            raise self._queue.device.fault()
        return value != _PENDING

    def done(self) -> bool:
        if finished := self.value_within(0) != _PENDING:
            self.wait()
        return finished

    def wait(self) -> None:
        while (value := self.value_within(_WAIT_SLICE_NANOSECONDS)) == _PENDING:
            pass
        listener = self._queue.pool.listener
        if listener.buffers:
            listener.flush()
        if value == _FAILED:
            raise self._queue.device.fault()

    def seconds_since(self, earlier: Fence) -> float:
        assert isinstance(earlier, CpuFence)
        time_of = self._queue.lib.rc_signal_time
        return float(time_of(self.signal) - time_of(earlier.signal)) / 1e9


class CpuQueue(AsyncQueue):
    """A native queue. A call that finds no room is repeated, so that Ctrl-C gets through."""

    def __init__(
        self, pool: WorkerPool, device: Device, priority: int, settings: QueueSettings
    ) -> None:
        self.ffi, self.lib, _ = native.device()
        self.pool = pool
        self.device = device
        self._launch = quick_call(self.lib.rc_launch)
        self._copy_now = quick_call(self.lib.rc_copy_now)
        self._record = quick_call(self.lib.rc_record)
        self.wait_on_signal = quick_call(self.lib.rc_signal_wait)
        self.release_signal = quick_call(self.lib.rc_signal_release)
        self._blits = blits.built_in()
        self._hostcalls: HostcallBuffer | None = None
        chunk_bytes = settings.argument_pool_bytes // _ARGUMENT_CHUNKS
        self._most_argument_bytes = chunk_bytes - chunk_bytes % ARGUMENT_ALIGNMENT
        fields = self.ffi.new("struct rc_queue_settings *", (*attrs.astuple(settings), priority))
        self.handle = self.lib.rc_queue_create(pool.handle, device.handle, fields)
        if not self.handle:
            raise native.out_of_memory("another queue")
        pool.queues.add(self)

    def launch(self, command: Launch) -> None:
        kernel: Any = command.kernel
        program = kernel.handles.get(command.block) or _prepared(command)
        arguments = command.arguments
        if len(arguments) > self._most_argument_bytes:
            raise HipError(
                hipError_t.hipErrorLaunchOutOfResources,
                f"{len(arguments)} bytes of arguments do not fit a chunk of the argument pool "
                f"({self._most_argument_bytes} bytes); raise HSA_KERNARG_POOL_SIZE",
            )
        if kernel.signature.prints:
            self.listen()
        x, y, z = command.grid
        while not self._launch(
            self.handle, program, x, y, z, command.shared_bytes, command.cooperative, arguments
        ):
            pass

    def copy(self, command: Copy) -> None:
        self.dispatch(*self._blits.copy(command))

    def copy_now(self, command: Copy) -> bool:
        # What kernels have printed must be out when a copy returns, and only a wait sees to that.
        if command.size > _LARGEST_COPY_NOW or self.pool.listener.buffers:
            return False
        return bool(self._copy_now(self.handle, command.destination, command.source, command.size))

    def copy_pitched(self, command: PitchedCopy) -> None:
        self.dispatch(*self._blits.copy_pitched(command))

    def fill(self, command: Fill) -> None:
        self.dispatch(*self._blits.fill(command))

    def fill_pitched(self, command: PitchedFill) -> None:
        self.dispatch(*self._blits.fill_pitched(command))

    def dispatch(self, program: Any, grid: tuple[int, int, int], arguments: bytes) -> None:
        """Queue one of the backend's own kernels."""
        while not self._launch(self.handle, program, *grid, 0, False, arguments):
            pass

    def record(self, timed: bool) -> CpuFence:
        return CpuFence(self._record_signal(timed), self)

    def _record_signal(self, timed: bool) -> Any:
        while not (signal := self._record(self.handle, timed)):
            pass
        return signal

    def wait_for(self, fence: Fence) -> None:
        assert isinstance(fence, CpuFence)
        while not self.lib.rc_wait_for(self.handle, fence.signal):
            pass

    def listen(self) -> None:
        """Let this queue's kernels print."""
        if self._hostcalls is None:
            self._hostcalls = self.pool.listener.register()
            self.lib.rc_queue_attach(self.handle, self._hostcalls.handle)

    def statistics(self) -> Any:
        """The counters of ``struct rc_queue_statistics``."""
        counters = self.ffi.new("struct rc_queue_statistics *")
        self.lib.rc_queue_statistics(self.handle, counters)
        return counters

    def close(self) -> None:
        if self.handle is None:
            return
        handle, self.handle = self.handle, None
        self.lib.rc_queue_destroy(handle)
        self.pool.queues.discard(self)
        if self._hostcalls is not None:
            self.pool.listener.remove(self._hostcalls)


class CpuReplay(Replay):
    """A graph as an array of dispatches, which one packet runs in order."""

    def __init__(self, commands: Sequence[Command]) -> None:
        ffi = native.device().ffi
        self._prints = any(isinstance(c, Launch) and c.kernel.signature.prints for c in commands)
        steps = [_step(command) for command in commands]
        size = sum(round_up(len(arguments), ARGUMENT_ALIGNMENT) for _, arguments, *_ in steps)
        # The graph keeps its own copy of the arguments, outside any queue's pool.
        self._arguments, place = native.aligned_buffer(size)
        self._dispatches = ffi.new("struct rc_dispatch[]", len(steps))
        for index, (program, arguments, *shape) in enumerate(steps):
            ffi.memmove(place, arguments, len(arguments))
            self._dispatches[index] = (program, place, *shape)
            place += round_up(len(arguments), ARGUMENT_ALIGNMENT)

    def launch(self, queue: AsyncQueue) -> None:
        assert isinstance(queue, CpuQueue)
        if self._prints:
            queue.listen()
        count = len(self._dispatches)
        while count and not queue.lib.rc_replay(queue.handle, self._dispatches, count):
            pass


def _prepared(command: Launch) -> Any:
    kernel: Any = command.kernel
    kernel.prepare(command.block)
    return kernel.handles[command.block]


def _step(command: Command) -> tuple[Any, bytes, tuple[int, int, int], int, bool]:
    """The fields of ``struct rc_dispatch``."""
    kernels = blits.built_in()
    match command:
        case Launch():
            shape = (command.grid, command.shared_bytes, command.cooperative)
            return _prepared(command), command.arguments, *shape
        case Copy():
            program, grid, arguments = kernels.copy(command)
        case PitchedCopy():
            program, grid, arguments = kernels.copy_pitched(command)
        case Fill():
            program, grid, arguments = kernels.fill(command)
        case _:
            assert isinstance(command, PitchedFill)
            program, grid, arguments = kernels.fill_pitched(command)
    return program, arguments, grid, 0, False
