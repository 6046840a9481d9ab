"""Writes the control flow of one region, or of a whole function.

Blocks are written in an order in which every forward edge points down. A branch on which the lanes
agree is a jump. Where they diverge, both sides run in that order, each under its mask, and control
always moves to the earliest block at which lanes may be waiting.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from rocclr_py.compiler.emit.accesses import may_wrap
from rocclr_py.compiler.emit.full_vectors import tests_mask
from rocclr_py.compiler.emit.values import Values
from rocclr_py.compiler.portable.form import Block, Value
from rocclr_py.compiler.portable.loops import Loop, Structure

#: LLVM takes quadratic time over a basic block, so a longer one is split into parts.
_LONGEST_BLOCK = 600
_LENGTH_OF_PARTS = 150


class Flow:
    """Writes ``blocks``. An edge to one of ``points``, which may include the first, leaves them."""

    def __init__(
        self,
        values: Values,
        structure: Structure,
        blocks: list[Block],
        points: Collection[Block] = (),
    ) -> None:
        self.values = values
        self.text = values.text
        #: The runs of instructions that get a copy for full vectors, by their first.
        self.copied: Mapping[Value, list[Value]] = {}
        self._structure = structure
        self._blocks = blocks
        self._points = points
        self._end = len(blocks)
        self._place = {block: index for index, block in enumerate(blocks)}
        #: For each block, the later ones at which other lanes of its loop may be waiting.
        self._waiting: list[set[int]] = [set() for _ in range(self._end + 1)]
        #: For each phi, the block whose edge first set it, for all lanes.
        self._assigned: dict[Value, Block] = {}
        self._labels = f"b{structure.rank(blocks[0])}_"
        for place, block in enumerate(blocks):
            self._plan(place, block)

    def enter(self, block: Block) -> None:
        """Write what comes first in a block."""

    def leave(self, block: Block) -> None:
        """Write what comes before a block's branch, if any lane has run it."""

    def arrive(self, point: Block, mask: str) -> None:
        """Write what lanes do on reaching a point. The mask may be empty."""

    def keep(self, value: Value, source: Value, mask: str) -> None:
        """Write the store of ``source`` as ``value``, if a later region needs that."""

    def instruction(self, value: Value, mask: str) -> None:
        self.values.write(value, mask)

    def _whole_loop(self, loop: Loop | None) -> Loop | None:
        """The loop, unless a point cuts it: then its blocks are acyclic code here."""
        if loop and self._place.get(loop.header, self._end) <= self._place.get(loop.tail, -1):
            return None if loop.header in self._points else loop
        return None

    def _target(self, successor: Block) -> int:
        return self._end if successor in self._points else self._place[successor]

    def _diverges(self, block: Block) -> bool:
        condition = block.operand if len(block.successors) > 1 else None
        return condition is not None and not self.values.shapes[condition].is_uniform

    def _plan(self, place: int, block: Block) -> None:
        waiting = self._waiting[place]
        if self._whole_loop(self._structure.ended_by.get(block)):
            return
        targets = [{self._target(each)} for each in block.successors] or [{self._end}]
        if self._diverges(block):
            targets = [targets[0] | targets[1]]
        if waiting:
            targets.append(set())
        for ahead in targets:
            ahead |= waiting
            first = min(ahead)
            if first < self._end and (
                loop := self._whole_loop(self._structure.headed_by.get(self._blocks[first]))
            ):
                # Lanes that wait outside a loop are tracked again from its exit.
                self._waiting[self._place[loop.exit]] |= ahead - {first}
            else:
                self._waiting[first] |= ahead - {first}

    def _jump(self, *targets: int, waiting: Collection[int] = ()) -> str:
        return f"goto {self._labels}{min(*targets, *waiting, self._end)};"

    def _mask(self, block: Block) -> str:
        return self.values.declare("mask", f"m{self._place[block]}")

    def _arrivals(self, place: int) -> str | None:
        """The lanes that wait at a block; None where they are sure to be all of its loop's."""
        if place == self._end or not self._waiting[place]:
            return None
        return self.values.declare("mask", f"w{place}", " = 0")

    def write(self, mask: str) -> None:
        text = self.text
        # The lanes of each enclosing loop, and of the region.
        scopes = [mask]
        for place, block in enumerate(self._blocks):
            text.line(f"{self._labels}{place}:;")
            self.enter(block)
            if self._whole_loop(self._structure.headed_by.get(block)):
                scopes.append(self._mask(block))
            mask = scopes[-1]
            if arrivals := self._arrivals(place):
                mask = self._mask(block)
                text.line(f"{mask} = {arrivals}, {arrivals} = 0;")
                text.line(f"if (!{mask}) {self._jump(*self._waiting[place])}")
            if place:
                for phi in block.phis:
                    self.values.derive(phi)
            self._write_body(block.body, mask)
            self.leave(block)
            if loop := self._whole_loop(self._structure.ended_by.get(block)):
                self._repeat(loop, scopes.pop())
            else:
                self._branch(block, mask)
        text.line(f"{self._labels}{self._end}:;")

    def _write_body(self, body: list[Value], mask: str) -> None:
        text, done = self.text, 0
        while done < len(body):
            if len(body) > _LONGEST_BLOCK and (done + 1) % _LENGTH_OF_PARTS == 0:
                text.line("RC_SPLIT_BLOCK;")
            if run := self.copied.get(body[done]):
                self._write_twice(run, mask)
            else:
                self._write(body[done], mask)
            done += len(run) if run else 1

    def _write_twice(self, run: list[Value], mask: str) -> None:
        """Where an index wraps, the copy for full vectors jumps to the same place in the other."""
        text, values = self.text, self.values
        labels = {
            each: values.temporary(self._labels, each)
            for each in run
            if tests_mask(each, values.shapes) and may_wrap(each, values.shapes)
        }
        values.unwrapped = labels
        with text.braces(f"if (RC_IS_FULL({mask}))", "} else"):
            for value in run:
                if value in labels:
                    test = values.is_affine(value.args[0])
                    text.line(f"if (__builtin_expect(!{test}, 0)) goto {labels[value]};")
                self._write(value, "ALL")
        values.unwrapped = ()
        with text.braces():
            for value in run:
                if value in labels:
                    text.line(f"{labels[value]}:;")
                self._write(value, mask)

    def _write(self, value: Value, mask: str) -> None:
        self.instruction(value, mask)
        self.keep(value, value, mask)

    def _branch(self, block: Block, mask: str) -> None:
        text, values, waiting = self.text, self.values, self._waiting[self._place[block]]
        if not block.successors:
            text.line(
                f"return {values.scalar(block.operand)};"
                if block.operand
                else self._jump(*waiting, self._end)
            )
            return
        if self._diverges(block):
            self._follow(block, self._sides(block, mask))
            text.line(self._jump(*map(self._target, block.successors), waiting=waiting))
            return
        *conditional, last = block.successors
        for successor in conditional:
            assert block.operand
            with text.braces(f"if ({values.scalar(block.operand)})"):
                self._follow(block, {successor: mask})
                text.line(self._jump(self._target(successor), waiting=waiting))
        self._follow(block, {last: mask})
        text.line(self._jump(self._target(last), waiting=waiting))

    def _sides(self, block: Block, mask: str) -> dict[Block, str]:
        assert block.operand
        condition, sides = self.values.branch_mask(block.operand), {}
        for successor, stem, sign in zip(block.successors, ("yes", "no"), ("", "~"), strict=True):
            sides[successor] = self.values.declare("mask", f"{stem}{self._place[block]}")
            self.text.assign(sides[successor], f"{mask} & {sign}{condition}")
        return sides

    def _repeat(self, loop: Loop, mask: str) -> None:
        text, tail = self.text, loop.tail
        assert tail.operand
        if self._diverges(tail):
            sides = self._sides(tail, mask)
            again = sides[loop.header]
            # Without mask registers, a blend costs more than a branch round it.
            with text.braces(f"if (RC_FREE_MASKS || {sides[loop.exit]})"):
                self._set_phis(tail, {loop.exit: sides[loop.exit]})
        else:
            again = ("" if tail.successors[0] is loop.header else "!") + self.values.scalar(
                tail.operand
            )
        with text.braces(f"if ({again})"):
            self._set_phis(tail, {loop.header: again if self._diverges(tail) else mask})
            if self._diverges(tail):
                text.line(f"{mask} = {again};")
            text.line(self._jump(self._place[loop.header]))
        if not self._diverges(tail):
            self._set_phis(tail, {loop.exit: mask})

    def _follow(self, block: Block, edges: dict[Block, str]) -> None:
        self._set_phis(block, edges)
        for successor, mask in edges.items():
            if successor in self._points:
                self.arrive(successor, mask)
                continue
            if loop := self._whole_loop(self._structure.headed_by.get(successor)):
                self.text.assign(self._mask(successor), mask)
                successor = loop.exit
            if arrivals := self._arrivals(self._place[successor]):
                self.text.line(f"{arrivals} |= {mask};")

    def _is_set_already(self, phi: Value, block: Block) -> bool:
        """Whether an edge that every lane passed by gave the same value, as with nested ifs."""
        structure, first = self._structure, self._assigned.get(phi)
        return (
            first is not None
            # Any other branch sets a phi only if it takes that edge.
            and self._diverges(first)
            and phi.incoming(first) is phi.incoming(block)
            and block not in structure.ended_by
            and structure.dominates(self._blocks[0], first)
            and structure.dominates(first, block)
            and structure.block_of[phi] in self.values.shapes.joins
            and self.values.shapes[phi].stride is None
        )

    def _set_phis(self, block: Block, edges: dict[Block, str]) -> None:
        """All at once, since one phi may be the source of another."""
        values, later = self.values, []
        is_tested = len(block.successors) == 1 and any(
            tests_mask(each, values.shapes) for each in block.body
        )
        for successor, mask in edges.items():
            for phi in successor.phis:
                source = phi.incoming(block)
                if source.op == "undef":
                    continue
                self.keep(phi, source, mask)
                if successor in self._points or self._is_set_already(phi, block):
                    continue
                # No lane has a value to lose at the first edge, unless that edge is in a loop.
                has_lanes_to_keep = phi in self._assigned or self._whole_loop(
                    self._structure.ended_by.get(block)
                )
                self._assigned.setdefault(phi, block)
                for form in values.forms(phi):
                    name, new = values.name(phi, form), values.name(source, form)
                    if (
                        has_lanes_to_keep
                        and successor in values.shapes.joins
                        and values.shapes[phi].stride is None
                    ):
                        new = values.blend(mask, source, name, is_tested)
                    following = values.declare(
                        values.type_name(phi, form), f"next_{name.split('_')[0]}"
                    )
                    self.text.assign(following, new)
                    later.append((name, following))
        for name, following in later:
            self.text.assign(name, following)
