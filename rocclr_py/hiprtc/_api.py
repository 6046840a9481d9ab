"""Programs and links."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeVarTuple

import attrs

from rocclr_py.compiler.code_object import CodeObject, Source
from rocclr_py.errors import CompileError, HipError
from rocclr_py.hip._calls import failures
from rocclr_py.hip._convert import CEnum, as_int
from rocclr_py.hip._device_array import NDBuffer
from rocclr_py.hip._enums import hipJitInputType
from rocclr_py.hip._handles import CompilerHandle
from rocclr_py.hip._linking import Linker, ihipLinkState_t
from rocclr_py.hip._pointer import PointerLike, read_addresses, write_bytes
from rocclr_py.hip._text import CStr, Text, as_text, as_texts, static_text
from rocclr_py.runtime import current_core

P = ParamSpec("P")
Ts = TypeVarTuple("Ts")


class hiprtcResult(CEnum):
    HIPRTC_SUCCESS = 0
    HIPRTC_ERROR_OUT_OF_MEMORY = 1
    HIPRTC_ERROR_PROGRAM_CREATION_FAILURE = 2
    HIPRTC_ERROR_INVALID_INPUT = 3
    HIPRTC_ERROR_INVALID_PROGRAM = 4
    HIPRTC_ERROR_INVALID_OPTION = 5
    HIPRTC_ERROR_COMPILATION = 6
    HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE = 7
    HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8
    HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9
    HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 10
    HIPRTC_ERROR_INTERNAL_ERROR = 11
    HIPRTC_ERROR_LINKING = 100


class _Failure(Exception):
    """Raised with a `hiprtcResult` and a message."""


@attrs.define
class _Program:
    source: Source
    code: CodeObject | None = None
    image: bytes = b""
    log: bytes = b""
    #: The lowered names that were handed out, whose addresses last as long as the program.
    lent_names: dict[str, CStr] = attrs.Factory(dict)
    alive: bool = True


class _hiprtcProgram(CompilerHandle[_Program], noun="program"): ...


class ihiprtcLinkState(ihipLinkState_t): ...


hiprtcProgram = _hiprtcProgram
hiprtcLinkState = ihiprtcLinkState


def _call(
    *failed: object,
) -> Callable[[Callable[P, tuple[*Ts]]], Callable[P, tuple[hiprtcResult, *Ts]]]:
    """Put a result before a function's outputs, which are ``failed`` after an error."""

    def decorate(function: Callable[..., tuple[Any, ...]]) -> Any:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
            try:
                with _failing_as(hiprtcResult.HIPRTC_ERROR_INVALID_INPUT):
                    return (hiprtcResult.HIPRTC_SUCCESS, *function(*args, **kwargs))
            except _Failure as failure:
                result, message = failure.args
                failures.message = f"{function.__name__}: {message}"
                return (result, *failed)

        return call

    return decorate


@contextlib.contextmanager
def _failing_as(result: hiprtcResult) -> Iterator[None]:
    try:
        yield
    except HipError as error:
        raise _Failure(result, error.message) from None


def _program(prog: PointerLike) -> _Program:
    with _failing_as(hiprtcResult.HIPRTC_ERROR_INVALID_PROGRAM):
        return hiprtcProgram._live(prog)


def _image(prog: PointerLike, bitcode: bool) -> bytes:
    program = _program(prog)
    if program.code is None:
        raise _Failure(hiprtcResult.HIPRTC_ERROR_INVALID_PROGRAM, "the program is not compiled")
    if bitcode and program.code.linked:
        raise _Failure(hiprtcResult.HIPRTC_ERROR_INVALID_PROGRAM, "bitcode needs -fgpu-rdc")
    return program.image


def hiprtcGetErrorString(result: hiprtcResult) -> tuple[hiprtcResult, CStr]:
    return hiprtcResult.HIPRTC_SUCCESS, static_text(hiprtcResult(result).name)


def hiprtcVersion() -> tuple[hiprtcResult, int, int]:
    return hiprtcResult.HIPRTC_SUCCESS, 9, 0


@_call(None)
def hiprtcCreateProgram(
    src: Text, name: Text, numHeaders: int, headers: PointerLike, includeNames: PointerLike
) -> tuple[hiprtcProgram]:
    if src is None or as_int(numHeaders) < 0:
        raise _Failure(hiprtcResult.HIPRTC_ERROR_INVALID_INPUT, "no source, or a negative count")
    files = dict(
        zip(as_texts(includeNames, numHeaders), as_texts(headers, numHeaders), strict=True)
    )
    source = Source(as_text(src), as_text(name) or "program.hip", headers=files)
    return (hiprtcProgram._of(_Program(source)),)


@_call()
def hiprtcDestroyProgram(prog: PointerLike) -> tuple[()]:
    """Destroy a program, given as ``prog.createRef()`` or as itself."""
    handle = prog if isinstance(prog, hiprtcProgram) else read_addresses(prog, 1)[0]
    with _failing_as(hiprtcResult.HIPRTC_ERROR_INVALID_PROGRAM):
        hiprtcProgram._destroy(handle)
    return ()


