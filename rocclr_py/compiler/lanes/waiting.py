"""Finds the loops in which a thread may wait for another, and who may pass it meanwhile.

Any loop with a fence, an atomic or a volatile access may wait, unless it is sure to end by itself.
So does one that ends by the clock, since on a GPU all threads spend that time together.
Such a loop runs a *turn* at a time, and between turns the rest of the block runs.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator

from rocclr_py.compiler.lanes.strips import strip_mine
from rocclr_py.compiler.portable.form import Block, Function, Space, Type, Value, sources_of
from rocclr_py.compiler.portable.loops import Loop, Structure
from rocclr_py.compiler.portable.operations import ACCESSES, PURE, SYNC_POINTS
from rocclr_py.compiler.portable.pointers import reached_values
from rocclr_py.compiler.portable.verifier import compiler_pass

#: Enough for all lanes of the widest vector to succeed, one by one, at a compare-and-swap.
_ITERATIONS_IN_A_TURN = 64
_COPIES = ("phi", "bitcast", "ptrtoint", "inttoptr")


def synchronises(value: Value) -> bool:
    """Whether it is, or calls, a fence or an atomic or volatile access that other threads see."""
    if value.op == "call":
        return any(synchronises(each) for each in reached_values(value.attr) if each.op != "call")
    if value.op in ACCESSES:
        return not value.attr.is_plain and value.attr.space is not Space.LOCAL
    return value.op in ("fence", "sync_warp", "join")


def address_of(access: Value) -> Value:
    """The address as the kernel computed it, before the sanitizer's check."""
    pointer = access.args[0]
    return (
        pointer.args[0] if pointer.op == "hostcall" and pointer.attr.endswith("access") else pointer
    )


def _values(structure: Structure, loop: Loop) -> list[Value]:
    return [value for block in sorted(loop.blocks, key=structure.rank) for value in block.body]


def _computed_in(structure: Structure, loop: Loop, values: Iterable[Value]) -> set[Value]:
    return sources_of(values, lambda value: structure.block_of.get(value) in loop.blocks)


def _deciding(structure: Structure, loop: Loop) -> set[Value]:
    """The values of a loop on which its end may depend."""
    assert loop.tail.operand
    found = _computed_in(structure, loop, [loop.tail.operand])
    if all(value.op != "phi" or value in loop.header.phis for value in found):
        return found
    return _computed_in(structure, loop, (each.operand for each in loop.blocks if each.operand))


def retried_swap(structure: Structure, loop: Loop) -> Value | None:
    """The compare-and-swap that a loop repeats, each time expecting what it has just read there."""
    swaps = [value for value in _deciding(structure, loop) if value.op == "cas"]
    if len(swaps) != 1:
        return None
    (swap,) = swaps
    todo, seen = [swap.args[1]], set[Value]()
    while todo:
        if (value := todo.pop()) in seen or value.op == "undef":
            continue
        seen.add(value)
        if structure.block_of.get(value) not in loop.blocks:
            return None
        if value.op in _COPIES:
            todo += [value.incoming(loop.tail)] if value in loop.header.phis else value.args
        elif value.op not in ("cas", "load") or address_of(value) is not address_of(swap):
            return None
    return swap if any(value.op in ACCESSES for value in seen) else None


def _bits(values: Iterable[Value]) -> set[Value]:
    return {value.args[0] if value.op == "bitcast" else value for value in values}


def _ends_on_success(structure: Structure, loop: Loop, swap: Value) -> bool:
    """Whether no path leads to another iteration, if the compare-and-swap does not fail."""
    edges: set[tuple[Block, Block]] = set()
    compared = _bits([swap, swap.args[1]])

    def outcomes(condition: Value) -> set[bool]:
        home = structure.block_of.get(condition)
        if condition.constant is not None:
            return {bool(condition.constant)}
        if condition.op in ("eq", "ne", "feq", "fne") and _bits(condition.args) == compared:
            return {condition.op.endswith("eq")}
        if condition.op == "phi" and home in loop.blocks and home is not loop.header:
            taken = (each for each in condition.sources if (each, home) in edges)
            return set().union(*(outcomes(condition.incoming(each)) for each in taken))
        return {False, True}

    for block in sorted(loop.blocks, key=structure.rank):
        if block is loop.header or any((each, block) in edges for each in loop.blocks):
            sides = outcomes(block.operand) if block.operand else {True}
            edges.update((block, block.successors[not side]) for side in sides)
    return (loop.tail, loop.header) not in edges


def _ends_by_itself(structure: Structure, loop: Loop) -> bool:
    """Whether it counts to a limit, or repeats only when another thread's update has come first."""
    deciding = _deciding(structure, loop)
    if deciding and all(value.op in PURE or value.op == "phi" for value in deciding):
        return True
    swap = retried_swap(structure, loop) if loop in structure.inner_loops() else None
    return swap is not None and _ends_on_success(structure, loop, swap)


