"""Takes a kernel in the portable form through OpenCL's passes, to text."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from pathlib import Path

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.lanes.lockstep import keep_warps_in_step
from rocclr_py.compiler.lanes.matrix_batches import batch_matrix_products
from rocclr_py.compiler.lanes.regions import has_sync_point, isolate_sync_points
from rocclr_py.compiler.lanes.turns import split_into_turns
from rocclr_py.compiler.portable.builder import remove_unused
from rocclr_py.compiler.portable.form import Kernel, Type, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.targets.opencl import KERNEL_NAME, Features, KernelSource
from rocclr_py.compiler.targets.opencl.flow import Flow
from rocclr_py.compiler.targets.opencl.instructions import Instructions
from rocclr_py.compiler.targets.opencl.pocl import fence_movable_stores
from rocclr_py.compiler.targets.opencl.spaces import Pointers
from rocclr_py.compiler.targets.opencl.specialise import choose_parameters, fix_block_shape
from rocclr_py.compiler.targets.opencl.switching import SWITCHER_BYTES
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

#: A device without doubles can still pass them on, as printf does.
_MOVES = frozenset({"phi", "select", "load", "store", "bitcast", "argument"})
#: The local memory that a batch of matrix products may take, by whether the device is a CPU.
_MATRIX_BYTES = {True: 64 * 1024, False: 8 * 1024}


def translate(kernel: Kernel, name: str, block: Dim3, features: Features) -> KernelSource:
    function = kernel.function
    choose_parameters(function, features.parameter_bytes)
    fix_block_shape(function, block)
    remove_unused(function)
    threads = round_up(math.prod(block), kernel.warp_size)
    batch_matrix_products(function, _MATRIX_BYTES[features.cpu] // (4 * threads))
    keep_warps_in_step(function)
    turns = split_into_turns(function)
    isolate_sync_points(function)
    structure = Structure(function)
    pointers = Pointers(function)
    values = list(function.values())
    for value, action, lacking in _unsupported(features, values, pointers):
        place = f"{value.location}: " if value.location else ""
        raise HipError(
            hipError_t.hipErrorNotSupported,
            f"{place}kernel {name} {action}, but this OpenCL device lacks {lacking}",
        )

    flow, body = Flow(structure, turns, features, math.prod(block)), Text()
    if features.pocl:
        fence_movable_stores(structure, pointers, block)
    with body.braces():
        instructions = Instructions(body, pointers, features, flow.slot)
        flow.write(body, instructions)
    code = body.render()
    has_barriers = (
        flow.uses_block_any or instructions.starts_with_barrier or has_sync_point(structure.order)
    )
    constants = {
        "WARP_SIZE": kernel.warp_size,
        "WIDTH": block[0],
        "HEIGHT": block[1],
        "DEPTH": block[2],
        "RC_HAS_BARRIERS": int(has_barriers),
        "RC_FP64": int(features.fp64),
        "RC_ATOMICS_64": int(features.atomics_64),
        "RC_PTX": int(features.ptx),
        "RC_CPU": int(features.cpu),
        "RC_POCL": int(features.pocl),
    }
    if products := flow.products:
        constants["MATRIX_SLOTS"] = products.slots
        constants["MATRIX_FIRST_INPUT"] = products.inputs.start
        constants["MATRIX_INPUTS"] = len(products.inputs)
    if flow.slot:
        constants["RC_DYNAMIC_OFFSET"] = flow.slot.dynamic_offset
    headers = {
        "prelude.h": True,
        "old_pocl.h": features.old_pocl and has_barriers,
        "../../../emit/updates.h": any(value.op == "atomic" for value in values),
        "atomics.h": any(value.op in ("atomic", "cas") for value in values),
        "exchange.h": flow.exchanges or flow.uses_block_any,
        "switching.h": bool(flow.slot),
        "report.h": any(each.role == "report" for each in instructions.parameters),
        "../../../emit/printed_length.h": "rc_printed_length" in code,
        "wide.h": any(each.type is Type.I128 for value in values for each in (value, *value.args)),
        **dict.fromkeys(
            ("matrix.h", "../../../emit/matrix.h", "../../../emit/matrix_by_lane.h"), bool(products)
        ),
    }
    lines = [
        *(f"#define {key} {number}" for key, number in constants.items()),
        *(_header(header) for header, is_needed in headers.items() if is_needed),
        *products.definitions(),
        *instructions.accesses.helpers,
        "__kernel __attribute__((reqd_work_group_size(WIDTH, HEIGHT, DEPTH)))",
        f"void {KERNEL_NAME}({', '.join(instructions.parameters.values()) or 'void'})",
        code,
    ]
    return KernelSource(
        "\n".join(lines),
        tuple(instructions.parameters),
        pointers.are_followed,
        8 * (threads * flow.exchanges + flow.uses_block_any)
        + 4 * threads * len(products.inputs)
        + SWITCHER_BYTES * bool(flow.slot),
        flow.slot.fixed_bytes if flow.slot else 0,
        tuple(instructions.fault_sites),
        "regions" if flow.reason else "direct",
        flow.reason or "all threads of a block reach each sync point together",
    )


@functools.cache
def _header(name: str) -> str:
    """Pasted in, since drivers' own caches do not see a change to an included file."""
    return (Path(__file__).parent / "include" / name).read_text(encoding="utf-8")


def _unsupported(
    features: Features, values: list[Value], pointers: Pointers
) -> Iterator[tuple[Value, str, str]]:
    """What a device cannot run: the instruction, what it does, and what that needs."""
    for value in values:
        if value.op == "call":
            yield value, "calls a recursive function", "the capability recursion"
        elif value.op == "sync_grid":
            yield value, "synchronises its grid", "the capability cooperative_launch"
        elif value.op == "clock" and not (features.ptx or features.cpu):
            yield value, "reads the clock", "a clock that kernels can read"
        elif value.op in ("atomic", "cas") and value.type.bits == 64 and not features.atomics_64:
            yield value, "uses a 64-bit atomic", "the capability atomics_64"
        elif not features.fp64 and _computes_in_double(value):
            yield value, "computes in double precision", "the capability fp64"
    if not features.svm:
        for value, action in pointers.needing_svm():
            yield value, action, "the capability pointers_in_memory, which takes SVM"


def _computes_in_double(value: Value) -> bool:
    if value.op == "matrix_multiply":
        return any(step.product.routine == "doubles" for step in value.attr.steps)
    if value.op == "fpcast":
        return value.type is not Type.F64
    return value.op not in _MOVES and any(each.type is Type.F64 for each in (value, *value.args))
