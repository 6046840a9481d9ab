"""Writes a kernel for the CPU: one host thread runs each region for all of a block's threads.

It takes them a *chunk* at a time: a vector's worth, or one thread in the scalar dialect.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Collection, Mapping

import attrs

from rocclr_py.compiler.emit.flow import Flow
from rocclr_py.compiler.emit.full_vectors import runs_to_copy
from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.memos import Memos
from rocclr_py.compiler.emit.outlining import Outliner
from rocclr_py.compiler.emit.scalar import ScalarDialect
from rocclr_py.compiler.emit.subroutines import CallingValues, write_subroutines
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.emit.values import Form, Values
from rocclr_py.compiler.lanes.divergence import Divergence, across_vector, across_warp
from rocclr_py.compiler.lanes.idle_threads import IdleThreads
from rocclr_py.compiler.lanes.regions import Region, Regions
from rocclr_py.compiler.lanes.shuffles import is_butterfly
from rocclr_py.compiler.lanes.storage import Storage
from rocclr_py.compiler.lanes.waiting import Precedence, runs_of
from rocclr_py.compiler.portable.form import Block, Function, Kernel, Type, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import BLOCK_SYNC_POINTS, SYNC_POINTS

#: In a kernel with more regions, each becomes a function.
_MOST_INLINED_REGIONS = 56


@attrs.frozen
class Plan:
    """An analysed kernel."""

    kernel: Kernel
    structure: Structure
    shapes: Divergence
    #: The shapes of each subroutine's values.
    subroutines: list[Divergence]
    regions: Regions
    lanes: int
    #: None where the launch decides.
    threads: int | None
    scratch_bytes_per_thread: int
    #: Whether to call, and not inline, the code for irregular accesses.
    compact: bool


def write_kernel(plan: Plan, includes: Collection[str] = ()) -> str:
    """The C file. ``includes`` are headers that define the kernel's hostcalls."""
    text, scalars = Text(), ScalarDialect(plan.kernel.callees)
    products = write_definitions(text, plan, scalars, includes)
    for index, function in enumerate(plan.kernel.callees):
        _write_callee(text, function, scalars, f"_f{index}")
    subroutines = write_subroutines(text, scalars, plan.subroutines)
    Schedule(plan, CallingValues(text, scalars, plan.shapes, subroutines), products).write()
    return text.render()


def write_definitions(
    text: Text, plan: Plan, scalars: ScalarDialect, includes: Collection[str]
) -> Products:
    """What comes before the kernel's own functions."""
    kernel = plan.kernel
    threads = plan.threads or "(context->block[0] * context->block[1] * context->block[2])"
    static = max((each.offset + each.size for each in kernel.shared), default=0)
    settings = {"LANES": plan.lanes, "WARP_SIZE": kernel.warp_size}
    constants = {
        "THREADS": threads,
        "MOST_THREADS": plan.threads or 1024,
        "SHARED_BYTES": f"({static} + context->dynamic_shared_bytes)",
        "SCRATCH_BYTES": f"({plan.scratch_bytes_per_thread}ull * CHUNKS * LANES)",
    }
    if any(value.op in ("call", "hostcall", "print") for value in kernel.values()):
        settings["RC_CALLS_OUT"] = 1
    if any(value.type is Type.I128 for value in kernel.values()):
        settings["RC_WIDE_INTEGERS"] = 1
    for each in kernel.values():
        if each.op == "math":
            settings[f"RC_MATH_{each.args[0].type.tag}"] = 1
    if plan.regions.turns:
        constants["RC_MAY_WAIT"] = 1
    if plan.compact:
        settings["RC_MANY_IRREGULAR"] = 1
    products = Products(kernel.function)
    if products:
        constants["MATRIX_SLOTS"] = products.slots
    # Up to the first header, the text is precompiled, so it says nothing of this kernel alone.
    for name, setting in sorted(settings.items()):
        text.line(f"#define {name} {setting}")
    text.line(f'#include "{"vector.h" if plan.lanes > 1 else "scalar.h"}"')
    for name, value in constants.items():
        text.line(f"#define {name} {value}")
    headers = ["schedule.h", "deferred_atomics.h", *["matrix.h"] * bool(products)]
    for header in (*headers, *includes):
        text.line(f'#include "{header}"')
    for line in products.definitions():
        text.line(line)

    for function in kernel.callees:
        text.line(f"{prototype(function, scalars)};")
    return products


