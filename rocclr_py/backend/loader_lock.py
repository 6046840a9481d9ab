"""Lets a library's static constructor wait for a kernel on PoCL.

glibc holds its loader's lock while ``dlopen`` runs constructors, and PoCL loads each kernel on a
thread of its own, which needs that lock. So the constructor's thread gives it up while it waits.
The loader is then in a state in which a constructor may call ``dlopen``.
"""

from __future__ import annotations

import ctypes
import os
import threading
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")

_RECURSIVE, _CONTENDED = 1, 2
_MUTEX_BYTES = 48 if os.uname().machine == "aarch64" else 40
#: The lock lies within this many bytes of the start of the loader's state.
_SEARCHED_BYTES = 3072
#: For a thread that was waiting for the lock to take it, even if the call was only a query.
_HANDOVER_SECONDS = 0.001


class _Mutex(ctypes.Structure):
    """The start of glibc's ``pthread_mutex_t``."""

    _fields_ = tuple((name, ctypes.c_int) for name in ("state", "count", "owner", "users", "kind"))


_libc = ctypes.CDLL(None)
# Looking a symbol up takes the lock too, so it is done ahead.
_lock, _unlock = _libc.pthread_mutex_lock, _libc.pthread_mutex_unlock
#: Nobody holds this one, which stands in until the loader's is found.
_mutex = _Mutex()


def share_loader_lock() -> None:
    """Let `without_loader_lock` take effect, for a driver whose threads load libraries.

    The lock is the first of two adjacent recursive mutexes in the loader's state.
    A wrong guess is harmless, since only a mutex that names this thread as its owner is touched.
    """
    global _mutex
    state = ctypes.addressof(ctypes.c_char.in_dll(_libc, "_rtld_global"))
    for address in range(state, state + _SEARCHED_BYTES, 8):
        first, second = (_Mutex.from_address(address + n * _MUTEX_BYTES) for n in range(2))
        if first.kind == second.kind == _RECURSIVE:
            _mutex = first
            return


def without_loader_lock(function: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """Call a function. If this thread is inside ``dlopen``, others may load libraries meanwhile.

    The caller must hold no other lock, which another library's constructor could be waiting for.
    """
    if not _mutex.owner or _mutex.owner != threading.get_native_id():
        return function(*args, **kwargs)
    depth, is_wanted = _mutex.count, _mutex.state == _CONTENDED
    for _ in range(depth):
        _unlock(ctypes.byref(_mutex))
    try:
        if is_wanted:
            time.sleep(_HANDOVER_SECONDS)
        return function(*args, **kwargs)
    finally:
        for _ in range(depth):
            _lock(ctypes.byref(_mutex))
