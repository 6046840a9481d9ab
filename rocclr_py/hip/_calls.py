"""Decorators that turn a function which raises `HipError` into one that returns a status tuple."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, TypeVarTuple, overload

from rocclr_py.core import Runtime, last_error
from rocclr_py.errors import CompileError, HipError, KernelFault
from rocclr_py.hip._finalizers import POSTPONED, run_postponed
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", covariant=True)
Older = TypeVar("Older", covariant=True)
Ts = TypeVarTuple("Ts")

SUCCESS = hipError_t.hipSuccess
_INFO = 3


class _Failures(threading.local):
    message = ""


failures = _Failures()


class PartialFailure(HipError):
    """A failure of a call whose outputs tell more about it."""

    def __init__(self, error: HipError, *outputs: object) -> None:
        super().__init__(error.code, error.message)
        self.outputs = outputs


def invalid(message: str) -> HipError:
    return HipError(hipError_t.hipErrorInvalidValue, message)


def status(function: Callable[P, None]) -> Callable[P, tuple[hipError_t]]:
    """For a function with no outputs."""
    return _wrap(function, ())


def output(failed: object = None) -> Callable[[Callable[P, T]], Callable[P, tuple[hipError_t, T]]]:
    """For a function with one output, which is ``failed`` after an error."""
    return lambda function: _wrap(function, (failed,))


def outputs(
    *failed: object,
) -> Callable[[Callable[P, tuple[*Ts]]], Callable[P, tuple[hipError_t, *Ts]]]:
    """For a function with several outputs."""
    return lambda function: _wrap(function, failed)


def _wrap(function: Callable[..., Any], failed: tuple[object, ...]) -> Callable[..., Any]:
    name, count = function.__name__, len(failed)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
        runtime = None
        try:
            runtime = current_core()
            if runtime.attachments.get(POSTPONED):
                run_postponed(runtime, sys._getframe().f_back)
            result = function(*args, **kwargs)
        except HipError as error:
            _report(name, error, runtime)
            code = error.code
            results = error.outputs if isinstance(error, PartialFailure) else failed
        else:
            code = SUCCESS
            results = () if not count else (result,) if count == 1 else result
        last_error.note(code)
        if runtime is not None and runtime.log.level >= _INFO:
            shown = [_show(value) for value in args]
            shown += [f"{key}={_show(value)}" for key, value in kwargs.items()]
            runtime.log.info(f"{name}({', '.join(shown)}): {code.name}")
        return (code, *results)

    return call


def _show(value: object) -> str:
    return str(value) if isinstance(value, int | float | None) else f"<{type(value).__name__}>"


def _report(name: str, error: HipError, runtime: Runtime | None) -> None:
    if error.code is hipError_t.hipErrorNotReady:
        return
    failures.message = f"{name}: {error.message}"
    # Where a status says too little, stderr tells the rest: a line of a kernel or of a callback,
    # or why there is no runtime to use, as after a fork.
    if runtime is None or error.code is hipError_t.hipErrorNotInitialized:
        print(failures.message, file=sys.stderr)
    elif isinstance(error, KernelFault | CompileError):
        # A fault comes back from every call until its device is reset.
        occasion = error.message, [device.generation for device in runtime.devices]
        if runtime.attachments.get(_report) != occasion:
            runtime.attachments[_report] = occasion
            print(error.message, file=sys.stderr)
    elif error.code is hipError_t.hipErrorUnknown and error.__cause__ is not None:
        traceback.print_exception(error.__cause__)
    if runtime is not None:
        runtime.log.warning(failures.message)


class Dialects(Protocol[P, R, Older]):
    """A function that also takes the arguments that hip-python 7.2 and earlier took."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Any, **kwargs: Any) -> Older: ...


def or_older(older: Callable[..., T]) -> Callable[[Callable[P, R]], Dialects[P, R, T]]:
    """Send a call to ``older`` when it has as many arguments as that takes."""
    count = len(inspect.signature(older).parameters)

    def decorate(function: Callable[P, R]) -> Any:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return (older if len(args) + len(kwargs) == count else function)(*args, **kwargs)

        return call

    return decorate


def or_filling(
    *names: str,
) -> Callable[[Callable[P, R]], Dialects[P, R, tuple[hipError_t]]]:
    """The older form has these parameters; the caller's structs among them take the outputs."""

    def decorate(function: Any) -> Any:
        inputs = inspect.signature(function).parameters
        filled = [name for name in names if name not in inputs]

        def store(structs: list[Any], results: list[Any]) -> None:
            for struct, result in zip(structs, results, strict=False):
                type(result).fromObj(struct)._fill(result)

        store.__name__ = function.__name__
        fill = status(store)

        def older(given: dict[str, Any]) -> tuple[Any, ...]:
            code, *results = function(*(given[name] for name in inputs))
            if code is SUCCESS:
                code = fill([given[name] for name in filled], results)[0]
            return (code, *results[len(filled) :])

        return or_older(_taking(names, older))(function)

    return decorate


def or_without(*names: str) -> Callable[[Callable[P, R]], Dialects[P, R, tuple[Any, ...]]]:
    """The older form has no way to pass these inputs, and lists them as null outputs instead."""

    def decorate(function: Any) -> Any:
        nulls = dict.fromkeys(names)
        rest = tuple(name for name in inspect.signature(function).parameters if name not in nulls)
        older = _taking(rest, lambda given: (*function(**given, **nulls), *nulls.values()))
        return or_older(older)(function)

    return decorate


def _taking(names: tuple[str, ...], body: Callable[[dict[str, Any]], Any]) -> Callable[..., Any]:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def call(*args: Any, **kwargs: Any) -> Any:
        return body(signature.bind(*args, **kwargs).arguments)

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def refusal(name: str, error: HipError, count: int = 0) -> Callable[..., tuple[Any, ...]]:
    """Make a function with ``count`` outputs that always fails."""

    def refuse(*args: object, **kwargs: object) -> None:
        raise HipError(error.code, error.message)

    refuse.__name__ = name
    return _wrap(refuse, (None,) * count)
