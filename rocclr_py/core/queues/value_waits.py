"""Polls for a value in memory, on the worker of the stream that waits for it.

That needs nothing special of a backend, and holds none of a GPU's hardware queues, which other
streams share.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rocclr_py.backend import AsyncQueue, Copy, MemoryKind
from rocclr_py.core.queues.marker import poll

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.memory.memory_map import Memory

_DLPACK_CPU = 1

#: By the worker that each one holds.
waits: dict[threading.Thread, ValueWait] = {}


class ValueWait:
    """One wait for a value that is ``accepted``. It also ends if the device fails."""

    def __init__(
        self, memory: Memory, address: int, size: int, accepted: Callable[[int], object]
    ) -> None:
        self._memory, self._address, self._size = memory, address, size
        self._accepted = accepted
        self._is_over = False

    def run(self, device: Device) -> None:
        waits[threading.current_thread()] = self
        try:
            with self._reader() as read:
                poll(lambda: bool(device.fault or self._is_over or self._accepted(read())))
        finally:
            del waits[threading.current_thread()]

    def offer(self, address: int, data: bytes) -> None:
        start = self._address - address
        if 0 <= start <= len(data) - self._size:
            seen = int.from_bytes(data[start : start + self._size], "little")
            self._is_over = self._is_over or bool(self._accepted(seen))

    @contextlib.contextmanager
    def _reader(self) -> Iterator[Callable[[], int]]:
        memory, address, size = self._memory, self._address, self._size
        number, device = ctypes.c_uint32 if size == 4 else ctypes.c_uint64, memory.device
        if memory.kind is MemoryKind.PINNED or (device.info.dlpack_device or [0])[0] == _DLPACK_CPU:
            yield functools.partial(getattr, number.from_address(address), "value")
            return
        # Any of the runtime's streams might be held up by this very wait.
        queue, seen = device.runtime.backend.create_queue(device.ordinal, 0), number()
        copy = Copy(ctypes.addressof(seen), address, size, MemoryKind.PAGEABLE, memory.kind)

        def read() -> int:
            queue.copy(copy)
            if isinstance(queue, AsyncQueue):
                queue.record(False).wait()
            return seen.value

        with contextlib.closing(queue):
            yield read


def announce(address: int, data: bytes) -> None:
    """Show the waits what a stream has written, which may be replaced before they next look."""
    for wait in waits.copy().values():
        wait.offer(address, data)
