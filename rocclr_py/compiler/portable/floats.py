"""Floating-point operations, built from those of the portable form.

Half and bfloat16 values are stored as 16-bit integers and computed in float, which has enough
spare bits that rounding twice gives the same result as rounding once.
"""

from __future__ import annotations

import struct

from rocclr_py.compiler.ir.types import Float
from rocclr_py.compiler.portable import integers
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import INTEGERS, Type, Value, const

_MANTISSA_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}
_NEGATIONS = {"ueq": "one", "ugt": "ole", "uge": "olt", "ult": "oge", "ule": "ogt", "uno": "ord"}


def container(type: Float) -> Type:
    return {16: Type.I16, 32: Type.F32, 64: Type.F64}[type.bits]


def number(type: Type, value: float) -> Value:
    return const(
        type, int.from_bytes(struct.pack("<f" if type is Type.F32 else "<d", value), "little")
    )


def unpack(build: Builder, value: Value, type: Float) -> Value:
    """The value as a float or a double."""
    if type.name == "half":
        return build.emit("half_to_float", Type.F32, value)
    if type.name == "bfloat":
        return build.reinterpret(build.binary("shl", build.resize(value, Type.I32), 16), Type.F32)
    return value


def pack(build: Builder, value: Value, type: Float) -> Value:
    """Round a float or a double to ``type``."""
    if type.bits > 16:
        return cast(build, value, container(type))
    if value.type is Type.F64:
        value = _round_to_odd(build, value)
    if type.name == "half":
        return build.emit("float_to_half", Type.I16, value)
    bits = build.reinterpret(value, Type.I32)
    top = build.binary("lshr", bits, 16)
    to_even = build.binary("add", build.binary("and", top, 1), 0x7FFF)
    rounded = build.binary("lshr", build.binary("add", bits, to_even), 16)
    quiet_nan = build.binary("or", top, 0x40)
    return build.resize(
        build.select(build.binary("fne", value, value), quiet_nan, rounded), Type.I16
    )


def cast(build: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else build.emit("fpcast", type, value)


def _round_to_odd(build: Builder, wide: Value) -> Value:
    """Narrow a double and set the last bit if that is inexact, so that it can be rounded again."""
    near = cast(build, wide, Type.F32)
    back = cast(build, near, Type.F64)
    rounded_away = build.binary("flt", build.unary("fabs", wide), build.unary("fabs", back))
    return _make_odd(build, near, build.binary("fne", wide, back), rounded_away)


def _make_odd(build: Builder, near: Value, is_inexact: Value, rounded_away: Value) -> Value:
    bits = build.binary(
        "sub", build.reinterpret(near, Type.I32), build.resize(rounded_away, Type.I32)
    )
    return build.reinterpret(build.binary("or", bits, build.resize(is_inexact, Type.I32)), Type.F32)


def fma_of_halves(build: Builder, a: Value, b: Value, c: Value) -> Value:
    """``a * b + c`` rounded to odd. The product is exact, and TwoSum gives the sum's error."""
    product = build.binary("fmul", a, b)
    total = build.binary("fadd", product, c)
    of_c = build.binary("fsub", total, product)
    lost = build.binary("fsub", product, build.binary("fsub", total, of_c))
    error = build.binary("fadd", lost, build.binary("fsub", c, of_c))
    # This is negative if the sum was rounded away from zero, and NaN if it is not finite.
    side, zero = build.binary("fmul", error, total), const(Type.F32, 0)
    is_inexact = build.binary("flt", zero, build.unary("fabs", side))
    return _make_odd(build, total, is_inexact, build.binary("flt", side, zero))


def compare(build: Builder, predicate: str, left: Value, right: Value) -> Value:
    if predicate in ("true", "false"):
        return const(Type.BOOL, predicate == "true")
    if predicate in _NEGATIONS:
        return build.invert(compare(build, _NEGATIONS[predicate], left, right))
    if predicate == "one":
        return build.binary(
            "or", build.binary("flt", left, right), build.binary("flt", right, left)
        )
    if predicate == "ord":
        return build.binary(
            "and", build.binary("feq", left, left), build.binary("feq", right, right)
        )
    if predicate in ("ogt", "oge"):
        left, right = right, left
    op = {"oeq": "feq", "une": "fne", "olt": "flt", "ogt": "flt", "ole": "fle", "oge": "fle"}
    return build.binary(op[predicate], left, right)


def to_integer(build: Builder, value: Value, bits: int, signed: bool) -> Value:
    """Convert as a GPU does: saturating, with 0 for NaN."""
    type = integers.container(max(bits, 32))
    low, high = (-(1 << (bits - 1)), 1 << (bits - 1)) if signed else (0, 1 << bits)
    ceiling = number(value.type, float(high) if high < 2**128 else float("inf"))
    floor = number(value.type, float(low))
    raised = build.select(build.binary("flt", value, floor), floor, value)
    inside = build.select(build.binary("flt", value, ceiling), raised, 0)
    # The signed conversion is the quicker, where it has room.
    result = build.emit("fptosi" if signed or bits < type.bits else "fptoui", type, inside)
    result = build.select(build.binary("fle", ceiling, value), const(type, high - 1), result)
    return integers.narrow(build, result, bits)


def from_integer(build: Builder, value: Value, bits: int, signed: bool, type: Float) -> Value:
    value = integers.widen(build, value, bits, integers.container(max(bits, 32)), signed)
    # bfloat16 has the range of float, so a detour through float could round twice.
    exact = Type.F64 if type.name in ("double", "bfloat") else Type.F32
    return pack(build, build.emit("sitofp" if signed else "uitofp", exact, value), type)


def is_class(build: Builder, value: Value, type: Float, classes: int) -> Value:
    """``llvm.is.fpclass``: bits 0 and 1 are the NaNs, then come the classes from -inf to +inf."""
    bits = build.reinterpret(value, INTEGERS[type.bits])
    sign, normal = 1 << (type.bits - 1), 1 << _MANTISSA_BITS[type.name]
    infinity = sign - normal
    quiet = infinity + normal // 2
    magnitude = build.binary("and", bits, sign - 1)
    positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    ranges = [
        (magnitude, infinity + 1, quiet),
        (magnitude, quiet, sign),
        *((bits, sign + start, sign + end) for start, end in reversed(positive)),
        *((bits, start, end) for start, end in positive),
    ]
    result = const(Type.BOOL, 0)
    for index, (tested, start, end) in enumerate(ranges):
        if classes >> index & 1:
            inside = build.binary("ult", build.binary("sub", tested, start), end - start)
            result = build.binary("or", result, inside)
    return result
