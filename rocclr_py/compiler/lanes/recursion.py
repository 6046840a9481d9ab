"""Chooses the recursive functions that the lanes of a warp must run together.

The others run one thread at a time on the machine's own stack, which is faster.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rocclr_py.compiler.lanes.call_stack import expand_calls
from rocclr_py.compiler.lanes.lockstep import ignores_an_axis, is_sanitized
from rocclr_py.compiler.lanes.waiting import Precedence, synchronises, waiting_loops
from rocclr_py.compiler.portable.form import Function, Kernel, Space, Type, Value
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import ACCESSES, SYNC_POINTS
from rocclr_py.compiler.portable.pointers import bases, is_visible_access, reached_values
from rocclr_py.compiler.portable.verifier import compiler_pass

#: As much as a thread can have on any AMD GPU before gfx12.
_STACK_BYTES = 256 * 1024


@compiler_pass
def keep_recursion_in_step(
    kernel: Kernel, block: Sequence[int] | None, stack_bytes: int = _STACK_BYTES
) -> None:
    """Move into the kernel each recursive function in which threads may depend on one another."""
    if not kernel.callees:
        return
    has_neighbours = block != (1, 1, 1)
    ordered = _ordered_accesses(kernel, block) if has_neighbours else set()

    def reasons(function: Function) -> Iterator[bool]:
        yield bool(waiting_loops(Structure(function)))
        # A single access, such as the addition to a counter, has no other to keep its order with.
        has_several = sum(map(is_visible_access, reached_values(function))) > 1
        for value in function.values():
            yield value.op in SYNC_POINTS
            yield has_neighbours and has_several and synchronises(value)
            yield value.op == "store" and value in ordered

    dependent = {function for function in kernel.callees if any(reasons(function))}
    members = [
        function
        for function in kernel.callees
        if function in dependent
        or any(value.op == "call" and value.attr in dependent for value in reached_values(function))
    ]
    if members:
        expand_calls(kernel.function, members, stack_bytes, _must_run_apart(kernel, members))
        kernel.callees = [function for function in kernel.callees if function not in members]
    # A function that only reads may still read what its neighbours write before or after it.
    readers = {each for each in kernel.callees if not ordered.isdisjoint(reached_values(each))}
    for each in kernel.function.blocks():
        for call in [value for value in each.body if value.op == "call" and value.attr in readers]:
            place = each.body.index(call)
            before, after = (Value("join", Type.VOID, location=call.location) for _ in range(2))
            each.body[place : place + 1] = [before, call, after]


def _must_run_apart(kernel: Kernel, members: Sequence[Function]) -> bool:
    """Whether a lane may call or return while it holds a lock for which its neighbours spin."""
    if any(v.op in SYNC_POINTS - {"join"} for function in members for v in function.values()):
        return False
    return any(
        any(value.op == "call" and value.attr in members for value in block.body)
        or (function in members and not block.successors)
        for function in (kernel.function, *members)
        for block in Precedence(Structure(function)).critical_blocks()
    )


def _ordered_accesses(kernel: Kernel, block: Sequence[int] | None) -> set[Value]:
    """The accesses whose order `lockstep` may keep even if they are plain."""
    if is_sanitized(kernel.function):
        return set()
    accesses = set(filter(is_visible_access, kernel.values()))
    if ignores_an_axis(kernel.function, block):
        return accesses
    shared = _shared_pointers(kernel)
    return {each for each in accesses if each.attr.space is Space.SHARED or each.args[0] in shared}


def _shared_pointers(kernel: Kernel) -> set[object]:
    """The pointers that may lead to shared memory, and the places through which those pass."""
    found: set[object] = set()
    flows = [flow for function in kernel.functions for flow in _pointer_flows(function)]
    fresh: set[object] = {value for value in kernel.values() if value.op == "shared"}
    while fresh:
        found |= fresh
        fresh = {to for source, to in flows if source in found} - found
    return found


def _pointer_flows(function: Function) -> Iterator[tuple[object, object]]:
    """Where pointers come from and go to: values, parameters, results, and all memory as one."""
    for block in function.blocks():
        if block.operand and not block.successors:
            yield block.operand, function
    for value in function.values():
        yield from ((each, value) for each in bases(value))
        if value.op == "parameter":
            yield (function, value.attr), value
        elif value.op == "call":
            yield from ((arg, (value.attr, index)) for index, arg in enumerate(value.args))
            yield value.attr, value
        elif value.op in ACCESSES:
            yield from ((arg, "memory") for arg in value.args[1:])
            yield from [("memory", value)] * (value.type is Type.PTR)
