"""Takes a kernel in the portable form through the CPU's passes, to C."""

from __future__ import annotations

from collections.abc import Callable, Collection

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.compiler.emit.schedule import Plan, write_kernel
from rocclr_py.compiler.lanes.divergence import across_block, across_vector
from rocclr_py.compiler.lanes.lockstep import keep_warps_in_step
from rocclr_py.compiler.lanes.matrix_batches import batch_matrix_products
from rocclr_py.compiler.lanes.recursion import keep_recursion_in_step
from rocclr_py.compiler.lanes.regions import Regions, isolate_sync_points
from rocclr_py.compiler.lanes.shuffles import batch_shuffles
from rocclr_py.compiler.lanes.strips import strip_mine
from rocclr_py.compiler.lanes.waiting import join_after_locks, lengthen_turns
from rocclr_py.compiler.portable.builder import remove_unused
from rocclr_py.compiler.portable.form import Block, Kernel
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.targets.cpu import DialectChoice, HostSource
from rocclr_py.compiler.targets.cpu.addresses import index_addresses, is_irregular, widen_indices
from rocclr_py.compiler.targets.cpu.butterflies import flip_accesses
from rocclr_py.compiler.targets.cpu.deferred_atomics import defer_additions
from rocclr_py.compiler.targets.cpu.gathers import merge_gathers, merge_subwords
from rocclr_py.compiler.targets.cpu.if_conversion import convert_branches
from rocclr_py.compiler.targets.cpu.interchange import loops_to_interchange
from rocclr_py.compiler.targets.cpu.layout import Layout, choose_layout
from rocclr_py.compiler.targets.cpu.locals import place_locals
from rocclr_py.compiler.targets.cpu.powers import expand_powers
from rocclr_py.compiler.targets.cpu.prefetches import add_prefetches
from rocclr_py.compiler.targets.cpu.products import narrow_products
from rocclr_py.compiler.targets.cpu.records import merge_fields
from rocclr_py.compiler.targets.cpu.rows import read_rows_ahead, row_loads
from rocclr_py.compiler.targets.cpu.specialise import specialise
from rocclr_py.compiler.targets.cpu.streaming import mark_streaming_stores
from rocclr_py.compiler.targets.cpu.subroutines import tune_subroutines
from rocclr_py.compiler.targets.cpu.transposition import transpose_shared_arrays
from rocclr_py.compiler.targets.cpu.versions import add_fast_version
from rocclr_py.compiler.targets.cpu.width import choose_lanes

_MOST_INLINED_ACCESSES = 24
#: With more, the shuffles of records would be slow to compile, and calls move those too.
_MOST_INLINED_FIELDS = 96
_MOST_VERSIONS = 3
#: For a thread's own short loops. Each is often too short to repay unrolling.
_WALKER_FLAGS = ("-fvectorize", "-mllvm", "-unroll-runtime=0")


def translate(
    kernel: Kernel,
    block: Dim3 | None,
    dialect: DialectChoice,
    includes: Collection[str] = (),
    loops_in_step: bool = False,
    write: Callable[[Plan, Collection[str]], str] = write_kernel,
) -> HostSource:
    """The kernel as C. ``includes`` are headers that define its hostcalls.

    With ``loops_in_step``, the scalar dialect runs each iteration for all threads before the next.
    """
    function = kernel.function
    keep_recursion_in_step(kernel, block)
    batch_matrix_products(function)
    if block != (1, 1, 1):
        keep_warps_in_step(function, block)
    layout = Layout(block) if dialect == "scalar" else choose_layout(kernel, block)
    for each in kernel.functions:
        specialise(each, layout)
        expand_powers(each)
        narrow_products(each)
    join_after_locks(function)
    isolate_sync_points(function, batch_shuffles(function))
    structure = Structure(function)
    threads = layout.threads
    lanes, reason, walks_lists = choose_lanes(structure, layout, dialect, kernel.warp_size)
    scratch = place_locals(kernel, lanes)
    remove_unused(function)

    points = list(structure.headed_by) if loops_in_step else []
    if lanes > 1:
        structure, points = _tune(kernel, lanes, threads)
    if turns := lengthen_turns(structure, points):
        structure = Structure(function)
    if lanes > 1:
        widen_indices(function, across_vector(structure, lanes))
        index_addresses(function, across_vector(structure, lanes))
        remove_unused(function)
    shapes = across_vector(structure, lanes)
    regions = Regions(structure, across_block(structure), shapes, points, turns)
    subroutines = tune_subroutines(kernel, shapes)
    irregular = sum(
        is_irregular(value, own)
        for own in (shapes, *subroutines)
        for value in own.structure.function.values()
    )
    compact = irregular > _MOST_INLINED_ACCESSES
    plan = Plan(kernel, structure, shapes, subroutines, regions, lanes, threads, scratch, compact)
    dynamic = [each.offset for each in kernel.shared if each.is_dynamic]
    return HostSource(
        write(plan, includes),
        # Each thread of the launch brings the scratch memory of an idle one too.
        scratch_bytes_per_thread=2 * scratch if layout.padding else scratch,
        dialect="vector" if lanes > 1 else "scalar",
        reason=reason,
        flags=_WALKER_FLAGS if walks_lists else (),
        may_wait=bool(turns),
        dynamic_offset=max(dynamic, default=0),
        dynamic_alignment=max(64, *(each.align for each in kernel.shared)) if dynamic else 0,
    )


def _tune(kernel: Kernel, lanes: int, threads: int | None) -> tuple[Structure, list[Block]]:
    """Reorder accesses for the caches. Also gives the headers of interchanged loops."""
    function = kernel.function
    merge_subwords(function)
    structure, slow = Structure(function), set[Block]()
    shapes = across_vector(structure, lanes)
    if convert_branches(structure, shapes):
        structure = Structure(function)
        shapes = across_vector(structure, lanes)
    if transpose_shared_arrays(kernel, shapes):
        remove_unused(function)
        structure = Structure(function)
        shapes = across_vector(structure, lanes)
    for _ in range(_MOST_VERSIONS):
        if not add_fast_version(structure, shapes, lanes, slow):
            break
        remove_unused(function)
        structure = Structure(function)
        shapes = across_vector(structure, lanes)
    if sum(is_irregular(value, shapes) for value in function.values()) > _MOST_INLINED_FIELDS:
        merge_gathers(function, shapes, longest_record=1)
        structure = Structure(function)
        shapes = across_vector(structure, lanes)
    defer_additions(structure)
    mark_streaming_stores(kernel, shapes)
    rows = {loop: row_loads(structure, shapes, loop) for loop in structure.inner_loops()}
    interchanged = loops_to_interchange(structure, shapes) if threads and threads > lanes else {}
    interchanged = {loop: turn for loop, turn in interchanged.items() if not rows[loop]}
    merge_fields(function, shapes)
    read_rows_ahead(structure, rows, lanes)
    shapes = across_vector(structure, lanes)
    add_prefetches(structure, shapes, interchanged)
    merge_gathers(function, shapes)
    if any(value.op == "xor" and value.type.is_integer for value in function.values()):
        flip_accesses(function, across_vector(structure, lanes))
    points = [
        strip_mine(structure, loop, length, in_step=loop in shapes.loops)
        for loop, length in interchanged.items()
    ]
    return Structure(function), points
