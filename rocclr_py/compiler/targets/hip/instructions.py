"""Writes each instruction of one function. prelude.h defines the names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from rocclr_py.compiler.code_object import DataImage
from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.scalar import ScalarDialect
from rocclr_py.compiler.emit.text import Text, string_literal
from rocclr_py.compiler.portable.form import Space, Type, Value, Variable, sources_of
from rocclr_py.compiler.portable.operations import ACCESSES, ARITHMETIC
from rocclr_py.compiler.targets.hip import DATA_NAME
from rocclr_py.compiler.targets.hip.matrix import builtin_call
from rocclr_py.errors import CompileError

_COORDINATES = {
    "thread_id": "threadIdx",
    "block_id": "blockIdx",
    "block_dim": "blockDim",
    "grid_dim": "gridDim",
}
#: ``{here}`` says whether the lane is one of those that have reached the point.
_SYNC_POINTS = {
    "barrier": "if (RC_ANY({here})) __syncthreads()",
    "sync_grid": "if (RC_ANY({here})) cooperative_groups::this_grid().sync()",
    "sync_warp": "__syncwarp()",
    "join": "__syncwarp()",
    "count_in_block": "RC_ANY({here}) ? __syncthreads_count({here} && {0}) : 0",
    "ballot": "rc_ballot({here} && {0})",
    "read_lane": "rc_read_lane({here}, {here} ? {0} : 0, {here} ? {1} : 0)",
}
_SCOPES = {"system": "SYSTEM", "agent": "AGENT"}
#: The builtins for atomics on 32 and 64 bits. The others retry a compare-and-swap.
_ATOMICS = {name: f"fetch_{name}" for name in ("add", "and", "or", "xor", "min", "max")}
_ATOMICS |= {"umin": "fetch_min", "umax": "fetch_max", "fadd": "fetch_add", "xchg": "exchange"}
_CONVERSION = re.compile(r"%([-+ #0\d.*]*)(hh|ll|[hljztL]?)([diouxXfFeEgGaAcsp%])")
_CHOICES = ("phi", "select")


def declare(variable: Variable, name: str) -> str:
    size = "" if variable.is_dynamic else max(variable.size, 1)
    align = max(variable.align, 16 * variable.is_dynamic)
    return f"__attribute__((aligned({align}))) char {name}[{size}]"


class _Dialect(ScalarDialect):
    def function(self, name: str, type: Type, args: Sequence[str]) -> str:
        if name in ("smin", "smax", "umin", "umax"):
            return f"({args[0]} {'<' if 'min' in name else '>'} {args[1]} ? {args[0]} : {args[1]})"
        if type.is_float and name != "float_to_half":
            name = name.replace("ftrunc", "trunc") + "f" * (type is Type.F32)
            return f"{name}({', '.join(args)})"
        return f"rc_{name}({args[0]})"

    def reinterpret(self, value: str, type: Type) -> str:
        return f"rc_as<{type.tag}>({value})"

    def arithmetic(self, value: Value, args: Sequence[str]) -> str:
        if value.op in ("mul", "shl") and value.type is Type.I16:
            # C would promote these to int, whose overflow is undefined.
            args = [f"(u32){args[0]}", args[1]]
        return super().arithmetic(value, args)


class Instructions:
    def __init__(
        self, text: Text, names: Mapping[object, str], data: DataImage, products: Products
    ) -> None:
        """``names`` has those of the shared variables and the recursive functions."""
        self._text, self._data, self._products = text, data, products
        self._names = dict(names)
        self._dialect = _Dialect(())
        # A jump may not pass a declaration, so they all come first.
        self._declarations = text.reserve()
        if products:
            self._declarations.line("RC_MATRIX_VARIABLES;")

    def name(self, value: Value) -> str:
        if value.is_literal:
            return self._dialect.literal(value)
        if value not in self._names:
            self._names[value] = name = f"v{len(self._names)}"
            for each in (name, f"next_{name}")[: 1 + (value.op == "phi")]:
                self._declarations.line(f"{value.type.tag} {each};", each)
        return self._names[value]

    def pass_to(self, phi: Value, source: Value) -> None:
        """A phi takes the value only once its block starts, as it may be another phi's source."""
        self._text.assign(f"next_{self.name(phi)}", self.name(source))

    def write(self, value: Value) -> None:
        text, args = self._text, [self.name(arg) for arg in value.args]
        text.location = value.location or text.location
        if value.op == "print":
            text.line(" else ".join(self._prints(value, *args[:2])))
            given = f"(u64){args[0]}, (const u64 *){args[1]}, {args[2]}"
            text.assign(self.name(value), f"rc_printed_length({given})")
            return
        ordering = value.attr.ordering if value.op in ACCESSES else ""
        if ordering in ("release", "acq_rel", "seq_cst"):
            text.line(f"{_fence(value)};")
        result = "" if value.type is Type.VOID else f"{self.name(value)} = "
        text.line(f"{result}{self._expression(value, args)};")
        if ordering in ("acquire", "acq_rel", "seq_cst"):
            text.line(f"{_fence(value)};")

    def write_sync_point(self, value: Value, here: str) -> None:
        if value.op == "matrix_multiply":
            for step in self._products.lane_steps(value.attr):
                self._text.line(f"RC_STEP({here}, {step});")
            return
        if value.op == "matrix_call":
            c, results = value.attr.arguments(value)["c"], f"{self.name(value)}_results"
            self._declarations.line(f"{c[0].type.tag} {results}[{len(c)}];")
            self._text.line(f"rc_keep({results}, {builtin_call(value, self.name)});")
            return
        spelling = _SYNC_POINTS[value.op].format(*map(self.name, value.args), here=here)
        if value.type is not Type.VOID:
            spelling = (
                f"{{ const auto result = {spelling}; if ({here}) {self.name(value)} = result; }}"
            )
        self._text.line(f"{spelling.replace('RC_ANY(true)', 'true')};")

    def _expression(self, value: Value, args: list[str]) -> str:
        op, attr, listed = value.op, value.attr, ", ".join(args)
        if op in ARITHMETIC:
            return self._dialect.arithmetic(value, args)
        if op in ACCESSES:
            return _access(value, args)
        if op in _COORDINATES:
            return f"{_COORDINATES[op]}.{'xyz'[attr]}"
        match op:
            case "phi":
                return f"next_{self.name(value)}"
            case "argument":
                tag = "u8" if value.type is Type.BOOL else value.type.tag
                align = 1 if attr % value.type.size else value.type.size
                return f"rc_load<{tag}, {align}>(arguments.bytes + {attr})"
            case "argument_buffer":
                return "(ptr)arguments.bytes"
            case "parameter":
                return f"parameter{attr}"
            case "global" if attr.is_imported:
                return f"rc_load<ptr, 8>({DATA_NAME} + {attr.offset})"
            case "global":
                return f"{DATA_NAME} + {attr.offset}"
            case "shared" | "local":
                if attr not in self._names:
                    self._names[attr] = f"local{len(self._names)}"
                    self._declarations.line(f"{declare(attr, self._names[attr])};")
                return self._names[attr]
            case "thread_index":
                return "RC_THREAD"
            case "matrix_result":
                return f"{args[0]}_results[{attr}]"
            case "matrix_put":
                return f"slots[{attr}] = {args[0]}"
            case "matrix_get":
                return f"slots[{attr}]"
            case "ptradd":
                return f"{args[0]} + (i64){args[1]}"
            case "math":
                exponent = attr.startswith("ldexp")
                return f"{attr}({args[0]}, (i32){args[1]})" if exponent else f"{attr}({listed})"
            case "is_space":
                return f"RC_IS_{'SHARED' if attr is Space.SHARED else 'LOCAL'}({listed})"
            case "fence":
                return _fence(value)
            case "clock":
                return f"{attr}()"
            case "assert_fail":
                return f"RC_ASSERT_FAIL({listed})"
            case "trap" | "stack_overflow":
                return "__builtin_trap()"
            case "call":
                return f"{self._names[attr]}({listed})"
        raise AssertionError(f"no spelling for {op}")

    def _prints(self, call: Value, pointer: str, words: str) -> Iterator[str]:
        """One call for each format that the optimiser has merged, since it decides the types."""
        sources = sources_of(call.args[:1], lambda value: value.type is Type.PTR)
        for source in sorted(sources, key=lambda value: getattr(value.attr, "offset", 0)):
            if source.op in (*_CHOICES, "undef"):
                continue
            if source.op != "global" or source.attr.is_imported:
                problem = "on a GPU, printf needs a string literal as its format"
                raise CompileError(f"{call.location}: error: {problem}")
            format, types = _portable_format(self._data.string_at(source.attr.offset))
            values = (f"rc_load<{tag}, 8>({words} + {8 * n})" for n, tag in enumerate(types))
            listed = ", ".join([string_literal(format), *values])
            yield f"if ({pointer} == {DATA_NAME} + {source.attr.offset}) printf({listed});"


