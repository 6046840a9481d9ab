"""A queue that is one of the driver's streams."""

from __future__ import annotations

from typing import Any

import attrs

from rocclr_py.backend.commands import Copy, Fill, Launch, PitchedCopy, PitchedFill, Prefetch
from rocclr_py.backend.driver.api import HOST
from rocclr_py.backend.driver.events import DriverFence, EventPool
from rocclr_py.backend.driver.module import DriverKernel
from rocclr_py.backend.interface import AsyncQueue, Fence

NON_BLOCKING = 1
# The keys of a launch's ``extra`` list.
BUFFER_POINTER = 1
BUFFER_SIZE = 2
_BUFFER_BYTES = 4096
# Both drivers hold a pitch in a signed 32-bit word.
_MAX_PITCH = 2**31 - 1


class DriverQueue(AsyncQueue):
    native_handle: int

    def __init__(self, events: EventPool, priority: int) -> None:
        self._events = events
        self._driver = driver = events.driver
        self._device = events.device
        self.native_handle = driver.get(
            self._device, "handle", "create_stream", NON_BLOCKING, priority
        )
        # Calls on a queue never overlap, so all its launches can use one ``extra`` list. Writing
        # to it through memoryviews is quicker than through cffi.
        ffi = driver.ffi
        self._cells = buffer, size = ffi.new("uint64_t[]", _BUFFER_BYTES // 8), ffi.new("size_t *")
        self._buffer = memoryview(ffi.buffer(buffer))
        self._size = memoryview(ffi.buffer(size)).cast("Q")
        words = (BUFFER_POINTER, buffer, BUFFER_SIZE, size, driver.end_of_extra)
        self._extra = ffi.new("void *[]", [ffi.cast("void *", word) for word in words])
        self._null = ffi.NULL
        self._launch = driver.api.launch

    def launch(self, command: Launch) -> None:
        kernel: DriverKernel = command.kernel  # type: ignore[assignment]
        shared, length = command.shared_bytes, len(command.arguments)
        if shared > kernel.shared_bytes_allowed:
            kernel.allow_shared_bytes()
        if length <= _BUFFER_BYTES and not command.cooperative:
            self._buffer[:length] = command.arguments
            self._size[0] = size = kernel.argument_bytes
            x, y, z = command.grid
            wide, high, deep = command.block
            function, stream, null = kernel.function, self.native_handle, self._null
            extra = self._extra if size else null
            if not self._launch(function, x, y, z, wide, high, deep, shared, stream, null, extra):
                return
        # The right device is nearly always current, so that is seen to only after a refusal.
        start: Any = self._driver.ffi.from_buffer(command.arguments)
        pointers = [start + parameter.offset for parameter in kernel.signature.parameters]
        shape = (*command.grid, *command.block, shared)
        arguments = (kernel.function, *shape, self.native_handle, pointers or self._null)
        if command.cooperative:
            self._driver.call(self._device, "launch_cooperative", *arguments)
        else:
            self._driver.call(self._device, "launch", *arguments, self._null)

    def copy(self, command: Copy) -> None:
        self._driver.copy(self._device, self.native_handle, command)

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
            self._driver.copy_rows(self._device, self.native_handle, one_slice)

    def fill(self, command: Fill) -> None:
        self._driver.call(
            self._device,
            f"fill_{8 * len(command.pattern)}",
            *(command.destination, int.from_bytes(command.pattern, "little"), command.count),
            self.native_handle,
        )

    def fill_pitched(self, command: PitchedFill) -> None:
        width, rows, slices = command.extent
        row_bytes, slice_bytes = command.pitch
        if len(command.pattern) > 1 or not width <= row_bytes <= _MAX_PITCH:
            super().fill_pitched(command)
            return
        for z in range(slices):
            start = command.destination + z * slice_bytes
            arguments = (start, row_bytes, command.pattern[0], width, rows, self.native_handle)
            self._driver.call(self._device, "fill_rows", *arguments)

    def prefetch(self, command: Prefetch) -> None:
        where = HOST if command.device is None else command.device
        arguments = (command.address, command.size, where, self.native_handle)
        self._driver.hint(self._device, "prefetch", *arguments)

    def launch_graph(self, executable: int) -> None:
        self._driver.call(self._device, "launch_graph", executable, self.native_handle)

    def record(self, timed: bool) -> Fence:
        return self._events.record(self.native_handle, timed)

    def wait_for(self, fence: Fence) -> None:
        if isinstance(fence, DriverFence):
            self._driver.call(self._device, "wait_for_event", self.native_handle, fence.event, 0)
        else:
            fence.wait()

    def close(self) -> None:
        self._driver.release(self._device, "destroy_stream", self.native_handle)
