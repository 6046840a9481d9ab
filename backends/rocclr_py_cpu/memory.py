"""Device memory: a guarded mapping for each large allocation, and slabs for small ones."""

from __future__ import annotations

import bisect
import collections
import itertools
import mmap
import os
import struct
import threading

import attrs

from rocclr_py.backend import HipError, hipError_t
from rocclr_py_cpu import native

ALIGNMENT = 256
# Linux allows a process about 65,000 areas, and a guarded mapping takes three.
_LARGEST_IN_SLAB = 2**20
_SMALLEST_SLAB = 2**16
_LARGEST_SLAB = 2**24
# Arrays that start at equal offsets in a page, or in a way of the cache, evict each other and
# make loads wait for unrelated stores. So each starts a step further on than the last.
_STAGGER_STEP = 4096 + 5 * ALIGNMENT
_STAGGER_PERIOD = 2**16
#: Process, file descriptor, inode, the mapping's size, and the allocation's offset in it.
_TOKEN = struct.Struct("<IIQQQ")


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


@attrs.define(eq=False)
class _Mapping:
    start: int
    size: int
    #: A slab's slot size; 0 for a mapping that holds one allocation.
    slot_bytes: int = 0
    live: int = 0
    #: Slots from this offset on have never been used.
    fresh: int = 0
    freed: list[int] = attrs.Factory(list)
    #: The file behind it, once it is exported.
    file: int | None = None

    def take_slot(self) -> int:
        if self.freed:
            return self.freed.pop()
        self.fresh += self.slot_bytes
        return self.start + self.fresh - self.slot_bytes

    def is_full(self) -> bool:
        return not self.freed and self.fresh + self.slot_bytes > self.size