def _portable_format(format: str) -> tuple[str, list[str]]:
    """A format without the lengths that CUDA lacks, and the types of its arguments."""
    types: list[str] = []

    def convert(match: re.Match[str]) -> str:
        flags, length, kind = match.groups()
        types.extend(["i32"] * flags.count("*"))
        if kind in "diouxX":
            length = length if "h" in length else "ll" if length else ""
            types.append("i64" if length == "ll" else "i32")
            return f"%{flags}{length}{kind}"
        if kind != "%":
            types.append({"c": "i32", "s": "ptr", "p": "ptr"}.get(kind, "f64"))
        return f"%{flags}{kind}"

    return _CONVERSION.sub(convert, format), types


def _fence(value: Value) -> str:
    return f"__threadfence{ {'system': '_system', 'agent': ''}.get(value.attr.scope, '_block') }()"


def _access(value: Value, args: list[str]) -> str:
    access, type = value.attr, (value.args[1] if value.op == "store" else value).type
    type = Type.I8 if type is Type.BOOL else type
    listed, bits = ", ".join(args), f"u{type.bits}"
    if value.op in ("load", "store"):
        if type is Type.I128:
            return f"rc_{value.op}_whole({listed})"
        if access.is_plain or access.align < type.size:
            # The wider alignment lets the compiler merge the parts of a vector again.
            return f"rc_{value.op}<{type.tag}, {min(access.align, 16)}>({listed})"
        return " = ".join([f"*({type.tag} volatile *){args[0]}", *args[1:]])
    scope = f"__HIP_MEMORY_SCOPE_{_SCOPES.get(access.scope, 'WORKGROUP')}"
    if value.op == "cas":
        return f"rc_cas<{bits}, {scope}>({listed})"
    operation = access.operation
    if operation in _ATOMICS and type.bits in (32, 64) and type is not Type.PTR:
        tag = f"i{type.bits}" if operation in ("min", "max") else type.tag
        builtin = f"__hip_atomic_{_ATOMICS[operation]}"
        return f"{builtin}(({tag} *){args[0]}, ({tag}){args[1]}, __ATOMIC_RELAXED, {scope})"
    change = f"[=]({type.tag} old) {{ return RC_UPDATE_{operation}(old, {args[1]}); }}"
    return f"rc_update<{type.tag}, {bits}, {scope}>({args[0]}, {change})"
