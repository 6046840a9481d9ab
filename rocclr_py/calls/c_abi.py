"""Every function of the description, with the conventions of C."""

from __future__ import annotations

import ctypes
import enum
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from rocclr_py import spec
from rocclr_py.calls import host_memory, status, table
from rocclr_py.core.validation import invalid
from rocclr_py.errors import HipError
from rocclr_py.spec import enums, structs
from rocclr_py.status import hipError_t

_ASSERT = hipError_t.hipErrorAssert


@functools.cache
def entry_point(name: str) -> Callable[..., Any]:
    """Return a function that takes all of C's arguments, and stores the outputs through them.

    Numbers, enums, handles and pointers are ``int``. By value, ``dim3`` is a tuple and any other
    struct is ``bytes``. The result is C's, in the same forms. No `HipError` is raised.
    """
    function, call = spec.function(name), table.implementation(name)
    if call is None:
        return _unsupported(function)
    if not status.has_status(function):
        if function.result.members:
            return lambda: _status_alone(call(), ())
        return (lambda *given: bytes(call(*given))) if function.result.fields else call
    converting = _with_conversions(function, call)
    outputs = [(at, p) for at, p in enumerate(function.parameters) if p.is_output]
    places = [(at, structs.ctypes_of(p.type.target) * 1) for at, p in outputs if p.type.target]

    def store(arguments: Sequence[Any], values: Sequence[Any]) -> None:
        for (at, place), value in zip(places, values, strict=False):
            if arguments[at] and value is not None:
                place.from_address(arguments[at])[0] = value

    def call_and_store(*arguments: Any) -> int:
        for at, parameter in outputs:
            if not arguments[at] and not parameter.is_optional:
                raise invalid(f"{parameter.name} is null")
        try:
            result = converting(*arguments)
        except status.PartialFailure as failure:
            store(arguments, failure.outputs)
            raise
        except HipError:
            # Programs test the pointer that a failed hipMalloc leaves.
            store(
                arguments,
                [0 if p.type.target and p.type.target.format else None for _, p in outputs],
            )
            raise
        store(arguments, [result] if len(outputs) == 1 else result or ())
        return 0

    is_plain = not outputs and function.library == "hip"
    return status.guarded(function, converting if is_plain else call_and_store, _status_alone)


def _with_conversions(function: spec.Function, call: Callable[..., Any]) -> Callable[..., Any]:
    """Make a call take all of C's arguments. Generated code does that quicker than a loop."""
    names = [f"p{at}" for at in range(len(function.parameters))]
    scope: dict[str, Any] = {"call": call}
    inputs = []
    for name, parameter in zip(names, function.parameters, strict=True):
        if not parameter.is_output:
            scope[f"convert_{name}"] = convert = _converter(parameter.type)
            inputs.append(f"convert_{name}({name})" if convert else name)
    if inputs != names:
        call = eval(f"lambda {', '.join(names)}: call({', '.join(inputs)})", scope)
    return call


def _status_alone(code: enum.IntEnum, outputs: object) -> int:
    # Python's front ends tell a failed assertion from other traps, which AMD's runtime cannot.
    return int(hipError_t.hipErrorLaunchFailure if code is _ASSERT else code)


def _converter(described: spec.Type) -> Callable[[Any], Any] | None:
    """Return what turns C's argument into a call's; None if the two are the same."""
    if described.members:
        return functools.cache(functools.partial(status.member, getattr(enums, described.name)))
    if described.fields and described.name != "dim3":
        copy: Callable[[bytes], Any] = structs.ctypes_of(described).from_buffer_copy
        return copy
    if described.kind == "pointer" and described.target and described.target.fields:
        kind = structs.ctypes_of(described.target)
        return lambda address: kind.from_address(host_memory.on_host(address, ctypes.sizeof(kind)))
    return None


def _unsupported(function: spec.Function) -> Callable[..., int]:
    reason = table.why_unsupported(function.name)
    # Many programs check no status, so each function also says it once.
    say_so = functools.cache(lambda: print(f"{function.name}: {reason}", file=sys.stderr))

    def refuse(*arguments: object) -> int:
        say_so()
        raise HipError(hipError_t.hipErrorNotSupported, reason)

    has_status = status.has_status(function)
    return status.guarded(function, refuse, _status_alone if has_status else lambda *_: 0)
