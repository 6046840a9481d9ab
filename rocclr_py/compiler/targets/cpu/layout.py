"""Chooses how the threads of a block are lined up into vectors."""

from __future__ import annotations

import math

import attrs

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.lanes.divergence import Divergence, vector_rule
from rocclr_py.compiler.lanes.shapes import Shape
from rocclr_py.compiler.lanes.waiting import waiting_loops
from rocclr_py.compiler.portable.form import Kernel, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import BLOCK_SYNC_POINTS, MAY_STOP, SYNC_POINTS
from rocclr_py.compiler.targets.cpu.addresses import LONGEST_CHEAP_STRIDE, is_irregular
from rocclr_py.compiler.targets.cpu.transposition import transposable

#: With these, a kernel could tell in which order its threads are numbered.
_REVEALS_ORDER = (SYNC_POINTS - BLOCK_SYNC_POINTS) | MAY_STOP | {"thread_index", "print"}
_NARROWEST_VECTOR = 8
_ITERATIONS_OF_A_LOOP = 8
#: What an access costs, in operations, if its lanes are near one another, and if they are not.
_SHUFFLED, _GATHERED, _SCATTERED = 8, 32, 48


@attrs.frozen
class Layout:
    """The order in which a block's threads fill vectors."""

    #: None where the launch decides, or 0 for each axis that it does.
    block: Dim3 | None
    #: The axes, from the one that changes fastest.
    order: Dim3 = (0, 1, 2)
    #: How many idle threads end each row, so that no vector spans two rows.
    padding: int = 0

    @property
    def width(self) -> int | None:
        return self.block[self.order[0]] + self.padding if self.block else None

    @property
    def threads(self) -> int | None:
        """The threads of a block, with the idle ones that pad it, which are at most half."""
        if not (self.block and self.width and all(self.block)):
            return None
        return self.width * math.prod(self.block[axis] for axis in self.order[1:])


def choose_layout(kernel: Kernel, block: Dim3 | None) -> Layout:
    """The cheapest layout. Vectors may run along y, and short rows may be padded to fill them."""
    function, usual = kernel.function, Layout(block)
    if not block or block[1] == 1 or 0 in block or any(map(_reveals_order, function.values())):
        return usual
    structure = Structure(function)
    if waiting_loops(structure):
        return usual
    choices = [usual]
    for order in ((0, 1, 2), (1, 0, 2)):
        length = block[order[0]]
        if (padding := round_up(length, _NARROWEST_VECTOR) - length) <= length:
            choices.append(Layout(block, order, padding))
    return min(dict.fromkeys(choices), key=lambda layout: _cost(kernel, structure, layout))


def _reveals_order(value: Value) -> bool:
    return value.op in _REVEALS_ORDER or (value.op in ("load", "store") and not value.attr.is_plain)


def _cost(kernel: Kernel, structure: Structure, layout: Layout) -> int:
    """Roughly how many operations a block takes."""
    assert layout.width and layout.threads
    usual, in_rows = vector_rule(16), layout.width % _NARROWEST_VECTOR == 0

    def rule(value: Value, args: list[Shape]) -> Shape:
        if value.op == "thread_id" and in_rows:
            return Shape(int(value.attr == layout.order[0]))
        return Shape(0) if value.op == "local" else usual(value, args)

    shapes, cost = Divergence(structure, 16, rule), 0
    # Half a vector takes as long as a whole one.
    plain = 2 if in_rows and layout.width % 16 else 1
    transposed = transposable(kernel, shapes)
    for block in structure.order:
        repeats = _ITERATIONS_OF_A_LOOP ** sum(block in loop.blocks for loop in structure.loops)
        cost += repeats * sum(
            plain if value in transposed else _cost_if_irregular(value, shapes) or plain
            for value in block.body
        )
    return cost * layout.threads


def _cost_if_irregular(value: Value, shapes: Divergence) -> int:
    if not is_irregular(value, shapes):
        return 0
    stride = shapes[value.args[0]].stride
    if stride is not None and abs(stride) <= LONGEST_CHEAP_STRIDE:
        return _SHUFFLED
    return _GATHERED if value.op == "load" else _SCATTERED
