"""Fits a kernel to OpenCL's launches: its work-item functions, parameters and barriers."""

from __future__ import annotations

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.compiler.portable.builder import Builder, remove_unused, rewrite
from rocclr_py.compiler.portable.form import Access, Function, Space, Type, Value, const
from rocclr_py.compiler.portable.verifier import compiler_pass

#: The room of the parameters that are not the user's.
_OWN_PARAMETER_BYTES = 80


@compiler_pass
def fix_block_shape(function: Function, block: Dim3) -> None:
    """Make the block's size a constant, and find ``global_id``, which drivers vectorise best."""

    def block_start_axis(value: Value) -> int | None:
        if value.op not in ("mul", "shl") or value.args[0].op != "block_id":
            return None
        axis, factor = value.args[0].attr, value.args[1].constant
        if factor is not None and value.op == "shl":
            factor = 1 << factor % 32
        return axis if factor == block[axis] else None

    def replace(build: Builder, value: Value) -> Value | None:
        if value.op == "block_dim":
            return const(Type.I32, block[value.attr])
        if value.op == "thread_id" and block[value.attr] == 1:
            return const(Type.I32, 0)
        if value.op in ("sext", "zext") and value.args[0].op == "thread_id":
            # Cut to 32 bits and extended again, an index makes Intel's vectoriser gather.
            wide = build.emit("thread_id", Type.I64, attr=value.args[0].attr)
            return build.resize(wide, value.type)
        if value.op == "mul" and value.args[0].constant is not None:
            return build.binary("mul", *value.args)
        if value.op == "add":
            for start, thread in (value.args, value.args[::-1]):
                if thread.op == "thread_id" and block_start_axis(start) == thread.attr:
                    return build.emit("global_id", Type.I32, attr=thread.attr)
        return None

    rewrite(function, replace)


@compiler_pass
def choose_parameters(function: Function, parameter_bytes: int) -> None:
    """Make a parameter of each field that is read of a struct, if the device takes that many.

    What is left, such as an array with a varying index, is read from a copy in global memory.
    """
    offsets: dict[Value, int] = {}
    for value in function.values():
        if value.op == "argument_buffer":
            offsets[value] = 0
        elif value.op == "ptradd" and value.args[0] in offsets and value.args[1].is_literal:
            offsets[value] = offsets[value.args[0]] + Type.I64.signed(value.args[1].attr)

    def lift(build: Builder, value: Value) -> Value | None:
        if value.op == "load" and value.args[0] in offsets:
            return build.emit("argument", value.type, attr=offsets[value.args[0]])
        if value.op == "inttoptr" and value.args[0].op == "argument":
            return build.emit("argument", Type.PTR, attr=value.args[0].attr)
        return None

    rewrite(function, lift)
    remove_unused(function)
    wanted = {(value.attr, value.type) for value in function.values() if value.op == "argument"}
    room, spilled = parameter_bytes - _OWN_PARAMETER_BYTES, set()
    # Pointers go first, since without SVM only a parameter can carry one.
    for offset, type in sorted(wanted, key=lambda each: (each[1] is not Type.PTR, each[0])):
        room -= 16 if type is Type.PTR else max(type.size, 8)
        if room < 0:
            spilled.add((offset, type))

    def spill(build: Builder, value: Value) -> Value | None:
        if value.op != "argument" or (value.attr, value.type) not in spilled:
            return None
        address = build.offset(build.emit("argument_buffer", Type.PTR), value.attr)
        access = Access(Space.GLOBAL, align=value.attr & -value.attr or 16)
        if value.type is Type.BOOL:
            return build.resize(build.emit("load", Type.I8, address, attr=access), Type.BOOL)
        return build.emit("load", value.type, address, attr=access)

    rewrite(function, spill)
