"""Tells the checker that lanes which skip a volatile store stay in step with those that make it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rocclr_py.compiler.portable.form import Block, Type, Value
from rocclr_py.compiler.portable.pointers import roots_of
from rocclr_py.compiler.targets.checked.sanitizer.flow import Flow


def join_around_volatile_stores(flow: Flow) -> None:
    """Join where lanes leave the way to such a store, and where they meet its lanes again.

    The two sides of one branch stay unordered, since the compiler chooses which runs first.
    """
    rank = flow.rank

    def later(block: Block) -> list[Block]:
        return [each for each in block.successors if rank[each] > rank[block]]

    def earlier(block: Block) -> list[Block]:
        return [each for each in flow.predecessors[block] if rank[each] < rank[block]]

    branches, merges = dict[Block, Value](), dict[Block, Value]()
    for block in flow.blocks:
        if store := next(filter(_is_volatile_store, block.body), None):
            branches |= dict.fromkeys(_bypassed_at(block, earlier, later), store)
            merges |= dict.fromkeys(_bypassed_at(block, later, earlier), store)
            for loop in (each for each in flow.loops.values() if block in each):
                exits = (to for each in loop for to in each.successors if to not in loop)
                merges |= dict.fromkeys(exits, store)
    for block, store in branches.items():
        block.body.append(Value("join", Type.VOID, location=store.location))
    for block, store in merges.items():
        block.body.insert(0, Value("join", Type.VOID, location=store.location))


def _is_volatile_store(value: Value) -> bool:
    if value.op != "store" or not value.attr.volatile:
        return False
    return any(each.op != "local" for each in roots_of(value.args[0]))


def _bypassed_at(
    start: Block,
    onwards: Callable[[Block], Iterable[Block]],
    backwards: Callable[[Block], Iterable[Block]],
) -> list[Block]:
    """The blocks that lie onwards from ``start``, and also on a path that avoids it."""
    reached, todo = {start}, [start]
    while todo:
        found = set(onwards(todo.pop())) - reached
        reached |= found
        todo += found
    return [each for each in reached - {start} if not reached.issuperset(backwards(each))]
