"""Looking up the C entry points by name."""

import ctypes
import functools
import os
from collections.abc import Callable
from typing import Any

from rocclr_py import spec
from rocclr_py.calls import c_abi, libraries
from rocclr_py.calls.handles import null_stream
from rocclr_py.calls.host_memory import function_address, read_text
from rocclr_py.calls.status import PartialFailure
from rocclr_py.core.validation import invalid
from rocclr_py.errors import HipError
from rocclr_py.spec import structs
from rocclr_py.status import hipError_t

#: Both calls' enums have these values.
_FOUND, _NOT_FOUND = 0, 1
_LEGACY = spec.number("hipEnableLegacyStream")
_PER_THREAD = spec.number("hipEnablePerThreadDefaultStream")


def hipGetDriverEntryPoint(symbol: int, flags: int) -> tuple[int, int]:
    if flags not in (0, _LEGACY, _PER_THREAD):
        raise invalid(f"{flags:#x} is not a choice of default stream")
    name, functions = read_text(symbol), _functions()
    if (flags == _PER_THREAD or (not flags and null_stream.is_per_thread)) and (
        f"{name}_spt" in functions
    ):
        name += "_spt"
    if name not in functions:
        raise PartialFailure(invalid(f"HIP has no function named {name!r}"), 0, _NOT_FOUND)
    return _address(functions[name].name), _FOUND


def hipGetProcAddress(symbol: int, version: int, flags: int) -> tuple[int, int]:
    return hipGetDriverEntryPoint(symbol, flags)


@functools.cache
def _functions() -> dict[str, spec.Function]:
    ours = [each for each in spec.functions().values() if each.library == "hip"]
    return {name: each for each in ours for name in (each.name, each.symbol)}


@functools.cache
def _address(name: str) -> int:
    """A C program gets its library's export. Python has no library, and gets a callback."""
    function = spec.function(name)
    try:
        return function_address(ctypes.CDLL(libraries.SONAME, os.RTLD_NOLOAD)[function.symbol])
    except OSError:
        return function_address(_callback(function))


def _callback(function: spec.Function) -> Any:
    if function.result.fields:
        raise HipError(hipError_t.hipErrorNotSupported, "a Python callback cannot return a struct")
    call, types = c_abi.entry_point(function.name), [each.type for each in function.parameters]
    forms: list[Callable[[Any], object]] = [
        tuple if each.name == "dim3" else bytes if each.fields else lambda value: value
        for each in types
    ]
    prototype = ctypes.CFUNCTYPE(*map(structs.ctypes_of, (function.result, *types)))
    return prototype(lambda *given: call(*(form(a) for form, a in zip(forms, given, strict=True))))
