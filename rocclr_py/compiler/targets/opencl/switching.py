"""Writes the code by which a work-group changes to another block. See include/switching.h."""

from __future__ import annotations

from collections.abc import Iterable

from rocclr_py.compiler.emit.matrix import Products
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.ir.types import round_up
from rocclr_py.compiler.portable.form import Value
from rocclr_py.compiler.targets.opencl.instructions import Instructions

#: The room of any variable in a slot.
_VARIABLE_BYTES = 16


def write_switch(
    text: Text,
    instructions: Instructions,
    live: Iterable[Value],
    products: Products,
    threads: int,
    end: int,
) -> int:
    """End a pass over the regions. Returns the bytes of a slot, but for dynamic shared memory.

    ``live`` are the values that a thread may need in a later pass, and ``end`` is the place of one
    that has returned. A slot holds each thread's variables and arrays, and then shared memory.
    """
    variables = [("u32", "place"), *instructions.state_of(live)]
    private = {array: each.size for array, each in instructions.arrays("private").items()}
    private |= {"own_slots": 4 * products.slots} if products else {}
    own_bytes = round_up(len(variables) * _VARIABLE_BYTES + sum(private.values()), _VARIABLE_BYTES)
    shared = instructions.arrays("local")
    sizes = {array: "dynamic_bytes" if v.is_dynamic else v.size for array, v in shared.items()}
    moves = {"SAVE": "switcher.save_to", "LOAD": "switcher.load_from"}

    text.line(f"const bool busy = RC_BLOCK_ANY(place < {end});")
    with text.braces("if (RC_THREAD == 0)"):
        text.line(f"rc_choose_block(&switcher, {instructions.pool}, shape, busy);")
        for move, slot in moves.items():
            with text.braces(f"if ({slot})"):
                text.line(f"global_ptr state = (global_ptr)pool + {slot} + {threads * own_bytes};")
                for array, size in sizes.items():
                    text.line(f"RC_{move}_BYTES((local_ptr){array}, {size});")
        with text.braces("if (switcher.starts)"):
            for array, size in sizes.items():
                text.line(f"RC_POISON({array}, {size});")
    text.line("RC_BARRIER();")
    for move, slot in moves.items():
        with text.braces(f"if (RC_VARYING({slot} != 0))"):
            text.line(f"global_ptr state = (global_ptr)pool + {slot} + RC_THREAD * {own_bytes};")
            for type, name in variables:
                text.line(f"RC_{move}({type}, {name});")
            for array, size in private.items():
                text.line(f"RC_{move}_BYTES(RC_PRIVATE({array}), {size} + RC_ZERO);")
    text.line("if (switcher.starts) place = 0;")
    return threads * own_bytes + sum(each.size for each in shared.values())
