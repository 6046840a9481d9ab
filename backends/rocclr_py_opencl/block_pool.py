"""The memory in which a CPU device keeps the blocks that wait for later ones.

The layout is that of the translator's switching.h.
"""

from __future__ import annotations

import struct

import pyopencl as cl

#: As many blocks as the cpu backend keeps resident.
_MOST_SLOTS = 4096
#: Only the pages that are written take memory.
_MOST_BYTES = 2**30
#: A larger grid gets no slots, as the flags of its blocks would take long to clear.
_MOST_BLOCKS = 2**28
_ALIGNMENT = 16


class BlockPool:
    """Serves the launches of one queue, which never overlap."""

    def __init__(self, queue: cl.CommandQueue) -> None:
        self._queue = queue
        self.buffer: cl.Buffer | None = None
        self.shape = b""

    def prepare(self, blocks: int, slot_bytes: int) -> None:
        """Queue what the next launch needs."""
        device = self._queue.device
        blocks = blocks if blocks <= _MOST_BLOCKS else 0
        areas, slot_bytes = min(device.max_compute_units, blocks) or 1, _aligned(slot_bytes)
        flag_bytes = _aligned(12 + 4 * areas + blocks // 8)
        # Each slot also has the number of its block.
        room = min(_MOST_BYTES, device.max_mem_alloc_size) - flag_bytes
        slots = min(blocks, _MOST_SLOTS, room // (areas * (slot_bytes + _ALIGNMENT)))
        size = flag_bytes + areas * slots * (slot_bytes + _ALIGNMENT)
        if self.buffer is None or self.buffer.size < size:
            self.buffer = cl.Buffer(self._queue.context, cl.mem_flags.READ_WRITE, size)
        cl.enqueue_fill_buffer(self._queue, self.buffer, bytes(_ALIGNMENT), 0, flag_bytes)
        self.shape = struct.pack("<4I", areas, slots, slot_bytes, flag_bytes)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
