"""Remembers the results of maths functions whose arguments are likely to come again.

On a GPU it costs little for all threads to compute one power, or for all blocks to compute the same
twiddle factors. Arguments are compared at run time, so a wrong guess costs only time.
"""

from __future__ import annotations

from collections.abc import Callable

from rocclr_py.compiler.emit.values import Form, Values
from rocclr_py.compiler.emit.vector import VECTOR_MATH
from rocclr_py.compiler.portable.form import Space, Value
from rocclr_py.compiler.portable.operations import PURE

#: Each takes stack for every thread of a block.
_MOST_MEMOS = 32


class Memos:
    """A kernel's memos: one for a call on which threads agree, or else one for each chunk."""

    def __init__(self, values: Values) -> None:
        self._values = values
        #: The values that all threads of a block are likely to share, and likewise all blocks.
        self._in_block: set[Value] = set()
        self._in_grid: set[Value] = set()
        everything = list(values.shapes.structure.function.values()) if values.lanes > 1 else []
        for value in everything:
            self._classify(value)
        self.calls = [
            each
            for each in everything
            if each.op == "math"
            and (each in self._in_block or (each in self._in_grid and each.attr in VECTOR_MATH))
        ][:_MOST_MEMOS]

    def _classify(self, value: Value) -> None:
        is_load = value.op == "load" and value.attr.space in (Space.GLOBAL, Space.CONSTANT)
        if not is_load and (value.op not in PURE or value.op == "scratch"):
            return
        args = {arg for arg in value.args if not arg.is_literal}
        if args <= self._in_block and self._values.shapes[value].is_uniform:
            self._in_block.add(value)
        if args <= self._in_grid and value.op != "block_id":
            self._in_grid.add(value)

    def _form(self, call: Value) -> Form:
        return self._values.forms(call)[0]

    def _names(self, call: Value) -> list[str]:
        """The arrays of whether a result is known, of the results, and of each argument."""
        stems = ["known", "remembered", *(f"last{index}_of" for index in range(len(call.args)))]
        return [f"{stem}{self._values.number(call)}" for stem in stems]

    def declare(self, declare: Callable[[str, str, str, str], None]) -> None:
        """``declare`` takes the type, name, length and initialiser of an array."""
        for call in self.calls:
            known, *arrays = self._names(call)
            length = "1" if call in self._in_block else "MOST_CHUNKS"
            declare("bool", known, length, " = {}")
            for name, value in zip(arrays, (call, *call.args), strict=True):
                declare(self._values.type_name(value, self._form(call)), name, length, "")

    def write(self, call: Value) -> None:
        values, text, form = self._values, self._values.text, self._form(call)
        place = "[0]" if call in self._in_block else "[chunk]"
        known, result, *last = (name + place for name in self._names(call))
        args = [values.name(arg, form) for arg in call.args]
        same = (f"rc_same_bits({old}, {new})" for old, new in zip(last, args, strict=True))
        text.location = call.location
        with text.braces(f"if (__builtin_expect(!({' && '.join([known, *same])}), 0))"):
            if form is Form.VECTOR:
                computed = values.vectors.math(call, args, is_called=True)
            else:
                computed = values.scalars.math(call, args)
            for target, new in zip([known, result, *last], ["1", computed, *args], strict=True):
                text.line(f"{target} = {new};")
        text.assign(values.name(call, form), result)
        values.derive(call)
