"""Keeps a warp's memory accesses in program order around fences, atomics and volatile accesses.

On AMD's GPUs all lanes of a warp finish one instruction before any starts the next. Here a warp is
several vectors or work-items, which run one after another. So a ``join`` goes between two accesses
that may conflict, if either of them, or anything between them, is a fence, atomic or volatile.

A kernel with no barrier can share data in shared memory only by relying on this. So there, plain
reads and writes of shared memory are kept in order too. So they are in a kernel that uses the
matrix cores, where each warp often rearranges its own tile in shared memory, and in one that may
read there what another lane has written since the last barrier. Two writes keep their order too.

Threads that differ only in an index that the kernel never reads all update the same words. Where
the block's shape shows such threads, plain accesses to global memory are kept in order too.
"""

from __future__ import annotations

import enum
import itertools
from collections.abc import Collection, Iterable, Sequence

import attrs

from rocclr_py.compiler.lanes.regions import has_sync_point
from rocclr_py.compiler.lanes.waiting import address_of, retried_swap, synchronises, waiting_loops
from rocclr_py.compiler.portable.form import Block, Function, Space, Type, Value
from rocclr_py.compiler.portable.loops import Loop, Structure
from rocclr_py.compiler.portable.operations import ACCESSES, BLOCK_SYNC_POINTS, PURE, SYNC_POINTS
from rocclr_py.compiler.portable.pointers import reached_values, roots_of, touches_memory
from rocclr_py.compiler.portable.verifier import compiler_pass

#: Atomics of one group may change places, if nothing uses their results.
_COMMUTING = {"sub": "add", "fsub": "fadd"} | {
    name: name for name in ("add", "fadd", "and", "or", "xor", "min", "max", "umin", "umax")
}
_SPACES = {"shared": Space.SHARED, "global": Space.GLOBAL, "argument": Space.GLOBAL}
_MATRIX_OPERATIONS = ("matrix_call", "matrix_multiply")
_PRIVATE = ("local", "argument_buffer")


class _Order(enum.IntEnum):
    """The strongest operation that has run since an access, the access itself included."""

    NONE = 0
    ATOMIC = 1
    FENCE = 2


@attrs.frozen
class _Effect:
    """What an access does to the memory that other lanes see."""

    space: Space
    #: The variable or kernel parameter that the address derives from; None if that is not known.
    base: tuple[str, int] | None
    #: ``read``, ``write``, or a group of `_COMMUTING` with its type.
    kind: str
    is_plain: bool
    #: For a write that keeps its order with others: its pointer, without constant offsets.
    origin: Value | None = None
    #: True also for a generic address that may lie there.
    in_shared_memory: bool = False

    @property
    def likely_space(self) -> Space:
        return Space.SHARED if self.in_shared_memory else Space.GLOBAL

    def conflicts(self, later: _Effect, order: _Order) -> bool:
        commute = self.kind == later.kind != "write"
        is_strict = order is _Order.FENCE or not (self.is_plain or later.is_plain or commute)
        if is_strict and not later.is_plain and later.kind != "read":
            # It may tell another warp that all lanes have made the earlier access.
            return True
        if order is _Order.FENCE and not self.is_plain and self != later:
            # One lane may have learnt from it that all can make the later access.
            return True
        if not order or commute:
            return False
        if Space.GENERIC not in (self.space, later.space) and self.space is not later.space:
            return False
        if self.base is None or later.base is None or self.base == later.base:
            return True
        # Two parameters may be one array. But without a fence, a plain access through one would
        # race with an atomic through the other, which the sanitizer reports.
        return is_strict and self.space is Space.GLOBAL

    def exchanges_with(self, later: _Effect) -> bool:
        """Whether one reads a variable and the other writes it, or one may overwrite the other.

        AMD's compiler is free to swap writes that are a constant apart, so those need no order.
        """
        is_same = self.base == later.base or None in (self.base, later.base)
        overwrites = None not in (self.origin, later.origin) and self.origin is not later.origin
        is_exchange = overwrites or {self.kind, later.kind} == {"read", "write"}
        may_meet = self.space is later.space or self.likely_space is later.likely_space
        return may_meet and is_same and is_exchange


#: The writes since the last barrier, each with its pointer, or None if it has several.
_Written = dict[_Effect, Value | None]
#: The accesses since the warp last met.
_Unfinished = frozenset[tuple[_Effect, _Order]]
#: Whatever a loop has waited for, the lanes that had no part in it wait too.
_AFTER_WAITING = frozenset({(_Effect(Space.GENERIC, None, "write", False), _Order.FENCE)})


