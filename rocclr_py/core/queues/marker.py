"""A point in a queue, and the ways to wait for it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rocclr_py.backend import Command, Fence
from rocclr_py.backend.loader_lock import without_loader_lock
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.queues.dispatch import Dispatcher

T = TypeVar("T")

_SPIN_SECONDS = 200e-6
_LONGEST_SLEEP_SECONDS = 0.005


class _Role(threading.local):
    """What this thread is doing, where that limits what it may call."""

    #: It is a stream's thread, on which callbacks run.
    is_worker = False
    in_callback = False
    #: The name of the backend's method that it is in, which may hold the backend's own locks.
    backend_call = ""
    #: It is carrying out a finalizer's release within an unrelated call, and so must not wait.
    runs_postponed = False


role = _Role()


def refuse_in_callback() -> None:
    """Raise in a stream callback, which would deadlock if it waited for the device (CB-5)."""
    if role.is_worker:
        raise HipError(
            hipError_t.hipErrorNotSupported, "a stream callback must not wait for the device"
        )


def call_backend(name: str, method: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Call a backend outside a queue's lock, so that a finalizer in the meantime can tell."""
    outer = role.backend_call
    try:
        role.backend_call = name
        return method(*args, **kwargs)
    finally:
        role.backend_call = outer


def poll(ready: Callable[[], bool], seconds: float = float("inf")) -> bool:
    """Poll ``ready`` with a growing delay, and say whether it held within ``seconds``."""
    start = time.monotonic()
    while not ready():
        waited = time.monotonic() - start
        if waited >= seconds:
            return False
        if waited > _SPIN_SECONDS:
            time.sleep(min(waited / 8, _LONGEST_SLEEP_SECONDS))
    return True


class Marker(Command):
    """A point in a queue, done when all earlier work is. It gets a fence when it is dispatched.

    `done` and `wait` are for the program's own queries, and raise the work's failures. `peek` and
    `settle` are their counterparts for the core, and leave failures for a later wait.
    """

    __slots__ = ("dispatched", "fence", "position", "queue", "sequence", "timed")

    def __init__(self, queue: Dispatcher, timed: bool = False) -> None:
        self.queue = queue
        self.timed = timed
        self.position = 0
        #: The number of traced commands before it.
        self.sequence = 0
        self.dispatched = False
        #: Stays None if the backend failed to record it.
        self.fence: Fence | None = None

    def done(self) -> bool:
        finished = self.peek()
        if finished:
            self.settle()
        self.queue.report(self.position)
        return finished

    def wait(self) -> None:
        self.settle()
        self.queue.report(self.position)

    def peek(self) -> bool:
        queue = self.queue
        if self.position <= queue.completed:
            return True
        if not self.dispatched:
            # The worker may be waiting for a kernel that the driver has yet to load.
            return without_loader_lock(lambda: self.dispatched and self.peek())
        try:
            if self.fence is not None and not call_backend("peek", self.fence.peek):
                return False
        except HipError as error:
            queue.fail(error, self.position)
        if queue.completed < self.position:
            queue.completed = self.position
        return True

    def settle(self) -> None:
        """Block until done. Unlike after `peek`, a sanitizer then counts the work as waited for."""
        queue = self.queue
        if self.position <= queue.observed:
            return
        if self.position > queue.completed:
            refuse_in_callback()
        if not self.dispatched:
            queue.refuse_held_up(self)
        try:
            if not self.dispatched:
                without_loader_lock(queue.await_dispatch, self)
            if self.fence is not None:
                call_backend("wait", self.fence.wait)
        except HipError as error:
            queue.fail(error, self.position)
        except BaseException:
            queue.device.interrupted_at = self
            raise
        # A racing thread may set these back, which only costs a repeated question.
        if queue.completed < self.position:
            queue.completed = self.position
        if queue.observed < self.position:
            queue.observed = self.position
        if queue.trace is not None:
            queue.trace.deliver()
