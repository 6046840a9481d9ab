"""Lowers loads, stores, atomics and block copies to scalar accesses."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from rocclr_py.compiler.ir.syntax import Instruction, Operand, Unsupported
from rocclr_py.compiler.ir.types import NARROW_SPACES, Float, IrType, Pointer, Vector
from rocclr_py.compiler.portable import integers, scalars
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import INTEGERS, Access, Block, Space, Type, Value, const

_ORDERINGS = ("monotonic", "acquire", "release", "acq_rel", "seq_cst")
_OPERATIONS = frozenset(
    {"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"}
    | {"fadd", "fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap"}
)
#: A longer copy or fill becomes a loop.
_MOST_UNROLLED = 16


def space_of(pointer: Operand) -> Space:
    assert isinstance(pointer.type, Pointer)
    try:
        return Space(pointer.type.space)
    except ValueError:
        raise Unsupported(f"address space {pointer.type.space}") from None


def access_of(instruction: Instruction, pointer: Operand | None) -> Access:
    flags = instruction.flags
    ordering = next((flag for flag in flags if flag in _ORDERINGS), "")
    return Access(
        space_of(pointer) if pointer else Space.GENERIC,
        instruction.align,
        "volatile" in flags,
        "monotonic" if "unordered" in flags else ordering,
        instruction.scope.removesuffix("one-as").rstrip("-") or "system",
    )


def _at(access: Access, offset: int) -> Access:
    """The access to a part that lies ``offset`` bytes in."""
    return attrs.evolve(access, align=min(access.align, offset & -offset)) if offset else access


def _pieces(type: IrType) -> list[tuple[int, Type]]:
    """The offset and type of each access that moves a scalar."""
    if isinstance(type, Pointer) and type.space in NARROW_SPACES:
        raise Unsupported("a 32-bit pointer kept in memory")
    whole = scalars.container(type)
    if whole.bits == type.bits and whole not in (Type.BOOL, Type.I128):
        return [(0, whole)]
    pieces, offset = [], 0
    for size in (8, 8, 4, 2, 1):
        if offset + size <= type.stored_bytes:
            pieces.append((offset, INTEGERS[8 * size]))
            offset += size
    return pieces


def _leaves(type: IrType) -> list[tuple[int, IrType]]:
    if isinstance(type, Vector) and type.element.bits % 8:
        raise Unsupported("a vector of bits kept in memory")
    return list(type.leaves())


def load(build: Builder, type: IrType, pointer: Value, access: Access) -> list[Value]:
    results = []
    for start, leaf in _leaves(type):
        whole = scalars.container(leaf)
        result = const(Type.I8 if whole is Type.BOOL else whole, 0)
        for offset, piece in _pieces(leaf):
            address = build.offset(pointer, start + offset)
            loaded = build.emit("load", piece, address, attr=_at(access, start + offset))
            loaded = build.binary("shl", build.resize(loaded, result.type), 8 * offset)
            result = build.binary("or", loaded, result) if offset else loaded
        results.append(
            integers.narrow(build, result, leaf.bits) if result.type.is_integer else result
        )
    return results


def store(
    build: Builder, type: IrType, pointer: Value, values: list[Value], access: Access
) -> None:
    for (start, leaf), value in zip(_leaves(type), values, strict=True):
        for offset, piece in _pieces(leaf):
            part = build.resize(build.binary("lshr", value, 8 * offset), piece)
            address = build.offset(pointer, start + offset)
            build.emit("store", Type.VOID, address, part, attr=_at(access, start + offset))


def atomic(
    build: Builder, instruction: Instruction, pointer: Value, values: list[Value]
) -> list[Value]:
    operation, type = instruction.flags[0], instruction.operands[1].type
    access = access_of(instruction, instruction.operands[0])
    if operation not in _OPERATIONS or type.bits > 64:
        raise Unsupported(f"the atomic operation {operation} on {type.bits} bits")
    if len(values) > 1:
        # A packed atomic is atomic only in each of its elements.
        part = attrs.evolve(instruction, operands=list(instruction.operands))
        results = []
        for (offset, leaf), value in zip(type.leaves(), values, strict=True):
            part.operands[1], part.align = Operand(leaf, 0), leaf.size
            results += atomic(build, part, build.offset(pointer, offset), [value])
        return results
    if isinstance(type, Float) and type.bits == 16 and operation != "xchg":
        if operation not in ("fadd", "fsub"):
            raise Unsupported(f"the atomic operation {operation} on {type.name}")
        update = Instruction(operation, type, [Operand(type, 0)])
        return [
            _retry(
                build, pointer, access, lambda old: scalars.operation(build, update, [old, *values])
            )
        ]
    access = attrs.evolve(access, operation=operation)
    return [build.emit("atomic", values[0].type, pointer, values[0], attr=access)]


def _retry(
    build: Builder, pointer: Value, access: Access, update: Callable[[Value], Value]
) -> Value:
    """Update 16 bits with a compare-and-swap loop."""
    loop, done = Block(), Block()
    expected = loop.add_phi(Type.I16)
    expected.add_incoming(build.block, const(Type.I16, 0))
    build.jump(loop)
    build.block = loop
    old = build.emit("cas", Type.I16, pointer, expected, update(expected), attr=access)
    expected.add_incoming(loop, old)
    build.branch(build.binary("eq", old, expected), done, loop)
    build.block = done
    return old


def _repeat(build: Builder, end: Value, step: int, body: Callable[[Value], None]) -> None:
    """Call ``body`` with each offset below ``end``."""
    if end.constant is not None and end.constant <= _MOST_UNROLLED * step:
        for offset in range(0, end.constant, step):
            body(const(Type.I64, offset))
        return
    loop, done = Block(), Block()
    index = loop.add_phi(Type.I64)
    index.add_incoming(build.block, const(Type.I64, 0))
    build.branch(build.binary("ne", end, 0), loop, done)
    build.block = loop
    body(index)
    following = build.binary("add", index, step)
    index.add_incoming(loop, following)
    build.branch(build.binary("ult", following, end), loop, done)
    build.block = done


def _unit(size: Value, accesses: list[Access], preferred: int) -> Type:
    """The widest type, up to ``preferred`` bytes, that divides the size and keeps alignment."""
    unit = min(preferred, *(access.align for access in accesses))
    known = size.constant
    if known is None and size.op == "shl" and size.args[1].constant is not None:
        known = 1 << size.args[1].constant
    return INTEGERS[8 * (1 if known is None else min(unit, known & -known or unit))]


def _part(access: Access, offset: Value, unit: Type) -> Access:
    return _at(access, unit.size if offset.constant is None else offset.constant)


def fill(
    build: Builder, pointer: Value, access: Access, byte: Value, size: Value, preferred: int
) -> None:
    unit = _unit(size, [access], preferred)
    pattern = build.binary("mul", build.resize(byte, unit), unit.all_ones // 0xFF)

    def write(offset: Value) -> None:
        build.emit(
            "store",
            Type.VOID,
            build.offset(pointer, offset),
            pattern,
            attr=_part(access, offset, unit),
        )

    _repeat(build, size, unit.size, write)


def copy(
    build: Builder,
    pointers: list[Value],
    accesses: list[Access],
    size: Value,
    preferred: int,
    may_overlap: bool,
) -> None:
    """Copy to the first of two pointers from the second."""
    unit = _unit(size, accesses, preferred)
    destination, source = pointers
    writing, reading = accesses
    backwards = const(Type.BOOL, 0)
    if may_overlap:
        backwards = build.binary(
            "ult", *(scalars.as_integer(build, each) for each in (source, destination))
        )
    last = build.binary("sub", size, unit.size)

    def move(offset: Value) -> None:
        offset = build.select(backwards, build.binary("sub", last, offset), offset)
        value = build.emit(
            "load", unit, build.offset(source, offset), attr=_part(reading, offset, unit)
        )
        build.emit(
            "store",
            Type.VOID,
            build.offset(destination, offset),
            value,
            attr=_part(writing, offset, unit),
        )

    _repeat(build, size, unit.size, move)
