"""Finds the arrays that a kernel only fills, whose stores may bypass the caches.

An ordinary store first reads its cache line, which is a third of the traffic of a large copy.
"""

from __future__ import annotations

from collections import defaultdict

from rocclr_py.compiler.emit.records import Streaming
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import Block, Kernel, Space, Value
from rocclr_py.compiler.portable.operations import ACCESSES, MAY_STOP
from rocclr_py.compiler.portable.pointers import PointerGroups
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.linear import linear
from rocclr_py.compiler.targets.cpu.strides import Steps, is_sequential

_MAY_PUBLISH = (MAY_STOP - {"trap", "assert_fail", "call_subroutine"}) | {"fence", "sync_grid"}


def _may_publish(value: Value) -> bool:
    """Whether it may signal another core, and so could overtake an earlier streaming store."""
    if value.op in ACCESSES:
        is_ordered = value.op in ("atomic", "cas") or not value.attr.is_plain
        return is_ordered and value.attr.space is not Space.SHARED
    return value.op in _MAY_PUBLISH


def _place_in_arguments(origin: Value) -> int | None:
    """The offset in the argument buffer of a pointer that is an argument, or a field of one."""
    if origin.op == "argument":
        return int(origin.attr)
    if origin.op == "load":
        address = linear(origin.args[0])
        if [(term.op, factor) for (term, _), factor in address.terms] == [("argument_buffer", 1)]:
            return address.constant
    return None


def _fills_new_memory(access: Value, shapes: Divergence) -> bool:
    """Whether it is a sequential store that moves on with each iteration of each loop."""
    structure = shapes.structure
    if access.op != "store" or access not in structure.block_of:
        return False
    loop = structure.innermost.get(structure.block_of[access])
    while loop:
        step = Steps(structure, shapes, Builder(Block()), loop).of(access.args[0])
        if step is None or step.constant == 0:
            return False
        loop = loop.parent
    return is_sequential(access, shapes)


@compiler_pass
def mark_streaming_stores(kernel: Kernel, shapes: Divergence) -> None:
    if any(map(_may_publish, kernel.values())):
        return
    groups, accesses = PointerGroups(kernel), defaultdict[Value, list[Value]](list)
    for value in kernel.values():
        if value.op in ACCESSES:
            accesses[groups.leader(value.args[0])].append(value)
    for leader, stores in accesses.items():
        origins = groups.origins[leader]
        array = _place_in_arguments(origins[0]) if len(origins) == 1 else None
        if array is not None and all(_fills_new_memory(each, shapes) for each in stores):
            for store in stores:
                store.attr = Streaming(Space.GLOBAL, store.attr.align, array=array)