def prototype(function: Function, scalars: ScalarDialect) -> str:
    own = (f"{type.tag} parameter{index}" for index, type in enumerate(function.parameters))
    parameters = ", ".join(["struct rc_context *context", "u32 thread", *own])
    return f"static {function.result.tag} {scalars.callee_name(function)}({parameters})"


def _write_callee(text: Text, function: Function, scalars: ScalarDialect, suffix: str) -> None:
    """A recursive function, which runs one thread at a time on the host's own stack."""
    structure = Structure(function)
    values = Values(text, scalars, across_vector(structure, 1), 1)
    values.on_stop = "return;" if function.result.bits == 0 else "return 0;"
    with text.braces(prototype(function, scalars)):
        text.line("RC_CALLEE_NAMES;")
        values.start_scope(suffix)
        CalleeFlow(values, structure, structure.order).write("1")


class CalleeFlow(Flow):
    """A function whose locals lie on the host's stack."""

    def instruction(self, value: Value, mask: str) -> None:
        if value.op != "local":
            super().instruction(value, mask)
            return
        name, variable = f"local{self.values.number(value)}", value.attr
        self.text.line(f"_Alignas({variable.align}) char {name}[{variable.size}];")
        self.text.assign(self.values.scalar(value), name)


def _pending(region: Region) -> str:
    """The variable that tells whether threads wait at a point; where it matters, of which warps."""
    return f"warps[{region.index}]" if region.per_warp else f"*pending{region.index}"


