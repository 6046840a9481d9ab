"""Chooses the code that is written twice: once for full vectors, and once for any mask.

Without mask registers, each access first tests whether its mask is full. One test for a run of
accesses lets LLVM schedule them together, and fold loads into arithmetic.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.form import BLOCK_SPACES, Block, Value
from rocclr_py.compiler.portable.operations import MOVES, PURE

_FEWEST_ACCESSES = 2
#: Instructions in all of a kernel's copies, which take time to compile.
_MOST_COPIED = 600
_CHEAP = (PURE - {"math"}) | {"field", "prefetch"}


def runs_to_copy(shapes: Divergence, masked: Iterable[Block]) -> dict[Value, list[Value]]:
    """Runs of instructions in these blocks, by their first. Those in loops come first."""
    structure, room = shapes.structure, _MOST_COPIED
    chosen = {}
    for block in sorted(
        masked, key=lambda each: (each not in structure.innermost, structure.rank(each))
    ):
        for run in _runs(block, shapes):
            if len(run) <= room:
                room -= len(run)
                chosen[run[0]] = run
    return chosen


def tests_mask(value: Value, shapes: Divergence) -> bool:
    """Whether it is an access with a stride, which has a path for a full mask."""
    if value.op not in MOVES or not shapes[value.args[0]].stride:
        return False
    return value.op != "load" or value.attr.space not in BLOCK_SPACES


def _runs(block: Block, shapes: Divergence) -> Iterator[list[Value]]:
    def is_cheap(value: Value) -> bool:
        if value.op in MOVES:
            return shapes[value.args[0]].stride is not None
        return value.op in _CHEAP

    for cheap, group in itertools.groupby(block.body, is_cheap):
        run = list(group)
        places = [place for place, value in enumerate(run) if cheap and tests_mask(value, shapes)]
        if len(places) >= _FEWEST_ACCESSES:
            yield run[places[0] : places[-1] + 1]
