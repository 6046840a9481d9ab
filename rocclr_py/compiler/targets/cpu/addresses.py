"""Gives each index the width at which its accesses are cheapest."""

from __future__ import annotations

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.lanes.shapes import arithmetic_shape
from rocclr_py.compiler.lanes.shuffles import is_butterfly
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import (
    BLOCK_SPACES,
    Function,
    Space,
    Type,
    Value,
    const,
    sources_of,
)
from rocclr_py.compiler.portable.operations import ACCESSES
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.linear import is_multiple

_ACCESSES = ACCESSES | {"deferred_add"}
#: In bytes. An access with a longer stride costs about as much as a gather.
LONGEST_CHEAP_STRIDE = 32
_DEEPEST_INDEX = 6


def accessed_type(access: Value) -> Type:
    """What an access to memory moves."""
    return access.type if access.op in ("load", "load_record") else access.args[1].type


def may_overlap(first: Space, second: Space) -> bool:
    return first is second or Space.GENERIC in (first, second)


def is_irregular(value: Value, shapes: Divergence) -> bool:
    """Whether it reaches memory, or other lanes, in neither one place nor one run."""
    if value.op == "read_lane":
        lane = value.args[1]
        return shapes[lane].stride not in (0, 1) and not is_butterfly(lane, shapes)
    is_access = value.op in ("load", "store")
    return is_access and shapes[value.args[0]].stride not in (0, accessed_type(value).size)


@compiler_pass
def widen_indices(function: Function, shapes: Divergence) -> None:
    """Compute an index in 64 bits where it is known not to wrap, so that no access tests for it."""
    addresses = (value.args[0] for value in function.values() if value.op in ("load", "store"))
    wanted = sources_of(addresses, lambda value: bool(shapes[value].stride))

    def is_exact(narrow: Value, extension: str, depth: int = 0) -> bool:
        wide = Value(extension, Type.I64, [narrow])
        if arithmetic_shape(wide, [shapes[narrow]], shapes.lanes).exact:
            return True
        splits = extension in narrow.commutes_with and depth < _DEEPEST_INDEX
        return splits and all(is_exact(arg, extension, depth + 1) for arg in narrow.args)

    def widen(build: Builder, narrow: Value, extension: str) -> Value:
        if is_exact(narrow, extension, _DEEPEST_INDEX):
            return build.resize(narrow, Type.I64, signed=extension == "sext")
        return build.binary(narrow.op, *(widen(build, arg, extension) for arg in narrow.args))

    indices = {
        value: value.args[0]
        for value in wanted
        if value.op in ("sext", "zext") and value.type is Type.I64 and not shapes[value].exact
        if is_exact(value.args[0], value.op)
    }
    rewrite(
        function,
        lambda build, value: widen(build, indices[value], value.op) if value in indices else None,
    )


@compiler_pass
def index_addresses(function: Function, shapes: Divergence) -> None:
    """Put an ``element`` of (base, index) before each such access, as its address.

    An index is half as wide as a pointer, so a gather needs half the registers and instructions.
    """

    def replace(build: Builder, value: Value) -> None:
        if value.op not in _ACCESSES or shapes[value.args[0]].stride is not None:
            return
        base = value.args[0]
        fixed: list[Value] = []
        moving: list[Value] = []
        while base.op == "ptradd" and not shapes[base].is_uniform:
            base, offset = base.args
            (fixed if shapes[offset].is_uniform else moving).append(offset)
        size = accessed_type(value).size
        if not shapes[base].is_uniform or value.attr.align < size:
            return
        if not all(is_multiple(offset, size) for offset in moving):
            return
        if value.attr.space in BLOCK_SPACES:
            total = const(Type.I32, 0)
            for offset in moving:
                total = build.binary("add", total, build.resize(offset, Type.I32))
            index: Value | None = build.binary("ashr", total, size.bit_length() - 1)
        else:
            index = _narrow_index(build, moving[0], size) if len(moving) == 1 else None
        if index:
            for offset in fixed:
                base = build.offset(base, offset)
            value.args[0] = build.emit("element", Type.PTR, base, index, attr=size)

    rewrite(function, replace)


def _narrow_index(build: Builder, offset: Value, size: int) -> Value | None:
    """The signed 32-bit index that an offset is sure to equal, in units of ``size``."""
    if size > 1:
        if offset.op != "mul" or offset.args[1].constant != size:
            return None
        offset = offset.args[0]
    widest = {"sext": 32, "zext": 16}.get(offset.op, 0)
    if widest and offset.args[0].type.bits <= widest:
        return build.resize(offset.args[0], Type.I32, signed=offset.op == "sext")
    return None
