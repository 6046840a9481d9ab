"""Turns LLVM IR into the portable form, which `form` describes."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rocclr_py.compiler.code_object import DataImage
from rocclr_py.compiler.ir.module import Module
from rocclr_py.compiler.portable.calls import KernelBuilder
from rocclr_py.compiler.portable.data import DataLayout
from rocclr_py.compiler.portable.form import Kernel


@attrs.frozen
class KernelFacts:
    static_shared_bytes: int
    local_bytes: int
    prints: bool
    syncs_grid: bool


@attrs.frozen
class Summary:
    data: DataImage
    #: Symbol to (offset, size) in the data image.
    variables: dict[str, tuple[int, int]]
    kernels: dict[str, KernelFacts]


class LinkedProgram:
    """Linked IR, from which each kernel is lowered on demand."""

    def __init__(self, ir_texts: Sequence[str]) -> None:
        (text,) = ir_texts
        self._module = Module(text)
        self.layout = DataLayout(self._module)

    @property
    def symbols(self) -> list[str]:
        return list(self._module.kernels)

    def kernel(self, symbol: str, warp_size: int) -> Kernel:
        """A fresh copy, which the caller may change. Raises CompileError for what cannot run."""
        return KernelBuilder(self.layout, warp_size).build(self._module.kernels[symbol])


def summarise(ir_texts: Sequence[str]) -> Summary:
    """Check that every kernel can run, and say what each needs."""
    program = LinkedProgram(ir_texts)
    kernels = {}
    for symbol in program.symbols:
        # None of the facts depends on the warp size.
        kernel = program.kernel(symbol, warp_size=64)
        values = list(kernel.values())
        ops = {value.op for value in values}
        local_bytes = sum(value.attr.size for value in values if value.op == "local")
        kernels[symbol] = KernelFacts(
            kernel.static_shared_bytes, local_bytes, "print" in ops, "sync_grid" in ops
        )
    variables = {
        each.symbol: (variable.offset, variable.size)
        for each, variable in program.layout.variables.items()
        if "private" not in each.linkage
    }
    return Summary(program.layout.image(), variables, kernels)