class Heap:
    """The memory of one runtime. Any thread may call it."""

    def __init__(self) -> None:
        self._lib = native.device().lib
        self._lock = threading.Lock()
        self._mapping_of: dict[int, _Mapping] = {}
        #: By slot size. The inner dicts are ordered sets.
        self._open_slabs: dict[int, dict[_Mapping, None]] = collections.defaultdict(dict)
        #: Where each slab starts and ends, in order.
        #: One step adds or removes both, so readers need no lock.
        self._slab_bounds: list[int] = []
        self._slab_bytes: collections.Counter[int] = collections.Counter()
        self._staggers = itertools.count(0, _STAGGER_STEP)

    def allocate(self, size: int) -> int:
        if size > _LARGEST_IN_SLAB:
            return self.allocate_zeroed(size)
        slot_bytes = _slot_size(size)
        with self._lock:
            slabs = self._open_slabs[slot_bytes]
            slab = next(reversed(slabs)) if slabs else self._add_slab(slot_bytes)
            address = slab.take_slot()
            if slab.is_full():
                del slabs[slab]
            return self._enter(address, slab)

    def allocate_zeroed(self, size: int) -> int:
        """Allocate a mapping of its own, whose pages cost nothing until they are touched."""
        offset = next(self._staggers) % _STAGGER_PERIOD if size > _LARGEST_IN_SLAB else 0
        mapping = self._map(offset + size)
        with self._lock:
            return self._enter(mapping.start + offset, mapping)

    def free(self, address: int) -> None:
        with self._lock:
            mapping = self._mapping_of.pop(address)
            mapping.live -= 1
            if mapping.slot_bytes:
                slabs = self._open_slabs[mapping.slot_bytes]
                mapping.freed.append(address)
                slabs[mapping] = None
                # One empty slab stays, so that allocating and freeing in turn maps nothing.
                if mapping.live or (len(slabs) == 1 and mapping.file is None):
                    return
                del slabs[mapping]
                self._unlist(mapping)
                self._slab_bytes[mapping.slot_bytes] -= mapping.size
        self._unmap(mapping)

    def discard(self, address: int, size: int) -> bool:
        start = round_up(address, mmap.PAGESIZE)
        whole_pages = (address + size - start) // mmap.PAGESIZE * mmap.PAGESIZE
        return whole_pages <= 0 or bool(self._lib.rc_memory_discard(start, whole_pages))

    def is_in_slab(self, address: int) -> bool:
        return bisect.bisect(self._slab_bounds, address) % 2 == 1

    def export(self, address: int) -> bytes:
        """Move an allocation's mapping onto a file in memory, and say where to find it."""
        with self._lock:
            mapping = self._mapping_of[address]
            if mapping.file is None:
                try:
                    file = os.memfd_create("rocclr-device-memory")
                except OSError as error:
                    message = f"cannot share device memory: {error}"
                    raise HipError(hipError_t.hipErrorOperatingSystem, message) from error
                if not self._lib.rc_memory_back_with(mapping.start, mapping.size, file, True):
                    os.close(file)
                    raise native.out_of_memory("a shared copy of the allocation")
                mapping.file = file
            inode = os.fstat(mapping.file).st_ino
        return _TOKEN.pack(os.getpid(), mapping.file, inode, mapping.size, address - mapping.start)

    def attach(self, token: bytes, size: int) -> int:
        """Map what another process exported. `free` unmaps it."""
        try:
            process, number, inode, mapped_bytes, offset = _TOKEN.unpack(token)
            path = f"/proc/{process}/fd/{number}"
            # The number may have gone to another file since, which must not even be opened.
            if os.stat(path).st_ino != inode or "rocclr-device-memory" not in os.readlink(path):
                raise OSError("it has been freed")
            with open(path, "r+b") as file:
                if not offset + size <= mapped_bytes == os.fstat(file.fileno()).st_size:
                    raise OSError("the handle is damaged")
                mapping = self._map(mapped_bytes)
                if not self._lib.rc_memory_back_with(
                    mapping.start, mapping.size, file.fileno(), False
                ):
                    self._unmap(mapping)
                    raise OSError("it cannot be mapped")
        except (OSError, struct.error) as error:
            raise HipError(
                hipError_t.hipErrorInvalidDevicePointer,
                f"cannot open the other process's memory: {error}",
            ) from error
        with self._lock:
            return self._enter(mapping.start + offset, mapping)

    def close(self) -> None:
        """Unmap the empty slabs. What is still allocated may be in use through a NumPy view."""
        with self._lock:
            for slabs in self._open_slabs.values():
                for slab in [slab for slab in slabs if not slab.live]:
                    del slabs[slab]
                    self._unlist(slab)
                    self._unmap(slab)

    def _enter(self, address: int, mapping: _Mapping) -> int:
        mapping.live += 1
        self._mapping_of[address] = mapping
        return address

    def _add_slab(self, slot_bytes: int) -> _Mapping:
        doubled = min(self._slab_bytes[slot_bytes], _LARGEST_SLAB)
        slab = self._map(max(doubled, 4 * slot_bytes, _SMALLEST_SLAB))
        slab.slot_bytes = slot_bytes
        self._slab_bytes[slot_bytes] += slab.size
        self._open_slabs[slot_bytes][slab] = None
        place = bisect.bisect(self._slab_bounds, slab.start)
        self._slab_bounds[place:place] = slab.start, slab.start + slab.size
        return slab

    def _unlist(self, slab: _Mapping) -> None:
        place = bisect.bisect(self._slab_bounds, slab.start)
        del self._slab_bounds[place - 1 : place + 1]

    def _map(self, size: int) -> _Mapping:
        size = round_up(size, mmap.PAGESIZE)
        start = self._lib.rc_memory_map(size) if size < 2**56 else 0
        if not start:
            raise native.out_of_memory(f"a mapping of {size} bytes")
        return _Mapping(start, size)

    def _unmap(self, mapping: _Mapping) -> None:
        self._lib.rc_memory_unmap(mapping.start, mapping.size)
        if mapping.file is not None:
            os.close(mapping.file)


def _slot_size(size: int) -> int:
    """One of four sizes for each power of two. Those of whole pages are staggered."""
    slot_bytes = round_up(max(size, 1), max(ALIGNMENT, 1 << size.bit_length() >> 3))
    return slot_bytes + 5 * ALIGNMENT if slot_bytes % 4096 == 0 else slot_bytes
