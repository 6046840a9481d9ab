"""Chooses the axis of a block along which threads form vectors."""

from __future__ import annotations

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.compiler.emit.scalar import MAY_STOP
from rocclr_py.compiler.host.addresses import is_irregular
from rocclr_py.compiler.lanes.divergence import Divergence, vector_rule
from rocclr_py.compiler.lanes.shapes import Shape
from rocclr_py.compiler.portable.form import BLOCK_SYNC_POINTS, SYNC_POINTS, Function, Value
from rocclr_py.compiler.portable.loops import Structure

#: With these, a kernel could tell in which order its threads are numbered.
_TELLING = (SYNC_POINTS - BLOCK_SYNC_POINTS) | MAY_STOP | {"thread_index", "print"}
_ITERATIONS_OF_A_LOOP = 8


def axis_order(function: Function, block: Dim3 | None) -> Dim3:
    """The axes from fastest to slowest. A kernel that takes its rows from x runs better along y."""
    usual = (0, 1, 2)
    if not block or block[1] % 8 or any(map(_tells_order, function.values())):
        return usual
    structure = Structure(function)
    return (1, 0, 2) if _cost(structure, 1) < _cost(structure, 0) else usual


def _tells_order(value: Value) -> bool:
    return value.op in _TELLING or (value.op in ("load", "store") and not value.attr.is_plain)


def _cost(structure: Structure, axis: int) -> int:
    """Roughly how many gathers and scatters a thread makes, when vectors lie along this axis."""
    usual = vector_rule(16)

    def rule(value: Value, args: list[Shape]) -> Shape:
        if value.op == "thread_id":
            return Shape(int(value.attr == axis))
        return Shape(0) if value.op == "local" else usual(value, args)

    shapes, cost = Divergence(structure, 16, rule), 0
    for block in structure.order:
        repeats = _ITERATIONS_OF_A_LOOP ** sum(block in loop.blocks for loop in structure.loops)
        for value in block.body:
            if is_irregular(value, shapes):
                is_short = shapes[value.args[0]].stride in range(-32, 33)
                cost += repeats * (1 if is_short else 4 if value.op == "load" else 6)
    return cost
