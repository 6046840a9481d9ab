"""Turns a recursive call into a loop over an explicit stack, so that it may hold sync points.

As on a GPU, a warp has one stack pointer. It makes a call if any of its lanes does, and the other
lanes wait in their frame until that call returns.

Each function is cut at its calls into *segments*, and a lane's *place* is the segment that it wants
next, with the stack pointer of its frame. The loop offers each segment, in program order, to the
lanes whose frame is on top. It starts over after a call, a return, or an iteration of a loop that
holds a call. Values that outlive a segment are spilled to the frame.

Lanes can also run *apart*, each with its own stack pointer. Then none waits for another's call, and
a waiting loop makes one attempt in each round.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import attrs

from rocclr_py.compiler.ir.types import Integer, round_up
from rocclr_py.compiler.lanes.waiting import waiting_loops
from rocclr_py.compiler.portable import memory
from rocclr_py.compiler.portable.builder import Builder, remove_unused, split_block
from rocclr_py.compiler.portable.form import (
    Access,
    Block,
    Function,
    Space,
    Type,
    Value,
    Variable,
    const,
)
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import BLOCK_SYNC_POINTS, PURE
from rocclr_py.compiler.portable.verifier import compiler_pass

#: The stack pointer counts in these bytes, and takes the low bits of a place.
_STACK_UNIT, _POINTER_BITS = 16, 16
_SLOT = Access(Space.LOCAL, align=4)
#: Below the first frame lies the latest result.
_RESULT_BYTES = 16
#: The key of the slot that holds the place to return to.
_RETURN = "return"


def _slot_type(type: Type) -> Type:
    """Whole words let the CPU put the slots of all lanes side by side."""
    return Type.I32 if type.bits < Type.I32.bits else type


def _is_repeatable(value: Value) -> bool:
    """Whether each segment can make it again, so that it needs no slot."""
    return value.op in PURE and not value.args


class _Segments:
    """A function's segments, and the layout of its frame."""

    def __init__(self, function: Function, members: Collection[Function], apart: bool) -> None:
        #: The calls of ``members``, each of which is a block and a segment by itself.
        self.calls: dict[Block, Value] = {}
        for block in function.blocks():
            for call in reversed(_calls(block, members)):
                own = split_block(block, block.body.index(call))
                own.successors, own.operand = [split_block(own, 1)], None
                block.successors, block.operand = [own], None
                self.calls[own] = call
        self.structure = structure = Structure(function)
        cuts = {*self.calls, *(loop.header for loop in waiting_loops(structure) if apart)}
        #: Those whose every iteration starts the outer loop over.
        self.loops = {loop for loop in structure.loops if not loop.blocks.isdisjoint(cuts)}
        starts = {*self.calls, *(block.successors[0] for block in self.calls)}
        starts |= {end for loop in self.loops for end in (loop.header, loop.exit)}
        #: For each block, the first block of its segment.
        self.start_of: dict[Block, Block] = {}
        #: Each segment's blocks, by the first.
        self.blocks: dict[Block, list[Block]] = defaultdict(list)
        for block in structure.order:
            earlier = {self.start_of[each] for each in structure.forward_predecessors(block)}
            start = block if block in starts or len(earlier) != 1 else earlier.pop()
            self.start_of[block] = start
            self.blocks[start].append(block)
        self._lay_out_frame()

    def _lay_out_frame(self) -> None:
        spilled = [each for start in self.blocks for each in (*start.phis, *self.inputs(start))]
        types: dict[object, Type] = {_RETURN: Type.I32}
        types |= enumerate(self.structure.function.parameters)
        types |= {value: value.type for value in spilled if not _is_repeatable(value)}
        #: How far below the stack pointer each slot and each local starts.
        self.slots: dict[object, int] = {}
        self.locals: dict[Variable, int] = {}
        slots_end = locals_end = 0
        for key, type in types.items():
            slots_end = self.slots[key] = slots_end + _slot_type(type).size
        for each in (value.attr for value in self.structure.block_of if value.op == "local"):
            locals_end = self.locals[each] = round_up(locals_end + each.size, each.align)
        self.frame_bytes = max(slots_end, locals_end)

    def inputs(self, start: Block) -> list[Value]:
        """What a segment uses of earlier ones."""
        used: list[Value] = []
        for block in self.blocks[start]:
            used += (arg for value in block.body for arg in value.args)
            used += [block.operand] if block.operand else []
            used += (phi.incoming(block) for each in block.successors for phi in each.phis)
        homes = self.structure.block_of
        return [
            value
            for value in dict.fromkeys(used)
            if not value.is_literal and self.start_of[homes[value]] is not start
        ]


def _calls(block: Block, members: Collection[Function]) -> list[Value]:
    return [value for value in block.body if value.op == "call" and value.attr in members]


