"""Makes a code object of compiled units. This is the work that a cache hit skips."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from rocclr_py.compiler import kernels, optimiser
from rocclr_py.compiler.architectures import architecture_of
from rocclr_py.compiler.code_object import CodeObject, DataImage, Target, renamed_in_unit
from rocclr_py.compiler.frontend.clang import Output
from rocclr_py.compiler.frontend.options import parse_options
from rocclr_py.compiler.frontend.signatures import read_signatures
from rocclr_py.compiler.frontend.unit import Unit
from rocclr_py.compiler.ir.extraction import program_text
from rocclr_py.compiler.ir.module import SHARED_SPACE, Module
from rocclr_py.compiler.long_double import warn_of_pointers
from rocclr_py.errors import CompileError


class Program:
    """The units of a program, before they are optimised."""

    def __init__(self, outputs: Sequence[Output], target: Target) -> None:
        self._outputs = outputs
        self._target = target
        self._units = [Unit(each.ir, each.source.name_expressions) for each in outputs]
        _refuse_duplicates(self._units)
        _separate_statics(self._units)

    def describe(self) -> CodeObject:
        """A code object with names and signatures, but no code or data."""
        sources = tuple(each.source for each in self._outputs)
        archs = (arch for source in sources for arch in parse_options(source.options).archs)
        return CodeObject(
            sources=sources,
            target=self._target,
            kernels={k: v for unit in self._units for k, v in read_signatures(unit).items()},
            variables={k: v for unit in self._units for k, v in unit.variables.items()},
            lowered_names={k: v for unit in self._units for k, v in unit.lowered_names.items()},
            data=DataImage(),
            digest=0,
            log="".join(each.log for each in self._outputs),
            offload_archs=tuple(dict.fromkeys(archs)),
        )

    def texts(self, inline: bool = False) -> list[str]:
        """Each unit's IR, without what nothing can use."""
        return [program_text(unit.module, unit.exported(), inline) for unit in self._units]

    def build(self, code: CodeObject) -> CodeObject:
        """Give the description its code and data, so that a backend can load it."""
        first, *others = self._units
        text = optimiser.link(self.texts(), self._target) if others else first.text
        code = kernels.lay_out(attrs.evolve(code, ir=(text,)))
        log = code.log + _check_as_amd_would(code)
        if code.sources[0].mode == "hipcc":
            for symbol, function in kernels.linked_program(code).module.kernels.items():
                log += "".join(warn_of_pointers(code.kernels[symbol], function))
        return attrs.evolve(code, log=log)


def _refuse_duplicates(units: Sequence[Unit]) -> None:
    owners: dict[str, Unit] = {}
    for unit in units:
        for symbol in unit.strong_definitions():
            if (first := owners.setdefault(symbol, unit)) is not unit:
                again = unit.module.definitions[symbol]
                raise CompileError(
                    f"{again.place}: error: {unit.types.name(again.debug_node)!r} is already "
                    f"defined at {first.module.definitions[symbol].place}"
                )


def _separate_statics(units: Sequence[Unit]) -> None:
    """Rename each static kernel or variable whose symbol an earlier unit, or any extern, has."""
    taken = {
        symbol
        for unit in units
        for symbol in (*unit.module.functions, *unit.module.globals, *unit.module.declarations)
        if symbol not in unit.local
    }
    for index, unit in enumerate(units):
        if clashes := unit.local & taken:
            unit.rename({symbol: renamed_in_unit(symbol, index) for symbol in clashes})
        taken |= unit.local
        unit.local = {renamed_in_unit(s, index) if s in clashes else s for s in unit.local}


def _check_as_amd_would(code: CodeObject) -> str:
    """Refuse a missing symbol, and return a warning for each kernel that is past a memory limit.

    If all the kernels that were asked for are past one, that is an error, which tuners rely on.
    """
    too_large = {}
    for symbol in _doubtful_kernels(kernels.linked_program(code).module, code.target):
        found, module = kernels.resources(code, symbol), kernels.optimised_module(code, symbol)
        if "error" in found and any(map(module.lacks, module.reachable([symbol]))):
            raise CompileError(found["error"])
        if "error" in found and "local_bytes" in found:
            too_large[symbol] = found["error"]
    wanted = code.kernels.keys() & code.lowered_names.values() or code.kernels.keys()
    if too_large and wanted <= too_large.keys():
        raise CompileError("\n".join(too_large.values()))
    warnings = (error.replace(": error: ", ": warning: ", 1) for error in too_large.values())
    return "".join(f"{each}; AMD's compiler refuses the whole source\n" for each in warnings)


def _doubtful_kernels(module: Module, target: Target) -> Iterator[str]:
    """Those that AMD's compiler may refuse, which only optimising them can tell."""
    limits = architecture_of(target)
    for kernel in module.kernels:
        symbols = module.reachable([kernel])
        variables = [module.globals[symbol] for symbol in symbols if symbol in module.globals]
        shared = sum(
            each.type.size + each.align for each in variables if each.space == SHARED_SPACE
        )
        local = sum(each.local_bytes for each in module.functions_among(symbols))
        is_too_large = shared > limits.shared_bytes or local > limits.local_bytes
        if is_too_large or any(map(module.lacks, symbols)):
            yield kernel
