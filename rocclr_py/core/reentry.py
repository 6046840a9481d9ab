"""Calls that a finalizer or a signal handler makes while its thread is in the middle of another.

The interrupted call may hold a lock, and cannot let it go until the inner one has returned.
"""

import functools
import gc
import threading
import weakref
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, TypeVar, cast

from rocclr_py.core.queues.marker import call_backend, role
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

T = TypeVar("T")

_locks: set[weakref.ref[Any]] = set()


class _LatestPhase:
    """Holds the ``info`` of the collector's latest phase, whichever that was."""

    __slots__ = ("start",)
    start: object


_LatestPhase.stop = _LatestPhase.start  # type: ignore[attr-defined, misc]

# The collector calls these with "start" or "stop", and a new ``info``. They are written in C, since
# Ctrl-C that arrives in a Python function there would be lost.
_latest, _of_thread = _LatestPhase(), threading.local()
_latest.start = object()
gc.callbacks += [functools.partial(setattr, each) for each in (_latest, _of_thread)]


def shared_lock() -> threading.RLock:
    """Make a lock that releasing or waiting for some other object may need.

    It is an RLock because only that knows its owner.
    """
    lock = threading.RLock()
    _locks.add(weakref.ref(lock, _locks.discard))
    return lock


def owner_test(lock: Any) -> Callable[[], bool]:
    """A function that says whether this thread holds an RLock. `threading.Condition` uses it."""
    is_owned: Callable[[], bool] = lock._is_owned
    return is_owned


class _Watched:
    """Stands for an object of a backend, and sends each call of it through `call_backend`."""

    def __init__(self, target: object) -> None:
        object.__setattr__(self, "target", target)

    def __getattribute__(self, name: str) -> Any:
        value = getattr(object.__getattribute__(self, "target"), name)
        if type(value) is MethodType or type(value) is FunctionType:
            return functools.partial(call_backend, name, value)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        setattr(object.__getattribute__(self, "target"), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(object.__getattribute__(self, "target"), name)


def watched(target: T) -> T:
    """Wrap an object of a backend, whose locks the core cannot see."""
    return cast(T, _Watched(target))


def may_hold_lock() -> bool:
    """Whether this thread holds a shared lock, or is in a backend."""
    for each in _locks.copy():
        if (lock := each()) is not None and lock._is_owned():
            return True
    return bool(role.backend_call)


def may_be_interrupting() -> bool:
    """Whether this may be a finalizer or signal handler in the middle of the runtime's work."""
    if role.runs_postponed or (role.is_worker and not role.in_callback):
        return True
    # An enabled collector starts at any allocation, so also on a backend's own threads.
    return (_is_collecting() and (gc.isenabled() or role.is_worker)) or may_hold_lock()


def _is_collecting() -> bool:
    """Whether the collector's latest phase is a start, on this thread."""
    return _latest.start is getattr(_of_thread, "start", None)


def deadlock() -> HipError:
    return HipError(
        hipError_t.hipErrorNotSupported,
        "a finalizer or signal handler cannot use a stream or an allocator that the call it "
        "interrupted is holding up; wait before dropping the object, "
        "or only free it, which needs no wait",
    )


def refuse_in_allocator() -> None:
    """Raise where a call that allocates, or frees at once, would wait for its own thread."""
    if role.backend_call in ("allocate", "free"):
        raise deadlock()
