"""Takes a kernel in the portable form through the CPU's passes, to C."""

from __future__ import annotations

import math
from collections.abc import Collection

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.compiler.emit.schedule import Plan, write_kernel
from rocclr_py.compiler.host import DialectChoice, HostSource
from rocclr_py.compiler.host.addresses import index_addresses, is_irregular
from rocclr_py.compiler.host.specialise import place_locals, specialise
from rocclr_py.compiler.host.streaming import add_prefetches, loops_to_interchange
from rocclr_py.compiler.host.tallies import defer_additions
from rocclr_py.compiler.host.width import choose_lanes
from rocclr_py.compiler.lanes.divergence import across_block, across_vector
from rocclr_py.compiler.lanes.regions import Regions, isolate_sync_points
from rocclr_py.compiler.lanes.waiting import (
    find_spins,
    keep_volatile_stores_in_step,
    meet_after_spins,
)
from rocclr_py.compiler.portable.builder import remove_unused
from rocclr_py.compiler.portable.form import Kernel
from rocclr_py.compiler.portable.loops import Structure

_MOST_INLINED_ACCESSES = 24


def translate(
    kernel: Kernel, block: Dim3 | None, dialect: DialectChoice, includes: Collection[str] = ()
) -> HostSource:
    """``includes`` are headers that define the kernel's hostcalls."""
    function = kernel.function
    for each in (function, *kernel.callees):
        specialise(each, block)
    keep_volatile_stores_in_step(function)
    meet_after_spins(function)
    isolate_sync_points(function)
    structure = Structure(function)
    spins = find_spins(structure)
    lanes, reason = choose_lanes(structure, block, dialect, spins.values())
    scratch = place_locals(function, lanes)
    remove_unused(function)

    shapes = across_vector(structure, lanes)
    polls = [loop.tail for loop in spins]
    interchanged = []
    if lanes > 1:
        if not polls and block and math.prod(block) > lanes:
            interchanged = loops_to_interchange(structure, shapes)
        if not polls:
            defer_additions(function)
        add_prefetches(structure, shapes, interchanged)
        index_addresses(function, across_vector(structure, lanes))
        remove_unused(function)
        shapes = across_vector(structure, lanes)
    points = polls + [loop.header for loop in interchanged]
    regions = Regions(structure, across_block(structure), shapes, points, in_step=not polls)
    threads = math.prod(block) if block else None
    compact = sum(is_irregular(each, shapes) for each in function.values()) > _MOST_INLINED_ACCESSES
    plan = Plan(kernel, structure, shapes, regions, lanes, threads, scratch, polls, compact)
    return HostSource(
        write_kernel(plan, includes), scratch, "vector" if lanes > 1 else "scalar", reason
    )
