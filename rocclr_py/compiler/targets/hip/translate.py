"""Writes a kernel's functions and their control flow.

Control flow is plain jumps, unless lanes can drift apart and only some may reach a warp operation.
Then every lane visits every *stop* in program order: the sync points, and the ends of loops that
hold one. A lane notes in ``place`` the block that it wants next, and skips the code before it. So
each warp operation involves exactly the lanes that it would on AMD. Waiting loops take `turns`.
"""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from rocclr_py.compiler.code_object import CodeObject
from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.kernels import lower_kernel
from rocclr_py.compiler.lanes.divergence import across_warp
from rocclr_py.compiler.lanes.lockstep import drop_fences_at_sync_points, keep_warps_in_step
from rocclr_py.compiler.lanes.matrix_batches import batch_matrix_products
from rocclr_py.compiler.lanes.recursion import keep_recursion_in_step
from rocclr_py.compiler.lanes.regions import isolate_sync_points
from rocclr_py.compiler.lanes.turns import Holding, split_into_turns
from rocclr_py.compiler.portable.form import Block, Function, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import SYNC_POINTS, Trait, having
from rocclr_py.compiler.targets.hip import DATA_NAME, KERNEL_NAME
from rocclr_py.compiler.targets.hip.instructions import Instructions, declare
from rocclr_py.compiler.targets.hip.matrix import emulation

_EMIT = Path(__file__).parents[2] / "emit"
_HEADERS = (Path(__file__).parent / "prelude.h", _EMIT / "updates.h")
_WARP_WIDE = having(Trait.WARP_WIDE)
#: For recursion. It is small, since a GPU sets it aside for every thread that it can hold.
_LEAST_STACK_BYTES = 2048


def translate(code: CodeObject, symbol: str, has_lockstep: bool, stack_bytes: int) -> str:
    kernel = lower_kernel(code, symbol, as_for_gpu=True)
    signature, text = code.kernels[symbol], Text()
    turns: Collection[Block] = ()
    # The GPUs that run in step are AMD's, which have the matrix cores themselves.
    if has_lockstep:
        drop_fences_at_sync_points(kernel.function)
    else:
        keep_recursion_in_step(kernel, None, max(stack_bytes, _LEAST_STACK_BYTES))
        batch_matrix_products(kernel.function)
        keep_warps_in_step(kernel.function)
        # A lane may wait for a neighbour, which a warp operation must not hold back for ever.
        if any(value.op in _WARP_WIDE for value in kernel.function.values()):
            turns = split_into_turns(kernel.function)
    for function in kernel.functions:
        isolate_sync_points(function)

    if any(value.op == "sync_grid" for value in kernel.values()):
        text.line("#include <hip/hip_cooperative_groups.h>")
    if products := Products(kernel.function):
        text.line("\n".join(emulation(products, kernel.warp_size)))
    size = round_up(signature.argument_bytes or 1, 16)
    text.line(f"struct alignas(16) rc_arguments {{ char bytes[{size}]; }};")
    text.line(f'extern "C" {{ __constant__ ptr {DATA_NAME}; }}')
    names: dict[object, str] = {}
    for index, variable in enumerate(kernel.shared):
        names[variable] = name = f"shared{index}"
        text.line(f"{'extern ' * variable.is_dynamic}__shared__ {declare(variable, name)};")
    heads = {}
    for index, function in enumerate(kernel.callees):
        names[function] = name = f"function{index}"
        listed = ", ".join(f"{type.tag} parameter{n}" for n, type in enumerate(function.parameters))
        heads[function] = f"static __device__ {function.result.tag} {name}({listed})"
        text.line(f"{heads[function]};")
    heads[kernel.function] = (
        f'extern "C" __global__ void __launch_bounds__({signature.max_threads_per_block}) '
        f"{KERNEL_NAME}(RC_IN_PLACE const rc_arguments arguments)"
    )
    for function, head in heads.items():
        with text.braces(head):
            instructions = Instructions(text, names, code.data, products)
            lanes = None if has_lockstep else kernel.warp_size
            _Flow(
                function, text, instructions, lanes, turns if function is kernel.function else ()
            ).write()
    body = text.render()
    headers = [*_HEADERS, *[_EMIT / "printed_length.h"] * ("rc_printed_length" in body)]
    return "".join(path.read_text("utf-8") for path in headers) + body


