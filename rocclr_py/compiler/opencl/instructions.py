"""Writes each instruction for one work-item, and notes the parameters and helpers that it needs."""

from __future__ import annotations

from collections.abc import Callable

from rocclr_py.compiler.emit.scalar import crosses_blocks
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.opencl import Features, KernelParameter, Role
from rocclr_py.compiler.opencl.dialect import OpenCLDialect
from rocclr_py.compiler.opencl.spaces import Pointers, Spaces
from rocclr_py.compiler.portable.form import ARITHMETIC, Access, Space, Type, Value, Variable

_SPACES = {Space.SHARED: "local", Space.LOCAL: "private", Space.GLOBAL: "global"}
_TAGGED = frozenset(_SPACES)
_WORK_ITEM_FUNCTIONS = {
    "thread_id": "get_local_id",
    "block_id": "get_group_id",
    "global_id": "get_global_id",
    "grid_dim": "get_num_groups",
}
#: By the size of the elements that an index counts.
_ELEMENTS = {1: "u8", 2: "u16", 4: "u32", 8: "u64", 16: "uint4", 32: "uint8", 64: "uint16"}
#: OpenCL's own atomics, and whether each is signed. It has only the first three for 64 bits.
_NATIVE_ATOMICS = {
    **{name: (name, False) for name in ("add", "sub", "xchg", "and", "or", "xor")},
    "umin": ("min", False),
    "umax": ("max", False),
    "min": ("min", True),
    "max": ("max", True),
}
_NATIVE_ATOMICS_64 = ("add", "sub", "xchg")


