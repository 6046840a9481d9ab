"""Gives code a second, faster version, for the vectors whose indices turn out to be in a row.

``i % width``, ``i / width`` and ``min(x, last)`` differ freely between lanes only at the edge of a
row. Everywhere else they are affine or uniform, so their accesses need no gather.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

import attrs

from rocclr_py.compiler.host.addresses import is_irregular
from rocclr_py.compiler.lanes.divergence import Divergence, vector_rule
from rocclr_py.compiler.lanes.regions import has_sync_point
from rocclr_py.compiler.lanes.shapes import UNIFORM, Shape
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import PURE, Block, Type, Value, const
from rocclr_py.compiler.portable.loops import Structure

_DIVISIONS = frozenset({"udiv", "sdiv", "urem", "srem"})
_CLAMPS = frozenset({"smin", "smax", "umin", "umax"})
#: Code is not copied if it has more values than this, since it would be slow to compile.
_LARGEST_COPY = 300


class _Hopes(Divergence):
    """The shapes that values have away from the edges."""

    def __init__(self, structure: Structure, lanes: int) -> None:
        #: The values whose shape is a hope, each with the position of the argument that it follows.
        self.follows: dict[Value, int] = {}
        super().__init__(structure, lanes, vector_rule(lanes))

    def _instruction(self, value: Value) -> Shape:
        shape = super()._instruction(value)
        self.follows.pop(value, None)
        if shape.stride is not None or (position := self._followed(value)) is None:
            return shape
        self.follows[value] = position
        followed = self[value.args[position]]
        return UNIFORM if value.op in ("udiv", "sdiv") else attrs.evolve(followed, zeros=0)

    def _followed(self, value: Value) -> int | None:
        if value.op not in (*_DIVISIONS, *_CLAMPS, "and", "select"):
            return None
        strides = [self[arg].stride for arg in value.args[-2:]]
        if value.type not in (Type.I32, Type.I64) or None in strides or not any(strides):
            return None
        if value.op == "select":
            return 1 if strides[0] else 2
        if all(strides) or (value.op in _DIVISIONS and strides[1]):
            return None
        # A constant period must be long enough for most vectors to lie within one.
        period, span = value.args[1].constant, 2 * self._lanes * abs(strides[0] or 0)
        if period is not None and value.op == "and":
            period = (period + 1) & ~period
        if period is not None and value.op not in _CLAMPS and period < span:
            return None
        return 0 if strides[0] else 1


def _useful_hopes(structure: Structure, shapes: Divergence, hopes: _Hopes) -> set[Value]:
    """Those on which it depends that an access is regular."""
    addresses = [
        value.args[0]
        for value in structure.function.values()
        if value.op in ("load", "store")
        and shapes[value.args[0]].stride is None
        and (not is_irregular(value, hopes) or hopes[value.args[0]].stride in range(1, 33))
    ]
    return _sources(addresses, lambda value: shapes[value].stride is None) & hopes.follows.keys()


def _sources(values: Iterable[Value], counts: Callable[[Value], bool]) -> set[Value]:
    """The values and all that they are computed from, as far as those that do not count."""
    todo, seen = list(values), set[Value]()
    while todo:
        if (value := todo.pop()) not in seen and counts(value):
            seen.add(value)
            todo += value.args
    return seen


def add_fast_version(
    structure: Structure, shapes: Divergence, lanes: int, slow: set[Block]
) -> bool:
    """Copy one piece of code, and say whether there was any. ``slow`` gathers the originals."""
    hopes = _Hopes(structure, lanes)
    useful = {value: hopes.follows[value] for value in _useful_hopes(structure, shapes, hopes)}
    for start in structure.order:
        if start in slow or useful.keys().isdisjoint(start.body):
            continue
        loop = structure.innermost.get(start)
        scope = [each for each in structure.order if not loop or each in loop.blocks]
        blocks = [each for each in scope if structure.dominates(start, each)]
        if sum(len(each.phis) + len(each.body) for each in blocks) > _LARGEST_COPY:
            continue
        # A branch on lanes would hide from the analysis that a block's threads wait together.
        if has_sync_point(scope if loop else blocks):
            continue
        # A loop has one tail, and a function one return.
        for each in blocks:
            if not each.successors or (loop and each is loop.tail):
                _end_at_a_new_block(each, blocks, useful)
        slow.update(_branch_to_copy(blocks, useful))
        return True
    return False


def _end_at_a_new_block(last: Block, blocks: list[Block], hoped: Collection[Value]) -> None:
    """Move what gains nothing from a copy out of the last block, and pass it values by phis."""
    end, passed = Block(successors=last.successors), dict[Value, Value]()
    while last.body and last.body[-1].op in PURE and last.body[-1] not in hoped:
        end.body.insert(0, last.body.pop())
    inside = {value for block in blocks for value in block.phis + block.body}

    def through_phi(value: Value) -> Value:
        if value in inside and value not in passed:
            passed[value] = end.add_phi(value.type)
            passed[value].add_incoming(last, value)
        return passed.get(value, value)

    for value in end.body:
        value.args = list(map(through_phi, value.args))
    end.operand = last.operand and through_phi(last.operand)
    for successor in end.successors:
        for phi in successor.phis:
            phi.add_incoming(end, through_phi(phi.pop_incoming(last)))
    last.successors, last.operand = [end], None


def _branch_to_copy(blocks: list[Block], hoped: dict[Value, int]) -> list[Block]:
    """Test the hopes where the first one stands. Returns the blocks that run if one fails."""
    head = blocks[0]
    first = next(index for index, value in enumerate(head.body) if value in hoped)
    rest = Block([], head.body[first:], head.successors, head.operand)
    for successor in rest.successors:
        successor.rename_source(head, rest)
    del head.body[first:]
    blocks = [rest, *blocks[1:]]

    guard = _Guard(Builder(head), blocks, hoped)
    copy = _copy(blocks, guard.substitutes)
    guard.build.branch(guard.build.emit("all_active", Type.BOOL, guard.holds), copy, rest)
    return blocks


class _Guard:
    """Computes, ahead of some blocks, each hoped-for value and whether all are right."""

    def __init__(self, build: Builder, blocks: list[Block], hoped: dict[Value, int]) -> None:
        self.build = build
        self.holds = const(Type.BOOL, 1)
        self.substitutes: dict[Value, Value] = {}
        inside = {value for block in blocks for value in block.phis + block.body}
        needed = _sources(hoped, lambda value: value in inside and value.op in PURE)
        for value in (value for block in blocks for value in block.body):
            args = [self.substitutes.get(arg, arg) for arg in value.args]
            if value in needed and inside.isdisjoint(args):
                build.location = value.location
                self.substitutes[value] = (
                    self._assume(value, args, args[hoped[value]])
                    if value in hoped
                    else build.emit(value.op, value.type, *args, attr=value.attr)
                )

    def _require(self, comparison: str, left: Value, right: Value) -> None:
        self.holds = self.build.binary(
            "and", self.holds, self.build.binary(comparison, left, right)
        )

    def _assume(self, value: Value, args: list[Value], followed: Value) -> Value:
        build, type = self.build, value.type
        if value.op in _DIVISIONS:
            return self._assume_one_quotient(value.op, *args)
        actual, hoped = build.emit(value.op, type, *args), followed
        if value.op not in _CLAMPS:
            shift = build.emit("first_active", type, build.binary("sub", actual, followed))
            hoped = build.binary("add", followed, shift)
        self._require("eq", actual, hoped)
        return hoped

    def _assume_one_quotient(self, op: str, dividend: Value, divisor: Value) -> Value:
        build, zero = self.build, const(divisor.type, 0)
        quotient = build.binary("udiv", build.emit("first_active", zero.type, dividend), divisor)
        start = build.binary("mul", quotient, divisor)
        remainder = build.binary("sub", dividend, start)
        self._require("ult", remainder, divisor)
        if op.startswith("s"):
            self._require("sle", zero, build.binary("or", dividend, divisor))
        else:
            self._require("ule", start, dividend)
        return quotient if op.endswith("div") else remainder


def _copy(blocks: list[Block], substitutes: dict[Value, Value]) -> Block:
    """Copy blocks whose values leave only through phis, and return the first."""
    twins = {block: Block() for block in blocks}
    values = dict(substitutes)
    for block, twin in twins.items():
        for own, copies in ((block.phis, twin.phis), (block.body, twin.body)):
            for value in own:
                if value not in substitutes:
                    values[value] = attrs.evolve(value)
                    copies.append(values[value])
    for block, twin in twins.items():
        for value in twin.phis + twin.body:
            value.args = [values.get(arg, arg) for arg in value.args]
            value.sources = [twins[source] for source in value.sources]
        twin.operand = block.operand and values.get(block.operand, block.operand)
        twin.successors = [twins.get(each, each) for each in block.successors]
        for phi in (phi for each in block.successors if each not in twins for phi in each.phis):
            phi.add_incoming(twin, values.get(phi.incoming(block), phi.incoming(block)))
    return twins[blocks[0]]
