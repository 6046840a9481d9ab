"""Replaces ``pow`` by a few operations where its exponent is a small constant.

Each result is still within one place of the exact one, and special values stay as ``pow`` has them.
"""

from __future__ import annotations

import math

from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.floats import cast, number
from rocclr_py.compiler.portable.form import Function, Type, Value
from rocclr_py.compiler.portable.verifier import compiler_pass

#: For floats, the sixth power of any number is still a normal double.
_EXPONENTS = {Type.F32: (0.5, *range(-6, 0), *range(1, 7)), Type.F64: (0.5, -1, 1, 2, 3, 4)}
_BY_BITS = {
    (type, number(type, each).attr): each for type, own in _EXPONENTS.items() for each in own
}


@compiler_pass
def expand_powers(function: Function) -> None:
    def replace(build: Builder, value: Value) -> Value | None:
        if value.op != "math" or value.attr not in ("pow", "powf"):
            return None
        exponent = _BY_BITS.get((value.type, value.args[1].constant))
        return _power(build, value.args[0], exponent) if exponent else None

    rewrite(function, replace)


def _power(build: Builder, base: Value, exponent: float) -> Value:
    if exponent == 0.5:
        # The powers of -0 and of negative infinity are positive.
        is_infinite = build.binary("feq", base, number(base.type, -math.inf))
        root = build.unary("fabs", build.unary("sqrt", base))
        return build.select(is_infinite, number(base.type, math.inf), root)
    if base.type is Type.F64 and exponent > 2:
        return _compensated(build, base, is_cube=exponent == 3)
    # A double has the bits to spare for a float's roundings.
    power = factor = base if abs(exponent) == 1 else cast(build, base, Type.F64)
    for _ in range(int(abs(exponent)) - 1):
        power = build.binary("fmul", power, factor)
    if exponent < 0:
        power = build.binary("fdiv", number(power.type, 1), power)
    return cast(build, power, base.type)


def _compensated(build: Builder, base: Value, is_cube: bool) -> Value:
    """The third or fourth power, with what rounding the square left out."""
    square = build.binary("fmul", base, base)
    lost = build.emit("fma", base.type, base, base, build.unary("fneg", square))
    other = base if is_cube else square
    slope = base if is_cube else build.binary("fadd", square, square)
    mended = build.emit("fma", base.type, square, other, build.binary("fmul", lost, slope))
    plain = build.binary("fmul", square, other)
    is_finite = build.binary("flt", build.unary("fabs", plain), number(base.type, math.inf))
    return build.select(is_finite, mended, plain)
