"""A unit's kernels as their callers see them."""

from __future__ import annotations

import math
import re

import attrs

from rocclr_py.compiler.code_object import Parameter, Signature, ValueType
from rocclr_py.compiler.frontend.unit import Unit
from rocclr_py.errors import CompileError

_WORK_GROUP_ATTRIBUTES = ("reqd_work_group_size(", "work_group_size_hint(", "vec_type_hint(")


def read_signatures(unit: Unit) -> dict[str, Signature]:
    annotations = unit.annotations()
    return {
        symbol: _with_attributes(_signature(unit, symbol), annotations.get(symbol, []))
        for symbol, function in unit.functions.items()
        if function.is_kernel
    }


def _signature(unit: Unit, symbol: str) -> Signature:
    debug, function, node = unit.debug, unit.functions[symbol], unit.debug_node(symbol)
    if not node:
        raise CompileError(f"the kernel {symbol} is marked nodebug, which hides its parameters")
    types = debug.items(debug.node(node["type"])["types"])[1:]
    variables = map(debug.node, debug.items(node.get("retainedNodes")))
    names = {int(v["arg"]): v["name"] for v in variables if "arg" in v and "name" in v}
    # Each parameter of a kernel is one in the IR too, even an empty struct, and ends in its number.
    lowered = re.split(r" %\d+(?:, |$)", function.parameters)[:-1]
    parameters, end = [], 0
    for number, (reference, text) in enumerate(zip(types, lowered, strict=True), 1):
        type = debug.value_type(reference)
        alignment = _alignment(text, type)
        offset = -(-end // alignment) * alignment
        parameters.append(Parameter(names.get(number, f"#{number}"), offset, type))
        end = offset + type.size
    bounds = re.search(r'"amdgpu-flat-work-group-size"="\d+,(\d+)"', unit.attributes(function))
    threads = min(int(bounds[1]), 1024) if bounds else 1024
    return Signature(symbol, debug.qualified_name(node), tuple(parameters), end, threads)


def _alignment(lowered: str, type: ValueType) -> int:
    """Where AMD's ABI puts a parameter: a struct as declared, anything else as its IR type."""
    if struct := re.search(r"byref\(.*\) align (\d+)", lowered):
        return int(struct[1])
    # A vector is aligned to its whole size, but no scalar to more than 8, not even __int128.
    return type.size if lowered.startswith("<") else min(type.size, 8) or 1


def _with_attributes(signature: Signature, annotations: list[str]) -> Signature:
    present = [a for start in _WORK_GROUP_ATTRIBUTES for a in annotations if a.startswith(start)]
    threads = signature.max_threads_per_block
    if present and present[0].startswith("reqd"):
        threads = min(threads, math.prod(map(int, re.findall(r"\d+", present[0]))))
    return attrs.evolve(signature, attributes=" ".join(present), max_threads_per_block=threads)
