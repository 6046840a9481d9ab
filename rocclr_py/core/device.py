"""One device of a runtime: its queues, its raw memory, and its fault."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NoReturn

from rocclr_py.backend import Capability, CodeObject, DeviceInfo, Fence, MemoryKind, Source
from rocclr_py.core.queues.marker import Marker, poll, refuse_in_callback, role
from rocclr_py.core.queues.queue import NON_BLOCKING, PRIORITY_RANGE, HostQueue
from rocclr_py.core.queues.releases import BYTES_LIMIT, Action, Owned
from rocclr_py.core.reentry import may_be_interrupting, refuse_in_allocator, shared_lock
from rocclr_py.core.validation import check_flags, invalid
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.spec import number
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.graphs.graph_memory import GraphPool
    from rocclr_py.core.memory.pools import Pool
    from rocclr_py.core.runtime import Runtime

_SCHEDULE_FLAGS = number("hipDeviceScheduleMask")
_DEVICE_FLAGS = _SCHEDULE_FLAGS | number("hipDeviceMapHost", "hipDeviceLmemResizeToMax")
_ADDRESS_SPACE = 2**47
_ABORT_TIMEOUT_SECONDS = 3.0


class Device:
    """A backend's device, with the state that a reset clears."""

    #: Its handle, which is a context, outlives every reset.
    alive = True

    def __init__(self, runtime: Runtime, index: int, ordinal: int, info: DeviceInfo) -> None:
        self.runtime = runtime
        #: Its number for the user, and for the backend.
        self.index = index
        self.ordinal = ordinal
        self.info = info
        self.generation = 0
        #: The queues that are not yet closed. Replaced whole, so it can be read without the lock.
        self.queues: tuple[HostQueue, ...] = ()
        self._lock = shared_lock()
        self._owned: dict[Owned, None] = {}
        self._allocated_bytes = 0
        self._reset_state()

    def _reset_state(self) -> None:
        self.flags = 0
        self.fault: KernelFault | None = None
        self._fault_reported = False
        #: Where Ctrl-C last broke off a wait.
        self.interrupted_at: Marker | None = None
        #: A timed fence and the host's time at it, once a tracer needs them.
        self.epoch: tuple[Fence, float] | None = None
        #: The devices whose memory it may use: by peer access, and by a pool's access flags.
        self.peers: set[Device] = set()
        self.granted_peers: set[Device] = set()
        #: Queues are made on first use, since on a GPU the first one costs a context.
        self.opened_null_queue: HostQueue | None = None
        self._helper_queue: HostQueue | None = None
        self._draining: list[HostQueue] = []
        self.pools: list[Pool] = []
        #: The pool that the program put in the default one's place.
        self.chosen_pool: Pool | None = None
        #: Made on first use, which spares most programs the import of their code.
        self._default_pool: Pool | None = None
        self._graph_pool: GraphPool | None = None

    # Faults

    def check(self) -> None:
        """Raise the device's fault if a wait has raised it before. Until then, work is dropped."""
        if self._fault_reported:
            self.report_fault()

    def note_fault(self, fault: KernelFault) -> None:
        if self.fault is None:
            self.fault = copy.copy(fault)
            self.runtime.log.error(f"device {self.index}: {fault}")
        for queue in self.queues:
            queue.direct = False

    def copy_of_fault(self) -> KernelFault | None:
        """A fresh exception, since raising the same one again would grow its traceback."""
        return copy.copy(self.fault)

    def report_fault(self) -> None:
        if self.fault is not None:
            self.raise_fault(self.fault)

    def raise_fault(self, fault: KernelFault) -> NoReturn:
        self.note_fault(fault)
        self._fault_reported = True
        raise self.copy_of_fault() or fault from None

    def take_unreported(self) -> list[str]:
        """Describe the failures that no wait has raised, before a reset or close forgets them."""
        errors: list[HipError] = []
        if self.fault is not None and not self._fault_reported:
            self._fault_reported = True
            errors.append(self.fault)
        for queue in self.queues:
            if (failure := queue.failure) is not None:
                failure.reported = True
                errors.append(failure.error)
        return [f"the program never waited for work that failed: {error}" for error in errors]

    # Queues

    @property
    def null_queue(self) -> HostQueue:
        if (queue := self.opened_null_queue) is not None:
            return queue
        self.runtime.check()
        with self._lock:
            if self.opened_null_queue is None:
                self.opened_null_queue = self._open_queue(0, 0, is_null=True)
            return self.opened_null_queue

    @property
    def helper_queue(self) -> HostQueue:
        """For work of the core's own, such as this device's part of another device's graph."""
        with self._lock:
            if self._helper_queue is None:
                self._helper_queue = self._open_queue(NON_BLOCKING, 0)
            return self._helper_queue

    def create_queue(self, flags: int = 0, priority: int = 0) -> HostQueue:
        self.runtime.check()
        self.check()
        check_flags("a stream", flags, NON_BLOCKING)
        least, greatest = PRIORITY_RANGE
        self.runtime.releases.collect()
        with self._lock:
            null = self.null_queue
            queue = self._open_queue(flags, max(greatest, min(least, priority)))
            if not flags & NON_BLOCKING:
                queue.implicit_peers = (null,)
                null.implicit_peers += (queue,)
        return queue

    def _open_queue(self, flags: int, priority: int, is_null: bool = False) -> HostQueue:
        native = self.runtime.backend.create_queue(self.ordinal, priority)
        queue = HostQueue(self, native, flags, priority, is_null)
        self.queues += (queue,)
        return queue

    def note_draining(self, queue: HostQueue) -> None:
        with self._lock:
            self._draining.append(queue)

    def close_drained_queues(self) -> None:
        """Close destroyed streams that have no work left. Until then, waits still cover them."""
        if not self._draining or role.is_worker:
            return
        for queue in tuple(self._draining):
            if queue.mark().peek():
                queue.mark().settle()
                if self._unlist(queue):
                    queue.close()

    def _unlist(self, queue: HostQueue) -> bool:
        with self._lock:
            if queue not in self._draining:
                return False
            self._draining.remove(queue)
            self.queues = tuple(other for other in self.queues if other is not queue)
            if (null := self.opened_null_queue) is not None:
                null.implicit_peers = tuple(
                    other for other in null.implicit_peers if other is not queue
                )
                if (failure := queue.failure) is not None:
                    null.add_failure(failure, 0)
            return True

    def mark_queues(self) -> list[Marker]:
        return [queue.mark() for queue in self.queues]

    def synchronize(self) -> None:
        self.runtime.check()
        self.runtime.captures.refuse_device_wait()
        for marker in self.drain():
            marker.queue.report(marker.position)
        self.report_fault()
        self.after_synchronize()

    def drain(self) -> list[Marker]:
        """Wait for all streams, and leave their failures for a later wait."""
        markers = self.mark_queues()
        for marker in markers:
            marker.settle()
        return markers

    def after_synchronize(self) -> None:
        """Tidy up. It takes many locks, so a finalizer's wait leaves it to the next."""
        releases = self.runtime.releases
        has_excess = self.pools and any(pool.may_have_excess for pool in tuple(self.pools))
        if (releases.pending or self._draining or has_excess) and not may_be_interrupting():
            releases.collect()
            self.close_drained_queues()
            for pool in tuple(self.pools):
                pool.release_excess()

    # Memory

    @property
    def pool(self) -> Pool:
        return self.chosen_pool or self.default_pool

    @property
    def default_pool(self) -> Pool:
        if self._default_pool is None:
            from rocclr_py.core.memory.pools import Pool

            with self._lock:
                self._default_pool = self._default_pool or Pool(self)
        return self._default_pool

    @property
    def graph_pool(self) -> GraphPool:
        if self._graph_pool is None:
            from rocclr_py.core.graphs.graph_memory import GraphPool

            with self._lock:
                self._graph_pool = self._graph_pool or GraphPool(self)
        return self._graph_pool

    def memory_info(self) -> tuple[int, int]:
        """Free and total bytes."""
        self.runtime.check()
        self.runtime.releases.collect()
        total = self.info.total_memory
        free = self.runtime.backend.free_memory(self.ordinal)
        return (total - self._allocated_bytes if free is None else free), total

    def allocate(self, size: int, kind: MemoryKind, take: Callable[[], int] | None = None) -> int:
        """Get memory from the backend, or from ``take``, emptying our caches before giving up."""
        self.runtime.check()
        self.check()
        refuse_in_allocator()
        self.runtime.releases.collect(min(BYTES_LIMIT, self.info.total_memory / 4))
        if size > (self.info.total_memory if kind is MemoryKind.DEVICE else _ADDRESS_SPACE):
            raise self._out_of_memory(size, "")
        result = self._try_allocate(size, kind, take)
        if isinstance(result, str):
            self.runtime.releases.reclaim()
            for pool in tuple(self.pools):
                pool.shrink(0)
            if self._graph_pool is not None:
                self._graph_pool.release_cached()
            result = self._try_allocate(size, kind, take)
        if isinstance(result, str):
            raise self._out_of_memory(size, result)
        return result

    def _try_allocate(
        self, size: int, kind: MemoryKind, take: Callable[[], int] | None
    ) -> int | str:
        """Return an address, or the backend's message if it is out of memory."""
        counted = size if kind is MemoryKind.DEVICE else 0
        with self._lock:
            if self._allocated_bytes + counted > self.info.total_memory:
                return ""
            self._allocated_bytes += counted
        try:
            return take() if take else self.runtime.backend.allocate(self.ordinal, size, kind)
        except BaseException as error:
            self.count_freed(counted)
            if isinstance(error, HipError) and error.code == hipError_t.hipErrorOutOfMemory:
                return error.message
            raise

    def free(self, address: int, size: int, kind: MemoryKind) -> None:
        self.runtime.backend.free(self.ordinal, address, kind)
        if kind is MemoryKind.DEVICE:
            self.count_freed(size)

    def count_freed(self, size: int) -> None:
        with self._lock:
            self._allocated_bytes -= size

    def _out_of_memory(self, size: int, reason: str) -> HipError:
        free, total = self.memory_info()
        message = (
            f"out of memory on device {self.index}: "
            f"required {size} bytes, free {free}, total {total}"
        )
        if reason:
            message += f": {reason}"
        self.runtime.log.error(message)
        return HipError(hipError_t.hipErrorOutOfMemory, message)

    def set_pool(self, pool: Pool) -> None:
        pool.check()
        if pool.device is not self:
            raise HipError(
                hipError_t.hipErrorInvalidDevice, f"the pool belongs to device {pool.device.index}"
            )
        self.chosen_pool = pool

    # The rest

    def set_flags(self, flags: int) -> None:
        check_flags("a device", flags, _DEVICE_FLAGS)
        if (flags & _SCHEDULE_FLAGS).bit_count() > 1:
            raise invalid(f"the flags {flags:#x} name more than one way to wait")
        self.flags = flags & _SCHEDULE_FLAGS

    def require(self, capability: Capability, what: str) -> None:
        if capability not in self.info.capabilities:
            raise HipError(
                hipError_t.hipErrorNotSupported,
                f"{what} needs the capability '{capability}', which {self.info.name} lacks",
            )

    def compile(self, sources: Sequence[Source]) -> CodeObject:
        self.runtime.check()
        return self.runtime.backend.compile(self.ordinal, sources)

    def own(self, release: Action) -> Owned:
        """Register a backend's resource, which a reset releases unless its user has."""
        return Owned(self._owned, release)

    @property
    def is_abandoned(self) -> bool:
        """Whether the program gave up on work that may never end."""
        marker = self.interrupted_at
        return self.fault is not None or (marker is not None and not marker.peek())

    def abort(self) -> None:
        """Stop the device's work, and leave it faulted until a reset."""
        if self.fault is None:
            # The fault makes workers drop their backlogs.
            self._fault_reported = True
            self.note_fault(
                KernelFault(hipError_t.hipErrorLaunchFailure, "the device's work was aborted")
            )
        self.runtime.backend.abort(self.ordinal)

    def stop(self) -> bool:
        """Let the work finish, or abort it if it is abandoned. Say whether the device is idle."""
        if not self.is_abandoned:
            self.drain()
            return True
        self.abort()
        markers = self.mark_queues()
        return poll(lambda: all(marker.peek() for marker in markers), _ABORT_TIMEOUT_SECONDS)

    def reset(self) -> None:
        self.runtime.check()
        refuse_in_callback()
        refuse_in_allocator()
        if not self.stop():
            raise HipError(
                hipError_t.hipErrorLaunchTimeOut,
                f"device {self.index} cannot be reset: its work does not stop",
            )
        # Other devices may be using this one's memory.
        for other in self.runtime.devices:
            other.drain()
        unreported = self.take_unreported()
        self.release_everything()
        try:
            self.runtime.backend.reset(self.ordinal)
        finally:
            self.generation += 1
            self._reset_state()
        for message in unreported:
            warnings.warn(message, RuntimeWarning, 1)

    def release_everything(self) -> None:
        for queue in self.queues:
            queue.retire()
        self.drain()
        self.runtime.releases.flush()
        self.close_drained_queues()
        for peer in self.peers | self.granted_peers:
            self.runtime.backend.set_peer_access(self.ordinal, peer.ordinal, False)
        for owned in reversed(tuple(self._owned)):
            owned.release()
        for memory in self.runtime.pointers.on_device(self):
            memory.free_now()
        for pool in tuple(self.pools):
            pool.close()
        if self._graph_pool is not None:
            self._graph_pool.release_cached()
