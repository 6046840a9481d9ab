"""Keeps a block's state where any work-group can go on with it. See include/switching.h."""

from __future__ import annotations

from collections.abc import Iterable

from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.portable.form import Space, Variable
from rocclr_py.compiler.targets.opencl.names import SPACES

#: At least the size of ``struct rc_switcher``.
SWITCHER_BYTES = 128
#: The room of any variable in a slot.
_VARIABLE_BYTES = 16
_DYNAMIC_ALIGNMENT = 64


class Slot:
    """Lays out a block's state: its arrays, each thread's variables, then dynamic shared memory."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._end = SWITCHER_BYTES

    @property
    def dynamic_offset(self) -> int:
        return self._end

    @property
    def fixed_bytes(self) -> int:
        return self._end + _DYNAMIC_ALIGNMENT

    def reserve(self, size: int) -> int:
        start, self._end = self._end, self._end + round_up(size, _VARIABLE_BYTES)
        return start

    def place(self, array: Variable) -> str:
        """Make room for an array, and return its address in the running block."""
        if array.is_dynamic:
            return f"RC_IN_SLOT(local, RC_DYNAMIC_OFFSET, {_DYNAMIC_ALIGNMENT})"
        size, is_private = round_up(array.size, array.align), array.space is Space.LOCAL
        offset = self.reserve(size * (self._threads if is_private else 1) + array.align)
        own = f" + RC_THREAD * {size}" * is_private
        return f"RC_IN_SLOT({SPACES[array.space]}, {offset}{own}, {array.align})"

    def write_switch(
        self, text: Text, variables: Iterable[tuple[str, str]], products: Products
    ) -> None:
        """Save and load what a thread may need in a later pass: each variable's type and name."""
        variables = [("u32", "place"), *variables]
        matrix_bytes = 4 * products.slots if products else 0
        own_bytes = round_up(len(variables) * _VARIABLE_BYTES + matrix_bytes, _VARIABLE_BYTES)
        own = f"{self.reserve(self._threads * own_bytes)} + RC_THREAD * {own_bytes}"
        for move, slot in {"SAVE": "switcher.save_to", "LOAD": "switcher.load_from"}.items():
            with text.braces(f"if (RC_VARYING({slot} != 0))"):
                text.line(f"global_ptr state = (global_ptr)pool + {slot} + {own};")
                for type, name in variables:
                    text.line(f"RC_{move}({type}, {name});")
                if products:
                    text.line(f"RC_{move}_BYTES(RC_PRIVATE(own_slots), {matrix_bytes} + RC_ZERO);")
        text.line("if (switcher.starts) place = 0;")