@attrs.frozen
class _Stack:
    """Slots and locals have a variable each, since only the addresses of locals escape."""

    slots: Value
    locals: Value
    #: The alignment of every frame.
    align: int
    capacity: int


@compiler_pass
def expand_calls(
    function: Function, members: Sequence[Function], stack_bytes: int, apart: bool
) -> None:
    """Replace each call of ``members``, which must include their own callers, with a loop."""
    segments = {each: _Segments(each, members, apart) for each in members}
    align = max([_STACK_UNIT, *(v.align for each in segments.values() for v in each.locals)])
    # The spare bytes keep the threads' stacks from all falling in one set of a cache.
    variable = Variable("the call stack", stack_bytes + 64, align, Space.LOCAL)
    bases = [Value("local", Type.PTR, attr=attrs.evolve(variable)) for _ in range(2)]
    function.entry.body[:0] = bases
    stack = _Stack(bases[0], bases[1], align, stack_bytes)
    for block in function.blocks():
        for call in reversed(_calls(block, members)):
            rest = split_block(block, block.body.index(call) + 1)
            block.operand = None
            _Loop(block, block.body.pop(), segments, stack, apart).build(rest)
    remove_unused(function)


class _Loop:
    """Builds the loop for one call that the kernel makes."""

    def __init__(
        self,
        block: Block,
        call: Value,
        segments: dict[Function, _Segments],
        stack: _Stack,
        apart: bool,
    ) -> None:
        self._call, self._stack, self._apart = call, stack, apart
        self._build = Builder(block)
        self._build.location = call.location
        reached = [call.attr]
        for function in reached:
            callees = dict.fromkeys(each.attr for each in segments[function].calls.values())
            reached += [each for each in callees if each not in reached]
        self._segments = {function: segments[function] for function in reached}
        starts = (start for each in self._segments.values() for start in each.blocks)
        self._numbers = {start: number for number, start in enumerate(starts, 1)}
        self._tail = Block()
        self._next_top, self._next_place = (self._tail.add_phi(Type.I32) for _ in range(2))

    def build(self, rest: Block) -> None:
        build, call, header = self._build, self._call, Block()
        self._top = bottom = const(
            Type.I32, round_up(_RESULT_BYTES, self._stack.align) // _STACK_UNIT
        )
        first = self._push(call.attr, call.args, bottom), self._above(call.attr)
        self._place, self._top = phis = [header.add_phi(Type.I32) for _ in first]
        for phi, initial, later in zip(
            phis, first, (self._next_place, self._next_top), strict=True
        ):
            phi.add_incoming(build.block, initial)
            phi.add_incoming(self._tail, later)
        build.jump(header)
        build.block = header
        header.ends_by_itself = not any(self._reasons_to_wait())
        if not header.ends_by_itself:
            build.emit("join", Type.VOID)
        for segments in self._segments.values():
            for start in segments.blocks:
                self._offer(segments, start)
        self._start_over(self._top)
        build.jump(self._tail)
        build.block = self._tail
        build.branch(build.binary("ne", self._next_top, bottom), header, rest)
        if call.type is not Type.VOID:
            # The call becomes a copy of its result, for the sake of its users.
            build.block = Block()
            result = self._load(self._stack.slots, call.type)
            call.op, call.args, call.attr = "select", [const(Type.BOOL, 1), result, result], None
            rest.body[:0] = [*build.block.body, call]

    def _reasons_to_wait(self) -> Iterator[bool]:
        """Warps may reach a barrier after different numbers of calls, and must then wait there."""
        for each in self._segments.values():
            yield not each.loops.isdisjoint(waiting_loops(each.structure))
            yield any(value.op in BLOCK_SYNC_POINTS for value in each.structure.block_of)

    def _frame_units(self, function: Function) -> int:
        return round_up(self._segments[function].frame_bytes, self._stack.align) // _STACK_UNIT

    def _above(self, callee: Function) -> Value:
        """The stack pointer during a call."""
        return self._build.binary("add", self._top, self._frame_units(callee))

    def _place_of(self, start: Block, top: Value) -> Value:
        return self._build.binary("add", top, self._numbers[start] << _POINTER_BITS)

    def _address(self, base: Value, top: Value, below: int) -> Value:
        build = self._build
        end = build.binary("mul", build.resize(top, Type.I64), _STACK_UNIT)
        return build.offset(build.offset(base, end), -below)

    def _slot(self, segments: _Segments, key: object, top: Value | None = None) -> Value:
        return self._address(self._stack.slots, top or self._top, segments.slots[key])

    def _load(self, address: Value, type: Type) -> Value:
        build = self._build
        if type is Type.I128:
            return memory.load(build, Integer(type.bits), address, _SLOT)[0]
        return build.resize(build.emit("load", _slot_type(type), address, attr=_SLOT), type)

    def _store(self, address: Value, value: Value) -> None:
        build = self._build
        if value.type is Type.I128:
            memory.store(build, Integer(value.type.bits), address, [value], _SLOT)
            return
        word = build.resize(value, _slot_type(value.type))
        build.emit("store", Type.VOID, address, word, attr=_SLOT)

    def _push(self, callee: Function, args: Sequence[Value], return_place: Value) -> Value:
        """Fill a new frame, and give the place at which the callee starts."""
        build, top, full, room = self._build, self._above(callee), Block(), Block()
        build.branch(build.binary("ule", top, self._stack.capacity // _STACK_UNIT), room, full)
        build.block = full
        build.emit("stack_overflow", Type.VOID, attr=self._stack.capacity)
        build.jump(room)
        build.block = room
        for key, value in ((_RETURN, return_place), *enumerate(args)):
            self._store(self._slot(self._segments[callee], key, top), value)
        return self._place_of(callee.entry, top)

    def _start_over(self, top: Value) -> None:
        self._next_top.add_incoming(self._build.block, top)
        self._next_place.add_incoming(self._build.block, self._place)

    def _offer(self, segments: _Segments, start: Block) -> None:
        """Run a segment for the lanes that want it, and then move the warp as they have moved."""
        build, inside, after = self._build, Block(), Block()
        build.location = self._call.location
        wanted = build.binary("eq", self._place, self._place_of(start, self._top))
        build.branch(wanted, inside, after)
        place = after.add_phi(Type.I32)
        place.add_incoming(build.block, self._place)
        build.block = inside
        for target in self._copy(segments, start):
            place.add_incoming(build.block, target)
            build.jump(after)
        build.block, build.location, self._place = after, self._call.location, place

        last = segments.blocks[start][-1]
        if call := segments.calls.get(last):
            top = self._above(call.attr)
        elif not last.successors:
            top = build.binary("sub", self._top, self._frame_units(segments.structure.function))
        elif (loop := segments.structure.ended_by.get(last)) in segments.loops:
            top = self._top
            wanted = build.binary("eq", place, self._place_of(loop.header, top))
        else:
            return
        self._start_over(top)
        if not self._apart:
            wanted = build.binary("ne", build.emit("ballot", Type.I64, wanted), 0)
        build.branch(wanted, self._tail, Block())
        build.block = build.block.successors[1]

    def _copy(self, segments: _Segments, start: Block) -> Iterator[Value]:
        """Copy a segment. At the end of each way out of it, yield the place that it leads to."""
        build, blocks = self._build, segments.blocks[start]
        copies = {block: Block() for block in blocks}
        new = {each: self._fetch(segments, each) for each in (*start.phis, *segments.inputs(start))}
        for source in segments.structure.predecessors[start]:
            if (call := segments.calls.get(source)) and call in segments.slots:
                new[call] = self._load(self._stack.slots, call.type)
                self._store(self._slot(segments, call), new[call])
        build.jump(copies[start])
        for block in blocks[1:]:
            new |= {phi: copies[block].add_phi(phi.type) for phi in block.phis}
        for block in blocks:
            build.block = copies[block]
            if call := segments.calls.get(block):
                self._locate(call)
                back = self._place_of(block.successors[0], self._top)
                yield self._push(call.attr, [new.get(arg, arg) for arg in call.args], back)
                return
            for value in block.body if block is start else block.phis + block.body:
                if value.op != "phi":
                    new[value] = self._repeat(segments, value, [new.get(a, a) for a in value.args])
                if value in segments.slots:
                    self._store(self._slot(segments, value), new[value])
            operand = block.operand and new.get(block.operand, block.operand)
            if not block.successors:
                if operand:
                    self._store(self._stack.slots, operand)
                yield self._load(self._slot(segments, _RETURN), Type.I32)
                return
            copies[block].operand = operand
            for successor in block.successors:
                passed = {phi: phi.incoming(block) for phi in successor.phis}
                if successor in copies and successor is not start:
                    copies[block].successors.append(copies[successor])
                    for phi, value in passed.items():
                        new[phi].add_incoming(copies[block], new.get(value, value))
                    continue
                build.block = Block()
                copies[block].successors.append(build.block)
                for phi, value in passed.items():
                    self._store(self._slot(segments, phi), new.get(value, value))
                yield self._place_of(successor, self._top)

    def _locate(self, value: Value) -> None:
        self._build.location = value.location and value.location.called_from(self._call.location)

    def _fetch(self, segments: _Segments, value: Value) -> Value:
        if _is_repeatable(value):
            return self._repeat(segments, value, [])
        return self._load(self._slot(segments, value), value.type)

    def _repeat(self, segments: _Segments, value: Value, args: list[Value]) -> Value:
        self._locate(value)
        if value.op == "parameter":
            return self._load(self._slot(segments, value.attr), value.type)
        if value.op == "local":
            return self._address(self._stack.locals, self._top, segments.locals[value.attr])
        copy = attrs.evolve(value, args=args, location=self._build.location)
        self._build.block.body.append(copy)
        return copy
