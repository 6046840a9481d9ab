"""Splits a kernel at its sync points into regions, each of which a thread runs without waiting.

Threads wait at points. Running the earliest point in program order first lets those behind catch
up, and extra points where paths meet keep the threads in step as a GPU's warp is. From a waiting
loop to the next barrier, each warp does so on its own.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

import attrs

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.form import Block, Function, Value, reverse_postorder
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import (
    BLOCK_SYNC_POINTS,
    PURE,
    SYNC_POINTS,
    Trait,
    having,
)
from rocclr_py.compiler.portable.verifier import compiler_pass

#: A block that more regions reach starts its own, so that the code stays linear in size.
_MOST_COPIES = 3
#: How many operations on vectors, and how many in a row, are cheaper to repeat than to keep.
_MOST_REPEATED = 3
_LONGEST_REPEATED = 16
_COSTLY = having(Trait.COSTLY)


@attrs.define(eq=False)
class Region:
    """The code from one point to the next ones."""

    index: int
    start: Block
    #: Whether all threads of the block always run it together.
    convergent: bool
    #: Whether the block's warps come to it independently, since some may be in a waiting loop.
    per_warp: bool = False
    blocks: list[Block] = attrs.Factory(list)
    #: What it uses of earlier regions, each after its arguments: fetched if kept, else computed.
    inputs: list[Value] = attrs.Factory(list)

    @property
    def sync(self) -> Value | None:
        """The operation that its threads waited for."""
        body = self.start.body
        return body[0] if body and body[0].op in SYNC_POINTS else None

    @property
    def exchanges(self) -> list[Value]:
        """Its sync points for which threads offer a value: one, or a batch of shuffles."""
        return [value for value in self.start.body if value.op in SYNC_POINTS and value.args]


def has_sync_point(blocks: Iterable[Block]) -> bool:
    return any(value.op in SYNC_POINTS for block in blocks for value in block.body)


@compiler_pass
def isolate_sync_points(function: Function, followers: Collection[Value] = ()) -> None:
    """Make each sync point start a block of its own, but for those that follow in a batch."""
    for block in function.blocks():
        body, successors, operand = block.body, block.successors, block.operand
        first = block
        block.body = []
        for value in body:
            if value.op == "join" and block is not first and len(block.body) == 1:
                continue
            if value.op in SYNC_POINTS and value not in followers:
                block.successors, block.operand = [Block()], None
                block = block.successors[0]
            block.body.append(value)
        block.successors, block.operand = successors, operand
        for successor in successors:
            successor.rename_source(first, block)


class Regions:
    """A kernel's regions. ``turns`` are the headers of its waiting loops, and are points too."""

    def __init__(
        self,
        structure: Structure,
        across_block: Divergence,
        across_vector: Divergence,
        extra_points: Collection[Block] = (),
        turns: Collection[Block] = (),
    ) -> None:
        self._structure = structure
        self._across_block = across_block
        self._across_vector = across_vector
        self._costs: dict[Value, tuple[int, int] | None] = {}
        self.turns = turns
        self._per_warp = self._find_per_warp() if turns else set()
        self._per_warp_values = {v for block in self._per_warp for v in block.phis + block.body}
        #: The values that are stored for a later region.
        self.kept: dict[Value, None] = {}
        self.at = {
            start: Region(
                index, start, not index or self._is_convergent(start), start in self._per_warp
            )
            for index, start in enumerate(self._choose_points([*extra_points, *turns]))
        }
        for block in structure.order:
            for value in block.body:
                self._costs[value] = self._cost(value)
        for region in self.at.values():
            region.blocks = reverse_postorder(region.start, lambda block: block not in self.at)
            self._find_inputs(region)

    def is_shared_by_block(self, value: Value) -> bool:
        """Whether one copy of a kept value serves all threads."""
        return value not in self._per_warp_values and self._across_block[value].is_uniform

    def _is_convergent(self, block: Block) -> bool:
        return block not in self._per_warp and block not in self._across_block.partial

    def _find_per_warp(self) -> set[Block]:
        """The blocks from each waiting loop up to the barriers that all threads reach together."""
        barriers = {
            block
            for block in self._structure.order
            if any(value.op in BLOCK_SYNC_POINTS for value in block.body)
        }
        partial = barriers & self._across_block.partial
        # While a barrier holds some warps, those that skip it go on.
        todo, found = [*self.turns, *partial], barriers - partial
        while todo:
            if (block := todo.pop()) not in found:
                found.add(block)
                todo += block.successors
        return found - (barriers - partial)

    def _choose_points(self, extra_points: Collection[Block]) -> list[Block]:
        structure = self._structure
        points = {block for block in structure.order if Region(0, block, False).sync}
        points |= {structure.order[0], *extra_points}
        cut = {loop for loop in structure.loops if not points.isdisjoint(loop.blocks)}
        late_exits = {loop.exit for loop in cut & self._across_block.loops}
        # The points whose regions reach each block. A header stands for its loop's last point.
        reaching: dict[Block, frozenset[Block]] = {}
        for block in structure.order:
            arriving = {reaching[source] for source in structure.forward_predecessors(block)}
            found = frozenset[Block]().union(*arriving)
            if structure.headed_by.get(block) in cut:
                found |= {block}
            threads_meet = len(arriving) > 1 and not all(map(self._is_convergent, found))
            if threads_meet or len(found) > _MOST_COPIES or block in late_exits:
                # The end of the kernel is no reason to wait.
                if block.successors or block.body:
                    points.add(block)
            elif (loop := structure.ended_by.get(block)) in cut:
                # No thread may start the next iteration while another is still in this one.
                last, *others = found
                if others or structure.innermost.get(last) is not loop:
                    points.add(block)
            reaching[block] = frozenset({block}) if block in points else found
        return sorted(points, key=structure.rank)

    def _cost(self, value: Value) -> tuple[int, int] | None:
        """The vector operations and the depth of computing a value again; None to keep it."""
        constant_divisor = value.op in ("udiv", "urem") and value.args[1].is_literal
        if value.op not in PURE or (value.op in _COSTLY and not constant_divisor):
            return None
        operations, depth = int(self._across_vector[value].stride is None), 0
        for arg in value.args:
            if cost := self._costs.get(arg):
                operations, depth = operations + cost[0], max(depth, cost[1])
            elif self._across_vector[arg].stride is None:
                return None
        if operations > _MOST_REPEATED or depth >= _LONGEST_REPEATED:
            return None
        return operations, depth + 1

    def _find_inputs(self, region: Region) -> None:
        available: set[Value] = set()

        def need(value: Value) -> None:
            if value.is_literal or value in available:
                return
            available.add(value)
            if self._costs.get(value):
                for arg in value.args:
                    need(arg)
            else:
                self.kept[value] = None
            region.inputs.append(value)

        for block in region.blocks:
            if block is not region.start:
                available.update(block.phis)
            for value in block.body:
                # What a warp operation takes from every lane is left at the point on arrival.
                for arg in value.args[1:] if value.op in SYNC_POINTS else value.args:
                    need(arg)
                available.add(value)
            if block.operand:
                need(block.operand)
            for successor in block.successors:
                for phi in successor.phis:
                    need(phi.incoming(block))
                for exchange in self.at[successor].exchanges if successor in self.at else ():
                    need(exchange.args[0])