def _any_shared(roots: Iterable[Value]) -> bool:
    return any(each.op == "shared" for each in roots)


def _stores_shared_address(values: Iterable[Value]) -> bool:
    """Then any pointer that is loaded may lead to shared memory."""
    stored = (value.args[1] for value in values if value.op == "store")
    return any(each.type is Type.PTR and _any_shared(roots_of(each)) for each in stored)


def _origin(pointer: Value) -> Value:
    while pointer.op == "ptradd" and pointer.args[1].constant is not None:
        pointer = pointer.args[0]
    return pointer


def _effect(value: Value, is_used: bool, shared_escapes: bool) -> _Effect | None:
    if value.op in ("call", "call_subroutine") and touches_memory(value.attr):
        return _Effect(Space.GENERIC, None, "write", not synchronises(value))
    if value.op not in ACCESSES:
        return None
    access, roots = value.attr, roots_of(address_of(value))
    base = roots[0] if len(roots) == 1 else None
    if access.space in (Space.LOCAL, Space.CONSTANT) or (base and base.op in _PRIVATE):
        return None
    kind = "read" if value.op == "load" else "write"
    if access.operation in _COMMUTING and not is_used:
        kind = f"{_COMMUTING[access.operation]} {value.type.tag}"
    if base is None or base.op not in _SPACES:
        may_be_shared = shared_escapes or _any_shared(roots)
        in_shared = access.space is Space.SHARED or (
            access.space is Space.GENERIC and may_be_shared
        )
        return _Effect(access.space, None, kind, access.is_plain, in_shared_memory=in_shared)
    offset = base.attr if base.op == "argument" else base.attr.offset
    return _Effect(
        _SPACES[base.op],
        (base.op, offset),
        kind,
        access.is_plain,
        in_shared_memory=base.op == "shared",
    )


def _order(value: Value) -> _Order:
    if not synchronises(value):
        return _Order.NONE
    is_relaxed = value.op in ACCESSES and value.attr.ordering in ("", "monotonic")
    return _Order.ATOMIC if is_relaxed else _Order.FENCE


class _Joins:
    def __init__(self, structure: Structure, ordered: Collection[Space]) -> None:
        self._structure = structure
        #: Where plain accesses are kept in order too.
        self._ordered = ordered
        used = {arg for value in structure.block_of for arg in value.args}
        used |= {block.operand for block in structure.order if block.operand}
        escapes = _stores_shared_address(structure.block_of)
        effects = ((value, _effect(value, value in used, escapes)) for value in structure.block_of)
        self._effects = {value: effect for value, effect in effects if effect}
        if Space.SHARED in ordered:
            for value, effect in self._effects.items():
                if value.op == "store" and effect.in_shared_memory and effect.is_plain:
                    self._effects[value] = attrs.evolve(effect, origin=_origin(address_of(value)))

    def insert(self) -> None:
        structure = self._structure
        # A retried compare-and-swap is one atomic update. In step, each lane's success would make
        # all the others try again.
        retrying = {loop for loop in structure.inner_loops() if retried_swap(structure, loop)}
        waited = {loop.exit for loop in waiting_loops(structure)}
        after: dict[Block, _Unfinished] = dict.fromkeys(structure.order, frozenset())
        changed = True
        while changed:
            changed = False
            # A warp runs both sides of a branch in turn, so each block follows the one before it.
            state: _Unfinished = frozenset()
            for block in structure.order:
                state = state.union(*(after[each] for each in structure.predecessors[block]))
                if block in waited:
                    state |= _AFTER_WAITING
                state = self._run(block, state, structure.innermost.get(block) not in retrying)
                loop = structure.headed_by.get(block.successors[0]) if block.successors else None
                if loop and block not in loop.blocks and self._conflicts_with(state, loop):
                    block.body.append(Value("join", Type.VOID))
                    state = frozenset()
                changed |= state != after[block]
                after[block] = state

    def _conflicts(self, state: _Unfinished, values: list[Value]) -> bool:
        least = max(map(_order, values), default=_Order.NONE)
        later = {self._effects[value] for value in values if value in self._effects}
        return any(
            earlier.conflicts(each, max(order, least))
            or (earlier.likely_space in self._ordered and earlier.exchanges_with(each))
            for earlier, order in state
            for each in later
        )

    def _conflicts_with(self, state: _Unfinished, loop: Loop) -> bool:
        """Whether to join before a loop, which is cheaper than in each of its iterations."""
        values = [value for block in loop.blocks for value in block.body]
        return not has_sync_point(loop.blocks) and self._conflicts(state, values)

    def _run(self, block: Block, state: _Unfinished, may_join: bool) -> _Unfinished:
        for value in list(block.body):
            if value.op in SYNC_POINTS:
                state = frozenset()
            elif value in self._effects or value.op == "fence":
                if may_join and self._conflicts(state, [value]):
                    # The sanitizer's check of an access must stay next to it.
                    is_checked = value.op in ACCESSES and value.args[0] is not address_of(value)
                    place = block.body.index(value.args[0] if is_checked else value)
                    block.body.insert(place, Value("join", Type.VOID, location=value.location))
                    state = frozenset()
                if value in self._effects:
                    state |= {(self._effects[value], _Order.NONE)}
                if least := _order(value):
                    state = frozenset((each, max(order, least)) for each, order in state)
        return state


