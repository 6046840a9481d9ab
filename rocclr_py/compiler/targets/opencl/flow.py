"""Writes a kernel's control flow, so that every work-item reaches every barrier.

If all threads pass all sync points together, the code is plain jumps and barriers. Otherwise it is
cut at its *points* into regions, which are in program order with the barriers between them. A
thread notes in ``place`` the block that it wants next, and skips the regions before that one. So
the earliest point runs first, as on the CPU. Barriers then appear only in straight code and in
loops that the whole block leaves at once, which is the form that every driver compiles well.

A loop that waits for another thread would never end in that form, so such loops take `turns`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.lanes.divergence import across_block
from rocclr_py.compiler.lanes.turns import Holding
from rocclr_py.compiler.portable.form import Block, Value
from rocclr_py.compiler.portable.loops import Loop, Structure
from rocclr_py.compiler.portable.operations import BLOCK_SYNC_POINTS, MAY_STOP, SYNC_POINTS
from rocclr_py.compiler.targets.opencl import Features
from rocclr_py.compiler.targets.opencl.instructions import Instructions
from rocclr_py.compiler.targets.opencl.switching import Slot

#: PoCL copies what follows a barrier for each path to it. This many copies build quickly enough.
_MOST_COPIES = 3


def _sync(block: Block) -> Value | None:
    return block.body[0] if block.body and block.body[0].op in SYNC_POINTS else None


class Flow:
    def __init__(
        self, structure: Structure, turns: Mapping[Block, Value], features: Features, threads: int
    ) -> None:
        #: Set if a work-group may change to another block. A GPU runs many at once by itself.
        self.slot = Slot(threads) if features.cpu and turns else None
        self._structure = structure
        self._partial = across_block(structure, loads_agree=True).partial
        self._turns = turns
        self.products = Products(structure.function)
        self._holding = Holding(structure, turns)
        syncs = {block: sync for block in structure.order if (sync := _sync(block))}
        #: Why the code is cut into regions; None if it is not.
        self.reason = self._find_reason(syncs, features.pocl)
        self._cut = {loop for loop in structure.loops if loop.blocks & {*syncs, *turns}}
        self._points = {*syncs, *(end for loop in self._cut for end in (loop.header, loop.exit))}
        if not self.reason:
            self._cut, self._points = set(), set()

        self._regions: list[list[Block]] = []
        for block in structure.order:
            if block in self._points or not self._regions:
                self._regions.append([])
            self._regions[-1].append(block)
        self._region = {block: region for region in self._regions for block in region}
        #: Whether the code uses the macros of exchange.h for warp operations, and RC_BLOCK_ANY.
        self.exchanges = any(sync.args for sync in syncs.values()) or bool(self._turns and syncs)
        self.uses_block_any = bool(self._turns) or any(
            loop.header in self._partial for loop in self._cut
        )

    def _find_reason(self, syncs: dict[Block, Value], is_pocl: bool) -> str | None:
        for poll in self._turns.values():
            return f"the loop at {poll.location} may wait for another thread"
        for block, sync in syncs.items():
            if block in self._partial:
                return f"some threads may not reach the sync point at {sync.location}"
        if is_pocl and self._count_paths(syncs) > _MOST_COPIES * len(syncs) + 1:
            return "so many branches go round sync points that the driver's build would take long"
        return None

    def _count_paths(self, syncs: Collection[Block]) -> int:
        """The different sequences of sync points with which the kernel can start."""
        entry, *others = self._structure.order
        paths, last = {entry: 1}, {entry: {entry}}
        for block in others:
            sources = self._structure.forward_predecessors(block)
            last[block] = set().union(*(last[source] for source in sources))
            if block in syncs:
                paths[block] = sum(paths[point] for point in last[block])
                last[block] = {block}
        return sum(paths.values())

    def write(self, text: Text, instructions: Instructions) -> None:
        self._text, self._instructions = text, instructions
        if self.exchanges:
            text.line("RC_EXCHANGE_VARIABLES;")
        if self.products:
            text.line("RC_MATRIX_VARIABLES;")
        if self.uses_block_any:
            text.line("RC_BLOCK_ANY_VARIABLES;")
        if not self.reason:
            for block in self._structure.order:
                if sync := _sync(block):
                    self._label(block)
                    self._write_sync(sync, "true")
                self._write_block(block, labelled=bool(sync))
            return
        text.line("RC_REGION_VARIABLES;")
        if not self._turns:
            self._write_regions(self._regions, None)
            return
        if not self.slot:
            with text.braces("do", f"}} while (RC_BLOCK_ANY(place < {self._end}));"):
                self._write_pass()
            return
        text.line("__local struct rc_switcher switcher;")
        start = text.reserve()
        text.line(f"if (!switcher.running) place = {self._end};")
        with text.braces("do", "} while (switcher.running);"):
            self._write_pass()
            text.line(f"const bool busy = RC_BLOCK_ANY(place < {self._end});")
            self._write_choice(
                text, f"rc_choose_block(&switcher, {instructions.pool}, shape, busy)"
            )
            self.slot.write_switch(text, instructions.state_of(self._live()), self.products)
        self._write_choice(start, "rc_start(&switcher, pool, shape)")

    def _write_pass(self) -> None:
        self._write_regions(self._regions, None)
        if any(value.op in MAY_STOP for value in self._structure.block_of):
            # The thread that the others wait for may have trapped.
            report = self._instructions.report
            self._text.line(f"if (rc_has_stopped({report})) place = {self._end};")

    def _write_choice(self, text: Text, call: str) -> None:
        """Have one work-item choose the block that runs next."""
        with text.braces("if (RC_THREAD == 0)"):
            text.line(f"{call};")
            with text.braces("if (switcher.starts)"):
                self._instructions.write_poison(text)
        text.line("RC_BARRIER();")

    def _live(self) -> list[Value]:
        """The values that pass from one region to another."""
        homes, found = self._structure.block_of, dict[Value, None]()
        for block in self._structure.order:
            region = self._region[block]
            used = [arg for value in block.body for arg in value.args]
            used += (phi.incoming(block) for each in block.successors for phi in each.phis)
            for value in (*used, block.operand):
                if value and not value.is_literal and self._region[homes[value]] is not region:
                    found[value] = None
            if block in self._points or self._is_entered(block, region):
                found |= dict.fromkeys(block.phis)
        return list(found)

    def _place(self, block: Block) -> int:
        return self._structure.rank(block)

    @property
    def _end(self) -> int:
        return len(self._structure.order)

    def _write_regions(self, regions: list[list[Block]], inside: Loop | None) -> None:
        index = 0
        while index < len(regions):
            loop = self._structure.headed_by.get(regions[index][0])
            if loop is None or loop is inside or loop in self._holding.yielding:
                self._write_region(regions[index])
                index += 1
                continue
            body = [region for region in regions if region[0] in loop.blocks]
            self._write_loop(loop, body)
            index += len(body)

    def _write_loop(self, loop: Loop, regions: list[list[Block]]) -> None:
        again = f"place == {self._place(loop.header)}"
        if loop.header in self._partial or self._turns:
            again = f"RC_BLOCK_ANY({again})"
        with self._text.braces("do", f"}} while ({again});"):
            self._write_regions(regions, loop)

    def _find_active(self, point: Block, sync: Value) -> None:
        """Set ``active`` in the threads that are at a point, and need not wait for any other."""
        text, place, behind = self._text, self._place(point), self._holding.is_behind(point)
        if sync.op in BLOCK_SYNC_POINTS:
            text.line(f"active = !RC_BLOCK_ANY({behind}) & (place == {place});")
            return
        text.line(f"RC_VOTE({behind});")
        text.line(f"active = place == {place} && !RC_BALLOT;")

    def _write_sync(self, sync: Value, active: str) -> None:
        """The part of a sync point that all work-items run."""
        self._text.location = sync.location
        if sync.op == "matrix_multiply":
            self._text.line(f"RC_PUBLISH_SLOTS({active}, {len(sync.attr.inputs)});")
        elif sync.args:
            macro = "RC_PUBLISH" if sync.op == "read_lane" else "RC_VOTE"
            self._text.line(f"{macro}({active} ? {self._instructions.names[sync.args[0]]} : 0);")
        else:
            self._text.line("RC_BARRIER();")

    def _write_region(self, region: list[Block]) -> None:
        text, first = self._text, region[0]
        if sync := _sync(first):
            may_be_held = self._holding.may_hold(first)
            if may_be_held:
                self._find_active(first, sync)
            else:
                text.line(f"active = place == {self._place(first)};")
            # Finding who is active takes a barrier, which is all that a plain sync point needs.
            if sync.args or sync.op == "matrix_multiply" or not may_be_held:
                self._write_sync(sync, "active")
        for block in region:
            if block is first and sync:
                text.line(f"if (active) goto block{self._place(block)};")
            elif block is first or self._is_entered(block, region):
                text.line(f"if (place == {self._place(block)}) goto block{self._place(block)};")
        text.line(f"goto after{self._place(first)};")
        for block in region:
            self._write_block(block)
        text.line(f"after{self._place(first)}: RC_END_REGION();")

    def _is_entered(self, block: Block, region: Collection[Block]) -> bool:
        return any(self._region[each] is not region for each in self._structure.predecessors[block])

    def _label(self, block: Block) -> None:
        self._text.line(f"block{self._place(block)}:;")

    def _write_block(self, block: Block, labelled: bool = False) -> None:
        text, instructions = self._text, self._instructions
        if not labelled:
            self._label(block)
        for value in block.phis + block.body:
            if value.op not in SYNC_POINTS:
                instructions.write(value)
            elif value.op == "read_lane":
                lane = instructions.names[value.args[1]]
                text.assign(instructions.names[value], f"RC_READ_LANE({lane})")
            elif value.op == "matrix_multiply":
                for step in self.products.lane_steps(value.attr):
                    text.line(f"RC_STEP({step});")
            elif value.args:
                result = "RC_BALLOT" if value.op == "ballot" else "RC_COUNT"
                text.assign(instructions.names[value], result)
        if not block.successors:
            instructions.write_return()
            text.line(f"place = {self._end};" if self.reason else "return;")
            return
        *conditional, last = block.successors
        for successor in conditional:
            assert block.operand
            condition, loop = instructions.names[block.operand], self._structure.ended_by.get(block)
            if loop and loop not in self._cut and (self.reason or block in self._partial):
                condition = f"RC_VARYING({condition})"
            with text.braces(f"if ({condition})"):
                self._follow(block, successor)
        self._follow(block, last)

    def _follow(self, block: Block, successor: Block) -> None:
        for phi in successor.phis:
            self._instructions.names.pass_to(phi, phi.incoming(block))
        region, place = self._region[block], self._place(successor)
        if self._region[successor] is region and successor not in self._points:
            self._text.line(f"goto block{place};")
            return
        self._text.line(f"place = {place};")
        self._text.line(f"goto after{self._place(region[0])};")
