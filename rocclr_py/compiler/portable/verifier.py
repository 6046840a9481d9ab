"""Checks that a function is well formed, so that an error names the pass that broke it."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from rocclr_py.compiler.portable.form import INTEGERS, Block, Function, Type, Value
from rocclr_py.compiler.portable.operations import OPERATIONS

P = ParamSpec("P")
R = TypeVar("R")

#: Like LLVM's ``-verify-each``. It slows compiling, so only tests set it.
verify_each = False

_FLOATS = {Type.F32, Type.F64}
_VALUES = set(Type) - {Type.VOID}
#: The types that each word of a signature admits.
_ADMITTED = {
    **{type.tag: {type} for type in Type},
    **dict.fromkeys("IJ", frozenset(INTEGERS.values())),
    **dict.fromkeys("FG", _FLOATS),
    **dict.fromkeys("TU", _VALUES),
    "B": {Type.BOOL, *INTEGERS.values()},
    "R": set(Type),
}


class Malformed(Exception):
    """A bug in the compiler: a function breaks a rule of the portable form."""


def compiler_pass(transform: Callable[P, R]) -> Callable[P, R]:
    """Mark a pass, whose first argument is the function that it changes, or holds it."""

    @functools.wraps(transform)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        result = transform(*args, **kwargs)
        if verify_each:
            subject: Any = args[0]
            try:
                verify(subject if isinstance(subject, Function) else subject.function)
            except Malformed as error:
                raise Malformed(f"after {transform.__qualname__}: {error}") from None
        return result

    return run


def verify(function: Function) -> None:
    """Check the edges, each instruction's types, and that definitions dominate their uses."""
    blocks = function.blocks()
    predecessors: dict[Block, list[Block]] = defaultdict(list)
    for block in blocks:
        for successor in block.successors:
            predecessors[successor].append(block)
    _require(sum(not block.successors for block in blocks) <= 1, "several blocks return")
    dominates = _dominance(blocks, predecessors)
    homes = {value: block for block in blocks for value in block.phis + block.body}
    defined: set[Value] = set()

    def reaches_end(value: Value, block: Block) -> bool:
        return value.is_literal or (value in homes and dominates(homes[value], block))

    for block in blocks:
        for value in block.phis + block.body:
            _require(value not in defined, "stands in two places", value)
            _require((value.op == "phi") == (value in block.phis), "is out of place", value)
            _check_types(value)
            if value.op == "phi":
                edges = Counter(value.sources) == Counter(predecessors[block])
                _require(edges, "does not match its block's predecessors", value)
                known = all(map(reaches_end, value.args, value.sources))
            else:
                known = all(
                    arg in defined if homes.get(arg) is block else reaches_end(arg, block)
                    for arg in value.args
                )
            _require(known, "uses a value that is not defined on every path to it", value)
            defined.add(value)
        wanted = {0: function.result, 1: Type.VOID, 2: Type.BOOL}.get(len(block.successors))
        operand = block.operand
        _require(wanted is (operand.type if operand else Type.VOID), "a block ends wrongly")
        _require(not operand or reaches_end(operand, block), "a block ends on an undefined value")


def _check_types(value: Value) -> None:
    types = tuple([arg.type for arg in value.args])
    complaint = _complaint(value.op, types, value.type, value.attr is not None, len(value.sources))
    _require(not complaint, complaint, value)


@functools.cache
def _complaint(op: str, types: tuple[Type, ...], result: Type, has_attr: bool, edges: int) -> str:
    """What is wrong with an instruction of these types; empty if nothing is."""
    if op not in OPERATIONS:
        return "is not an operation"
    operation = OPERATIONS[op]
    if bool(operation.attribute) != has_attr:
        return "has a wrong attribute"
    words = operation.arguments
    if op == "phi":
        words = ["T"] * edges
    elif "..." in words:
        words, types = words[:-1], types[: len(words) - 1]
    bound: dict[str, Type] = {}
    fits = len(words) == len(types) and all(
        type in _ADMITTED[word] and bound.setdefault(word, type) is type
        for word, type in zip([*words, operation.result], [*types, result], strict=True)
    )
    return "" if fits else f"is not `{operation.signature}`"


def _dominance(
    blocks: list[Block], predecessors: dict[Block, list[Block]]
) -> Callable[[Block, Block], bool]:
    """The test of whether one block dominates another. Unlike `Structure`, it takes any cycle."""
    bits = {block: 1 << index for index, block in enumerate(blocks)}
    dominators = dict.fromkeys(blocks, -1) | {blocks[0]: 1}
    changed = True
    while changed:
        changed = False
        for block in blocks[1:]:
            common = functools.reduce(int.__and__, map(dominators.__getitem__, predecessors[block]))
            changed |= dominators[block] != common | bits[block]
            dominators[block] = common | bits[block]
    return lambda first, second: bool(dominators[second] & bits[first])


def _require(holds: bool, complaint: str, value: Value | None = None) -> None:
    if holds:
        return
    if value:
        types = " ".join(arg.type.tag for arg in value.args)
        complaint = f"`{value.op} {types} -> {value.type.tag}` at {value.location} {complaint}"
    raise Malformed(complaint)
