"""How each arithmetic operation is spelled in C, whatever the dialect."""

from __future__ import annotations

import abc
from collections.abc import Sequence

from rocclr_py.compiler.portable.form import COMPARISONS, Type, Value

#: These work on unsigned types; the signed ones have their arguments reinterpreted first.
_INFIX = (
    {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
    | {"udiv": "/", "sdiv": "/", "urem": "%", "srem": "%", "shl": "<<", "lshr": ">>", "ashr": ">>"}
    | {"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}
    | {"eq": "==", "ne": "!=", "ult": "<", "ule": "<=", "slt": "<", "sle": "<="}
    | {"feq": "==", "fne": "!=", "flt": "<", "fle": "<="}
)
_SHIFTS = frozenset({"shl", "lshr", "ashr"})
_SIGNED_ARGUMENTS = frozenset(
    {"sdiv", "srem", "ashr", "slt", "sle", "smin", "smax", "sext", "sitofp"}
)
_CONVERSIONS = frozenset(
    {"zext", "sext", "trunc", "fptosi", "fptoui", "sitofp", "uitofp", "fpcast"}
)


class Dialect(abc.ABC):
    """What differs between the kinds of C. Arguments are names or parenthesised expressions."""

    @abc.abstractmethod
    def type_name(self, type: Type, signed: bool = False) -> str: ...

    @abc.abstractmethod
    def function(self, name: str, type: Type, args: Sequence[str]) -> str:
        """An operation that C has no operator for. ``type`` is that of its first argument."""

    @abc.abstractmethod
    def reinterpret(self, value: str, type: Type) -> str: ...

    def cast(self, value: str, type_name: str) -> str:
        """Between the signed and unsigned forms of one type."""
        return f"({type_name}){value}"

    def convert(self, value: str, type_name: str) -> str:
        return f"({type_name}){value}"

    def condition(self, comparison: str) -> str:
        return comparison

    def select(self, condition: str, if_true: str, if_false: str, type: Type) -> str:
        return f"{condition} ? {if_true} : {if_false}"

    def arithmetic(self, value: Value, args: Sequence[str]) -> str:
        """An operation of `ARITHMETIC`."""
        op, source = value.op, value.args[0].type
        result = self.type_name(value.type)
        if op in _SHIFTS:
            args = [args[0], f"({args[1]} & {source.bits - 1})"]
        if op in _SIGNED_ARGUMENTS:
            args = [self.cast(arg, self.type_name(source, signed=True)) for arg in args]
        if op in COMPARISONS:
            return self.condition(f"{args[0]} {_INFIX[op]} {args[1]}")
        if op in _INFIX:
            return self.cast(f"({args[0]} {_INFIX[op]} {args[1]})", result)
        if op in _CONVERSIONS:
            signed = op in ("sext", "fptosi")
            converted = self.convert(args[0], self.type_name(value.type, signed))
            return self.cast(converted, result) if signed else converted
        if op in ("ptrtoint", "inttoptr"):
            return self.cast(args[0], result)
        if op == "bitcast":
            return self.reinterpret(args[0], value.type)
        if op == "select":
            return self.select(args[0], args[1], args[2], value.type)
        if op == "fneg":
            return f"-{args[0]}"
        return self.cast(self.function(op, source, args), result)
