"""A queue that is one of the driver's streams."""

from __future__ import annotations

import attrs

from rocclr_py.backend.commands import Copy, Fill, Launch, PitchedCopy, PitchedFill, Prefetch
from rocclr_py.backend.driver.events import DriverFence, EventPool
from rocclr_py.backend.driver.module import DriverKernel
from rocclr_py.backend.interface import AsyncQueue, Fence

_SIZE_BYTES, _MOST_BYTES_IN_EXTRA = 8, 4096
# Both drivers hold a pitch in a signed 32-bit word.
_MAX_PITCH = 2**31 - 1


class DriverQueue(AsyncQueue):
    native_handle: int

    def __init__(self, events: EventPool, priority: int) -> None:
        self._events = events
        self._driver = driver = events.driver
        self._device = events.device
        # The class has a `native_handle` too, which makes that name slower to read.
        self._stream = self.native_handle = driver.get(
            self._device,
            "hipStreamCreateWithPriority",
            driver.constant("hipStreamNonBlocking"),
            priority,
        )
        # Calls on a queue never overlap, so all its launches can use one ``extra`` list. The buffer
        # holds the arguments' size, and then the arguments.
        self._buffer = bytearray(_SIZE_BYTES + _MOST_BYTES_IN_EXTRA)
        start = driver.address(self._buffer)
        words = [
            *(driver.constant("HIP_LAUNCH_PARAM_BUFFER_POINTER"), start + _SIZE_BYTES),
            *(driver.constant("HIP_LAUNCH_PARAM_BUFFER_SIZE"), start),
            driver.constant("HIP_LAUNCH_PARAM_END"),
        ]
        self._extra = driver.ffi.new("handle[]", words)
        self._null = driver.ffi.NULL
        self._launch = driver.api.hipModuleLaunchKernel

    def launch(self, command: Launch) -> None:
        kernel: DriverKernel = command.kernel  # type: ignore[assignment]
        shared, size = command.shared_bytes, kernel.argument_bytes
        if shared > kernel.shared_bytes_allowed:
            kernel.allow_shared_bytes()
        if size <= _MOST_BYTES_IN_EXTRA and not command.cooperative:
            kernel.write_sized(self._buffer, 0, size, command.arguments)
            x, y, z = command.grid
            wide, high, deep = command.block
            extra = self._extra if size else self._null
            status = self._launch(
                kernel.function, x, y, z, wide, high, deep, shared, self._stream, self._null, extra
            )
            if not status:
                return
            # Usually another device was current. That is rare, so it is only put right after a
            # refusal, which must not stay behind as the driver's last error.
            self._driver.explain(status)
        buffer = command.arguments.ljust(kernel.argument_bytes)
        pointers = [self._driver.address(buffer) + offset for offset in kernel.offsets]
        shape = (*command.grid, *command.block, shared)
        arguments = (kernel.function, *shape, self._stream, pointers or self._null)
        if command.cooperative:
            self._driver.call(self._device, "hipModuleLaunchCooperativeKernel", *arguments)
        else:
            self._driver.call(self._device, "hipModuleLaunchKernel", *arguments, self._null)

    def copy(self, command: Copy) -> None:
        self._driver.copy(self._device, self._stream, command)

    def copy_pitched(self, command: PitchedCopy) -> None:
        width, rows, slices = command.extent
        to_row, to_slice = command.destination_pitch
        from_row, from_slice = command.source_pitch
        if not width <= min(to_row, from_row) <= max(to_row, from_row) <= _MAX_PITCH:
            super().copy_pitched(command)
            return
        if (to_slice, from_slice) == (rows * to_row, rows * from_row):
            rows, slices = rows * slices, 1
        for z in range(slices):
            one_slice = attrs.evolve(
                command,
                destination=command.destination + z * to_slice,
                source=command.source + z * from_slice,
                extent=(width, rows, 1),
            )
            self._driver.copy_rows(self._device, self._stream, one_slice)

    def fill(self, command: Fill) -> None:
        bits = 8 * len(command.pattern)
        # Only the widest of the three takes a signed value.
        value = int.from_bytes(command.pattern, "little", signed=bits == 32)
        arguments = (command.destination, value, command.count, self._stream)
        self._driver.call(self._device, f"hipMemsetD{bits}Async", *arguments)

    def fill_pitched(self, command: PitchedFill) -> None:
        width, rows, slices = command.extent
        row_bytes, slice_bytes = command.pitch
        if len(command.pattern) > 1 or not width <= row_bytes <= _MAX_PITCH:
            super().fill_pitched(command)
            return
        for z in range(slices):
            start = command.destination + z * slice_bytes
            arguments = (start, row_bytes, command.pattern[0], width, rows, self._stream)
            self._driver.call(self._device, "hipMemset2DAsync", *arguments)

    def prefetch(self, command: Prefetch) -> None:
        where = (
            self._driver.constant("hipCpuDeviceId") if command.device is None else command.device
        )
        arguments = (command.address, command.size, where, self._stream)
        self._driver.hint(self._device, "hipMemPrefetchAsync", *arguments)

    def record(self, timed: bool) -> Fence:
        return self._events.record(self._stream, timed)

    def wait_for(self, fence: Fence) -> None:
        if isinstance(fence, DriverFence):
            self._driver.call(self._device, "hipStreamWaitEvent", self._stream, fence.event, 0)
        else:
            fence.wait()

    def close(self) -> None:
        self._driver.release(self._device, "hipStreamDestroy", self._stream)
