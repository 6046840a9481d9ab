"""The pass that puts the checker's calls into a kernel."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.lanes.lockstep import drop_fences_at_sync_points
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import (
    INTEGERS,
    Function,
    Kernel,
    Type,
    Value,
    Variable,
    const,
)
from rocclr_py.compiler.portable.matrix_calls import expand_matrix_calls
from rocclr_py.compiler.portable.operations import ACCESSES, BLOCK_SYNC_POINTS, SYNC_POINTS
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.checked.sanitizer.arithmetic import (
    OPERATIONS,
    Operation,
    find_operations,
)
from rocclr_py.compiler.targets.checked.sanitizer.conditions import join_conditions
from rocclr_py.compiler.targets.checked.sanitizer.flow import Flow
from rocclr_py.compiler.targets.checked.sanitizer.idioms import Idioms
from rocclr_py.compiler.targets.checked.sanitizer.library_storage import (
    is_library_storage,
    sink_library_loads,
)
from rocclr_py.compiler.targets.checked.sanitizer.locals import ALIVE
from rocclr_py.compiler.targets.checked.sanitizer.locks import IN_LOOP, watch_locks
from rocclr_py.compiler.targets.checked.sanitizer.notes import (
    MASK,
    RELEASED,
    RESTRICT,
    UNSET_ARRAY,
    hook_of,
    note_of,
)
from rocclr_py.compiler.targets.checked.sanitizer.pointers import Origins
from rocclr_py.compiler.targets.checked.sanitizer.reconvergence import join_around_volatile_stores
from rocclr_py.compiler.targets.checked.sanitizer.subscripts import SUBSCRIPT, Subscript
from rocclr_py.compiler.targets.checked.sanitizer.taint import UNDEFINED, Taints, is_taint_source
from rocclr_py.compiler.targets.checked.sites import Flag, Sites, check

#: The space after each variable, which catches an overrun through a pointer of unknown origin.
_SHARED_GAP = 256
_LOCAL_GAP = 32
_LOCAL_ALIGNMENT = 16
_RELEASING = ("release", "acq_rel", "seq_cst")


@compiler_pass
def instrument(kernel: Kernel, heap: Collection[Variable]) -> Sites:
    """Change a kernel in place, and return what its numbers stand for.

    ``heap`` holds the variables of malloc and free.
    """
    sites, facts = Sites(), dict[Flow, _Facts]()
    for function in (kernel.function, *kernel.callees):
        expand_matrix_calls(function)
        found = _take_notes(function, kernel.warp_size)
        if function is kernel.function:
            watch_locks(Flow(function), sites)
        _take_hooks(function, sites)
        drop_fences_at_sync_points(function)
        sink_library_loads(function)
        if found.operations or any(is_taint_source(value) for value in function.values()):
            join_conditions(function)
        join_around_volatile_stores(Flow(function))
        facts[Flow(function)] = found
    origins = {flow: Origins(flow, heap) for flow in facts}
    idioms, end = Idioms(origins), 0
    for variable in sorted(kernel.shared, key=lambda each: each.is_dynamic):
        sites.number(variable)
        variable.offset = round_up(end + _SHARED_GAP, max(_SHARED_GAP, variable.align))
        if not variable.is_dynamic:
            end = variable.offset + variable.size
    for index, flow in enumerate(facts):
        _Pass(flow, facts[flow], origins[flow], index > 0, sites, idioms).run()
    return sites


@attrs.frozen
class _Facts:
    """What notes have said of a function's values."""

    operations: dict[Value, Operation]
    subscripts: dict[Value, Subscript]


