"""Assumes that ``i % width`` and the like are affine across a vector, and builds a test for it.

``i % width``, ``i / width`` and ``min(x, last)`` differ freely between lanes only where a vector
crosses an edge. Everywhere else they are affine or uniform, so their accesses need no gather.
"""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from rocclr_py.compiler.lanes.divergence import Divergence, vector_rule
from rocclr_py.compiler.lanes.shapes import UNIFORM, Shape
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import INTEGERS, Block, Type, Value, const, sources_of
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import PURE
from rocclr_py.compiler.targets.cpu.addresses import LONGEST_CHEAP_STRIDE

_DIVISIONS = frozenset({"udiv", "sdiv", "urem", "srem"})
_CLAMPS = frozenset({"smin", "smax", "umin", "umax"})
_WORDS = (Type.I32, Type.I64, Type.PTR)


class Speculation(Divergence):
    """The shapes that values have if no vector crosses an edge. ``shapes`` are the proven ones."""

    def __init__(self, structure: Structure, shapes: Divergence, lanes: int) -> None:
        #: The values whose shape is assumed, each with the position of the argument that gives it.
        self.follows: dict[Value, int] = {}
        self._proven = shapes
        super().__init__(structure, lanes, vector_rule(lanes))

    def gather_sources(self, blocks: Iterable[Block]) -> set[Value]:
        """The values whose assumed shapes would spare an access in these blocks its gather."""
        addresses = (
            value.args[0]
            for block in blocks
            for value in block.body
            if value.op in ("load", "store")
            and self[value.args[0]].stride in range(LONGEST_CHEAP_STRIDE + 1)
        )
        sources = sources_of(addresses, lambda value: self._proven[value].stride is None)
        return {each for each in sources if self[each].stride is not None and each.type in _WORDS}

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
        shapes = [self[arg] for arg in value.args[-2:]]
        strides = [each.stride for each in shapes]
        # A remainder would turn an index that wraps, and so is invalid, into one that is valid.
        if (
            value.type not in (Type.I32, Type.I64)
            or not all(each.exact for each in shapes)
            or not any(strides)
        ):
            return None
        if value.op == "select":
            return 1 if strides[0] else 2
        if all(strides) or (value.op in _DIVISIONS and strides[1]):
            return None
        # A constant period must be long enough for most vectors to lie within one.
        period, span = value.args[1].constant, 2 * self.lanes * abs(strides[0] or 0)
        if period is not None and value.op == "and":
            period = (period + 1) & ~period
        if period is not None and value.op not in _CLAMPS and period < span:
            return None
        return 0 if strides[0] else 1


class Guard:
    """Builds substitutes that have the assumed shapes, and the test that they are right."""

    def __init__(self, build: Builder, speculation: Speculation) -> None:
        self.substitutes: dict[Value, Value] = {}
        self._build = build
        self._speculation = speculation
        self._holds = const(Type.BOOL, 1)

    def test(self) -> Value:
        return self._holds

    def assume_earlier(self, value: Value) -> None:
        """Substitute a value that has been computed already."""
        build, stride = self._build, self._speculation[value].stride
        assert stride is not None
        actual = build.reinterpret(value, INTEGERS[value.type.bits])
        thread = build.resize(build.emit("thread_index", Type.I32), actual.type)
        assumed = self._aligned_with(build.binary("mul", thread, stride), actual)
        self._require("eq", actual, assumed)
        self.substitutes[value] = build.reinterpret(assumed, value.type)

    def assume_later(self, blocks: list[Block], assumed: set[Value]) -> None:
        """Substitute those of the assumed values that can be computed before the blocks."""
        inside = {value for block in blocks for value in block.phis + block.body}
        needed = sources_of(assumed, lambda value: value in inside and value.op in PURE)
        for value in (value for block in blocks for value in block.body):
            args = [self.substitutes.get(arg, arg) for arg in value.args]
            if value in needed and inside.isdisjoint(args):
                self._build.location = value.location
                if value in assumed:
                    self.substitutes[value] = self._assume(value, args)
                else:
                    # A copy keeps the knowledge that it cannot wrap.
                    self.substitutes[value] = attrs.evolve(value, args=args)
                    self._build.block.body.append(self.substitutes[value])

    def _require(self, comparison: str, left: Value, right: Value) -> None:
        met = self._build.unary("all_active", self._build.binary(comparison, left, right))
        self._holds = self._build.binary("and", self._holds, met)

    def _aligned_with(self, pattern: Value, actual: Value) -> Value:
        """The pattern, shifted to agree with the first active lane."""
        difference = self._build.binary("sub", actual, pattern)
        shift = self._build.emit("first_active", actual.type, difference)
        return self._build.binary("add", pattern, shift)

    def _assume(self, value: Value, args: list[Value]) -> Value:
        if value.op in _DIVISIONS:
            return self._assume_one_quotient(value.op, *args)
        position = self._speculation.follows[value]
        followed = args[position]
        if value.op in _CLAMPS:
            pair = [followed, args[1 - position]]
            self._require(f"{value.op[0]}le", *(pair if value.op.endswith("min") else pair[::-1]))
            return followed
        actual = self._build.emit(value.op, value.type, *args)
        assumed = self._aligned_with(followed, actual)
        self._require("eq", actual, assumed)
        return assumed

    def _assume_one_quotient(self, op: str, dividend: Value, divisor: Value) -> Value:
        build, zero = self._build, const(divisor.type, 0)
        quotient = build.binary("udiv", build.emit("first_active", zero.type, dividend), divisor)
        start = build.binary("mul", quotient, divisor)
        remainder = build.binary("sub", dividend, start)
        self._require("ult", remainder, divisor)
        if op.startswith("s"):
            self._require("sle", zero, dividend)
            self._require("sle", zero, divisor)
        else:
            self._require("ule", start, dividend)
        return quotient if op.endswith("div") else remainder
