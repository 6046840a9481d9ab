"""How commands reach a backend's queue: on the caller's thread, or through a worker.

A command goes to the backlog if it needs the host, and all later ones follow it there until the
worker has emptied it. So work that a backend holds never waits for Python, and the backend's queue
has one user at a time: the worker while there is a backlog, otherwise whoever holds the lock.
"""

from __future__ import annotations

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import attrs

from rocclr_py.backend import (
    Access,
    AsyncQueue,
    Command,
    Copy,
    Fill,
    Launch,
    PitchedCopy,
    PitchedFill,
    PoolNotice,
    Prefetch,
    Queue,
    output,
)
from rocclr_py.backend.loader_lock import without_loader_lock
from rocclr_py.core.queues import value_waits
from rocclr_py.core.queues.blocking import FencedQueue
from rocclr_py.core.queues.marker import Marker, call_backend, poll, role
from rocclr_py.core.queues.tracing import QueueTrace
from rocclr_py.core.queues.work import (
    Acquire,
    HostCall,
    LibraryCall,
    RunReplay,
    Traced,
    Wait,
)
from rocclr_py.core.reentry import deadlock, may_hold_lock, owner_test, shared_lock
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.device import Device

#: A caller that is this far ahead of the worker waits, as it would for a full hardware queue.
BACKLOG_LIMIT = 65536
_WORKER_IDLE_SECONDS = 2.0
_REENTRY_PATIENCE_SECONDS = 1.0
_SANITIZED_CALLBACK_DELAY_SECONDS = 0.05

_ids = itertools.count(1)


@attrs.define(eq=False, repr=False)
class Failure:
    """An error of work that was already queued, kept for the next wait to raise."""

    error: HipError
    #: Whether later commands are dropped until it is reported (QUEUE-2).
    stops_work: bool
    reported: bool = False


def _as_hip_error(what: str, cause: BaseException) -> HipError:
    error = HipError(hipError_t.hipErrorUnknown, f"{what} raised {cause!r}")
    error.__cause__ = cause
    return error