class Schedule:
    """Writes the function that takes a block's threads from point to point."""

    def __init__(self, plan: Plan, values: Values, products: Products) -> None:
        self.plan = plan
        self.products = products
        self.values = values
        self.text = values.text
        self.regions = plan.regions
        vectors = [each for each in plan.regions.kept if plan.shapes[each].stride is None]
        self.storage = Storage(plan.structure, plan.regions, vectors)
        self.memos = Memos(values)
        self._outliner = Outliner(self.text)

    @functools.cached_property
    def _across_warp(self) -> Divergence:
        return across_warp(self.plan.structure, self.plan.kernel.warp_size)

    @functools.cached_property
    def _precedence(self) -> Precedence:
        # Lanes of one vector that passed each other would no longer agree on its uniform values.
        return Precedence(self.plan.structure, passes_locks=self.plan.lanes == 1)

    @functools.cached_property
    def copied(self) -> dict[Value, list[Value]]:
        plan, masked = self.plan, set(self.plan.shapes.partial)
        for region in self.regions.at.values():
            if not region.convergent or not plan.threads or plan.threads % plan.lanes:
                masked.update(region.blocks)
        return runs_to_copy(plan.shapes, masked)

    def _has_whole_warps(self, region: Region) -> bool:
        """Whether each warp is full, and runs an exchange's region with all its threads or none."""
        threads, sync = self.plan.threads, region.sync
        if not (sync and sync.op in ("read_lane", "matrix_multiply")) or region.per_warp:
            return False
        if not threads or threads % self.plan.kernel.warp_size:
            return False
        return region.convergent or region.start not in self._across_warp.partial

    def write(self) -> None:
        text, regions = self.text, list(self.regions.at.values())
        with text.braces("RC_KERNEL"):
            text.line("RC_KERNEL_NAMES;")
            deferred = (each for each in self.plan.kernel.values() if each.op == "deferred_add")
            for tag in sorted({each.args[1].type.tag for each in deferred}):
                text.line(f"RC_DECLARE_SUMS({tag});")
            if self.regions.turns:
                text.line(f"RC_WAITING_NAMES({len(regions)});")
                for name, extents in (("warps", "[]"), ("turns", "[]"), ("admitted", "")):
                    self._outliner.share("u32", name, extents)
            if self.products:
                text.line("RC_MATRIX_NAMES;")
                self._outliner.share("u32", "slots", "[][MATRIX_SLOTS][WARP_SIZE]")
            for value in self.regions.kept:
                if self.storage.owner(value) is value:
                    self._declare_kept(value)
            self.memos.declare(self._declare)
            for region in regions[1:]:
                self._declare_point(region)
            with text.braces("RC_FOR_BLOCKS"):
                self._fill_shared_memory()
                self._write_region(regions[0])
                for region in regions[1:]:
                    text.line(f"point{region.index}:")
                    with text.braces(f"if ({self._condition(region)})"):
                        self._write_region(region)
                if self.regions.turns:
                    text.line("if (RC_NEEDS_ANOTHER_PASS) goto point1;")
            text.line("return RC_OK;")
        self._outliner.finish()

    def _declare(self, type_name: str, name: str, length: str, rest: str = "") -> None:
        """What regions share is an array, if only of one element, so that they can be outlined."""
        self.text.line(f"{type_name} {name}[{length}]{rest};", name)
        self._outliner.share(type_name, name, "[]")

    def _declare_point(self, region: Region) -> None:
        if not region.per_warp:
            self._declare("bool", f"pending{region.index}", "1", " = {}")
        if not region.convergent:
            self._declare("mask", f"waiting{region.index}", "MOST_CHUNKS", " = {}")
        for value in region.exchanges:
            if value.op == "read_lane":
                self._declare("u32", self.offers(value), "PADDED_THREADS", " RC_VECTOR_ALIGNED")
            else:
                self._declare("mask", self.offers(value), "MOST_CHUNKS")

    def offers(self, exchange: Value) -> str:
        """The array in which threads leave what a warp operation takes from each of them."""
        return f"offers{self.values.number(exchange)}"

    def _fill_shared_memory(self) -> None:
        kernel = self.plan.kernel
        if kernel.static_shared_bytes:
            self.text.line(f"rc_fill_shared(shared, {kernel.static_shared_bytes});")
        for offset in {each.offset for each in kernel.shared if each.is_dynamic}:
            self.text.line(f"rc_fill_shared(shared + {offset}, context->dynamic_shared_bytes);")

    def kept(self, value: Value, form: Form) -> tuple[str, str]:
        """The variable in which a value waits for a later region, and this chunk's part of it."""
        value = self.storage.owner(value)
        name = f"kept_{form.value}{self.values.number(value)}"
        return name, f"{name}[{0 if self.regions.is_shared_by_block(value) else 'chunk'}]"

    def _declare_kept(self, value: Value) -> None:
        for form in self.values.forms(value):
            extent = ("1", " = {}") if self.regions.is_shared_by_block(value) else ("MOST_CHUNKS",)
            self._declare(self.values.type_name(value, form), self.kept(value, form)[0], *extent)

    def _write_region(self, region: Region) -> None:
        text = self.text
        # The sums of deferred additions belong to the kernel's own function.
        is_outlined = len(self.regions.at) > _MOST_INLINED_REGIONS and not any(
            value.op == "deferred_add" for block in region.blocks for value in block.body
        )
        with self._outliner.section() if is_outlined else contextlib.nullcontext():
            self._run_chunks(region)
        for earlier in self.successors(region):
            if earlier.index > region.index:
                continue
            if earlier.start in self.regions.turns:
                text.line(f"if ({_pending(earlier)}) RC_END_TURN({earlier.index});")
            else:
                text.line(f"if ({_pending(earlier)}) goto point{earlier.index};")

    def _run_chunks(self, region: Region) -> None:
        text, values, index = self.text, self.values, region.index
        lanes = "0" if region.convergent else f"waiting{index}"
        if region.per_warp:
            text.line(f"{_pending(region)} &= ~admitted;")
        elif index:
            text.line(f"{_pending(region)} = 0;")
        for header in self.regions.turns:
            if region.start is self.plan.structure.headed_by[header].exit:
                text.line(f"turns[{self.regions.at[header].index}] = 0;")
        self._collect(region, lanes)
        # Earlier chunks may store the next iteration's values before later ones read these.
        fetched = {}
        for value in region.inputs:
            if value in self.regions.kept and self.regions.is_shared_by_block(value):
                fetched[value] = name = f"fetched{values.number(value)}_{index}"
                text.line(
                    f"const {value.type.tag} {name} = {self.kept(value, Form.SCALAR)[1]};", name
                )

        with text.braces("RC_FOR_CHUNKS_OF(admitted)" if region.per_warp else "RC_FOR_CHUNKS"):
            mask = f"lanes{index}"
            if not region.convergent:
                text.line(f"if (!{lanes}[chunk]) continue;")
            whole = region.convergent or self._has_whole_warps(region)
            text.line(
                f"const mask {mask} = {'RC_ALL_THREADS' if whole else f'{lanes}[chunk]'};", mask
            )
            if not region.convergent:
                text.line(f"{lanes}[chunk] &= ~{mask};")
            self.write_chunk(region, mask, fetched)

    def write_chunk(self, region: Region, mask: str, fetched: Mapping[Value, str]) -> None:
        """Run a region for the lanes of ``mask``. ``fetched`` names the inputs that all share."""
        text, values, index = self.text, self.values, region.index
        # Without a second region, no chunk's local arrays outlive its turn.
        spacing = self.plan.scratch_bytes_per_thread if len(self.regions.at) > 1 else 0
        text.line(f"const ptr own_scratch = scratch + (u64)thread * {spacing};")
        values.start_scope(f"_{index}")
        for value in region.inputs:
            if value not in self.regions.kept:
                values.write(value, mask)
                continue
            for form in values.forms(value):
                text.assign(
                    values.name(value, form),
                    fetched.get(value) or self.kept(value, form)[1],
                )
            values.derive(value)
        _RegionFlow(self, region).write(mask)

    def note_arrival(self, region: Region, mask: str) -> None:
        if not region.convergent:
            self.text.line(f"waiting{region.index}[chunk] |= {mask};")
        arrived = f"(u32)({mask} != 0) << thread / WARP_SIZE" if region.per_warp else f"{mask} != 0"
        self.text.line(f"{_pending(region)} |= {arrived};")

    def successors(self, region: Region) -> list[Region]:
        reached = {each for block in region.blocks for each in block.successors}
        regions = (self.regions.at[each] for each in reached if each in self.regions.at)
        return sorted(regions, key=lambda each: each.index)

    def _condition(self, region: Region) -> str:
        """Whether a region is to run now."""
        tests = [_pending(region)]
        if self.regions.turns and region.sync and region.sync.op in BLOCK_SYNC_POINTS:
            tests.append("!apart")
        if region.per_warp:
            tests.append(f"(admitted = {tests[0]} & ~({self._held(region)}))")
        return " && ".join(tests)

    def _held(self, region: Region) -> str:
        """The warps that have lanes which must come to a point before any goes on from it."""
        points = (self.regions.at.get(block) for block in self._precedence.before(region.start))
        runs = runs_of(point.index for point in points if point and point.per_warp)
        warps = " | ".join(f"rc_warps_at(warps, {run.start}, {run.stop})" for run in runs)
        return f"apart ? {warps} : 0" if warps else "0"

    def _collect(self, region: Region, lanes: str) -> None:
        """Do the part of a sync point that concerns the whole block."""
        text = self.text
        match region.sync and region.sync.op:
            case "sync_grid":
                text.line("context->sync_grid(context);")
            case "ballot" | "count_in_block":
                offers = self.offers(region.exchanges[0])
                text.line("u64 ballots[MOST_WARPS];")
                text.line(f"const u32 votes = rc_count_votes(ballots, {offers}, {lanes}, THREADS);")
            case "matrix_multiply":
                assert region.sync
                batch, warps = region.sync.attr, "admitted" if region.per_warp else "~0u"
                steps = "".join(f"{{{step}}}, " for step in self.products.steps(batch))
                text.line(f"static const struct rc_step steps[] = {{{steps}{{}}}};")
                who = f"{warps}, {lanes}, THREADS"
                text.line(f"rc_multiply_batch(slots, steps, {batch.slots}, {who});")
            case "read_lane":
                is_stable = self._has_whole_warps(region) and region not in self.successors(region)
                for value in region.exchanges:
                    name = f"offered{self.values.number(value)}"
                    offers = f"RC_UNPADDED({self.offers(value)})"
                    if is_stable:
                        text.line(f"const u32 *const {name} = {offers};", name)
                    else:
                        text.line(f"RC_COPY_ACTIVE({name}, {offers}, {lanes});", name)


