"""Fetches what a contiguous access will touch some blocks or iterations later.

A tile takes a little of many rows, which the CPU's own prefetchers cannot follow.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from rocclr_py.compiler.emit.accesses import LINE_BYTES, Prefetch
from rocclr_py.compiler.emit.records import streamed_array
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.lanes.regions import has_sync_point
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import Block, Type, Value
from rocclr_py.compiler.portable.loops import Loop, Structure
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.linear import linear
from rocclr_py.compiler.targets.cpu.strides import Steps, is_sequential

#: How far to look ahead: at least this many blocks or iterations, and this many bytes.
_STEPS_AHEAD = 2
_BYTES_AHEAD = 256


@compiler_pass
def add_prefetches(
    structure: Structure, shapes: Divergence, interchanged: Mapping[Loop, int]
) -> None:
    """Prefetch for sequential accesses. ``interchanged`` gives such loops' lengths of a strip."""
    # In other loops, an iteration is over too soon for a prefetch to arrive.
    strips = {loop: 1 for loop in structure.loops if has_sync_point(loop.blocks)} | {**interchanged}

    fetched: dict[object, list[int]] = defaultdict(list)

    def is_new_line(block: Block, access: Value) -> bool:
        address = linear(access.args[0], low_bits_only=True)
        others = fetched[block, address.terms]
        if any(abs(address.constant - other) < LINE_BYTES for other in others):
            return False
        others.append(address.constant)
        return True

    def replace(build: Builder, value: Value) -> None:
        loop = structure.innermost.get(build.block)
        if not is_sequential(value, shapes) or (loop and loop not in strips):
            return
        step = Steps(structure, shapes, build, loop).of(value.args[0])
        if step and step.constant != 0 and is_new_line(build.block, value):
            size = abs(Type.I64.signed(step.constant or _BYTES_AHEAD))
            count = max(_STEPS_AHEAD, _BYTES_AHEAD // size, strips[loop] if loop else 1)
            ahead = build.offset(value.args[0], build.binary("mul", step, count))
            use = Prefetch(value.op.startswith("store"), streamed_array(value.attr))
            build.emit("prefetch", Type.VOID, ahead, attr=use)
            if step.constant is None and loop not in interchanged:
                # A tile's row may end in another line, which no neighbouring row then fetches.
                build.emit("prefetch", Type.VOID, build.offset(ahead, LINE_BYTES - 1), attr=use)

    rewrite(structure.function, replace)
