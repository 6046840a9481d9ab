"""A stream: HIP's rules on top of a dispatcher."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rocclr_py.backend import Command, Copy, Queue
from rocclr_py.core.graphs.node_params import HostSpec, Spec
from rocclr_py.core.queues.dispatch import Dispatcher
from rocclr_py.core.queues.marker import Marker, poll, refuse_in_callback, role
from rocclr_py.core.queues.work import HostCall, Operation, Wait
from rocclr_py.core.reentry import may_be_interrupting
from rocclr_py.core.settings import WAIT_AFTER, WAIT_BEFORE
from rocclr_py.core.validation import check_flags, invalid
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.spec import number
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.graphs.capture_state import Capture
    from rocclr_py.core.modules.function import Function
    from rocclr_py.core.queues.event import Event

NON_BLOCKING = number("hipStreamNonBlocking")
#: The least and the greatest.
PRIORITY_RANGE = (1, -1)

#: Some programs expect a destroy to wait for the stream, and others not to. So it waits this long.
_DESTROY_TIMEOUT_SECONDS = 0.5


class HostQueue(Dispatcher):
    """A ``hipStream_t``. It adds null-stream ordering, capture and serialization to dispatch."""

    def __init__(
        self, device: Device, queue: Queue, flags: int, priority: int, is_null: bool = False
    ) -> None:
        # Keep to fewer than 30 attributes in all, or CPython reads each of them more slowly.
        super().__init__(device, queue, is_null)
        self.flags = flags
        self.priority = priority
        self.is_per_thread = False
        self.capture: Capture | None = None
        #: The queues whose earlier work this one's work waits for (STREAM-3).
        self.implicit_peers: tuple[HostQueue, ...] = ()
        #: The position waited for in each, by id. Not markers, which hold memory (STREAM-9).
        self._joined: dict[int, int] = {}
        #: The same for event waits, which let a pool hand one stream's block to another.
        self.follows: weakref.WeakKeyDictionary[Dispatcher, int] = weakref.WeakKeyDictionary()
        self._refresh()

    def enqueue(
        self, command: Command, keep: object = None, origin: Spec | Function | None = None
    ) -> None:
        """Run or capture a backend's command. Without an ``origin`` it cannot become a node."""
        if self.direct and not self._is_held_here():
            for other in self.implicit_peers:
                if other.submitted != self._joined.get(other.id, 0):
                    break
            else:
                try:
                    self._lock.acquire()  # `with` takes twice as long.
                    if self.direct:
                        # First, so that Ctrl-C cannot leave work uncounted.
                        self.submitted += 1
                        self._handlers[type(command)](command)
                        return
                except KernelFault as fault:
                    self.device.raise_fault(fault)
                except BaseException as error:
                    self._note_interrupt(error)
                    raise
                finally:
                    try:  # noqa: SIM105
                        self._lock.release()
                    except RuntimeError:
                        pass  # Ctrl-C broke off the wait for it.
        self._capture_or_submit(command, keep, origin)

    def copy_now(self, command: Copy) -> bool:
        """Copy on this thread, if no work comes first and the backend can. Say whether it did."""
        if self._is_held_here():
            return False
        for other in self.implicit_peers:
            if other.submitted != self._joined.get(other.id, 0):
                return False
        with self._lock:
            return self.direct and self._native.copy_now(command)

    def submit(self, commands: Sequence[Command]) -> None:
        """Queue commands as one unit, after the null stream's waits. They are never captured."""
        self.check()
        self._refuse_reentry()
        runtime = self.device.runtime
        if runtime.captures.open and self.is_null:
            runtime.captures.refuse_null_stream_work(self)
        waits = 0
        if runtime.serialized:
            for command in commands:
                waits |= runtime.serialized.get(type(command), 0)
        unjoined = [
            other.mark()
            for other in self.implicit_peers
            if other.submitted != self._joined.get(other.id, 0)
        ]
        if waits & WAIT_BEFORE:
            for marker in (*unjoined, self.mark()):
                marker.wait()
        implicit = [Wait(marker, True) for marker in unjoined if self._must_wait_for(marker)]
        try:
            self._throttle()
            with self._lock:
                self.check()
                self._accept(implicit)
                self._note_joined(unjoined)
                self._accept(commands)
                self._refresh()
        except KernelFault as fault:
            self.device.raise_fault(fault)
        except BaseException as error:
            self._note_interrupt(error)
            raise
        if self.trace is not None:
            self.trace.deliver()
        if waits & WAIT_AFTER:
            self.mark().wait()

    def perform(self, operation: Operation, spec: Spec | None, keep: object = None) -> HostQueue:
        """Enqueue here or on the device that has the memory (COPY-6), and return that queue."""
        assert operation.command is not None
        device = operation.runs_on(self.device)
        if device is self.device or self.capture is not None:
            self.enqueue(operation.command, keep, spec)
            return self
        other = device.null_queue
        other.submit([*other.waits_for(self.barrier()), operation.command])
        self.submit(self.waits_for(other.mark()))
        return other

    def barrier(self, timed: bool = False) -> Marker:
        """A new marker that counts as work, and so follows the null stream's rules."""
        marker = Marker(self, timed)
        self.submit([marker])
        return marker

    def waits_for(self, marker: Marker) -> list[Command]:
        """What to submit so that later work follows a marker: nothing, if it is over."""
        if marker.queue is self:
            return []
        return [Wait(marker)] if self.trace is not None or self._must_wait_for(marker) else []

    def check(self, code: hipError_t = hipError_t.hipErrorContextIsDestroyed) -> None:
        """Raise if the stream cannot take work."""
        if self.direct:
            return
        self.device.runtime.check()
        if not self.alive:
            raise HipError(code, "the stream was destroyed, or its device was reset")
        self.device.check()

    def set_capture(self, capture: Capture | None) -> None:
        with self._lock:
            self.capture = capture
            self._refresh()

    def synchronize(self) -> None:
        for marker in self._covering_markers("synchronize"):
            marker.wait()
        self.device.after_synchronize()

    def query(self) -> bool:
        # No short cut, so that a failure behind any marker is raised.
        answers = [marker.done() for marker in self._covering_markers("query")]
        return all(answers)

    def flush(self) -> None:
        """Return once the driver's stream holds all work so far, and the null stream's waits."""
        refuse_in_callback()
        self.await_dispatch(self.barrier())

    def note_foreign_work(self) -> None:
        """Count work that another library put on the driver's stream, so that waits cover it."""
        self.barrier()

    def wait_event(self, event: Event | None, flags: int = 0) -> None:
        if event is None:
            raise HipError(hipError_t.hipErrorInvalidHandle, "the event is null")
        self.check(hipError_t.hipErrorInvalidHandle)
        check_flags("a wait on an event", flags, 0)
        event.add_wait(self)

    def add_callback(self, function: Callable[[hipError_t], object] | None, flags: int = 0) -> None:
        if function is None:
            raise invalid("the callback is null")
        check_flags("a callback", flags, 0)
        self._capture_or_submit(
            HostCall(lambda: function(hipError_t.hipSuccess), function), None, None
        )

    def launch_host_function(
        self, function: Callable[[], object] | None, data: object = None
    ) -> None:
        if function is None:
            raise invalid("the host function is null")
        self._capture_or_submit(HostCall(function), None, HostSpec(function, data))

    def destroy(self) -> None:
        self.device.runtime.check()
        if self.is_null or self.is_per_thread:
            raise HipError(hipError_t.hipErrorInvalidHandle, "a default stream cannot be destroyed")
        if not self.retire():
            raise HipError(
                hipError_t.hipErrorContextIsDestroyed, "the stream was already destroyed"
            )
        if not (role.is_worker or may_be_interrupting()):
            poll(self.mark().peek, _DESTROY_TIMEOUT_SECONDS)
            self.device.close_drained_queues()

    def destroy_later(self) -> None:
        """Destroy the stream at the next collection. Safe in a finalizer."""
        self.device.runtime.releases.soon(self.retire)

    def retire(self) -> bool:
        """Take no more work. The device closes the queue once it has drained (STREAM-7)."""
        self._refuse_reentry()
        with self._lock:
            if not self.alive:
                return False
            self.alive = self.direct = False
        if (capture := self.capture) is not None:
            capture.leave(self)
        self.device.note_draining(self)
        return True

    def _refresh(self) -> None:
        super()._refresh()
        runtime = self.device.runtime
        if self.capture is not None or runtime.serialized or (self.is_null and runtime.capturing):
            self.direct = False

    def _capture_or_submit(
        self, command: Command, keep: object, origin: Spec | Function | None
    ) -> None:
        if (capture := self.capture) is None:
            self.submit([command])
        else:
            self.check()
            capture.add_command(self, command, origin, keep)

    def _covering_markers(self, action: str) -> list[Marker]:
        self.check()
        if (captures := self.device.runtime.captures).open and not self.is_null:
            captures.refuse_stream_wait(self, action)
        queues = (self, *self.implicit_peers) if self.is_null else (self,)
        return [queue.mark() for queue in queues]

    def _must_wait_for(self, marker: Marker) -> bool:
        runtime = self.device.runtime
        source = marker.queue
        if not poll(marker.peek, runtime.settings.active_wait_seconds):  # QUEUE-6
            return True
        if source.failure is not None or source.device.fault is not None:
            return True
        return runtime.backend.checks_accesses and marker.position > source.observed

    def _note_joined(self, markers: list[Marker]) -> None:
        joined = self._joined
        for marker in markers:
            joined[marker.queue.id] = max(marker.position, joined.get(marker.queue.id, 0))
        if len(joined) > len(self.implicit_peers):
            self._joined = {other.id: joined.get(other.id, 0) for other in self.implicit_peers}
