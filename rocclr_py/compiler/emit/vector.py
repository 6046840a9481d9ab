"""The vector dialect: the instructions whose lanes differ, with the names of vector.h."""

from __future__ import annotations

from collections.abc import Sequence

from rocclr_py.compiler.emit.scalar import ClangDialect
from rocclr_py.compiler.portable.form import Type, Value

#: The maths functions that targets/cpu/include/math has. Others run a lane at a time.
VECTOR_MATH = frozenset(
    name + suffix
    for names in (
        ("ldexp", "logb", "ilogb", "nextafter", "fmod", "remainder"),
        ("exp", "exp2", "exp10", "expm1", "sinh", "cosh", "tanh"),
        ("log", "log2", "log10", "log1p", "asinh", "acosh", "atanh"),
        ("sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
        ("erf", "erfc", "pow", "cbrt", "rsqrt", "hypot"),
    )
    for name in names
    for suffix in ("", "f")
)


class VectorDialect(ClangDialect):
    """A bool is one bit of a mask, and a pointer is a 64-bit integer."""

    def type_name(self, type: Type, signed: bool = False) -> str:
        if type is Type.BOOL:
            return "mask"
        return f"vi{type.bits}" if signed else "vu64" if type is Type.PTR else f"v{type.tag}"

    def splat(self, scalar: str, type: Type) -> str:
        if type is Type.BOOL:
            return f"({scalar} ? ALL : 0)"
        return f"(({self.type_name(type)}){'(u64)' if type is Type.PTR else ''}{scalar})"

    def affine(self, base: str, stride: int, type: Type) -> str:
        name, spread = self.type_name(type), self.splat(base, type)
        step = f"{stride}ll"
        if type is Type.I128:
            high, low = divmod(stride & type.all_ones, 1 << 64)
            step = f"((u128){high:#x}u << 64 | {low:#x}u)"
        return f"{spread} + RC_LANE_IDS({name}) * ({name})({name[1:]}){step}" if stride else spread

    def math(self, value: Value, args: Sequence[str], is_called: bool = False) -> str:
        """A function of `VECTOR_MATH`. Unless it ``is_called``, LLVM mostly inlines it."""
        return f"RC_MATH{'_CALL' * is_called}({value.attr}, {', '.join(args)})"

    def convert(self, value: str, type_name: str) -> str:
        return f"__builtin_convertvector({value}, {type_name})"

    def condition(self, comparison: str) -> str:
        return f"RC_MASK({comparison})"

    def select(self, condition: str, if_true: str, if_false: str, type: Type) -> str:
        if type is Type.BOOL:
            return f"({condition} & {if_true}) | (~{condition} & {if_false})"
        return f"RC_SELECT({condition}, {if_true}, {if_false})"

    def arithmetic(self, value: Value, args: Sequence[str]) -> str:
        divides = value.op in ("udiv", "sdiv", "urem", "srem")
        if divides and value.type in (Type.I32, Type.I64) and not value.args[1].is_literal:
            return self.function(value.op, value.type, args)
        return super().arithmetic(value, args)
