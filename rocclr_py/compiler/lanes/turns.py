"""Lets the waiting loops of a kernel take turns, where each thread runs the code by itself.

The kernel's regions are in one outer loop, each pass of which gives every waiting loop one *turn*.
A thread notes in ``place`` the rank of the block that it wants next. It is *held* at a sync point
while one that must get there first is still behind.
"""

from __future__ import annotations

from collections.abc import Collection

from rocclr_py.compiler.lanes.regions import has_sync_point
from rocclr_py.compiler.lanes.waiting import (
    Precedence,
    lengthen_turns,
    lock_loops,
    runs_of,
    waiting_loops,
)
from rocclr_py.compiler.portable.form import Block, Function, Type, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import BLOCK_SYNC_POINTS
from rocclr_py.compiler.portable.verifier import compiler_pass


@compiler_pass
def split_into_turns(function: Function) -> dict[Block, Value]:
    """Returns the header at which each waiting loop's turn starts, with what the loop polls."""
    structure = Structure(function)
    waiting, locks = waiting_loops(structure), lock_loops(structure)
    headers = lengthen_turns(structure, ())
    # While some lanes wait, the others of their warp must not get an iteration ahead.
    for loop in structure.loops if waiting else ():
        if has_sync_point(loop.blocks):
            (preheader,) = structure.forward_predecessors(loop.header)
            preheader.body.append(Value("join", Type.VOID))
        if loop not in locks and any(each.blocks < loop.blocks for each in waiting):
            loop.tail.body.append(Value("sync_warp", Type.VOID))
    return dict(zip(headers, waiting.values(), strict=True))


class Holding:
    """Tells which threads hold others at a sync point."""

    def __init__(self, structure: Structure, turns: Collection[Block]) -> None:
        self._rank = structure.rank
        self._precedence = Precedence(structure)
        #: The loops that run one iteration in each pass.
        self.yielding = {loop for loop in structure.loops if not loop.blocks.isdisjoint(turns)}

    def may_hold(self, point: Block) -> bool:
        return any(self._rank(loop.header) < self._rank(point) for loop in self.yielding)

    def is_behind(self, point: Block) -> str:
        """In C, whether a thread holds its warp at a point, or its block at a barrier."""
        place = self._rank(point)
        if point.body[0].op in BLOCK_SYNC_POINTS:
            # A thread may also be in a later loop, in the previous iteration of an outer one.
            headers = sorted(self._rank(loop.header) for loop in self.yielding)
            later = "".join(f" | (place == {each})" for each in headers if each > place)
            return f"(place < {place}){later}"
        runs = runs_of(map(self._rank, self._precedence.before(point)))
        return " | ".join(f"(place - {run.start}u < {len(run)}u)" for run in runs)
