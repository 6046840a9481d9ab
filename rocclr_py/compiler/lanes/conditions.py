"""Reads what a branch's condition says about the threads that take one side."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.form import Block, Value


class Test(NamedTuple):
    """A condition, and the outcome that it has."""

    condition: Value
    outcome: bool

    def implied(self, known: Container[Value]) -> Iterator[Test]:
        """Itself, and what follows through ``!``, ``&&`` and ``||``, as far as that is known."""
        condition, outcome = self
        if condition not in known:
            return
        yield self
        op, args = condition.op, condition.args
        if op == "xor" and args[1].constant:
            args, outcome = args[:1], not outcome
        elif op == "select" and args[1 + outcome].constant == (not outcome):
            args = [args[0], args[2 - outcome]]
        elif op != ("and" if outcome else "or"):
            return
        for arg in args:
            yield from Test(arg, outcome).implied(known)

    @property
    def constant_match(self) -> tuple[Value, int] | None:
        """The value that it finds equal to a constant, and that constant."""
        condition = self.condition
        if condition.op != ("eq" if self.outcome else "ne") or condition.args[1].constant is None:
            return None
        return condition.args[0], condition.args[1].attr


def has_one_lane(block: Block, shapes: Divergence) -> bool:
    """Whether a test such as ``threadIdx.x == 0`` lets only one of a group's lanes into a block."""
    structure = shapes.structure
    for side in structure.order[: structure.rank(block) + 1]:
        sources = structure.predecessors[side]
        if len(sources) != 1 or not sources[0].operand or not structure.dominates(side, block):
            continue
        taken = Test(sources[0].operand, side is sources[0].successors[0])
        matches = filter(None, (each.constant_match for each in taken.implied(structure.block_of)))
        if any(shapes[index].stride == 1 and shapes[index].exact for index, _ in matches):
            return True
    return False
