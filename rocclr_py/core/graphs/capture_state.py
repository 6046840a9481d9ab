"""Open captures, and what they forbid."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from rocclr_py.backend import Command, Launch
from rocclr_py.core.graphs.node_params import Spec
from rocclr_py.core.reentry import shared_lock
from rocclr_py.errors import HipError
from rocclr_py.spec.enums import hipStreamCaptureMode as Mode
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.graphs.graph import Graph, Node
    from rocclr_py.core.modules.function import Function
    from rocclr_py.core.queues.dispatch import Dispatcher
    from rocclr_py.core.queues.event import Event
    from rocclr_py.core.queues.queue import HostQueue

_HINT_MOVE_OUT = "do it before or after the `with stream.capture()` block"
_HINT_PASS_STREAM = (
    f"give it the capturing stream to have each launch repeat it, or {_HINT_MOVE_OUT}"
)

_ids = itertools.count(1)


class Capture:
    """A capture in progress: its graph, the stream that began it, and those that joined."""

    def __init__(self, origin: HostQueue, mode: Mode, graph: Graph) -> None:
        self.id = next(_ids)
        self.origin = origin
        self.mode = mode
        self.graph = graph
        self.thread = threading.current_thread()
        #: Set by `Stream.capture`. A strict capture refuses only its own thread's calls that would
        #: bypass the graph. Python raises each refusal, so none invalidates the capture.
        self.strict = False
        #: Why it was invalidated.
        self.problem: str | None = None
        #: For each stream, the nodes that its next one depends on.
        self.tails: dict[HostQueue, tuple[Node, ...]] = {}
        #: The nodes of other streams than the origin, which must all be joined back.
        self.forked_nodes: list[Node] = []
        self._events: dict[Event, tuple[Node, ...]] = {}
        self._captures = origin.device.runtime.captures
        self._lock = self._captures.lock

    def invalidate(self, reason: str) -> None:
        if not self.strict:
            self.problem = self.problem or reason

    def check(self) -> None:
        if self.problem is not None:
            raise HipError(
                hipError_t.hipErrorStreamCaptureInvalidated,
                f"the capture was invalidated earlier: {self.problem}",
            )

    def refuse(self, what: str) -> NoReturn:
        self.check()
        raise HipError(hipError_t.hipErrorStreamCaptureUnsupported, f"{what} cannot be captured")

    def tail(self, queue: HostQueue) -> tuple[Node, ...]:
        self.check()
        if queue not in self.tails:
            raise HipError(
                hipError_t.hipErrorIllegalState, "another thread has just ended the capture"
            )
        return tuple(node for node in self.tails[queue] if node.alive)

    def set_tail(self, queue: HostQueue, nodes: Iterable[Node]) -> None:
        self.tails[queue] = tuple(dict.fromkeys(nodes))
        if queue.capture is not self:
            queue.set_capture(self)

    def add(self, queue: HostQueue, spec: Spec, keep: object = None) -> Node:
        with self._lock:
            node = self.graph.add(spec, self.tail(queue), keep, queue.device)
            self.tails[queue] = (node,)
            if queue is not self.origin:
                self.forked_nodes.append(node)
            return node

    def add_command(
        self, queue: HostQueue, command: Command, origin: Spec | Function | None, keep: object
    ) -> None:
        if origin is None:
            self.refuse("a callback, prefetch, peer copy or cooperative launch")
        if not isinstance(origin, Spec):
            assert isinstance(command, Launch)
            origin = origin.describe(command)
        self.add(queue, origin, keep)

    def record(self, queue: HostQueue, event: Event) -> None:
        with self._lock:
            self._events[event] = self.tail(queue)
            event.capture = self

    def wait(self, queue: HostQueue, event: Event) -> None:
        """Have a stream join, or gain the dependencies that the event remembers (CAP-5)."""
        with self._lock:
            if event.capture is not self:
                raise HipError(
                    hipError_t.hipErrorIllegalState, "another thread has just ended the capture"
                )
            self.check()
            if queue.is_null:
                raise HipError(
                    hipError_t.hipErrorInvalidHandle, "the null stream cannot join a capture"
                )
            if (other := queue.capture) is not None and other is not self:
                reason = "a stream of one capture waited for an event of another"
                self.invalidate(reason)
                other.invalidate(reason)
                raise HipError(hipError_t.hipErrorStreamCaptureMerge, reason)
            self.set_tail(queue, (*self.tails.get(queue, ()), *self._events[event]))

    def leave(self, queue: HostQueue) -> None:
        """Drop a destroyed stream. If it began the capture, which none can now end, close it."""
        with self._lock:
            if queue is self.origin:
                self.close()
            elif self.tails.pop(queue, None) is not None:
                queue.set_capture(None)

    def close(self) -> None:
        """Restore every stream and event."""
        with self._lock:
            for queue in self.tails:
                queue.set_capture(None)
            for event in self._events:
                if event.capture is self:
                    event.capture = None
            self.tails.clear()
            self._events.clear()
            self.graph.capturing = False
            self._captures.open = tuple(each for each in self._captures.open if each is not self)


class _ThreadMode(threading.local):
    mode = Mode.hipStreamCaptureModeGlobal


class Captures:
    """The open captures of one runtime."""

    def __init__(self) -> None:
        self.lock = shared_lock()
        self.open: tuple[Capture, ...] = ()
        self.thread = _ThreadMode()

    def includes(self, queue: Dispatcher) -> bool:
        return any(queue in capture.tails for capture in self.open)

    def is_strict_here(self) -> bool:
        """Whether this thread is inside a ``with stream.capture()`` block."""
        return bool(self.open) and any(capture.strict for capture in self._applicable())

    def refuse_unsafe(self, action: str, *, allowed_if_strict: bool = False) -> None:
        """Raise if a capture forbids allocating, freeing or registering (CAP-11)."""
        if self.open:
            affected = self._restricting(
                with_other_threads=self.thread.mode is Mode.hipStreamCaptureModeGlobal
            )
            if allowed_if_strict:
                affected = _not_strict(affected)
            _refuse(affected, hipError_t.hipErrorStreamCaptureUnsupported, action)

    def refuse_stream_wait(self, queue: HostQueue, action: str) -> None:
        """Raise if a capture forbids querying or synchronizing a stream (CAP-7, CAP-9)."""
        own = queue.capture
        affected = (
            [own] if own is not None else _not_strict(self._restricting(with_other_threads=True))
        )
        _refuse(affected, hipError_t.hipErrorStreamCaptureUnsupported, f"{action} a stream")

    def refuse_device_wait(self) -> None:
        if self.open:
            action = "synchronize a device"
            _refuse(self._applicable(), hipError_t.hipErrorStreamCaptureUnsupported, action)

    def refuse_implicit(self) -> None:
        """Raise if a capture forbids synchronous copies and fills (CAP-10)."""
        if self.open:
            action = "copy or fill synchronously"
            _refuse(self._applicable(), hipError_t.hipErrorStreamCaptureImplicit, action)

    def refuse_null_stream_work(self, null_queue: HostQueue) -> None:
        thread, device = threading.current_thread(), null_queue.device
        for capture in self.open:
            if capture.strict and capture.thread is thread and capture.origin.device is device:
                raise HipError(
                    hipError_t.hipErrorStreamCaptureImplicit,
                    f"work with no stream cannot be captured; {_HINT_PASS_STREAM}",
                )

    def _applicable(self) -> list[Capture]:
        thread = threading.current_thread()
        return [capture for capture in self.open if not capture.strict or capture.thread is thread]

    def _restricting(self, with_other_threads: bool) -> list[Capture]:
        if self.thread.mode is Mode.hipStreamCaptureModeRelaxed:
            return []
        thread = threading.current_thread()
        return [
            capture
            for capture in self.open
            if (capture.thread is thread and capture.mode is not Mode.hipStreamCaptureModeRelaxed)
            or (with_other_threads and capture.mode is Mode.hipStreamCaptureModeGlobal)
        ]


def _not_strict(captures: list[Capture]) -> list[Capture]:
    return [capture for capture in captures if not capture.strict]


def _refuse(captures: list[Capture], code: hipError_t, action: str) -> None:
    if captures:
        reason = f"cannot {action} while a stream is capturing"
        for capture in captures:
            capture.invalidate(reason)
        if not _not_strict(captures):
            is_work = code is hipError_t.hipErrorStreamCaptureImplicit
            reason += f"; {_HINT_PASS_STREAM if is_work else _HINT_MOVE_OUT}"
        raise HipError(code, reason)
