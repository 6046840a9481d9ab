"""Gives code a second, faster version, for the vectors whose indices have the assumed shapes."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.lanes.regions import has_sync_point
from rocclr_py.compiler.portable.builder import Builder, split_block
from rocclr_py.compiler.portable.form import Block, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import PURE
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.speculation import Guard, Speculation

#: Code is not copied if it has more values than this, since it would be slow to compile.
_LARGEST_COPY = 400


@compiler_pass
def add_fast_version(
    structure: Structure, shapes: Divergence, lanes: int, slow: set[Block]
) -> bool:
    """Copy one piece of code, and say whether there was any. ``slow`` gathers the originals.

    The structure is then out of date.
    """
    speculation = Speculation(structure, shapes, lanes)
    assumed = speculation.gather_sources(structure.order) & speculation.follows.keys()
    for start in structure.order if assumed else ():
        if start not in slow and (
            blocks := _copy_loop(structure, start, speculation)
            or _copy_rest(structure, start, speculation, assumed)
        ):
            slow.update(blocks)
            return True
    return False


def _size(block: Block) -> int:
    return 1 + len(block.phis) + len(block.body)


def _may_copy(blocks: Collection[Block]) -> bool:
    # After a branch on lanes, a block's threads would no longer be known to wait together.
    return sum(map(_size, blocks)) <= _LARGEST_COPY and not has_sync_point(blocks)


def _copy_loop(structure: Structure, header: Block, speculation: Speculation) -> list[Block]:
    """Copy a loop whose gathers are due to values from before it. Returns the original, if so."""
    loop = structure.headed_by.get(header)
    if loop is None or not _may_copy(loop.blocks):
        return []
    blocks = sorted(loop.blocks, key=structure.rank)
    sources = speculation.gather_sources(blocks)
    args = (arg for block in blocks for value in block.phis + block.body for arg in value.args)
    earlier = [arg for arg in args if arg in sources and structure.block_of[arg] not in loop.blocks]
    if not earlier:
        return []
    (before,) = structure.forward_predecessors(header)
    blocks.insert(0, split_block(before, len(before.body)))
    guard = Guard(Builder(before), speculation)
    for value in dict.fromkeys(earlier):
        guard.assume_earlier(value)
    Builder(before).branch(guard.test(), _copy(blocks, guard.substitutes), blocks[0])
    return blocks


def _copy_rest(
    structure: Structure, start: Block, speculation: Speculation, assumed: set[Value]
) -> list[Block]:
    """Copy all that follows an assumed value in its iteration. Returns the original, if so."""
    first = next((index for index, value in enumerate(start.body) if value in assumed), None)
    loop = structure.innermost.get(start)
    if first is None:
        return []
    blocks = _dominated(structure, start)
    if not _may_copy(blocks) or (loop and has_sync_point(loop.blocks)):
        return []
    # A loop has one tail, and a function one return.
    for each in blocks:
        if not each.successors or (loop and each is loop.tail):
            _end_at_a_new_block(each, blocks, assumed)
    blocks[0] = split_block(start, first)
    guard = Guard(Builder(start), speculation)
    guard.assume_later(blocks, assumed)
    Builder(start).branch(guard.test(), _copy(blocks, guard.substitutes), blocks[0])
    return blocks


def _dominated(structure: Structure, start: Block) -> list[Block]:
    """The blocks of its loop that ``start`` dominates, or else enough to be too many to copy."""
    loop, blocks, size = structure.innermost.get(start), [start], 0
    for block in blocks:
        if (size := size + _size(block)) > _LARGEST_COPY:
            break
        blocks += (
            each
            for each in structure.forward_successors(block)
            if each not in blocks
            and (not loop or each in loop.blocks)
            and all(source in blocks for source in structure.forward_predecessors(each))
        )
    return blocks


def _end_at_a_new_block(last: Block, blocks: list[Block], assumed: Collection[Value]) -> None:
    """Move what gains nothing from a copy out of the last block, and pass it values by phis."""
    end, passed = Block(successors=last.successors), dict[Value, Value]()
    while last.body and last.body[-1].op in PURE and last.body[-1] not in assumed:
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