@compiler_pass
def drop_fences_at_sync_points(function: Function) -> None:
    """Drop the fences that come with a barrier, which orders the block's memory by itself."""
    for block in function.blocks():
        effects = [value for value in block.body if value.op not in PURE]
        needless = {
            fence
            for pair in itertools.pairwise(effects)
            for fence, other in (pair, pair[::-1])
            if fence.op == "fence" and other.op in SYNC_POINTS and not fence.attr.crosses_blocks
        }
        block.body = [value for value in block.body if value not in needless]


def reads_unfenced_write(function: Function) -> bool:
    """Whether a plain read of a shared variable follows a write to it with no barrier between.

    Through the very same pointer, a thread only reads back its own word.
    """
    escapes = _stores_shared_address(function.values())
    effects = {
        value: effect
        for value in function.values()
        if value.op in ("load", "store") and (effect := _effect(value, True, escapes))
        if effect.in_shared_memory and effect.is_plain
    }
    blocks = function.blocks()
    on_entry: dict[Block, _Written] = {block: {} for block in blocks}
    changed = bool(effects)
    while changed:
        changed = False
        for block in blocks:
            written = dict(on_entry[block])
            for value in block.body:
                if value.op in BLOCK_SYNC_POINTS:
                    written = {}
                elif (effect := effects.get(value)) and value.op == "store":
                    _merge(written, {effect: address_of(value)})
                elif effect and any(
                    earlier.exchanges_with(effect) and pointer is not address_of(value)
                    for earlier, pointer in written.items()
                ):
                    return True
            for successor in block.successors:
                changed |= _merge(on_entry[successor], written)
    return False


def _merge(written: _Written, more: _Written) -> bool:
    """Returns whether anything was new."""
    before = dict(written)
    for effect, pointer in more.items():
        if written.setdefault(effect, pointer) is not pointer:
            written[effect] = None
    return written != before


def orders_shared_memory(values: Iterable[Value]) -> bool:
    """Whether a kernel with these instructions has its plain accesses to shared memory in order."""
    ops = {value.op for value in values}
    works_by_warp = ops.isdisjoint(BLOCK_SYNC_POINTS) or not ops.isdisjoint(_MATRIX_OPERATIONS)
    return "shared" in ops and works_by_warp


def ignores_an_axis(function: Function, block: Sequence[int] | None) -> bool:
    """Whether the block has threads that the kernel cannot tell apart."""
    values = list(reached_values(function))
    if any(value.op == "thread_index" for value in values):
        return False
    axes = {value.attr for value in values if value.op == "thread_id"}
    return any(size != 1 and axis not in axes for axis, size in enumerate(block or ()))


def is_sanitized(function: Function) -> bool:
    """Then plain accesses need no order, since an exchange through them is reported as a race."""
    return any(
        v.op in ACCESSES and v.args[0] is not address_of(v) for v in reached_values(function)
    )


@compiler_pass
def keep_warps_in_step(function: Function, block: Sequence[int] | None = None) -> None:
    drop_fences_at_sync_points(function)
    needs_order = {
        Space.SHARED: orders_shared_memory(function.values()) or reads_unfenced_write(function),
        Space.GLOBAL: ignores_an_axis(function, block),
    }
    ordered = [space for space, needs in needs_order.items() if needs]
    if ordered and is_sanitized(function):
        ordered = []
    others = (value for value in function.values() if value.op not in SYNC_POINTS)
    if ordered or any(map(synchronises, others)):
        _Joins(Structure(function), ordered).insert()