class Dispatcher:
    """An in-order queue that knows nothing of HIP's stream rules."""

    def __init__(self, device: Device, queue: Queue, is_null: bool) -> None:
        self.id = next(_ids)
        self.device = device
        self.is_null = is_null
        self.alive = True
        #: Commands are numbered from 1. These count the accepted ones, those that the core knows
        #: to be finished, and those that the program has waited for.
        self.submitted = self.completed = self.observed = 0
        #: Whether a command may go straight to `_handlers`, with nothing else to consider.
        self.direct = False
        self._native = queue if isinstance(queue, AsyncQueue) else FencedQueue(queue)
        self._uses_worker = self._native is not queue or not device.runtime.settings.direct_dispatch
        self._handlers: dict[type[Command], Callable[[Any], None]] = {
            Launch: queue.launch,
            Copy: queue.copy,
            Fill: queue.fill,
            PitchedCopy: queue.copy_pitched,
            PitchedFill: queue.fill_pitched,
            Prefetch: queue.prefetch,
            PoolNotice: queue.notice,
            Acquire: lambda _: queue.acquire(),
            RunReplay: self._run_replay,
            Marker: self._place_marker,
        }
        self._lock = shared_lock()
        self._is_held_here = owner_test(self._lock)
        self._arrival = threading.Condition(self._lock)
        self._progress = threading.Condition(self._lock)
        #: Each command with its position, and the time when it was queued.
        self._backlog: deque[tuple[int, Command, int]] = deque()
        self._worker: threading.Thread | None = None
        self._closed = False
        self._failure: tuple[int, Failure] | None = None
        self._last_marker = Marker(self)
        self._last_marker.dispatched = True
        tracer = device.runtime.tracer
        self.trace = None if tracer is None else QueueTrace(tracer, self, self._native)

    @property
    def native_handle(self) -> int | None:
        return self._native.native_handle

    @property
    def failure(self) -> Failure | None:
        """What went wrong and has not been reported yet."""
        entry = self._failure
        return None if entry is None or entry[1].reported else entry[1]

    @property
    def is_stalled(self) -> bool:
        """Whether its worker waits on a value, or for another queue's worker."""
        _, command, _ = next(iter(self._backlog.copy()), (0, None, 0))
        is_held = isinstance(command, Wait) and not command.marker.dispatched
        return is_held or self._worker in value_waits.waits

    def mark(self) -> Marker:
        """A marker after all work so far.

        It does not count as work. If it did, the null stream and a blocking stream would each have
        to wait for the other's markers, without end.
        """
        if (marker := self._last_marker).position == self.submitted:
            return marker
        self._refuse_reentry()
        try:
            with self._lock:
                return self._mark()
        except BaseException as error:
            self._note_interrupt(error)
            raise

    def try_mark(self, seconds: float) -> Marker | None:
        """Like `mark`, but gives up if a thread is stuck in the backend with the lock."""
        if not self._lock.acquire(timeout=max(seconds, 0)):
            return None
        try:
            return self._mark()
        finally:
            self._lock.release()

    def _mark(self) -> Marker:
        if self._last_marker.position != self.submitted:
            self._place_marker(Marker(self))
        return self._last_marker

    def _refuse_reentry(self) -> None:
        if self._is_held_here():
            raise deadlock()

    def _note_interrupt(self, error: BaseException) -> None:
        """Note that a signal broke off a wait for room, so that an exit does not wait again."""
        if not isinstance(error, HipError):
            point = Marker(self)
            point.position = self.submitted
            self.device.interrupted_at = point

    def refuse_held_up(self, marker: Marker) -> None:
        """Raise if a marker's worker seems to need a lock that an interrupted call holds."""
        self._refuse_reentry()
        if may_hold_lock() and not poll(lambda: marker.dispatched, _REENTRY_PATIENCE_SECONDS):
            raise deadlock()

    def await_dispatch(self, marker: Marker) -> None:
        if not marker.dispatched:
            with self._lock:
                while not marker.dispatched:
                    self._progress.wait()

    def fail(self, error: HipError, position: int) -> None:
        """Keep the backend's error for the next wait."""
        if isinstance(error, KernelFault):
            self.device.note_fault(error)
        else:
            self.add_failure(Failure(error, stops_work=True), position)

    def add_failure(self, failure: Failure, position: int) -> None:
        earlier = self.failure
        if earlier is None or failure.stops_work > earlier.stops_work:
            self._failure = position, failure
            self.direct = False
        if earlier is None or failure.error is not earlier.error:
            self.device.runtime.log.error(f"stream {self.id}: {failure.error}")

    def report(self, position: int) -> None:
        """Raise what went wrong up to a position."""
        self.device.report_fault()
        entry = self._failure
        if entry is not None and entry[0] <= position and not entry[1].reported:
            entry[1].reported = True
            self._failure = None
            raise entry[1].error
        if output.lost and (error := output.take_lost()):
            raise error

    def close(self) -> None:
        """Release the backend's queue. No work is left, and none can come."""
        self.mark().settle()
        if self.trace is not None:
            self.trace.deliver()
        with self._lock:
            self._closed = True
            worker = self._worker
            self._arrival.notify_all()
        if worker is not None and worker is not threading.current_thread():
            worker.join()
        self._handlers.clear()
        call_backend("close", self._native.close)

    def _refresh(self) -> None:
        """Recompute `direct`, under the lock."""
        self.direct = (
            self.alive
            and not self._uses_worker
            and not self._backlog
            and self.trace is None
            and not self._is_stopped()
        )

    def _is_stopped(self) -> bool:
        failure = self.failure
        return self.device.fault is not None or (failure is not None and failure.stops_work)

    def _accept(self, commands: Iterable[Command]) -> None:
        """Take commands in order, under the lock."""
        for command in commands:
            self.submitted += 1
            if self.trace is not None:
                command = self.trace.accept(command)
            if isinstance(command, Marker):
                self._place_marker(command)
            elif self._backlog or self._needs_worker(command):
                self._hold(command)
            else:
                self._execute(command, self.submitted)

    def _place_marker(self, marker: Marker) -> None:
        marker.position = self.submitted
        if self.trace is not None:
            marker.sequence = self.trace.sequence
        # Even in worker mode it needs no worker: an exit waits, and Python starts no thread then.
        if self._backlog:
            self._hold(marker)
        else:
            self._record(marker)
        self._last_marker = marker

    def _hold(self, command: Command) -> None:
        """Leave a command to the worker."""
        self.direct = False
        self._wake_worker()
        if self.device.runtime.backend.checks_accesses:
            self._native.note_held(command.command if isinstance(command, Traced) else command)
        self._backlog.append((self.submitted, command, time.monotonic_ns()))

    def _needs_worker(self, command: Command) -> bool:
        if isinstance(command, Traced):
            command = command.command
        if isinstance(command, Wait):
            return self._uses_worker or not command.marker.dispatched
        return self._uses_worker or isinstance(command, HostCall)

    def _wake_worker(self) -> None:
        if self._worker is None:
            worker = threading.Thread(target=self._work, name=f"rocclr-{self.id}", daemon=True)
            try:
                worker.start()
            except RuntimeError as error:
                raise _as_hip_error("starting a stream's thread", error) from error
            self._worker = worker
        elif not self._backlog:
            # Ctrl-C in an earlier call can leave a stale waiter, which would swallow `notify`.
            self._arrival.notify_all()

    def _throttle(self) -> None:
        if len(self._backlog) > BACKLOG_LIMIT and not role.is_worker:
            without_loader_lock(self._await_room)

    def _await_room(self) -> None:
        with self._lock:
            while len(self._backlog) > BACKLOG_LIMIT // 2:
                self._progress.wait()

    def _work(self) -> None:
        role.is_worker = True
        while self._work_once():
            pass

    def _work_once(self) -> bool:
        backlog = self._backlog
        with self._lock:
            if self._worker is not threading.current_thread():
                return False  # Ctrl-C came while it was being started, and another may follow.
            if not backlog and not self._closed:
                self._arrival.wait(_WORKER_IDLE_SECONDS)
            if not backlog:
                self._worker = None
                return False
            # It stays in the backlog while it runs, which keeps callers off the backend's queue.
            position, command, self._native.queued_at = backlog[0]
        try:
            self._execute(command, position)
        except HipError as error:
            self.fail(error, position)
        except Exception as error:
            self.fail(_as_hip_error("the backend", error), position)
        with self._lock:
            backlog.popleft()
            self._native.queued_at = None
            if isinstance(command, Marker) or len(backlog) == BACKLOG_LIMIT // 2:
                self._progress.notify_all()
            if not backlog:
                self._refresh()
        return True

    def _execute(self, command: Command, position: int) -> None:
        if isinstance(command, Marker):
            self._record(command)
        elif isinstance(command, Wait):
            self._wait(command.marker, position)
        elif isinstance(command, HostCall):
            if not isinstance(command.function, LibraryCall):
                self._call(command, position)
            elif not self._is_stopped():
                self._call_library(command.function)
        elif self._is_stopped():
            if isinstance(command, Traced) and isinstance(command.command, HostCall):
                self._execute(command.command, position)
        elif isinstance(command, Traced):
            assert self.trace is not None
            start = self._native.record(True)
            self._execute(command.command, position)
            self.trace.add(command, start, self._native.record(True))
        else:
            self._handlers[type(command)](command)

    def _record(self, marker: Marker) -> None:
        try:
            marker.fence = self._native.record(marker.timed)
        except HipError as error:
            self.fail(error, marker.position)
        except Exception as error:
            self.fail(_as_hip_error("the backend", error), marker.position)
        marker.dispatched = True

    def _wait(self, marker: Marker, position: int) -> None:
        source = marker.queue
        source.await_dispatch(marker)
        entry = source._failure
        if entry is not None and entry[0] <= marker.position and not entry[1].reported:
            # Each stream that drops work must say so itself; a callback's error is told once.
            failure = entry[1]
            self.add_failure(attrs.evolve(failure) if failure.stops_work else failure, position)
        elif source.device is not self.device and (fault := source.device.copy_of_fault()):
            self.add_failure(Failure(fault, stops_work=True), position)
        # A sanitizer needs every wait, even for work that the host has since seen finish.
        is_needed = marker.position > source.observed or self.device.runtime.backend.checks_accesses
        if marker.fence is not None and is_needed:
            self._native.wait_for(marker.fence)

    def _call(self, call: HostCall, position: int) -> None:
        is_sanitized = self.device.runtime.backend.checks_accesses
        try:
            if is_sanitized and call.is_internal:
                self._drain_unobserved()
            else:
                self._native.record(False).wait()
        except HipError as error:
            self.fail(error, position)
        is_checked = is_sanitized and not call.is_internal
        if is_checked:
            self._delay_callback(position)
            self._native.note_callback(True)
        failure = self.failure
        cause = self.device.fault or (failure.error if failure and failure.stops_work else None)
        role.in_callback = True
        try:
            if cause is None:
                call.function()
            elif call.on_failure is not None:
                call.on_failure(cause.code)
        except BaseException as error:
            failure = Failure(_as_hip_error("a stream callback", error), stops_work=False)
            self.add_failure(failure, position)
        role.in_callback = False
        if is_checked:
            self._native.note_callback(False)

    def _delay_callback(self, position: int) -> None:
        """Let the program run ahead for a moment, unless it waits for the callback.

        A sanitizer cannot tell a running callback's writes from the program's.
        """
        age = (time.monotonic_ns() - self._backlog[0][2]) / 1e9
        left = _SANITIZED_CALLBACK_DELAY_SECONDS - age
        poll(lambda: self._last_marker.position >= position, left)

    def _call_library(self, call: LibraryCall) -> None:
        """Unlike a callback, it fails as a kernel does."""
        if self.device.runtime.backend.checks_accesses:
            self._declare(())
            call.function(self._declare)
        else:
            self._native.record(False).wait()
            call()

    def _declare(self, accesses: Iterable[Access]) -> None:
        for access in accesses:
            self._native.access(access)
        self._drain_unobserved()

    def _drain_unobserved(self) -> None:
        """A fence's wait would tell the sanitizer that the program has seen this work finish."""
        poll(self._native.record(False).peek)

    def _run_replay(self, command: RunReplay) -> None:
        command.replay.launch(self._native)
