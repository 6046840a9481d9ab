"""Writes a kernel as one function that a thread runs from start to end, on its own stack.

The usual schedule decides which threads go on, so barriers, warps and waiting loops behave as in
any other build. The C marks where each location starts, for `build` to describe.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

import attrs

from rocclr_py.compiler.emit import schedule
from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.scalar import ScalarDialect
from rocclr_py.compiler.emit.text import Text, string_literal
from rocclr_py.compiler.emit.values import Values
from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.lanes.divergence import across_vector
from rocclr_py.compiler.lanes.regions import Region
from rocclr_py.compiler.portable.form import Block, Function, Kernel, Type, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import SYNC_POINTS
from rocclr_py.compiler.targets.checked.debugging.annotate import LINE_HOOK, VARIABLE_HOOK, Frames

#: Of a thread's stack: for the C library, for recursion, and at most for each value in a frame.
_LIBRARY_BYTES = 32 << 10
_RECURSION_BYTES = 1 << 20
_BYTES_PER_VALUE = 128
_ATTRIBUTES = "__attribute__((noinline))"
_END = "rc_wait(self, RC_ENDED);"


@attrs.frozen
class Place:
    """Where one of the user's variables is, in one frame."""

    node: str
    #: As in `Frames`.
    frames: tuple[str, ...]
    #: From the address that the C variable of this place holds.
    offset: int


@attrs.define
class Marks:
    """What the numbers in a C function stand for."""

    #: For ``rc_at``: the nodes of `Frames`, and whether the line counts or only the frames do.
    locations: dict[tuple[tuple[str, ...], bool], int] = attrs.Factory(lambda: {((), False): 0})
    #: For the variables ``place0``, ``place1`` and so on.
    places: dict[Place, int] = attrs.Factory(dict)


class ThreadWriter:
    """It must see the kernel before the CPU's passes do."""

    def __init__(self, kernel: Kernel, element_sizes: Collection[int]) -> None:
        """``element_sizes`` are those of the dynamic arrays."""
        self._element_sizes = element_sizes
        #: By the name of each function in C, with its symbol in the IR.
        self.marks: dict[str, tuple[str, Marks]] = {}
        self.stack_bytes = 0
        self._places: dict[Value, Place] = {}
        for function in kernel.functions:
            self._find_places(function)

    def _find_places(self, function: Function) -> None:
        """Note each variable's address at the start, so that it can be shown before it is set."""
        first: dict[Value, None] = {}
        for value in function.values():
            if value.op == "hostcall" and value.attr == VARIABLE_HOOK:
                (pointer, node, offset), where = value.args, value.location
                assert isinstance(where, Frames)
                self._places[value] = Place(f"!{node.attr}", where.nodes, offset.attr)
                value.location = None
                if pointer.op == "local":
                    pointer.location = None
                    first |= {pointer: None, value: None}
        for block in function.blocks():
            block.body = [value for value in block.body if value not in first]
        function.entry.body[:0] = first

    def write(self, plan: schedule.Plan, includes: Collection[str]) -> str:
        text, kernel = Text(), plan.kernel
        regions = plan.regions.at
        margin = _LIBRARY_BYTES + sum(map(_frame_bytes, kernel.functions))
        self.stack_bytes = round_up(margin + _RECURSION_BYTES * bool(kernel.callees), 64)
        constants = {
            "STACK_BYTES": self.stack_bytes,
            "STACK_MARGIN": margin,
            "MOST_EXCHANGES": max(len(region.exchanges) for region in regions.values()),
            "DYNAMIC_ARRAYS": len(self._element_sizes),
        }
        for name, value in constants.items():
            text.line(f"#define {name} {value}")
        scalars = ScalarDialect(kernel.callees)
        products = schedule.write_definitions(text, plan, scalars, includes)
        for function in kernel.callees:
            name, stop = scalars.callee_name(function), " 0" * (function.result is not Type.VOID)
            with text.braces(f"{_ATTRIBUTES} {schedule.prototype(function, scalars)}"):
                text.line("struct rc_thread *const self = RC_THREAD(thread);")
                self._flow(text, scalars, name, Structure(function), {}).run(f"return{stop};")
        with text.braces(f"{_ATTRIBUTES} void rc_run_thread(struct rc_thread *given)"):
            text.line("struct rc_thread *const self = given;")
            text.line("struct rc_context *const context = self->context;")
            text.line("const u32 thread = self->index;")
            text.line("const char *const arguments = context->arguments;")
            spacing = plan.scratch_bytes_per_thread
            text.line(f"const ptr own_scratch = context->scratch + (u64)thread * {spacing};")
            self._flow(text, scalars, "rc_run_thread", plan.structure, regions).run(_END)
            text.line(_END)
        values = Values(text, scalars, plan.shapes, 1)
        _Schedule(plan, values, products, self._element_sizes).write()
        return text.render()

    def _flow(
        self,
        text: Text,
        scalars: ScalarDialect,
        name: str,
        structure: Structure,
        regions: Mapping[Block, Region],
    ) -> _ThreadFlow:
        self.marks[name] = structure.function.name, Marks()
        values = Values(text, scalars, across_vector(structure, 1), 1)
        return _ThreadFlow(values, name, regions, self.marks[name][1], self._places)


