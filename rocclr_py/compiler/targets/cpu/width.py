"""Chooses how many threads run as one vector."""

from __future__ import annotations

from typing import NamedTuple

from rocclr_py.compiler import toolchain
from rocclr_py.compiler.lanes.conditions import has_one_lane
from rocclr_py.compiler.lanes.divergence import Divergence, across_vector, across_warp
from rocclr_py.compiler.lanes.regions import has_sync_point
from rocclr_py.compiler.lanes.waiting import lock_loops
from rocclr_py.compiler.portable.form import Space, Value
from rocclr_py.compiler.portable.loops import Loop, Structure
from rocclr_py.compiler.targets.cpu import DialectChoice
from rocclr_py.compiler.targets.cpu.addresses import is_irregular
from rocclr_py.compiler.targets.cpu.layout import Layout
from rocclr_py.compiler.targets.cpu.strides import is_sequential

#: Wider vectors take longer to compile, and need more registers.
_LARGEST_WIDENED_KERNEL = 600
_MOST_WIDENED_PHIS = 8
_MOST_AVX2_PHIS = 2
#: A gather costs as much as this many operations do when they run a thread at a time.
_OPERATIONS_PER_GATHER = 7


class Width(NamedTuple):
    #: 1 for the scalar dialect.
    lanes: int
    reason: str
    #: Whether each thread's own loops are the ones to vectorise.
    walks_lists: bool = False


def choose_lanes(
    structure: Structure, layout: Layout, dialect: DialectChoice, warp_size: int
) -> Width:
    width, threads = layout.width, layout.threads
    if dialect == "scalar":
        return Width(1, "the scalar dialect was asked for")
    for loop, attempt in lock_loops(structure).items():
        if has_one_lane(loop.header, across_warp(structure, warp_size)):
            continue
        place = attempt.location
        return Width(1, f"the loop at {place} spins on a lock that a neighbouring thread may hold")
    if dialect == "auto" and threads == 1:
        return Width(1, "a block has one thread")
    shapes = across_vector(structure, 16)
    if dialect == "auto" and (access := _walk_that_vectors_slow(structure, shapes)):
        reason = f"each thread walks its own list at {access.location}, which vectors would slow"
        return Width(1, reason, walks_lists=True)
    lanes = 16
    if width and width % 16 == 8 and threads != width:
        # Within one row of the block, addresses are contiguous.
        lanes = 8
    elif threads and threads % 32 == 0 and _gains_from_32(structure, shapes):
        lanes = 32
    return Width(lanes, f"{lanes} threads run as one vector")


def _has_subroutines(structure: Structure) -> bool:
    """Then the kernel has far more work than its own instructions show."""
    return any(value.op == "call_subroutine" for value in structure.function.values())


def _body(loop: Loop) -> list[Value]:
    return [value for block in loop.blocks for value in block.body]


def _walk_that_vectors_slow(structure: Structure, shapes: Divergence) -> Value | None:
    """One of the accesses, if all the kernel's loops do little but gather and scatter."""
    loops = structure.inner_loops()
    if not loops or has_sync_point(structure.order) or _has_subroutines(structure):
        return None
    worst = None
    for loop in loops:
        body = _body(loop)
        gathers = [
            each
            for each in body
            if is_irregular(each, shapes)
            and each.attr.space is Space.GLOBAL
            and not is_sequential(each, shapes)
        ]
        work = sum(each.op not in ("sext", "zext", "ptradd") for each in body)
        if not gathers or work > _OPERATIONS_PER_GATHER * max(len(gathers), 2):
            return None
        # Rows of one length that are only read stay vectors, since they are transposed.
        vectorises_badly = loop in shapes.loops or any(each.op == "store" for each in gathers)
        if vectorises_badly and len(gathers) > 1:
            worst = gathers[0]
    return worst


def _suits_avx2(values: list[Value], shapes: Divergence) -> bool:
    """Whether a kernel has few enough values for four registers each, and much scalar work."""
    structure = shapes.structure
    varying = {value for value in values if shapes[value].stride is None}
    return (
        len(values) <= _LARGEST_WIDENED_KERNEL // 2
        and (has_sync_point(structure.order) or bool(shapes.loops))
        and all(each.type.size <= 4 for each in varying if each.type.is_float or each.op == "phi")
        and all(
            loop in shapes.loops or len(varying.intersection(loop.header.phis)) <= _MOST_AVX2_PHIS
            for loop in structure.inner_loops()
        )
    )


def _gains_from_32(structure: Structure, narrow: Divergence) -> bool:
    """Whether to use twice the registers, which halves the scalar work and hides latency."""
    values = list(structure.function.values())
    if len(values) > _LARGEST_WIDENED_KERNEL or _has_subroutines(structure):
        return False
    features = toolchain.host_features()
    if "avx512bw" not in features and not ("avx2" in features and _suits_avx2(values, narrow)):
        return False
    if any(len(loop.header.phis) > _MOST_WIDENED_PHIS for loop in structure.loops):
        return False
    wide = across_vector(structure, 32)
    irregular = {value for value in values if is_irregular(value, wide)}
    loops = structure.inner_loops()
    if not irregular:
        return True
    if not loops or not all(irregular.isdisjoint(_body(loop)) for loop in loops):
        return False
    # Breaking up a contiguous access pays only beside a long loop that is all arithmetic.
    return all(is_irregular(value, narrow) for value in irregular) or any(
        loop in narrow.loops and not any(each.op in ("load", "store") for each in _body(loop))
        for loop in loops
    )
