"""Appends instructions to a block, folding the trivial ones, and rewrites whole functions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from rocclr_py.compiler.ir.debug import Location
from rocclr_py.compiler.portable.form import Block, Function, Type, Value, const, sources_of
from rocclr_py.compiler.portable.operations import COMPARISONS, PURE, Trait, having
from rocclr_py.compiler.portable.verifier import compiler_pass

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "eq": operator.eq,
    "ne": operator.ne,
    "udiv": lambda left, right: left // (right or 1),
    "urem": lambda left, right: left % (right or 1),
}
_COMMUTATIVE = having(Trait.COMMUTATIVE)


class Builder:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.location: Location | None = None

    def emit(self, op: str, type: Type, *args: Value, attr: Any = None) -> Value:
        value = Value(op, type, list(args), attr, self.location)
        self.block.body.append(value)
        return value

    def unary(self, op: str, value: Value) -> Value:
        return self.emit(op, value.type, value)

    def binary(self, op: str, left: Value, right: Value | int) -> Value:
        """An operation on two values of one type. An int is a bit pattern of that type."""
        if isinstance(right, int):
            right = const(left.type, right)
        if left.type is Type.BOOL and op in ("eq", "ne"):
            differs = self.binary("xor", left, right)
            return differs if op == "ne" else self.invert(differs)
        type = Type.BOOL if op in COMPARISONS else left.type
        if op in _COMMUTATIVE and left.constant is not None:
            left, right = right, left
        number = right.constant
        if number is not None:
            if left.constant is not None and op in _FOLDS:
                return const(type, _FOLDS[op](left.constant, number))
            if (
                (number == 0 and op in ("add", "sub", "or", "xor", "shl", "lshr", "ashr"))
                or (number == 1 and op in ("mul", "udiv"))
                or (number == type.all_ones and op == "and")
            ):
                return left
            if (number == 0 and op in ("mul", "and")) or (number == 1 and op == "urem"):
                return const(type, 0)
        return self.emit(op, type, left, right)

    def invert(self, value: Value) -> Value:
        return self.binary("xor", value, -1)

    def select(self, condition: Value, if_true: Value, if_false: Value | int) -> Value:
        if isinstance(if_false, int):
            if_false = const(if_true.type, if_false)
        if condition.constant is not None:
            return if_true if condition.constant else if_false
        return self.emit("select", if_true.type, condition, if_true, if_false)

    def resize(self, value: Value, type: Type, signed: bool = False) -> Value:
        """Convert between integers and bools."""
        if value.type is type:
            return value
        if value.constant is not None:
            return const(type, value.type.signed(value.constant) if signed else value.constant)
        if type is Type.BOOL:
            return self.binary("ne", self.binary("and", value, 1), 0)
        if value.type is Type.BOOL:
            return self.select(value, const(type, -1 if signed else 1), 0)
        op = "trunc" if type.bits < value.type.bits else "sext" if signed else "zext"
        return self.emit(op, type, value)

    def reinterpret(self, value: Value, type: Type) -> Value:
        """The same bits as another type of the same size."""
        if value.type is type:
            return value
        if value.constant is not None:
            return const(type, value.constant)
        if value.type is Type.PTR:
            return self.reinterpret(self.emit("ptrtoint", Type.I64, value), type)
        if type is Type.PTR:
            return self.emit("inttoptr", type, self.reinterpret(value, Type.I64))
        return self.emit("bitcast", type, value)

    def offset(self, pointer: Value, bytes: Value | int) -> Value:
        if isinstance(bytes, int):
            bytes = const(Type.I64, bytes)
        return pointer if bytes.constant == 0 else self.emit("ptradd", Type.PTR, pointer, bytes)

    def jump(self, target: Block) -> None:
        self.block.successors = [target]

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> None:
        self.block.operand = condition
        self.block.successors = [if_true, if_false]


def split_block(block: Block, length: int) -> Block:
    """Move all but the first instructions, and the branch, to a new block."""
    rest = Block([], block.body[length:], block.successors, block.operand)
    for successor in rest.successors:
        successor.rename_source(block, rest)
    del block.body[length:]
    return rest


def rewrite(function: Function, replace: Callable[[Builder, Value], Value | None]) -> None:
    """Offer each instruction to ``replace``, which builds a substitute or returns None to keep it.

    What it builds comes before a kept instruction.
    """
    replaced: dict[Value, Value] = {}
    blocks = function.blocks()
    for block in blocks:
        builder = Builder(block)
        body, block.body = block.body, []
        for value in body:
            value.args = [replaced.get(arg, arg) for arg in value.args]
            builder.location = value.location
            substitute = replace(builder, value)
            if substitute is None:
                block.body.append(value)
            else:
                replaced[value] = substitute
        if block.operand:
            block.operand = replaced.get(block.operand, block.operand)
    for block in blocks:
        for phi in block.phis:
            phi.args = [replaced.get(arg, arg) for arg in phi.args]


@compiler_pass
def remove_unused(function: Function) -> None:
    """Drop the pure values that nothing uses, and what phis take from unreachable blocks."""
    blocks = function.blocks()
    reachable = set(blocks)
    needed = [block.operand for block in blocks if block.operand]
    for block in blocks:
        needed += (value for value in block.body if value.op not in PURE)
        for phi in block.phis:
            for source in [each for each in phi.sources if each not in reachable]:
                phi.pop_incoming(source)
    used = sources_of(needed, lambda _: True)
    for block in blocks:
        block.phis = [phi for phi in block.phis if phi in used]
        block.body = [value for value in block.body if value in used]
