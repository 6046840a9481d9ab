"""Turns short divergent branches into selects.

A vector runs both sides anyway. Selects spare it the masks, and the tests for an empty one, which
the CPU cannot predict.
"""

from __future__ import annotations

from collections import Counter

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import Block, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import PURE, Trait, having
from rocclr_py.compiler.portable.verifier import compiler_pass

_CHEAP = PURE - having(Trait.COSTLY)
#: A side with more operations is worth skipping when no lane takes it.
_LONGEST_SIDE = 24


@compiler_pass
def convert_branches(structure: Structure, shapes: Divergence) -> bool:
    """Says whether there were any. The structure is then out of date."""
    entries = Counter(each for block in structure.order for each in block.successors)

    def is_short(side: Block) -> bool:
        return (
            entries[side] == len(side.successors) == 1
            and not side.phis
            and len(side.body) <= _LONGEST_SIDE
            and all(value.op in _CHEAP for value in side.body)
        )

    changed = False
    # From the last, so that a converted branch can be a side of an earlier one.
    for block in reversed(structure.order):
        condition = block.operand if len(block.successors) > 1 else None
        if not condition or shapes[condition].is_uniform or block in structure.ended_by:
            continue
        sources = [side if is_short(side) else block for side in block.successors]
        join, other = (side.successors[0] if is_short(side) else side for side in block.successors)
        if join is not other:
            continue
        block.body += [value for side in sources if side is not block for value in side.body]
        for phi in join.phis:
            if_true, if_false = map(phi.pop_incoming, sources)
            phi.add_incoming(block, _select(Builder(block), condition, if_true, if_false))
        block.successors, block.operand = [join], None
        entries[join] -= 1
        changed = True
    return changed


def _select(build: Builder, condition: Value, if_true: Value, if_false: Value) -> Value:
    if if_true.op == "undef":
        return if_false
    is_same_constant = if_true.constant is not None and if_true.constant == if_false.constant
    if if_true is if_false or is_same_constant or if_false.op == "undef":
        return if_true
    return build.select(condition, if_true, if_false)
