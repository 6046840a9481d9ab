"""Writes each instruction for one work-item, and notes the parameters that it needs."""

from __future__ import annotations

from collections.abc import Iterable

from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.portable.form import Type, Value, Variable
from rocclr_py.compiler.portable.operations import ACCESSES, ARITHMETIC
from rocclr_py.compiler.targets.opencl import Features, KernelParameter, Role
from rocclr_py.compiler.targets.opencl.accesses import Accesses, fence
from rocclr_py.compiler.targets.opencl.dialect import OpenCLDialect
from rocclr_py.compiler.targets.opencl.names import SPACES, TAG, WHOLE, Names, Parts, untagged
from rocclr_py.compiler.targets.opencl.spaces import Pointers
from rocclr_py.compiler.targets.opencl.switching import Slot

_WORK_ITEM_FUNCTIONS = {
    "thread_id": "get_local_id",
    "block_id": "RC_BLOCK_ID",
    "global_id": "RC_GLOBAL_ID",
    "grid_dim": "get_num_groups",
}
#: By size.
_ELEMENTS = {1: "u8", 2: "u16", 4: "u32", 8: "u64", 16: "uint4", 32: "uint8", 64: "uint16"}


class Instructions:
    def __init__(
        self, text: Text, pointers: Pointers, features: Features, slot: Slot | None
    ) -> None:
        self._text = text
        self._pointers = pointers
        self._dialect = OpenCLDialect()
        #: Where arrays lie, if not in OpenCL's own variables.
        self._slot = slot
        self._arrays: dict[Variable, str] = {}
        self._declarations = text.reserve()
        self.names = Names(text, pointers, self._dialect)
        self._prologue = text.reserve()
        #: A GPU's shared memory is left as it is. On a CPU, mistakes with it would go unseen.
        self._checks_shared = features.cpu
        self._may_overrun = False
        self._poisoned: dict[str, str] = {}
        self.accesses = Accesses(features.ptx)
        #: With the declaration of each.
        self.parameters: dict[KernelParameter, str] = {}
        self.fault_sites: list[str] = []

    def write(self, value: Value) -> None:
        text, names = self._text, self.names
        text.location = value.location or text.location
        if value.op in ACCESSES:
            self._access(value)
        elif value.op == "phi":
            names.assign(value, names.passed(value))
        elif value.type is Type.PTR:
            names.assign(value, self._pointer(value))
        elif value.op == "print":
            format, words, count = value.args
            given = f"{names[format]}, (const u64 *){names.parts(words)['private']}, {names[count]}"
            text.line(f"rc_print({self.report}, {given});")
            names.assign(value, {WHOLE: f"rc_printed_length({given})"})
        elif value.type is Type.VOID:
            text.line(f"{self._effect(value)};")
        else:
            names.assign(value, {WHOLE: self._number(value)})

    @property
    def report(self) -> str:
        return self._parameter("report", "__global struct rc_report *report")

    @property
    def pool(self) -> str:
        self._parameter("pool", "__global struct rc_pool *pool, uint4 shape")
        return "pool"

    def state_of(self, values: Iterable[Value]) -> list[tuple[str, str]]:
        """The type and name of each variable that a thread needs in order to keep some values."""
        variables = [each for value in values for each in self.names.variables(value)]
        return variables + [("u32", "overrun")] * self._may_overrun

    @property
    def starts_with_barrier(self) -> bool:
        return bool(self._poisoned)

    def write_poison(self, text: Text) -> None:
        for array, size in self._poisoned.items():
            text.line(f"RC_POISON({array}, {size});")

    def write_return(self) -> None:
        """What a work-item does last. All other instructions must have been written."""
        if self._poisoned and not self._slot:
            self.write_poison(self._prologue)
            self._prologue.line("RC_BARRIER();")
        if self._may_overrun:
            self._prologue.line("u32 overrun = 0;")
            self._text.line(f"if (overrun) {self._stop('RC_OVERRUN, 0, 0, overrun - 1')};")

    def _check_bounds(self, access: Value) -> None:
        """Only note an overrun here, as a branch would keep the code from being vectorised."""
        start = next(name for each, name in self._arrays.items() if each.is_dynamic)
        offset = f"(u64)({self.names.parts(access.args[0])['local']} - (local_ptr){start})"
        self._may_overrun = True
        self._text.line(f"overrun = {offset} < dynamic_bytes ? overrun : {self._site(access) + 1};")

    def _site(self, value: Value) -> int:
        self.fault_sites.append(str(value.location or ""))
        return len(self.fault_sites) - 1

    def _stop(self, details: str) -> str:
        program = self._parameter("program", "u32 program")
        return f"rc_stop({self.report}, {program}, RC_BLOCK, {details})"

    def _access(self, value: Value) -> None:
        text, names, ordering = self._text, self.names, value.attr.ordering
        operands = [names[arg] for arg in value.args[1:]]
        expression = names.by_space(
            value.args[0], lambda space, at: self.accesses.spell(value, space, at, operands), value
        )
        if self._checks_shared and value.args[0] in self._pointers.into_dynamic:
            self._check_bounds(value)
        if ordering in ("release", "acq_rel", "seq_cst"):
            text.line(f"{fence(value.attr)};")
        if value.type is Type.VOID:
            text.line(f"{expression};")
        elif value.type is Type.PTR:
            with text.braces():
                text.line(f"const u64 tagged = {expression};")
                names.assign(value, untagged("tagged"))
        else:
            is_needless = value.op == "load" and value.attr.is_plain
            text.line(f"{names[value]} = {expression};", names[value] if is_needless else None)
        if ordering in ("acquire", "acq_rel", "seq_cst"):
            text.line(f"{fence(value.attr)};")

    def _effect(self, value: Value) -> str:
        if value.op == "fence":
            return fence(value.attr)
        args = [self.names[arg] for arg in value.args]
        if value.op == "matrix_put":
            return f"RC_SLOT({value.attr}) = {args[0]}"
        if value.op == "trap":
            return self._stop(f"RC_TRAP, 0, 0, {self._site(value)}")
        data = f"rc_tag_global({self._address('data', 'data')})"
        return self._stop(f"RC_ASSERT, {args[0]} - {data}, {args[1]} - {data}, {args[2]}")

    def _number(self, value: Value) -> str:
        op, tag, args = value.op, value.type.tag, [self.names[arg] for arg in value.args]
        match op:
            case "argument":
                return self._argument(value.type, value.attr)
            case "thread_index":
                return "RC_THREAD"
            case "is_space":
                return f"{self.names.parts(value.args[0])[TAG]} == rc_{SPACES[value.attr]}"
            case "math":
                return self._dialect.math(value, args)
            case "fneg":
                return f"RC_NEGATE({value.type.bits}, {args[0]})"
            case "matrix_get":
                return f"RC_SLOT({value.attr})"
            case "clock":
                return f"({tag})rc_clock()"
        if op in _WORK_ITEM_FUNCTIONS:
            return f"({tag}){_WORK_ITEM_FUNCTIONS[op]}({value.attr})"
        assert op in ARITHMETIC, f"no spelling for {op}"
        return self._dialect.arithmetic(value, args)

    def _pointer(self, value: Value) -> Parts:
        names, attr = self.names, value.attr
        match value.op:
            case "argument":
                return {"global": self._address("pointer", f"pointer_at{attr}", attr)}
            case "argument_buffer":
                return {"global": self._parameter("arguments", "global_ptr arguments")}
            case "global" if attr.is_imported:
                return {"global": self._address("import", f"import_at{attr.offset}", attr.offset)}
            case "global":
                return {"global": f"{self._address('data', 'data')} + {attr.offset}"}
            case "shared":
                array = self._array(attr)
                if self._checks_shared:
                    self._poisoned[array] = "dynamic_bytes" if attr.is_dynamic else str(attr.size)
                return {"local": f"(local_ptr){array}"}
            case "local":
                return {"private": f"RC_PRIVATE({self._array(attr)})"}
            case "ptradd":
                return {
                    part: base if part == TAG else self._offset(part, base, value.args[1])
                    for part, base in names.parts(value.args[0]).items()
                }
            case "inttoptr":
                return untagged(names[value.args[0]])
        assert value.op == "select", f"no spelling for {value.op}"
        condition, (one, other) = names[value.args[0]], map(names.parts, value.args[1:])
        both = {part: f"{condition} ? {one[part]} : {other[part]}" for part in one if part in other}
        return {**one, **other, **both}

    def _offset(self, space: str, base: str, offset: Value) -> str:
        size = offset.args[1].constant if offset.op == "mul" else None
        if size not in _ELEMENTS:
            return f"{base} + (i64){self.names[offset]}"
        # Compilers with typed pointers analyse an index far better than a count of bytes.
        array = f"(__{space} {_ELEMENTS[size]} *){base}"
        return f"({space}_ptr)({array} + (i64){self.names[offset.args[0]]})"

    def _parameter(self, role: Role, declaration: str, offset: int = 0, size: int = 0) -> str:
        self.parameters[KernelParameter(role, offset, size)] = declaration
        return declaration.split()[-1].lstrip("*")

    def _address(self, role: Role, name: str, offset: int = 0) -> str:
        self._parameter(role, f"global_ptr {name}, u64 {name}_offset", offset, 8)
        return f"({name} + {name}_offset)"

    def _argument(self, type: Type, offset: int) -> str:
        # Two types of one size at one place, as in a union, are one parameter.
        bits = f"u{8 * type.size}"
        name = self._parameter("value", f"{bits} {bits}_at{offset}", offset, type.size)
        if type is Type.BOOL:
            return f"{name} & 1"
        return self._dialect.reinterpret(name, type) if type.is_float else name

    def _array(self, variable: Variable) -> str:
        if variable.is_dynamic:
            # A driver aligns the memory for the parameter's type.
            self._parameter("shared", "__local uint16 *dynamic, u32 dynamic_bytes")
        if variable in self._arrays:
            return self._arrays[variable]
        if self._slot:
            self._arrays[variable] = self._slot.place(variable)
        elif variable.is_dynamic:
            self._arrays[variable] = "dynamic"
        else:
            space = SPACES[variable.space]
            unit = 1 if space == "private" else min(variable.align, 4)
            name = self._arrays[variable] = f"{space}{len(self._arrays)}"
            self._declarations.line(
                f"__{space} {_ELEMENTS[unit]} {name}[{max(-(-variable.size // unit), 1)}]"
                f" __attribute__((aligned({variable.align})));"
            )
        return self._arrays[variable]