class _RegionFlow(Flow):
    def __init__(self, schedule: Schedule, region: Region) -> None:
        self._schedule = schedule
        self._idle = IdleThreads(schedule.regions, region)
        super().__init__(
            schedule.values, schedule.plan.structure, region.blocks, schedule.regions.at
        )
        self.copied = schedule.copied

    def write(self, mask: str) -> None:
        super().write(mask)
        if self._idle.may_stop:
            self.text.line(f"if (!{self._is_busy}) break;")

    @property
    def _is_busy(self) -> str:
        return self.values.declare("bool", "busy", " = false")

    def leave(self, block: Block) -> None:
        idle, values = self._idle, self.values
        if idle.may_stop and block in idle.working:
            self.text.line(f"{self._is_busy} = true;")
        elif idle.may_stop and block in idle.guards:
            test, outcome = idle.guards[block]
            is_uniform = values.shapes[test].is_uniform
            in_first = values.scalar(test) if is_uniform else f"({values.vector(test)} & 1)"
            self.text.line(f"{self._is_busy} |= {'' if outcome else '!'}{in_first};")

    def _store(self, target: str, value: Value, form: Form, mask: str, serves: str | None) -> None:
        new = self.values.name(value, form)
        if form is not Form.VECTOR:
            # With no lane on its edge, a chunk may never have computed the value.
            line = f"if ({mask}) {target} = {new};"
        elif value.type is Type.BOOL:
            line = f"{target} = {self.values.vectors.select(mask, new, target, value.type)};"
        else:
            line = f"RC_MERGE({target}, {mask}, {new});"
        self.text.line(line, serves)

    def keep(self, value: Value, source: Value, mask: str) -> None:
        if value in self._schedule.regions.kept and not self._is_in_place(value, source):
            for form in self.values.forms(value):
                name, own = self._schedule.kept(value, form)
                self._store(own, source, form, mask, name)

    def _is_in_place(self, value: Value, source: Value) -> bool:
        """Whether a phi's slot still holds the source, as this region fetched it from there."""
        storage, structure = self._schedule.storage, self._structure
        return (
            source is not value
            and storage.owner(source) is storage.owner(value)
            and self._whole_loop(structure.innermost.get(structure.block_of[value])) is None
        )

    def _offer(self, exchange: Value, mask: str) -> None:
        form, tag = (Form.VECTOR, "vu32") if self.values.lanes > 1 else (Form.SCALAR, "u32")
        offers = self._schedule.offers(exchange)
        array = f"(({tag} *)RC_UNPADDED({offers}))" if exchange.op == "read_lane" else offers
        self._store(f"{array}[chunk]", exchange.args[0], form, mask, offers)

    def arrive(self, point: Block, mask: str) -> None:
        region = self._schedule.regions.at[point]
        for exchange in region.exchanges:
            self._offer(exchange, mask)
        self._schedule.note_arrival(region, mask)

    def instruction(self, value: Value, mask: str) -> None:
        values = self.values
        if value.op in ("matrix_put", "matrix_get"):
            self._slot(value, mask)
        elif value.op == "math" and value in self._schedule.memos.calls:
            self._schedule.memos.write(value)
        elif value.op not in SYNC_POINTS:
            values.write(value, mask)
        elif value.op == "read_lane":
            self._read_lane(value)
        elif value.args:
            result = "ballots[thread / WARP_SIZE]" if value.op == "ballot" else "votes"
            self.text.assign(values.scalar(value), result)
            values.derive(value)

    def _slot(self, value: Value, mask: str) -> None:
        values = self.values
        form, tag = (Form.VECTOR, "vu32") if values.lanes > 1 else (Form.SCALAR, "u32")
        slot = f"RC_SLOT(slots, {tag}, {value.attr})"
        if value.op == "matrix_put":
            self._store(slot, value.args[0], form, mask, None)
        else:
            self.text.assign(values.name(value, form), slot)

    def _read_lane(self, value: Value) -> None:
        values, lane = self.values, value.args[1]
        warp = f"offered{values.number(value)} + thread / WARP_SIZE * WARP_SIZE"
        stride = values.shapes[lane].stride
        if stride == 0:
            self.text.assign(values.scalar(value), f"({warp})[{values.scalar(lane)} % WARP_SIZE]")
            values.derive(value)
        elif stride == 1:
            self.text.assign(
                values.vector(value), f"rc_read_lanes_from({warp}, {values.scalar(lane)})"
            )
        elif is_butterfly(lane, values.shapes) and lane not in self._schedule.regions.kept:
            own, bits = values.scalar(lane.args[0]), lane.args[1].attr
            vector = f"rc_read_lanes_from({warp}, {own} ^ {bits - bits % values.lanes}u)"
            places = ", ".join(str(each ^ bits % values.lanes) for each in range(values.lanes))
            self.text.assign(
                values.vector(value), f"__builtin_shufflevector({vector}, (vu32)0, {places})"
            )
        else:
            self.text.assign(values.vector(value), f"rc_read_lanes({warp}, {values.vector(lane)})")
