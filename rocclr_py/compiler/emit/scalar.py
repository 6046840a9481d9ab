"""The scalar dialect: the instructions of one thread, or those that all lanes of a vector share."""

from __future__ import annotations

from collections.abc import Sequence

from rocclr_py.compiler.emit.operations import Dialect
from rocclr_py.compiler.emit.text import string_literal
from rocclr_py.compiler.portable.form import BLOCK_SPACES, Function, Space, Type, Value
from rocclr_py.compiler.portable.operations import ARITHMETIC, OPERATIONS


class ClangDialect(Dialect):
    """What the CPU's two dialects share. targets/cpu/include/scalar.h defines the names."""

    def function(self, name: str, type: Type, args: Sequence[str]) -> str:
        listed = ", ".join(args)
        if name in ("ctlz", "cttz"):
            listed += f", ({self.type_name(type)}){type.bits}"
        if builtin := OPERATIONS[name].clang:
            return f"__builtin_elementwise_{builtin}({listed})"
        return f"rc_{name}_{self.type_name(type)}({listed})"

    def reinterpret(self, value: str, type: Type) -> str:
        return f"__builtin_bit_cast({self.type_name(type)}, {value})"


class ScalarDialect(ClangDialect):
    def __init__(self, callees: Sequence[Function]) -> None:
        self._callees = {function: f"function{index}" for index, function in enumerate(callees)}

    def type_name(self, type: Type, signed: bool = False) -> str:
        return f"i{type.bits}" if signed else type.tag

    def callee_name(self, function: Function) -> str:
        return self._callees[function]

    def literal(self, value: Value) -> str:
        type, pattern = value.type, value.attr
        if type.is_float:
            return self.reinterpret(f"(u{type.bits}){pattern:#x}u", type)
        if pattern >> 64:
            return f"((u128){pattern >> 64:#x}u << 64 | {pattern & Type.I64.all_ones:#x}u)"
        return f"(({type.tag}){pattern if pattern < 4096 else hex(pattern)}u)"

    def math(self, value: Value, args: Sequence[str]) -> str:
        return f"rc_{value.attr}({', '.join(args)})"

    def expression(self, value: Value, args: Sequence[str], thread: str) -> str:
        """An instruction, for the thread whose index is ``thread``. It may have no value."""
        op, attr, tag = value.op, value.attr, value.type.tag
        if op in ARITHMETIC:
            return self.arithmetic(value, args)
        listed = ", ".join(args)
        match op:
            case "argument":
                return f"rc_load_{tag}((ptr)arguments + {attr})"
            case "argument_buffer":
                return "(ptr)arguments"
            case "parameter":
                return f"parameter{attr}"
            case "global" if attr.is_imported:
                return f"rc_load_{tag}(globals + {attr.offset})"
            case "global":
                return f"globals + {attr.offset}"
            case "shared":
                return f"shared + {attr.offset}"
            case "block_id" | "block_dim" | "grid_dim":
                return f"{op}[{attr}]"
            case "thread_index":
                return thread
            case "scratch":
                return "own_scratch"
            case "ptradd":
                return f"{args[0]} + (i64){args[1]}"
            case "math":
                return self.math(value, args)
            case "is_space":
                if attr is Space.SHARED:
                    return f"(u64)({args[0]} - shared) < SHARED_BYTES"
                return f"(u64)({args[0]} - context->scratch) < SCRATCH_BYTES"
            case "load" | "store":
                return self._access(value, args)
            case "atomic" | "cas":
                # One host thread runs a whole block, so its own memory needs no lock or fence.
                own = attr.space in BLOCK_SPACES
                macro = "RC_OWN" if own else "RC_ATOMIC"
                if op == "cas" or (attr.operation == "add" and not own):
                    return f"{macro}_{(attr.operation or op).upper()}({tag}, {listed})"
                return f"{macro}({attr.operation}, {tag}, {listed})"
            case "deferred_add":
                kind = value.args[1].type.tag
                return f"rc_deferred_add_{kind}(&sums_{kind}, {listed})"
            case "fence":
                return "RC_FENCE()" if attr.crosses_blocks else "RC_KEEP_ORDER()"
            case "clock":
                return f"({tag})rc_clock()"
            case "print":
                given = f"{args[0]}, (const u64 *){args[1]}, {args[2]}"
                return f"(context->print(context, {given}), rc_printed_length((u64){given}))"
            case "assert_fail":
                return f"rc_stop(context, RC_ASSERT, {thread}, {listed})"
            case "trap":
                return f"rc_stop(context, RC_TRAP, {thread}, 0, {_file_and_line(value)})"
            case "stack_overflow":
                claim = f'"recursion fits in a stack of {attr >> 10} KiB"'
                return f"rc_stop(context, RC_ASSERT, {thread}, {claim}, {_file_and_line(value)})"
            case "call" | "hostcall":
                name = attr if op == "hostcall" else self._callees[attr]
                return f"{name}({', '.join(['context', thread, *args])})"
        raise AssertionError(f"no spelling for {op}")

    def _access(self, value: Value, args: Sequence[str]) -> str:
        tag = (value.type if value.op == "load" else value.args[1].type).tag
        if value.attr.is_plain:
            return f"rc_{value.op}_{tag}({', '.join(args)})"
        return f"rc_{value.op}_volatile_{tag}({', '.join(args)}, {memory_order(value)})"


def _file_and_line(value: Value) -> str:
    place = value.location
    return f"{string_literal(place.file)}, {place.line}" if place else '"", 0'


def memory_order(value: Value) -> str:
    """The ``rc_order`` in which other host threads must see a volatile or atomic access."""
    access, pointer = value.attr, value.args[0]
    if not access.crosses_blocks:
        return "RC_WITHIN_BLOCK"
    if access.ordering not in ("", "monotonic"):
        return "RC_SEQUENTIAL"
    # LLVM does not infer the space of a volatile access.
    while pointer.op in ("ptradd", "element"):
        pointer = pointer.args[0]
    is_own = access.space in BLOCK_SPACES or pointer.op == "shared"
    return "RC_WITHIN_BLOCK" if is_own else "RC_ACQUIRE_RELEASE"
