"""Writes the test of a bound, such as ``i < n``, so that most vectors need no vector comparison.

Without mask registers, making a mask takes a dozen instructions. The first and last lanes mostly
agree, and those between then do too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocclr_py.compiler.portable.form import Type, Value, sources_of
from rocclr_py.compiler.portable.loops import Structure
from rocclr_py.compiler.portable.operations import COMPARISONS, Trait, having

if TYPE_CHECKING:
    from rocclr_py.compiler.emit.values import Values

_SIGNED = having(Trait.SIGNED)
_LONGEST_STRIDE = 1 << 16


def branch_comparisons(structure: Structure) -> set[Value]:
    """The comparisons of indices that decide branches."""
    operands = [each.operand for each in structure.order if each.operand and each.successors]
    tests = sources_of(operands, lambda value: value.type is Type.BOOL and value.op != "phi")
    return {
        each
        for each in tests
        if each.op in COMPARISONS and each.args[0].type in (Type.I32, Type.I64)
    }


def has_shortcut(values: Values, test: Value) -> bool:
    """Whether it compares a rising index with a uniform bound."""
    strides = [values.shapes[arg].stride for arg in test.args]
    return 0 in strides and any(0 < (each or 0) <= _LONGEST_STRIDE for each in strides)


def with_shortcut(values: Values, test: Value, in_full: str) -> str:
    """The mask of a comparison, given the expression that compares every lane."""
    moving = 1 if values.shapes[test.args[0]].is_uniform else 0
    index = test.args[moving]
    stride = values.shapes[index].stride or 0
    tag, span = index.type.tag, stride * (values.lanes - 1)
    first, bound = values.scalar(index), values.scalar(test.args[1 - moving])
    last = f"(({tag})({first} + {span}))"
    at_first, at_last = (
        values.scalars.arithmetic(test, [bound, end] if moving else [end, bound])
        for end in (first, last)
    )
    if test.op in ("eq", "ne"):
        agree = f"({tag})({bound} - {first}) > {span}"
    else:
        order = values.scalars.type_name(index.type, signed=test.op in _SIGNED)
        agree = f"({order}){first} < ({order}){last} && ({at_first}) == ({at_last})"
    return f"RC_AGREED({values.is_affine(index)} && {agree}, {at_first}, {in_full})"
