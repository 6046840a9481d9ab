"""Allocations, and the map from an address to the one that holds it."""

from __future__ import annotations

import bisect
import enum
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from rocclr_py.backend import MemoryKind
from rocclr_py.core.memory import views
from rocclr_py.core.reentry import shared_lock
from rocclr_py.core.validation import invalid

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.ipc.shared_file import SharedFile
    from rocclr_py.core.memory.managed import Advice
    from rocclr_py.core.memory.pools import Pool

_ids = itertools.count(1)


class Origin(enum.Enum):
    """Who made an allocation, and so who may release it. The values are for messages."""

    ALLOCATED = "an allocation"
    REGISTERED = "registered host memory"
    POOL = "a pool's block"
    GRAPH = "a graph's allocation"
    VARIABLE = "a module's variable"
    ARRAY = "an array"
    TEXTURE = "a texture or surface object"
    MAPPED = "a mapping of virtual memory"
    IMPORTED = "another process's memory"
    IMPORTED_BLOCK = "a block of another process's pool"
    BORROWED = "another library's memory"


class Memory:
    """A range of addresses that the runtime knows. Building one puts it in the pointer map."""

    def __init__(
        self,
        device: Device,
        address: int,
        size: int,
        kind: MemoryKind,
        origin: Origin,
        release: Callable[[], object] | None,
        *,
        flags: int = 0,
        device_address: int | None = None,
    ) -> None:
        self.id = next(_ids)
        self.device = device
        self.address = address
        self.size = size
        self.kind = kind
        self.origin = origin
        self.flags = flags
        #: Where kernels see it; 0 if they cannot.
        self.device_address = address if device_address is None else device_address
        self.fine_grained = False
        self.sync_memops = False
        self.pool: Pool | None = None
        self.advice: Advice | None = None
        #: What other processes read to open it, and how often this one has opened it.
        self.export: SharedFile | None = None
        self.opens = 0
        self.alive = True
        self._release = release
        device.runtime.pointers.add(self)

    @property
    def registered(self) -> bool:
        return self.origin is Origin.REGISTERED

    def offset_of(self, address: int) -> int:
        """The offset of an address, which may be the host's or the device's."""
        offset = address - self.address
        return offset if 0 <= offset < self.size else address - self.device_address

    def check_range(self, address: int, size: int, what: str, writes: bool = False) -> int:
        """Return the offset of a range, which must lie inside. Only mappings mind ``writes``."""
        offset = self.offset_of(address)
        if offset + size > self.size:
            raise invalid(
                f"{what} needs {size} bytes at offset {offset}, "
                f"but {self.origin.value} at {self.address:#x} has {self.size}"
            )
        return offset

    def unlist(self) -> bool:
        """Take it out of the map. Only the caller that gets True goes on to `release`."""
        return self.device.runtime.pointers.remove(self)

    def release(self) -> None:
        release, self._release = self._release, None
        if self.export is not None:
            self.export.close()
        if release is not None:
            views.release_unviewed([self], release)

    def free_now(self) -> None:
        if self.unlist():
            self.release()

    def free_later(self) -> None:
        """Free it after the work queued so far. Safe in a finalizer."""
        if self.alive:
            self.device.runtime.releases.after_work(self.free_now, self.size)


class PointerMap:
    """Finds the allocation that holds an address."""

    def __init__(self) -> None:
        self._lock = shared_lock()
        #: Sorted. Added to after `_by_base` and removed from before it, in case of Ctrl-C.
        self._bases: list[int] = []
        self._by_base: dict[int, Memory] = {}
        #: Other libraries' memory, kept apart because views of one array overlap.
        self._borrowed: dict[Memory, None] = {}
        #: While this stays the same, so does every answer that an address is in no allocation.
        self.additions = 0
        #: The highest end of any allocation so far. The host's own addresses mostly lie above it.
        self._end = 0

    def renew_lock(self) -> None:
        self._lock = shared_lock()

    def add(self, memory: Memory) -> None:
        with self._lock:
            self.additions += 1
            if memory.origin is Origin.BORROWED:
                self._borrowed[memory] = None
                return
            for base in {memory.address, memory.device_address} - {0}:
                self._end = max(self._end, base + memory.size)
                self._by_base[base] = memory
                self._bases[self._place_of(base)] = [base]

    def remove(self, memory: Memory) -> bool:
        with self._lock:
            if not memory.alive:
                return False
            memory.alive = False
            self._borrowed.pop(memory, None)
            for base in (memory.address, memory.device_address):
                if self._by_base.get(base) is memory:
                    del self._bases[self._place_of(base)]
                    del self._by_base[base]
            return True

    def _place_of(self, base: int) -> slice:
        """Where a base is in the list, or an empty slice where it would go."""
        return slice(bisect.bisect_left(self._bases, base), bisect.bisect_right(self._bases, base))

    def find(self, address: int) -> Memory | None:
        memory = self._by_base.get(address) or self.overlapping(address, 1)
        if memory is not None or not self._borrowed:
            return memory
        with self._lock:
            views = [view for view in self._borrowed if 0 <= address - view.address < view.size]
        return max(views, key=lambda view: view.address + view.size, default=None)

    def overlapping(self, address: int, size: int) -> Memory | None:
        """An allocation of our own that shares a byte with a range."""
        if address >= self._end:
            return None
        with self._lock:
            index = bisect.bisect_left(self._bases, address + size)
            if index == 0:
                return None
            base = self._bases[index - 1]
            memory = self._by_base[base]
        return memory if address < base + memory.size else None

    def on_device(self, device: Device) -> list[Memory]:
        with self._lock:
            everything = dict.fromkeys([*self._by_base.values(), *self._borrowed])
        return [memory for memory in everything if memory.device is device]