class Instructions:
    def __init__(self, text: Text, pointers: Pointers, features: Features) -> None:
        self._text = text
        self._pointers = pointers
        self._features = features
        self._dialect = OpenCLDialect()
        self._names: dict[Value, str] = {}
        self._variables: dict[Variable, str] = {}
        self._declarations = text.reserve()
        #: With the declaration of each.
        self.parameters: dict[KernelParameter, str] = {}
        #: The lines that define atomic functions, each after those that it calls.
        self.helpers: dict[str, None] = {}
        self.traps: list[str] = []

    def name(self, value: Value) -> str:
        if value.is_literal:
            if value.type is Type.PTR:
                return f"((global_ptr){value.attr:#x}ul)"
            return self._dialect.literal(value)
        if value not in self._names:
            self._names[value] = self._declare(value, f"v{len(self._names)}")
            if value.op == "phi":
                self._declare(value, f"next_{self._names[value]}")
        return self._names[value]

    def _declare(self, value: Value, name: str) -> str:
        type = value.type.tag
        if value.type is Type.PTR:
            space = _only(self._pointers.spaces(value))
            type = f"{space}_ptr" if space else "u64"
        self._declarations.line(f"{type} {name} = 0;", name)
        return name

    def pass_to(self, phi: Value, source: Value) -> None:
        """A phi takes the value only once its block starts, as it may be another phi's source."""
        if source.op != "undef":
            self._text.assign(f"next_{self.name(phi)}", self._like(phi, source))

    def write(self, value: Value) -> None:
        text = self._text
        text.location = value.location or text.location
        if value.op in ("load", "store", "atomic", "cas"):
            self._access(value)
        elif value.type is Type.VOID:
            text.line(f"{self._effect(value)};")
        else:
            text.assign(self.name(value), self._expression(value))

    def _effect(self, value: Value) -> str:
        if value.op == "fence":
            return _fence(value.attr)
        report = self._parameter("report", "__global struct rc_report *report")
        if value.op == "print":
            format, words, count = value.args
            words_at = self._in(words, frozenset({Space.LOCAL}))
            return (
                f"rc_print({report}, {self._in(format, _TAGGED)}, {words_at}, {self.name(count)})"
            )
        launch = f"{report}, {self._parameter('ticket', 'u32 ticket')}"
        if value.op == "trap":
            self.traps.append(str(value.location or ""))
            return f"rc_stop({launch}, RC_TRAP, 0, 0, {len(self.traps) - 1})"
        data = self._address("data", "data")
        texts = (f"{self._in(each, _TAGGED)} - rc_tag_global({data})" for each in value.args[:2])
        return f"rc_stop({launch}, RC_ASSERT, {', '.join(texts)}, {self.name(value.args[2])})"

    def _expression(self, value: Value) -> str:
        op, attr, args = value.op, value.attr, [self.name(arg) for arg in value.args]
        match op:
            case "phi":
                return f"next_{self.name(value)}"
            case "argument":
                return self._argument(value)
            case "argument_buffer":
                return self._parameter("arguments", "global_ptr arguments")
            case "global":
                return f"{self._address('data', 'data')} + {attr.offset}"
            case "shared" | "local":
                return self._variable(attr)
            case "thread_index":
                return "RC_THREAD"
            case "ptradd":
                return self._offset(value)
            case "ptrtoint":
                return self._in(value.args[0], _TAGGED)
            case "inttoptr":
                return _untagged(args[0], self._pointers.spaces(value))
            case "select" if value.type is Type.PTR:
                return "{} ? {} : {}".format(
                    args[0], *(self._like(value, arg) for arg in value.args[1:])
                )
            case "is_space":
                return f"rc_is_{_SPACES[attr]}({self._in(value.args[0], _TAGGED)})"
            case "math":
                return self._dialect.math(value, args)
            case "clock":
                return f"({value.type.tag})rc_clock()"
        if op in _WORK_ITEM_FUNCTIONS:
            return f"(u32){_WORK_ITEM_FUNCTIONS[op]}({attr})"
        assert op in ARITHMETIC, f"no spelling for {op}"
        return self._dialect.arithmetic(value, args)

    def _parameter(self, role: Role, declaration: str, offset: int = 0, size: int = 0) -> str:
        self.parameters[KernelParameter(role, offset, size)] = declaration
        return declaration.split()[-1].lstrip("*")

    def _address(self, role: Role, name: str, offset: int = 0) -> str:
        if self._features.svm:
            return self._parameter(role, f"global_ptr {name}", offset, 8)
        self._parameter(role, f"global_ptr {name}, u64 {name}_offset", offset, 8)
        return f"({name} + {name}_offset)"

    def _argument(self, value: Value) -> str:
        type, offset = value.type, value.attr
        if type is Type.PTR:
            return self._address("pointer", f"pointer_at{offset}", offset)
        # Two types of one size at one place, as in a union, are one parameter.
        bits = f"u{8 * type.size}"
        name = self._parameter("value", f"{bits} {bits}_at{offset}", offset, type.size)
        if type is Type.BOOL:
            return f"{name} & 1"
        return self._dialect.reinterpret(name, type) if type.is_float else name

    def _variable(self, variable: Variable) -> str:
        space = _SPACES[variable.space]
        if variable.is_dynamic:
            # A driver aligns the memory for the parameter's type.
            return f"(local_ptr){self._parameter('shared', '__local uint16 *dynamic')}"
        if variable not in self._variables:
            name = self._variables[variable] = f"{space}{len(self._variables)}"
            unit = min(variable.align, 4)
            self._declarations.line(
                f"__{space} {_ELEMENTS[unit]} {name}[{max(-(-variable.size // unit), 1)}]"
                f" __attribute__((aligned({variable.align})));"
            )
        return f"({space}_ptr){self._variables[variable]}"

    def _offset(self, value: Value) -> str:
        (base, offset), space = value.args, _only(self._pointers.spaces(value))
        size = offset.args[1].constant if offset.op == "mul" else None
        if space and size in _ELEMENTS:
            # Compilers with typed pointers analyse an index far better than a count of bytes.
            array = f"(__{space} {_ELEMENTS[size]} *){self.name(base)}"
            return f"({space}_ptr)({array} + (i64){self.name(offset.args[0])})"
        return f"{self._like(value, base)} + (i64){self.name(offset)}"

    def _like(self, target: Value, source: Value) -> str:
        """``source``, in the type of ``target``."""
        if target.type is not Type.PTR:
            return self.name(source)
        return self._in(source, self._pointers.spaces(target))

    def _in(self, pointer: Value, spaces: Spaces) -> str:
        """A pointer, in the type of one that has these spaces."""
        name, own = self.name(pointer), _only(self._pointers.spaces(pointer))
        if own == _only(spaces):
            return name
        return _untagged(f"rc_tag_{own}({name})" if own else name, spaces)

    def _access(self, value: Value) -> None:
        text, pointer, ordering = self._text, value.args[0], value.attr.ordering
        if ordering in ("release", "acq_rel", "seq_cst"):
            text.line(f"{_fence(value.attr)};")
        spell: Callable[[Value, str, str], str] = (
            self._move if value.op in ("load", "store") else self._atomic
        )
        reached, expression = self._pointers.reached(value), ""
        for space in reversed([each for each in _SPACES if each in reached]):
            here = spell(value, _SPACES[space], self._in(pointer, frozenset({space})))
            test = f"rc_is_{_SPACES[space]}({self.name(pointer)})"
            expression = f"{test} ? ({here}) : ({expression})" if expression else here
        if value.type is Type.PTR:
            expression = _untagged(f"({expression})", self._pointers.spaces(value))
        if value.type is Type.VOID:
            text.line(f"{expression};")
        else:
            name = self.name(value)
            is_needless = value.op == "load" and value.attr.is_plain
            text.line(f"{name} = {expression};", name if is_needless else None)
        if ordering in ("acquire", "acq_rel", "seq_cst"):
            text.line(f"{_fence(value.attr)};")

    def _operands(self, access: Value) -> list[str]:
        return [
            self._in(arg, _TAGGED) if arg.type is Type.PTR else self.name(arg)
            for arg in access.args[1:]
        ]

    def _move(self, value: Value, space: str, address: str) -> str:
        type, access = _stored(value.args[1] if value.op == "store" else value), value.attr
        # The wider alignment lets a GPU's compiler merge the parts of a vector again.
        align = 1 if access.align < type.size else 16 if access.align >= 16 else type.size
        qualifier = "" if access.is_plain else "volatile "
        self.helpers[f"RC_MEMORY_TYPE({type.tag}, {align});"] = None
        place = f"*({qualifier}__{space} {type.tag}_aligned{align} *){address}"
        return " = ".join([place, *self._operands(value)])

    def _atomic(self, value: Value, space: str, address: str) -> str:
        type, operation, operands = _stored(value), value.attr.operation, self._operands(value)
        bits, listed = type.bits, ", ".join([address, *operands])
        natives = {32: _NATIVE_ATOMICS, 64: _NATIVE_ATOMICS_64}.get(bits, ())
        if value.op == "atomic" and space != "private":
            if type.is_integer and operation in natives:
                name, signed = _NATIVE_ATOMICS[operation]
                kind = self._dialect.type_name(type, signed)
                call = f"{'atomic' if bits == 32 else 'atom'}_{name}"
                place = f"(volatile __{space} {kind} *){address}"
                return f"({type.tag}){call}({place}, ({kind}){operands[0]})"
            if operation == "fadd" and space == "global" and self._features.ptx:
                return f"rc_ptx_add_{type.tag}({listed})"
        if space == "private":
            self.helpers[f"RC_PRIVATE_CAS(u{bits})"] = None
        else:
            self.helpers[f"RC_CAS_{max(bits, 32)}({space})"] = None
            if bits < 32:
                self.helpers[f"RC_NARROW_CAS(u{bits}, {space})"] = None
        if value.op == "cas":
            return f"rc_cas_u{bits}_{space}({listed})"
        self.helpers[f"RC_ATOMIC(_{operation}, {type.tag}, {bits}, {space})"] = None
        return f"rc_atomic_{operation}_{type.tag}_{space}({listed})"


def _only(spaces: Spaces) -> str | None:
    """OpenCL's name for a pointer's one space; None for a tagged pointer."""
    return _SPACES[next(iter(spaces))] if len(spaces) == 1 else None


def _untagged(tagged: str, spaces: Spaces) -> str:
    space = _only(spaces)
    return f"rc_to_{space}({tagged})" if space else tagged


def _stored(value: Value) -> Type:
    return Type.I64 if value.type is Type.PTR else value.type


def _fence(access: Access) -> str:
    return "RC_DEVICE_FENCE()" if crosses_blocks(access) else "RC_BLOCK_FENCE()"