def _frame_bytes(function: Function) -> int:
    sizes = (v.attr.size + v.attr.align if v.op == "local" else 0 for v in function.values())
    return sum(_BYTES_PER_VALUE + size for size in sizes)


class _ThreadFlow(schedule.CalleeFlow):
    def __init__(
        self,
        values: Values,
        name: str,
        regions: Mapping[Block, Region],
        marks: Marks,
        places: Mapping[Value, Place],
    ) -> None:
        structure = values.shapes.structure
        super().__init__(values, structure, structure.order)
        self._name, self._regions, self._marks, self._places = name, regions, marks, places
        self._exchanges = {v: n for each in regions.values() for n, v in enumerate(each.exchanges)}
        #: The frames in which each block ends, as far as it has been written.
        self._last_frames: dict[Block, tuple[str, ...]] = {}
        self._block = structure.order[0]

    def run(self, on_stop: str) -> None:
        self.values.on_stop = on_stop
        self.text.line("RC_CALLEE_NAMES;")
        self.values.start_scope(f"_{self._name}")
        self._declarations = self.text.reserve()
        self.write("1")

    def _mark(self, frames: tuple[str, ...], has_line: bool) -> None:
        locations = self._marks.locations
        self.text.line(f"rc_at({locations.setdefault((frames, has_line), len(locations))});")
        self._last_frames[self._block] = frames

    def enter(self, block: Block) -> None:
        self._block = block
        first = next((value.location for value in block.body if value.location), None)
        if isinstance(first, Frames) and first.is_statement:
            self._mark(first.nodes, has_line=True)
        else:
            # The compiler's own code belongs to no line. Leaving the frame would end a step there.
            earlier = map(
                self._last_frames.__getitem__, self._structure.forward_predecessors(block)
            )
            self._mark(min(earlier, key=len, default=()), has_line=False)
        if (region := self._regions.get(block)) and region.index:
            for number, exchange in enumerate(region.exchanges):
                self.text.line(f"self->offers[{number}] = {self.values.scalar(exchange.args[0])};")
            self.text.line(f"rc_wait(self, {region.index});")

    def instruction(self, value: Value, mask: str) -> None:
        text, values = self.text, self.values
        if isinstance(value.location, Frames) and value.location.is_statement:
            self._mark(value.location.nodes, has_line=True)
        slot = f"RC_SLOT(((u32 (*)[MATRIX_SLOTS][WARP_SIZE])self->slots), u32, {value.attr})"
        if value in self._places:
            self._note_place(self._places[value], values.scalar(value.args[0]))
        elif value.op == "hostcall" and value.attr == LINE_HOOK:
            text.line('__asm__ volatile("nop");')
        elif value.op == "matrix_put":
            text.line(f"{slot} = {values.scalar(value.args[0])};")
        elif value.op == "matrix_get":
            text.assign(values.scalar(value), slot)
        elif value in self._exchanges:
            text.assign(values.scalar(value), self._result(value))
        elif value.op in ("assert_fail", "trap", "stack_overflow"):
            self._stop(
                values.scalars.expression(value, [*map(values.scalar, value.args)], "thread")
            )
        elif value.op not in SYNC_POINTS:
            if value.op == "call":
                self._check_stack(value)
            super().instruction(value, mask)

    def _note_place(self, place: Place, address: str) -> None:
        places = self._marks.places
        if place not in places:
            self._declarations.line(f"ptr place{places.setdefault(place, len(places))} = 0;")
        self.text.line(f"place{places[place]} = {address};")

    def _result(self, exchange: Value) -> str:
        result = f"self->results[{self._exchanges[exchange]}]"
        if exchange.op == "read_lane":
            lane = f"{self.values.scalar(exchange.args[1])} % WARP_SIZE"
            return f"((u32 *){result})[thread / WARP_SIZE * WARP_SIZE + {lane}]"
        if exchange.op == "ballot":
            return f"((u64 *){result})[thread / WARP_SIZE]"
        return f"*(u32 *){result}"

    def _stop(self, report: str, condition: str = "") -> None:
        """Raise a signal, at which a debugger stops. The device then gives the reported fault."""
        with self.text.braces(condition):
            self.text.line(f"{report};")
            self.text.line("RC_ILLEGAL_INSTRUCTION;")

    def _check_stack(self, call: Value) -> None:
        place = call.location
        claim = f"recursion fits in the {_RECURSION_BYTES >> 20} MiB that the option debug gives it"
        where = f"{string_literal(place.file)}, {place.line}" if place else '"", 0'
        self._stop(
            f'rc_stop(context, RC_ASSERT, thread, "{claim}", {where})',
            "if ((ptr)__builtin_frame_address(0) < RC_STACK(thread) + STACK_MARGIN)",
        )


