"""Lets a library's static constructor wait for a kernel on PoCL.

glibc holds its loader's lock while ``dlopen`` runs constructors, and PoCL loads each kernel on a
thread of its own, which needs that lock. So the constructor's thread gives it up during each call
of the driver. The loader is then in the state in which a constructor may itself call ``dlopen``.
"""

from __future__ import annotations

import ctypes
import platform
import threading
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")

_RECURSIVE, _CONTENDED = 1, 2
_MUTEX_BYTES = 48 if platform.machine() == "aarch64" else 40
#: The lock lies within this many bytes of the start of the loader's state.
_SEARCHED_BYTES = 3072
#: For a thread that was waiting for the lock to take it, even if the call was only a query.
_HANDOVER_SECONDS = 0.001


class _Mutex(ctypes.Structure):
    """The start of glibc's ``pthread_mutex_t``."""

    _fields_ = tuple((name, ctypes.c_int) for name in ("state", "count", "owner", "users", "kind"))


_libc = ctypes.CDLL(None)
_lock, _unlock = _libc.pthread_mutex_lock, _libc.pthread_mutex_unlock
#: Nobody holds this one, which stands in until the loader's is found.
_mutex = _Mutex()


def find() -> None:
    """Look for the first of two adjacent recursive mutexes.

    A wrong guess is harmless, since only a mutex that names this thread as its owner is touched.
    """
    global _mutex
    if platform.libc_ver()[0] != "glibc":
        return
    state = ctypes.addressof(ctypes.c_char.in_dll(_libc, "_rtld_global"))
    for address in range(state, state + _SEARCHED_BYTES, 8):
        first, second = (_Mutex.from_address(address + n * _MUTEX_BYTES) for n in range(2))
        if first.kind == second.kind == _RECURSIVE:
            _mutex = first
            return


def is_held() -> bool:
    """Whether this thread is inside ``dlopen`` or ``dlclose``."""
    return bool(_mutex.owner and _mutex.owner == threading.get_native_id())


def call_without(function: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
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
