"""How a value differs across neighbouring threads, given how its arguments do."""

from __future__ import annotations

import attrs

from rocclr_py.compiler.portable.form import Type, Value
from rocclr_py.compiler.portable.operations import PURE

#: Beyond this a stride is of no use to a load, and an index could wrap within a few lanes.
_LARGEST_EXTENDED_STRIDE = 1 << 12
_WIDEST = 128


@attrs.frozen
class Shape:
    """Lane ``i`` holds ``base + i * stride``. A stride of 0 is uniform, and None is varying."""

    stride: int | None
    #: How many low bits of the base are zero.
    zeros: int = 0
    #: False for an extended index, which has its stride only if it does not wrap between lanes.
    #: An access tests that at run time, and everything else uses the whole vector.
    exact: bool = True

    @property
    def is_uniform(self) -> bool:
        return self.stride == 0

    def counts_lanes(self, lanes: int) -> bool:
        """Whether its low bits are the lane's number within a vector."""
        return self.exact and self.stride == 1 and 1 << self.zeros >= lanes

    def meet(self, other: Shape) -> Shape:
        if self.stride != other.stride or self.stride is None:
            return VARYING
        return Shape(self.stride, min(self.zeros, other.zeros), self.exact and other.exact)


UNIFORM = Shape(0)
VARYING = Shape(None, exact=False)


def _trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1 if number else _WIDEST


_UNIFORM_BY_ZEROS = [Shape(0, zeros) for zeros in range(_WIDEST + 1)]


def literal_shape(value: Value) -> Shape:
    assert value.is_literal, "the value is not in the analysed function"
    return _UNIFORM_BY_ZEROS[_trailing_zeros(value.attr) if value.type.is_integer else 0]


def _affine(type: Type, stride: int, zeros: int, exact: bool) -> Shape:
    stride = type.signed(stride)
    if not exact and (stride == 0 or type.bits < 32):
        return VARYING
    return Shape(stride, min(zeros, _WIDEST), exact)


def arithmetic_shape(value: Value, args: list[Shape], lanes: int) -> Shape:
    """The shape of a pure operation over groups of ``lanes`` threads."""
    assert value.op in PURE
    op, type = value.op, value.type
    strides = [arg.stride for arg in args if arg.stride is not None]
    if len(strides) < len(args):
        return VARYING
    if op == "element":
        return VARYING
    if not args or not (type.is_integer or type is Type.PTR or value.args[0].type.is_integer):
        return VARYING if any(strides) else UNIFORM
    first, last = args[0], args[-1]
    exact = all(arg.exact for arg in args)
    number = value.args[-1].constant
    if op in ("add", "ptradd", "sub"):
        stride = strides[0] - strides[1] if op == "sub" else strides[0] + strides[1]
        return _affine(type, stride, min(first.zeros, last.zeros), exact)
    if op == "xor" and number == type.all_ones and type is not Type.BOOL:
        # LLVM's spelling of ``-1 - x``.
        return _affine(type, -strides[0], 0, exact)
    if op == "mul" and (number is not None or not any(strides)):
        return _affine(type, strides[0] * (number or 0), first.zeros + last.zeros, exact)
    if op == "shl" and number is not None:
        count = number % type.bits
        return _affine(type, strides[0] << count, first.zeros + count, exact)
    if op in ("trunc", "ptrtoint", "inttoptr"):
        return _affine(type, strides[0], first.zeros, exact)
    if op == "select":
        return args[1].meet(last) if first.is_uniform else VARYING
    if not any(strides):
        zeros = {"and": max(first.zeros, last.zeros), "or": min(first.zeros, last.zeros)}
        return Shape(0, first.zeros if op in ("zext", "sext") else zeros.get(op, 0))
    return _within_aligned_group(value, args, lanes) or _unless_it_wraps(value, first)


def _within_aligned_group(value: Value, args: list[Shape], lanes: int) -> Shape | None:
    """The exact rules for lanes that differ in their low bits alone, as thread indices do."""
    op, first, last = value.op, args[0], args[-1]
    number = value.args[-1].constant
    if op in ("ult", "slt", "ule", "sle") and first.is_uniform:
        # ``c < x`` splits the lanes where ``x <= c`` does, and ``c <= x`` where ``x < c`` does.
        op, first, last = "ule" if op.endswith("t") else "ult", last, first
        number = value.args[0].constant
    if not (first.exact and first.stride and first.stride > 0):
        return None
    low_bits = (first.stride * (lanes - 1)).bit_length()
    if low_bits > first.zeros or low_bits >= value.args[0].type.bits:
        return None
    if op in ("zext", "sext"):
        return first
    if len(args) != 2 or not last.is_uniform:
        return None
    low_mask = (1 << low_bits) - 1
    if op in ("lshr", "ashr"):
        return UNIFORM if number is not None and number % value.type.bits >= low_bits else None
    ends_in_ones = number is not None and number & low_mask == low_mask
    if op == "and" and ends_in_ones:
        return first
    if op in ("ule", "sle") and ends_in_ones:
        return UNIFORM
    if last.zeros < low_bits:
        return None
    if op in ("and", "udiv", "ult", "slt") and (op != "udiv" or number):
        return UNIFORM
    if op in ("or", "xor") or (op == "urem" and number):
        return Shape(first.stride, min(first.zeros, last.zeros))
    return None


def _unless_it_wraps(value: Value, first: Shape) -> Shape:
    stride, number = first.stride or 0, value.args[-1].constant
    if value.op == "ashr" and value.type is Type.I64 and number and number <= 32:
        # LLVM's spelling of a sign extension within a register.
        stride = 0 if stride % (1 << number) else stride >> number
    elif value.op not in ("zext", "sext") or value.args[0].type is not Type.I32:
        return VARYING
    return Shape(stride, 0, exact=False) if 0 < abs(stride) <= _LARGEST_EXTENDED_STRIDE else VARYING
