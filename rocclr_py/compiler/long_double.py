"""Catches a ``long double`` that passes from a program's host code to a kernel.

As with AMD's compiler, it is a ``double`` in kernels, and has the host's 16 bytes in host code. So
a kernel misreads it, and whatever follows it in a struct.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rocclr_py.compiler.code_object import CodeObject, Signature, ValueType
from rocclr_py.errors import CompileError

if TYPE_CHECKING:
    from rocclr_py.compiler.ir.module import Function

_CAUSE = "a long double has 16 bytes in host code and 8 in a kernel, as on AMD; use double"


def _first_offset(type: ValueType | None) -> int | None:
    scalars = [(0, type), *type.fields] if type else []
    return min((at for at, each in scalars if each.spelling == "long double"), default=None)


def warn_of_pointers(kernel: Signature, function: Function) -> Iterator[str]:
    """These are no error, since the host may never touch the memory."""
    for each in kernel.parameters:
        if _first_offset(each.type.pointee) is not None:
            yield (
                f"{function.place}: warning: the host cannot share the memory that the parameter "
                f"{each.name!r} of kernel {kernel.name!r} points to: {_CAUSE}\n"
            )


def check_host_arguments(code: CodeObject, symbol: str) -> None:
    """Raise CompileError if a kernel reads what the host has put elsewhere in an argument."""
    kernel = code.kernels[symbol]
    misread = {
        each.name: range(each.offset + first, each.offset + each.type.size)
        for each in kernel.parameters
        if (first := _first_offset(each.type)) is not None
    }
    if not misread:
        return
    from rocclr_py.compiler.kernels import linked_program, lower_kernel

    #: Of a pointer into the arguments, not counting what is added at run time.
    offsets = {}
    for value in lower_kernel(code, symbol, as_for_gpu=True).function.values():
        read = value.attr if value.op == "argument" else None
        if value.op == "argument_buffer":
            offsets[value] = 0
        elif value.op == "ptradd" and value.args[0] in offsets:
            step = value.args[1]
            offsets[value] = offsets[value.args[0]] + step.type.signed(step.constant or 0)
        elif value.op == "load":
            read = offsets.get(value.args[0])
        for name in (name for name, span in misread.items() if read is not None and read in span):
            place = value.location or linked_program(code).module.kernels[symbol].place
            raise CompileError(
                f"{place}: error: kernel {kernel.name!r} would misread its argument {name!r}: "
                f"{_CAUSE}"
            )