def waiting_loops(structure: Structure) -> dict[Loop, Value]:
    """The loops that may wait, outer ones first, each with an instruction that makes it so."""
    found = {}
    for loop in structure.loops:
        values = _values(structure, loop)
        clocks = (v for v in values if v.op == "clock" and v in _deciding(structure, loop))
        first = next(itertools.chain(filter(synchronises, values), clocks), None)
        if first and not (loop.header.ends_by_itself or _ends_by_itself(structure, loop)):
            found[loop] = first
    return found


def _writes(values: Iterable[Value]) -> list[Value]:
    return [
        value
        for value in values
        if value.op in ACCESSES and value.op != "load" and value.attr.space is not Space.LOCAL
    ]


def lock_loops(structure: Structure) -> dict[Loop, Value]:
    """The loops whose only write is one attempt to take a lock, each with that attempt.

    On AMD, a lane that gets a lock waits for its neighbours, which may want the same one. NVIDIA's
    GPUs let it go on, and so do we, as far as the release.
    """
    found = {}
    for loop in waiting_loops(structure):
        match _writes(_values(structure, loop)):
            case [attempt] if attempt.op == "cas" or attempt.attr.operation == "xchg":
                inputs = _computed_in(structure, loop, [address_of(attempt), attempt.args[1]])
                if attempt in _deciding(structure, loop) and all(v.op in PURE for v in inputs):
                    found[loop] = attempt
    return found


@compiler_pass
def join_after_locks(function: Function) -> None:
    """End each loop around a lock with a sync of the warp, so that no lane laps its neighbours."""
    if not any(map(synchronises, _writes(function.values()))):
        return
    around: dict[Loop, None] = {}
    locks = lock_loops(Structure(function))
    for loop in locks:
        while loop.parent:
            around[loop := loop.parent] = None
    for loop in around:
        if loop not in locks:
            loop.tail.body.append(Value("sync_warp", Type.VOID))


def lengthen_turns(structure: Structure, points: Collection[Block]) -> list[Block]:
    """Make a turn many iterations, where a loop holds none of the points at which threads stop.

    Returns the header at which each waiting loop's turn starts. The structure is then out of date.
    """
    loops = waiting_loops(structure)
    stops = {*points, *(loop.header for loop in loops)}
    locks, headers = lock_loops(structure), []
    whole = [
        loop
        for loop in loops
        if loop not in locks
        and loop.header not in points
        and stops & loop.blocks == {loop.header}
        and not any(value.op in SYNC_POINTS for value in _values(structure, loop))
    ]
    for loop in loops:
        iterations = _ITERATIONS_IN_A_TURN if loop in whole else 1
        headers.append(strip_mine(structure, loop, iterations))
    return headers


class Precedence:
    """Tells which lanes of its own warp a lane must wait for, while some are in a waiting loop."""

    def __init__(self, structure: Structure, passes_locks: bool = True) -> None:
        self._structure = structure
        locks = lock_loops(structure) if passes_locks else {}
        self._critical = {loop: self._critical_section(loop, locks[loop]) for loop in locks}

    def _critical_section(self, loop: Loop, attempt: Value) -> set[Block]:
        """The blocks from a lock to its release, that only the lock's holders can be in."""
        structure, lock = self._structure, address_of(attempt)
        on_lock = {
            structure.block_of[value]: value
            for value in _writes(structure.block_of)
            if address_of(value) is lock
        }
        # LLVM may have copied the first attempt out of the loop.
        attempts = [loop.exit, *(block for block in on_lock if on_lock[block].op == attempt.op)]
        todo, found = [loop.exit], set[Block]()
        while todo:
            block = todo.pop()
            is_free = all(each.op == "join" for each in block.body if each.op in SYNC_POINTS)
            if (
                is_free
                and block not in found
                and any(structure.dominates(a, block) for a in attempts)
            ):
                found.add(block)
                todo += () if block in on_lock else structure.forward_successors(block)
        return found

    def critical_blocks(self) -> set[Block]:
        return set().union(*self._critical.values())

    def before(self, point: Block) -> set[Block]:
        """The blocks whose lanes may still come to a point in this iteration, and so hold it up."""
        todo, found = [point], set[Block]()
        while todo:
            fresh = set(self._structure.forward_predecessors(todo.pop())) - found
            found |= fresh
            todo += fresh
        return found.difference(
            *(k.blocks for k, inside in self._critical.items() if point in inside)
        )


def runs_of(numbers: Iterable[int]) -> Iterator[range]:
    """Sorted numbers as ranges, for a short test of whether a number is among them."""
    for _, run in itertools.groupby(enumerate(sorted(numbers)), lambda each: each[1] - each[0]):
        members = [number for _, number in run]
        yield range(members[0], members[-1] + 1)
