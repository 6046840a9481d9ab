"""Lets vectors that wait between regions share storage, as a register allocator would.

An unrolled loop with barriers has new values in each iteration, which would overflow the caches.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

import attrs

from rocclr_py.compiler.lanes.regions import Regions
from rocclr_py.compiler.portable.form import Block, Type, Value
from rocclr_py.compiler.portable.loops import Structure


@attrs.define(eq=False)
class _Slot:
    """Values that share storage. Its sets of regions have a bit for each."""

    members: list[Value]
    stored_in: int = 0
    #: Where it is stored, or must survive.
    needed_in: int = 0

    def conflicts(self, other: _Slot) -> bool:
        return bool(self.stored_in & other.needed_in or self.needed_in & other.stored_in)


class Storage:
    """Gives kept vectors their slots.

    A thread stores only to its own lane, and a region fetches all its inputs first. So a slot is
    free for a region's stores if no thread needs its content after that region.
    """

    def __init__(self, structure: Structure, regions: Regions, vectors: Collection[Value]) -> None:
        self._structure = structure
        self._regions = regions
        self._slots = {value: _Slot([value]) for value in vectors}
        self._find_lifetimes()
        for value in vectors:
            for related in _copied_to_phi(value, self._slots):
                self._merge(self._slots[related], self._slots[value])
        taken: dict[Type, list[_Slot]] = defaultdict(list)
        for slot in dict.fromkeys(self._slots.values()):
            others = taken[slot.members[0].type]
            if not any(self._merge(other, slot) for other in others):
                others.append(slot)

    def owner(self, value: Value) -> Value:
        """The value after which a kept value's storage is named."""
        return self._slots[value].members[0] if value in self._slots else value

    def _merge(self, slot: _Slot, other: _Slot) -> bool:
        if slot is other or slot.conflicts(other):
            return False
        slot.members += other.members
        slot.stored_in |= other.stored_in
        slot.needed_in |= other.needed_in
        self._slots |= dict.fromkeys(other.members, slot)
        return True

    def _find_lifetimes(self) -> None:
        live, points = self._live_on_entry(), self._regions.at
        for region in points.values():
            reached = {each for block in region.blocks for each in block.successors}
            stored = [value for block in region.blocks for value in block.body]
            for slot in self._slots_of([*stored, *(phi for each in reached for phi in each.phis)]):
                slot.stored_in |= 1 << region.index
                slot.needed_in |= 1 << region.index
            for point in reached.intersection(points):
                for slot in self._slots_of(live[point]):
                    slot.needed_in |= 1 << region.index

    def _slots_of(self, values: Iterable[Value]) -> list[_Slot]:
        return [self._slots[value] for value in values if value in self._slots]

    def _live_on_entry(self) -> dict[Block, set[Value]]:
        """What a thread may yet fetch before storing it again, once a block's phis are set."""
        live: dict[Block, set[Value]] = {block: set() for block in self._structure.order}
        for start, region in self._regions.at.items():
            live[start].update(value for value in region.inputs if value in self._slots)
        changed = bool(self._slots)
        while changed:
            changed = False
            for block in reversed(self._structure.order):
                for successor in block.successors:
                    fresh = live[successor].difference(live[block], successor.phis, block.body)
                    live[block] |= fresh
                    changed |= bool(fresh)
        return live


def _copied_to_phi(value: Value, kept: Collection[Value]) -> list[Value]:
    """The kept values that a phi takes, directly or through phis that are not kept."""
    todo, seen = [value] if value.op == "phi" else [], dict[Value, None]()
    while todo:
        fresh = [arg for arg in todo.pop().args if arg not in seen]
        seen |= dict.fromkeys(fresh)
        todo += (arg for arg in fresh if arg.op == "phi" and arg not in kept)
    return [each for each in seen if each in kept]
