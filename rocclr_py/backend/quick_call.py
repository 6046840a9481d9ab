"""Cheap calls to the C functions that every launch or wait needs."""

from __future__ import annotations

import ctypes
import functools
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import _cffi_backend

from rocclr_py.compiler import toolchain
from rocclr_py.errors import HipError

_INTEGER, _BYTE, _TEXT = range(3)


@functools.cache
def quick_call(function: Any) -> Callable[..., Any]:
    """Wrap a cffi function, so that a call to it takes a fraction of the time.

    Its parameters must be integers and pointers, and its result an ``int``, a ``bool``, a pointer
    or ``void``. The range of an integer is not checked, and a ``bool`` comes back as 0 or 1.
    """
    if (bind := _binder()) is None:
        return function  # type: ignore[no-any-return]
    ffi = _cffi_backend.FFI()
    described = ffi.typeof(function)
    types = [_type_code(described.result)]
    types += [_TEXT if each.cname == "char *" else _type_code(each) for each in described.args]
    # The cache keeps the function and its types alive.
    fields = int(ffi.cast("uintptr_t", function)), id(function), len(described.args), *types
    table = _cffi_backend._C_API  # type: ignore[attr-defined]
    quick: Callable[..., Any] = bind(table, struct.pack(f"{len(fields)}P", *fields))
    return quick


def _type_code(described: Any) -> int:
    if described.kind == "pointer":
        return id(described)
    return _BYTE if described.cname == "_Bool" else _INTEGER


@functools.cache
def _binder() -> Any:
    try:
        path = toolchain.shared_library([Path(__file__).with_suffix(".c")], ["-O1"])
        library = ctypes.PyDLL(str(path))
    except (HipError, OSError):
        # A GPU's backend needs no other code on the host, so its cache may be mounted noexec.
        return None
    return ctypes.PYFUNCTYPE(*[ctypes.py_object] * 3)(("bind", library))
