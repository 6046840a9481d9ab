"""Events, and the time between two."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocclr_py.backend import Command
from rocclr_py.core.queues.marker import Marker
from rocclr_py.core.validation import check_flags, invalid
from rocclr_py.errors import HipError
from rocclr_py.spec import number
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.graphs.capture_state import Capture
    from rocclr_py.core.ipc.shared_event import SharedEvent
    from rocclr_py.core.queues.queue import HostQueue
    from rocclr_py.core.runtime import Runtime

DISABLE_TIMING = number("hipEventDisableTiming")
INTERPROCESS = number("hipEventInterprocess")
_RELEASE_FLAGS = number(
    "hipEventDisableSystemFence", "hipEventReleaseToDevice", "hipEventReleaseToSystem"
)
_FLAGS = number("hipEventBlockingSync") | DISABLE_TIMING | INTERPROCESS | _RELEASE_FLAGS


class Event:
    """A ``hipEvent_t``: the marker of its latest record, which streams and the host wait for."""

    def __init__(self, runtime: Runtime, flags: int = 0) -> None:
        self.device = runtime.device()
        self.flags = flags = check_flags("an event", flags, _FLAGS)
        if flags & INTERPROCESS and not flags & DISABLE_TIMING:
            raise invalid("an interprocess event needs the flag DisableTiming")
        if (flags & _RELEASE_FLAGS).bit_count() > 1:
            raise invalid(f"the flags {flags:#x} name more than one kind of release")
        self.alive = True
        #: The capture that holds its latest record, while that is open.
        self.capture: Capture | None = None
        #: Set once the event is shared with other processes.
        self.shared: SharedEvent | None = None
        self._record: tuple[Marker, int] | None = None

    @property
    def marker(self) -> Marker | None:
        """Its latest record. A reset forgets it."""
        record = self._record
        return record[0] if record is not None and record[1] == self.device.generation else None

    def check(self) -> None:
        self.device.runtime.check()
        if not self.alive:
            raise HipError(hipError_t.hipErrorInvalidHandle, "the event was destroyed")

    def check_stream(self, queue: HostQueue) -> None:
        self.check()
        queue.check()
        if queue.device is not self.device:
            raise HipError(
                hipError_t.hipErrorInvalidHandle,
                f"the event belongs to device {self.device.index}, and the stream to another",
            )

    def record(self, queue: HostQueue) -> None:
        self.check_stream(queue)
        if (capture := queue.capture) is not None:
            capture.record(queue, self)
            return
        marker, commands = self.prepare_record(queue)
        if self.shared is None:
            queue.enqueue(marker)
        else:
            queue.submit(commands)
        self.set_record(marker)

    def prepare_record(self, queue: HostQueue) -> tuple[Marker, list[Command]]:
        """A new record, and the commands to submit before passing it to `set_record`."""
        marker = Marker(queue, timed=not self.flags & DISABLE_TIMING)
        return marker, [marker] if self.shared is None else [self.shared.record(), marker]

    def set_record(self, marker: Marker) -> None:
        self._record = marker, self.device.generation
        self.capture = None

    def share(self, shared: SharedEvent) -> None:
        """Let other processes see its records, a pending one included."""
        self.shared = shared
        if (marker := self.marker) is not None and not marker.peek():
            helper = self.device.helper_queue
            helper.submit([*helper.waits_for(marker), shared.record()])

    def add_wait(self, queue: HostQueue) -> None:
        """Make a stream's later work wait for the latest record."""
        self.check()
        if queue.device.runtime is not self.device.runtime:
            raise HipError(hipError_t.hipErrorInvalidHandle, "the event belongs to another runtime")
        if (capture := self.capture) is not None:
            capture.wait(queue, self)
            return
        marker = self.marker
        if marker is not None and queue.capture is not None and queue.capture.strict:
            raise HipError(
                hipError_t.hipErrorStreamCaptureIsolation,
                "a graph cannot wait for work outside it. Wait before the `with stream.capture()` "
                "block, or have the other stream join first, by other.wait(stream)",
            )
        if marker is not None and self.device.runtime.captures.includes(marker.queue):
            raise HipError(
                hipError_t.hipErrorStreamCaptureIsolation,
                "the event was recorded before its stream began to capture",
            )
        if commands := self.waits(queue):
            queue.submit(commands)
        if marker is not None:
            queue.follows[marker.queue] = max(marker.position, queue.follows.get(marker.queue, 0))

    def waits(self, queue: HostQueue) -> list[Command]:
        commands = [] if self.shared is None else self.shared.waits(queue.device)
        marker = self.marker
        return commands if marker is None else commands + queue.waits_for(marker)

    def query(self) -> bool:
        self._check_uncaptured("query")
        if (marker := self.marker) is not None and not marker.done():
            return False
        return self.shared is None or self.shared.done()

    def synchronize(self) -> None:
        self._check_uncaptured("synchronize")
        if (marker := self.marker) is not None:
            marker.wait()
        if self.shared is not None:
            self.shared.wait()
        self.device.after_synchronize()

    def destroy(self) -> None:
        self.device.runtime.check()
        if not self.alive:
            raise HipError(hipError_t.hipErrorContextIsDestroyed, "the event was already destroyed")
        self.alive = False
        self._record = self.capture = self.shared = None

    def _check_uncaptured(self, action: str) -> None:
        self.check()
        if (capture := self.capture) is not None:
            reason = f"cannot {action} an event that was recorded in a capture"
            capture.invalidate(reason)
            raise HipError(hipError_t.hipErrorCapturedEvent, reason)


def _timed_record(event: Event | None) -> Marker:
    if event is None:
        raise HipError(hipError_t.hipErrorInvalidHandle, "the event is null")
    event.check()
    if event.flags & DISABLE_TIMING:
        raise HipError(hipError_t.hipErrorInvalidHandle, "the event was made without timing")
    marker = event.marker
    if marker is None or event.capture is not None:
        raise HipError(hipError_t.hipErrorInvalidHandle, "the event has not been recorded")
    return marker


def elapsed_ms(start: Event | None, stop: Event | None) -> float:
    first, last = _timed_record(start), _timed_record(stop)
    if first.queue.device is not last.queue.device:
        raise HipError(hipError_t.hipErrorInvalidHandle, "the events belong to different devices")
    if not (first.done() and last.done()):
        raise HipError(hipError_t.hipErrorNotReady, "an event is still pending")
    if first.fence is None or last.fence is None:
        raise HipError(hipError_t.hipErrorInvalidHandle, "recording the event had failed")
    return 0.0 if first is last else last.fence.seconds_since(first.fence) * 1000
