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
    # A narrower index could wrap within a vector and still end above where it began.
    if test.args[0].type.bits < 32:
        return False
    strides = [values.shapes[arg].stride for arg in test.args]
    return 0 in strides and any(0 < (each or 0) <= _LONGEST_STRIDE for each in strides)


def _index(values: Values, test: Value) -> Value:
    return test.args[values.shapes[test.args[0]].is_uniform]


def _in_lane(values: Values, index: Value, lane: str | int) -> str:
    return f"(({index.type.tag})({values.scalar(index)} + {lane} * {values.shapes[index].stride}))"


def _result(values: Values, test: Value, index: str) -> str:
    args = [values.scalar(arg) if values.shapes[arg].is_uniform else index for arg in test.args]
    return f"({values.scalars.arithmetic(test, args)})"


def _order(values: Values, test: Value) -> str:
    return values.scalars.type_name(test.args[0].type, signed=test.op in _SIGNED)


def holds_at_both_ends(values: Values, test: Value, mask: str) -> str:
    """Whether an inequality surely holds in all lanes of a mask."""
    index, order = _index(values, test), _order(values, test)
    lanes = (f"__builtin_ctz({mask})", f"(31 - __builtin_clz({mask}))")
    first, last = (_in_lane(values, index, lane) for lane in lanes)
    ends = (_result(values, test, end) for end in (first, last))
    return " & ".join([values.is_affine(index), f"(({order}){first} <= ({order}){last})", *ends])


def with_shortcut(values: Values, test: Value, in_full: str) -> str:
    """The mask of a comparison, given the expression that compares every lane."""
    index, order = _index(values, test), _order(values, test)
    first, last = values.scalar(index), _in_lane(values, index, values.lanes - 1)
    if test.op in ("eq", "ne"):
        bound = values.scalar(test.args[test.args[0] is index])
        outside = f"{values.is_affine(index)} && ({order})({bound} - {first}) > {last} - {first}"
        tests = ["false", outside] if test.op == "eq" else [outside, "false"]
    else:
        # Each inequality is a "less than", so it is hardest to meet at one end.
        hardest, easiest = (last, first) if test.args[0] is index else (first, last)
        rises = f"{values.is_affine(index)} && ({order}){first} < ({order}){last}"
        tests = [
            f"{rises} && {_result(values, test, hardest)}",
            f"{rises} && !{_result(values, test, easiest)}",
        ]
    return f"RC_AGREED({', '.join(tests)}, {in_full})"
