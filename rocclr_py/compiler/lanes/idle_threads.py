"""Finds the regions in which only a block's first threads have work, as in a tree reduction.

Behind a *guard* such as ``threadIdx.x < step``, a thread that has nothing to do is followed only by
others like it. So the loop over a block's threads can stop there.
"""

from __future__ import annotations

from rocclr_py.compiler.lanes.conditions import Test
from rocclr_py.compiler.lanes.regions import Region, Regions
from rocclr_py.compiler.portable.form import Block, Type, Value
from rocclr_py.compiler.portable.operations import PURE

_LAST_THREAD = 1023
_EFFECTLESS = PURE | {"phi", "prefetch", "barrier", "join", "sync_warp"}


class IdleThreads:
    """The paths through one region on which a thread changes nothing that is its own."""

    def __init__(self, regions: Regions, region: Region) -> None:
        self._regions = regions
        self._at_hand = {*region.inputs, *(each for block in region.blocks for each in block.body)}
        #: By the block that ends in each. Threads that fail it stay on an idle path.
        self.guards: dict[Block, Test] = {}
        #: Where an idle path ends in work.
        self.working: set[Block] = set()
        #: Whether any thread can get through the region idly, by failing a guard.
        self.may_stop = False
        if not region.convergent:
            return
        todo, seen = [(region.start, False)], set[tuple[Block, bool]]()
        while todo:
            if (state := todo.pop()) in seen:
                continue
            seen.add(state)
            block, is_guarded = state
            if (successors := self._idle_successors(block)) is None:
                self.working.add(block)
                continue
            is_guarded |= block in self.guards
            inside = [each for each in successors if each not in regions.at]
            self.may_stop |= is_guarded and (not successors or inside != successors)
            todo += ((each, is_guarded) for each in inside)

    def _idle_successors(self, block: Block) -> list[Block] | None:
        """Where an idle thread may go next. None if any thread that comes here has work."""
        if not all(map(self._leaves_nothing, block.body)):
            return None
        successors, condition, guard = block.successors, block.operand, None
        if len(successors) > 1 and condition and not self._is_shared(condition):
            for outcome, failed in zip((False, True), successors, strict=True):
                tests = Test(condition, outcome).implied(self._at_hand)
                if guard := next(filter(self._is_guard, tests), None):
                    successors = [failed]
                    break
            else:
                return None
        if not all(self._is_free_edge(block, each) for each in successors):
            return None
        if guard:
            self.guards[block] = guard
        return successors

    def _is_shared(self, value: Value) -> bool:
        return self._regions.is_shared_by_block(value)

    def _leaves_nothing(self, value: Value) -> bool:
        is_stored = value in self._regions.kept and not self._is_shared(value)
        return value.op in _EFFECTLESS and not is_stored

    def _is_free_edge(self, block: Block, successor: Block) -> bool:
        point = self._regions.at.get(successor)
        if point and (point.exchanges or not point.convergent):
            return False
        phis = (phi for phi in successor.phis if phi.incoming(block).op != "undef")
        return all(map(self._leaves_nothing, phis))

    def _is_guard(self, test: Test) -> bool:
        """Whether it holds in a thread only if it does in all earlier ones."""
        if match := test.constant_match:
            return match[1] == 0 and _rises_to(match[0]) is not None
        if test.condition.op not in ("ult", "ule", "slt", "sle"):
            return False
        index, bound = test.condition.args[:: 1 if test.outcome else -1]
        return _rises_to(index) is not None and self._is_shared(bound)


def _rises_to(index: Value) -> int | None:
    """An index's greatest value, if it never falls from one thread to the next, nor wraps."""
    if index.op == "thread_index":
        return _LAST_THREAD
    number = index.args[-1].constant if index.args else None
    if index.type not in (Type.I32, Type.I64) or index.op == "phi" or not index.args:
        return None
    if index.op in ("zext", "sext"):
        return _rises_to(index.args[0])
    if number is None or (last := _rises_to(index.args[0])) is None:
        return None
    match index.op:
        case "lshr" | "ashr" | "udiv":
            return last
        case "add":
            last += number
        case "mul":
            last *= number
        case "shl":
            last <<= number % index.type.bits
        case _:
            return None
    return last if last < 2**31 else None
