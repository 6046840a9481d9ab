"""The memory in which a CPU device keeps the blocks that wait, and the rounds that resume them.

The layout is that of the translator's switching.h.
"""

from __future__ import annotations

import struct
import threading
import time
from collections import deque
from collections.abc import Callable

import pyopencl as cl

from rocclr_py.backend import HipError, KernelFault, hipError_t
from rocclr_py_opencl.driver import checked
from rocclr_py_opencl.reports import Reports

#: As many blocks as the cpu backend keeps resident.
_MOST_SLOTS = 4096
#: Only the pages that are written take memory.
_MOST_BYTES = 2**30
#: Each has a flag.
_MOST_BLOCKS = 2**28
_ALIGNMENT = 16
_WORD = struct.Struct("<I")
#: Between rounds, for the driver to start what other queues hold.
_PAUSE_SECONDS = 200e-6

#: Queues one round of a launch, given the pool and its shape.
Round = Callable[[cl.CommandQueue, cl.Buffer, bytes], object]


class BlockPool:
    """Serves the launches of one queue, which never overlap."""

    def __init__(self, queue: cl.CommandQueue, reports: Reports) -> None:
        self._queue = queue
        self._reports = reports
        self._buffer: cl.Buffer | None = None
        self._lock = threading.Lock()
        #: A thread runs for as long as there are any.
        self._unfinished: deque[tuple[Callable[[], None], cl.UserEvent]] = deque()

    def run(self, blocks: int, slot_bytes: int, launch: Round) -> None:
        """Queue a launch, and hold later commands until its last round has ended."""
        queue, device = self._queue, self._queue.device
        flag_bytes = _aligned(16 + 4 * device.max_compute_units + blocks // 8)
        slot_bytes = _aligned(slot_bytes)
        # Each slot also has the number of its block.
        room = min(_MOST_BYTES, device.max_mem_alloc_size) - flag_bytes
        fitting = room // (slot_bytes + _ALIGNMENT)
        if blocks > _MOST_BLOCKS or fitting < 1:
            raise HipError(
                hipError_t.hipErrorLaunchOutOfResources,
                f"a kernel that may wait has {blocks} blocks of {slot_bytes} bytes, where an "
                f"OpenCL CPU allows {_MOST_BLOCKS} of {room}",
            )
        areas = min(device.max_compute_units, blocks, fitting)
        slots = min(blocks, _MOST_SLOTS, fitting // areas)
        size = flag_bytes + areas * slots * (slot_bytes + _ALIGNMENT)
        if self._buffer is None or self._buffer.size < size:
            self._buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, size)
        pool, shape = self._buffer, struct.pack("<4I", areas, slots, slot_bytes, flag_bytes)
        cl.enqueue_fill_buffer(queue, pool, bytes(_ALIGNMENT), 0, flag_bytes)
        launch(queue, pool, shape)
        ended = bytearray(_WORD.size)
        first = cl.enqueue_copy(queue, ended, pool, is_blocking=False)

        @checked
        def finish() -> None:
            first.wait()
            rounds, side = 0, None
            while _WORD.unpack(ended)[0] < blocks:
                time.sleep(_PAUSE_SECONDS)
                rounds, side = rounds + 1, side or cl.CommandQueue(queue.context, device)
                cl.enqueue_fill_buffer(side, pool, _WORD.pack(rounds), _WORD.size, _WORD.size)
                launch(side, pool, shape)
                cl.enqueue_copy(side, ended, pool)

        over = cl.UserEvent(queue.context)
        with self._lock:
            if not self._unfinished:
                threading.Thread(target=self._work, name="rocclr-rounds", daemon=True).start()
            self._unfinished.append((finish, over))
        cl.enqueue_barrier(queue, [over])

    def _work(self) -> None:
        while True:
            with self._lock:
                finish, over = self._unfinished[0]
            try:
                finish()
            except HipError as error:
                fault = KernelFault(hipError_t.hipErrorLaunchFailure, error.message)
                self._reports.fault = self._reports.fault or fault
            finally:
                over.set_status(cl.command_execution_status.COMPLETE)
            with self._lock:
                self._unfinished.popleft()
                if not self._unfinished:
                    return


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