def _take_notes(function: Function, warp_size: int) -> _Facts:
    """Remove the notes that only pass their first argument on."""
    flow = Flow(function)
    operations = find_operations(flow, warp_size)
    facts = _Facts({}, {each.element: each for each in map(Subscript.of, flow.values) if each})

    def replace(build: Builder, note: Value) -> Value | None:
        if note_of(note) != SUBSCRIPT and note_of(note) not in OPERATIONS:
            return None
        result, *operands = note.args
        if note in operations:
            # LLVM may have folded the operation, and then its check needs a value of its own.
            if (
                result in operands
                or build.block.body[-1:] != [result]
                or result in facts.operations
            ):
                result = build.emit("or", result.type, result, const(result.type, 0))
            facts.operations[result] = operations[note]
        return result

    rewrite(function, replace)
    return facts


def _take_hooks(function: Function, sites: Sites) -> None:
    """Remove the hooks that only speak to the compiler."""
    for block in function.blocks():
        sites.restricted += (each.args[0].attr for each in block.body if hook_of(each) == RESTRICT)
        block.body = [each for each in block.body if hook_of(each) not in (RESTRICT, IN_LOOP)]


class _Pass:
    def __init__(
        self,
        flow: Flow,
        facts: _Facts,
        origins: Origins,
        is_recursive: bool,
        sites: Sites,
        idioms: Idioms,
    ) -> None:
        self._subscripts = facts.subscripts
        self._flow = flow
        self._is_recursive = is_recursive
        self._sites = sites
        self._idioms = idioms
        self._origins = origins
        self._escaping = self._origins.escaping_locals()
        #: The locals that a pointer may outlive. The checker looks them up at each access.
        self._mortal = {each.args[0] for each in flow.values if hook_of(each) == ALIVE}
        self._taints = Taints(flow, self._origins, sites, facts.operations)
        #: Each local's variable as it was declared, before it got its gap.
        self._declared: dict[Value, Variable] = {}
        #: For each piece of a larger value that is moved, whether it was uninitialised.
        self._was_unset: dict[Value, Value] = {}
        #: Whether a library has read its storage since the last barrier or join.
        self._has_read_storage = False

    def run(self) -> None:
        blocks, rank = self._flow.blocks, self._flow.rank
        for block in blocks:
            build, body, block.body = Builder(block), block.body, []
            if self._is_recursive and block is blocks[0]:
                check(build, "enter_function")
            for value in body:
                build.location = value.location
                self._taints.before(build, value)
                self._instruction(build, value)
            if any(rank[successor] <= rank[block] for successor in block.successors):
                check(build, "iterate")
        self._taints.finish()

    def _instruction(self, build: Builder, value: Value) -> None:
        if note := note_of(value):
            self._note(build, value, note)
        elif value.op in ACCESSES and not self._origins.is_allocators(value):
            self._access(build, value)
        elif value.op in SYNC_POINTS:
            self._sync(build, value)
        elif value.op == "local":
            self._local(build, value)
        else:
            if hook_of(value) == MASK:
                value.args.append(const(Type.I32, self._sites.add(value)))
            if value in self._idioms.fences:
                check(build, "fence", value.attr.crosses_blocks)
            if value.op == "fence":
                self._join(build, value)
            build.block.body.append(value)

    def _join(self, build: Builder, value: Value) -> None:
        """Tell the checker that a warp is in step here, so that it sees no race among its lanes."""
        self._sync(build, Value("join", Type.VOID, location=value.location))

    def _note(self, build: Builder, value: Value, note: str) -> None:
        """Turn a note into code. All ones stand out as garbage: NaN, -1 or a wild pointer."""
        if note in UNDEFINED:
            if note == UNSET_ARRAY:
                size = const(Type.I64, self._declared[value.args[0]].size)
                check(build, "fill_words", value.args[0], -1, size)
            value.op, value.attr, value.args = "const", value.type.all_ones, []
            return
        if note == RELEASED:
            value.args.append(const(Type.I32, self._sites.add(value)))
        value.op, value.attr = "hostcall", f"rc_check_{note}"
        build.block.body.append(value)

    def _local(self, build: Builder, value: Value) -> None:
        build.block.body.append(value)
        self._taints.after_local(build, value)
        variable = self._declared[value] = value.attr
        gap = _LOCAL_GAP if value in self._escaping else 0
        value.attr = attrs.evolve(
            variable, size=variable.size + gap, align=max(variable.align, _LOCAL_ALIGNMENT)
        )
        if gap:
            check(build, "declare_local", value, self._sites.number(variable))

    def _sync(self, build: Builder, value: Value) -> None:
        site, is_barrier = self._sites.add(value), value.op in BLOCK_SYNC_POINTS
        self._has_read_storage &= not (is_barrier or value.op == "join")
        check(build, "arrive", site, is_barrier)
        build.block.body.append(value)
        if is_barrier:
            check(build, "leave_barrier", site)
            return
        lanes = check(build, "leave_warp", site, value.op != "join", result=Type.I64)
        if value.op == "read_lane":
            self._taints.after_shuffle(build, value, site, lanes)

    def _number(self, access: Value, origin: Value) -> int:
        site = self._sites.add(access)
        if origin.op == "argument" and self._sites.restricted:
            self._sites.through.append((site, origin.attr))
        return site

    def _check_subscripts(self, build: Builder, access: Value, address: Value) -> None:
        pointer = address
        while pointer.op == "ptradd":
            if subscript := self._subscripts.get(pointer):
                site = self._sites.of_line(access, SUBSCRIPT)
                subscript.check(build, site, address, access.args[0])
            pointer = pointer.args[0]

    def _access(self, build: Builder, value: Value) -> None:
        access, origin = value.attr, self._origins[value.args[0]]
        flags = self._idioms.flags(value, origin)
        in_step = value.op == "store" and access.volatile and origin.op != "local"
        is_storage = is_library_storage(value)
        if in_step or (is_storage and value.op == "store" and self._has_read_storage):
            self._join(build, value)
        self._has_read_storage |= is_storage and value.op == "load"
        if flags & Flag.WRITES and access.ordering in _RELEASING:
            check(build, "fence", access.crosses_blocks)

        variable = origin.attr if origin.op == "shared" else self._declared.get(origin)
        if origin in self._mortal:
            variable = None
        if origin.op in ("shared", "global"):
            origin = build.emit(origin.op, Type.PTR, attr=origin.attr)
        data = value.args[1] if value.op == "store" else value
        if access.operation == "xchg":
            flags |= Flag.ONLY_MOVED
        before, after = self._idioms.moved.get(value, (0, 0))
        address, size = value.args[0], min(data.type.size, 8)
        # The checker takes 8 bytes at most. The access goes where the check of its start says.
        for offset in reversed(range(0, data.type.size, size)):
            stored = const(Type.I64, 0)
            if value.op == "store":
                bits = build.reinterpret(data, INTEGERS[data.type.bits])
                stored = build.resize(build.binary("lshr", bits, 8 * offset), Type.I64)
            site = _pack(
                (self._number(value, origin), 16),
                (self._sites.number(variable) if variable else 0, 16),
                (size, 4),
                (min(max(offset or access.align, 1).bit_length() - 1, 6), 4),
                (flags, 8),
                (before, 8),
                (after, 8),
            )
            piece = build.offset(address, offset)
            value.args[0] = check(build, "access", piece, origin, stored, site, result=Type.PTR)
        build.block.body.append(value)
        self._check_subscripts(build, value, address)
        if before or after or value in self._idioms.copied:
            self._was_unset[value] = check(build, "was_unset", result=Type.I32)
        elif value.op == "store" and data in self._was_unset:
            check(build, "keep_unset", self._was_unset[data], value.args[0], data.type.size)
        elif is_storage:
            self._taints.after_library_access(build, value)
        if in_step:
            self._join(build, value)


def _pack(*fields: tuple[int, int]) -> Value:
    """``struct rc_site``, from each field's value and width."""
    word = 0
    for number, bits in reversed(fields):
        word = word << bits | int(number)
    return const(Type.I64, word)