def _sync_point(block: Block) -> Value | None:
    return block.body[0] if block.body and block.body[0].op in SYNC_POINTS else None


class _Flow:
    def __init__(
        self,
        function: Function,
        text: Text,
        instructions: Instructions,
        lanes: int | None,
        turns: Collection[Block],
    ) -> None:
        """``lanes`` is the size of the warps to keep in step; None leaves that to the GPU."""
        self._structure = structure = Structure(function)
        self._text, self._instructions = text, instructions
        syncs = {block: sync for block in structure.order if (sync := _sync_point(block))}
        if not turns and not (
            lanes
            and any(sync.op in _WARP_WIDE for sync in syncs.values())
            and across_warp(structure, lanes).partial & syncs.keys()
        ):
            syncs = {}
        #: The loops that hold a stop, by their exit.
        self._loops = {
            loop.exit: loop for loop in structure.loops if loop.blocks & {*syncs, *turns}
        }
        self._holding = Holding(structure, turns)
        self._stops = {*syncs, *self._loops, *(loop.header for loop in self._loops.values())}
        #: Each runs from one stop to the next.
        self._regions: list[list[Block]] = []
        for block in structure.order:
            if block in self._stops or not self._regions:
                self._regions.append([])
            self._regions[-1].append(block)
        self._region = {block: n for n, region in enumerate(self._regions) for block in region}

    def write(self) -> None:
        text, rank = self._text, self._structure.rank
        text.line("u32 place = 0;")
        text.line("bool active;")
        for index, region in enumerate(self._regions):
            if index:
                self._write_stop(index, region)
            for block in region:
                text.line(f"block{rank(block)}:;")
                self._write_block(block)
        again = "goto stop1" if self._holding.yielding else "__builtin_unreachable()"
        text.line(f"stop{len(self._regions)}: {again};")

    def _write_stop(self, index: int, region: list[Block]) -> None:
        text, rank, first = self._text, self._structure.rank, region[0]
        text.line(f"stop{index}:;")
        if (loop := self._loops.get(first)) and loop not in self._holding.yielding:
            again = f"rc_ballot(place == {rank(loop.header)})"
            text.line(f"if ({again}) goto stop{self._region[loop.header]};")
        text.line(f"active = place == {rank(first)};")
        if sync := _sync_point(first):
            if self._holding.may_hold(first):
                text.line(f"active &= !rc_ballot({self._holding.is_behind(first)});")
            self._instructions.write_sync_point(sync, "active")
        text.line(f"if (active) goto block{rank(first)};")
        for block in region[1:]:
            sources = {self._region[each] for each in self._structure.predecessors[block]}
            if sources != {index}:
                text.line(f"if (place == {rank(block)}) goto block{rank(block)};")
        text.line(f"goto stop{index + 1};")

    def _write_block(self, block: Block) -> None:
        instructions = self._instructions
        for value in block.phis + block.body:
            if value.op not in SYNC_POINTS:
                instructions.write(value)
            elif block not in self._stops:
                instructions.write_sync_point(value, "true")
        operand = instructions.name(block.operand) if block.operand else ""
        if not block.successors:
            self._text.line(f"return {operand};")
            return
        for successor in block.successors[:-1]:
            with self._text.braces(f"if ({operand})"):
                self._jump(block, successor)
        self._jump(block, block.successors[-1])

    def _jump(self, block: Block, to: Block) -> None:
        for phi in to.phis:
            self._instructions.pass_to(phi, phi.incoming(block))
        region, place = self._region[block], self._structure.rank(to)
        # A lane that has returned takes no part in warp operations, so it need not visit stops.
        returns = not (to.successors or to.body)
        if to not in self._stops and (returns or self._region[to] == region):
            self._text.line(f"goto block{place};")
        else:
            self._text.line(f"place = {place}; goto stop{region + 1};")