@_call()
def hiprtcAddNameExpression(prog: PointerLike, name_expression: Text) -> tuple[()]:
    program, expression = _program(prog), as_text(name_expression)
    if not expression:
        raise _Failure(hiprtcResult.HIPRTC_ERROR_INVALID_INPUT, "the name expression is empty")
    if program.code is not None:
        result = hiprtcResult.HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION
        raise _Failure(result, "the program is already compiled")
    expressions = tuple(dict.fromkeys((*program.source.name_expressions, expression)))
    program.source = attrs.evolve(program.source, name_expressions=expressions)
    return ()


@_call()
def hiprtcCompileProgram(prog: PointerLike, numOptions: int, options: PointerLike) -> tuple[()]:
    """Compile for the current device. Whatever goes wrong is in the program's log."""
    from rocclr_py.compiler import frontend, image

    program = _program(prog)
    if as_int(numOptions) < 0:
        raise _Failure(hiprtcResult.HIPRTC_ERROR_INVALID_INPUT, "the count is negative")
    source = attrs.evolve(program.source, options=tuple(as_texts(options, as_int(numOptions))))
    program.code = None
    try:
        code = current_core().device().compile([source])
    except HipError as error:
        program.log = error.message.encode(errors="replace")
        result = hiprtcResult.HIPRTC_ERROR_INTERNAL_ERROR
        if isinstance(error, frontend.OptionError):
            result = hiprtcResult.HIPRTC_ERROR_INVALID_OPTION
        elif isinstance(error, CompileError):
            result = hiprtcResult.HIPRTC_ERROR_COMPILATION
        raise _Failure(result, error.message) from None
    program.image, program.log = image.to_bytes(code), code.log.encode(errors="replace")
    program.code = code
    return ()


@_call(None)
def hiprtcGetLoweredName(prog: PointerLike, name_expression: Text) -> tuple[CStr]:
    program, expression = _program(prog), as_text(name_expression)
    if program.code is None:
        result = hiprtcResult.HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION
        raise _Failure(result, "the program is not compiled")
    for added, symbol in program.code.lowered_names.items():
        if "".join(added.split()) == "".join(expression.split()):
            return (CStr(program.lent_names.setdefault(symbol, CStr(symbol))),)
    result = hiprtcResult.HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID
    raise _Failure(result, f"{expression!r} was not given to hiprtcAddNameExpression")


@_call(0)
def hiprtcGetProgramLogSize(prog: PointerLike) -> tuple[int]:
    return (len(_program(prog).log),)


@_call()
def hiprtcGetProgramLog(prog: PointerLike, log: PointerLike) -> tuple[()]:
    write_bytes(log, _program(prog).log)
    return ()


@_call(0)
def hiprtcGetCodeSize(prog: PointerLike) -> tuple[int]:
    return (len(_image(prog, bitcode=False)),)


@_call()
def hiprtcGetCode(prog: PointerLike, code: PointerLike) -> tuple[()]:
    write_bytes(code, _image(prog, bitcode=False))
    return ()


@_call(0)
def hiprtcGetBitcodeSize(prog: PointerLike) -> tuple[int]:
    return (len(_image(prog, bitcode=True)),)


@_call()
def hiprtcGetBitcode(prog: PointerLike, bitcode: PointerLike) -> tuple[()]:
    """Fetch an unlinked code object, which only this package's linker reads."""
    write_bytes(bitcode, _image(prog, bitcode=True))
    return ()


@_call(None)
def hiprtcLinkCreate(
    num_options: int, option_ptr: PointerLike, option_vals_pptr: PointerLike
) -> tuple[hiprtcLinkState]:
    """Begin a link. Its options tune AMD's code generator, and are ignored."""
    return (hiprtcLinkState._of(Linker()),)


@_call()
def hiprtcLinkAddData(
    hip_link_state: PointerLike,
    input_type: hipJitInputType,
    image: PointerLike,
    image_size: int,
    name: Text,
    num_options: int,
    options_ptr: PointerLike,
    option_values: PointerLike,
) -> tuple[()]:
    hiprtcLinkState._live(hip_link_state).add_data(input_type, image, image_size)
    return ()


@_call()
def hiprtcLinkAddFile(
    hip_link_state: PointerLike,
    input_type: hipJitInputType,
    file_path: Text,
    num_options: int,
    options_ptr: PointerLike,
    option_values: PointerLike,
) -> tuple[()]:
    hiprtcLinkState._live(hip_link_state).add_file(input_type, file_path)
    return ()


@_call(None, 0)
def hiprtcLinkComplete(hip_link_state: PointerLike) -> tuple[NDBuffer, int]:
    linker = hiprtcLinkState._live(hip_link_state)
    try:
        return linker.complete()
    except HipError as error:
        # A link, unlike a program, has no log.
        print(error.message, file=sys.stderr)
        raise _Failure(hiprtcResult.HIPRTC_ERROR_LINKING, error.message) from None


@_call()
def hiprtcLinkDestroy(hip_link_state: PointerLike) -> tuple[()]:
    hiprtcLinkState._destroy(hip_link_state)
    return ()