class _Schedule(schedule.Schedule):
    """Resumes a thread where the usual schedule has the region's code."""

    def __init__(
        self,
        plan: schedule.Plan,
        values: Values,
        products: Products,
        element_sizes: Collection[int],
    ) -> None:
        super().__init__(plan, values, products)
        self._element_sizes = element_sizes

    def write_chunk(self, region: Region, mask: str, fetched: Mapping[Value, str]) -> None:
        text = self.text
        if not region.index:
            with text.braces("if (!thread)"):
                text.line("RC_PREPARE_STACKS;")
                text.line("rc_launch.globals = globals;")
                for index, size in enumerate(self._element_sizes):
                    text.line(
                        f"rc_launch.lengths[{index}] = context->dynamic_shared_bytes / {size};"
                    )
            text.line("rc_start_thread(context, thread, block_id);")
        text.line("struct rc_thread *const self = RC_THREAD(thread);")
        if self.products:
            text.line("self->slots = slots;")
        for number, exchange in enumerate(region.exchanges):
            results = {"ballot": "ballots", "count_in_block": "&votes"}
            result = results.get(exchange.op, f"offered{self.values.number(exchange)}")
            text.line(f"self->results[{number}] = {result};")
        text.line("const u32 reached = rc_resume(self);")
        text.line("if (context->status) return context->status;")
        for point in self.successors(region):
            with text.braces(f"if (reached == {point.index})"):
                for number, exchange in enumerate(point.exchanges):
                    offers = self.offers(exchange)
                    array = f"RC_UNPADDED({offers})" if exchange.op == "read_lane" else offers
                    text.line(f"{array}[chunk] = self->offers[{number}];", offers)
                self.note_arrival(point, mask)
