"""Fits a kernel to the CPU, on which a block is one row of threads."""

from __future__ import annotations

from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import Block, Function, Type, Value, const
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.layout import Layout


@compiler_pass
def specialise(function: Function, layout: Layout) -> None:
    """Derive each thread's coordinates from its index, and fix the block's size if it is known."""
    block, order = layout.block, layout.order

    def size(build: Builder, axis: int, padding: int = 0) -> Value:
        if not (block and block[axis]):
            return build.emit("block_dim", Type.I32, attr=axis)
        return const(Type.I32, block[axis] + padding * (axis == order[0]))

    def replace(build: Builder, value: Value) -> Value | None:
        if value.op == "block_dim":
            return size(build, value.attr)
        if value.op == "and":
            return _field_of_index(build, value)
        if value.op != "thread_id":
            return None
        if block and block[value.attr] == 1:
            return const(Type.I32, 0)
        index, place = build.emit("thread_index", Type.I32), order.index(value.attr)
        for axis in order[:place]:
            index = build.binary("udiv", index, size(build, axis, layout.padding))
        if all(block and block[axis] == 1 for axis in order[place + 1 :]):
            return index
        return build.binary("urem", index, size(build, value.attr, layout.padding))

    if layout.padding:
        _end_idle_threads(function, order[0])
    rewrite(function, replace)


def _field_of_index(build: Builder, value: Value) -> Value | None:
    """Spell ``t >> 2 & 12`` as ``(t >> 4 & 3) << 2``, which shows how neighbouring lanes differ.

    The first is what LLVM makes of ``t / 16 % 4 * 4``.
    """
    shifted, mask = value.args[0], value.args[1].constant
    if not mask or mask & 1 or shifted.op not in ("shl", "lshr"):
        return None
    index, count = shifted.args[0], shifted.args[1].constant
    zeros = (mask & -mask).bit_length() - 1
    if count is None:
        return None
    start = zeros + count if shifted.op == "lshr" else zeros - count
    if not 0 <= start < value.type.bits > count:
        return None
    field = build.binary("and", build.binary("lshr", index, start), mask >> zeros)
    return build.binary("shl", field, zeros)


def _end_idle_threads(function: Function, axis: int) -> None:
    build, end = Builder(Block()), Block()
    for block in function.blocks():
        block.successors = block.successors or [end]
    place, size = (build.emit(op, Type.I32, attr=axis) for op in ("thread_id", "block_dim"))
    build.branch(build.binary("ult", place, size), function.entry, end)
    function.entry = build.block
