"""Merges the accesses to a short vector, such as a ``half4``, whose lanes lie far apart in memory.

Each lane then makes one wide access, and a transposition relates that to a vector for each word.
That is how the tiles and fragments of a matrix are moved. Before that, and at any stride, the small
elements of one word become one access.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs

from rocclr_py.compiler.emit.records import LONGEST_RECORD, Record
from rocclr_py.compiler.ir.types import Integer, Vector
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable import scalars
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import INTEGERS, Access, Block, Function, Space, Type, Value
from rocclr_py.compiler.portable.operations import PURE
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.addresses import accessed_type, may_overlap
from rocclr_py.compiler.targets.cpu.linear import linear

#: The bytes that a lane may move at once.
_WIDTHS = (16, 8, 4)
#: Any access may be moved past these.
_PASSABLE = PURE | {"field", "prefetch", "matrix_get", "matrix_put"}
#: Accesses that follow one another in memory, in that order.
_Group = list[Value]


@attrs.frozen
class _Base:
    """What the accesses that can be merged have in common."""

    op: str
    space: Space
    size: int
    terms: object

    def conflicts(self, other: _Base) -> bool:
        return "store" in (self.op, other.op) and may_overlap(self.space, other.space)


def _runs(block: Block) -> Iterator[dict[int, Value]]:
    """Accesses with one base, by offset, of which any can move to the place of any other."""
    runs: dict[_Base, dict[int, Value]] = {}
    for value in block.body:
        if value.op in ("load", "store") and value.attr.is_plain:
            address = linear(value.args[0])
            base = _Base(value.op, value.attr.space, accessed_type(value).size, address.terms)
            ended = [each for each in runs if each != base and each.conflicts(base)]
            if address.constant in runs.get(base, ()):
                ended.append(base)
            yield from map(runs.pop, ended)
            runs.setdefault(base, {})[address.constant] = value
        elif value.op not in _PASSABLE:
            yield from map(runs.pop, list(runs))
    yield from runs.values()


def _groups(function: Function, widths: Callable[[Value], list[int]]) -> dict[Value, _Group]:
    """Each access's group, which fills one of the widths that its first access allows."""
    groups: dict[Value, _Group] = {}
    for run in (run for block in function.blocks() for run in _runs(block) if len(run) > 1):
        for start in sorted(run):
            if (first := run.get(start)) is None or first.attr.space is Space.LOCAL:
                continue
            size = accessed_type(first).size
            for width in widths(first):
                offsets = range(start, start + width, size)
                if size < width and all(at in run for at in offsets):
                    group = [run.pop(at) for at in offsets]
                    groups |= dict.fromkeys(group, group)
                    break
    return groups


def _merge(
    function: Function,
    groups: dict[Value, _Group],
    load: Callable[[Builder, Value, Access, int], list[Value]],
    store: Callable[[Builder, Value, Access, list[Value]], object],
) -> None:
    """Move the groups as words: at the first of some loads, and at the last of some stores."""
    words: dict[Value, list[Value]] = {}
    passed: set[Value] = set()

    def replace(build: Builder, value: Value) -> Value | None:
        if (group := groups.get(value)) is None:
            return None
        first, size = group[0], accessed_type(value).size
        count, offset = len(group) * size // 4, group.index(value) * size
        if value.op == "store":
            passed.add(value)
            if passed.issuperset(group):
                old, new = Vector(len(group), Integer(8 * size)), Vector(count, Integer(32))
                data = scalars.bitcast(build, [each.args[1] for each in group], old, new)
                store(build, first.args[0], first.attr, data)
            return value
        if first not in words:
            words[first] = load(build, build.offset(value.args[0], -offset), first.attr, count)
        bits = build.binary("lshr", words[first][offset // 4], offset % 4 * 8)
        return build.reinterpret(build.resize(bits, INTEGERS[8 * size]), value.type)

    if groups:
        rewrite(function, replace)


@compiler_pass
def merge_subwords(function: Function) -> None:
    _merge(
        function,
        _groups(function, lambda first: [4] * (first.attr.align >= 4)),
        lambda build, at, access, _: [build.emit("load", Type.I32, at, attr=access)],
        lambda build, at, access, words: build.emit("store", Type.VOID, at, *words, attr=access),
    )


@compiler_pass
def merge_gathers(
    function: Function, shapes: Divergence, longest_record: int = LONGEST_RECORD
) -> None:
    """Strides of up to ``longest_record`` elements are left alone."""

    def widths(first: Value) -> list[int]:
        stride, size = shapes[first.args[0]].stride, accessed_type(first).size
        if size > 4 or (stride is not None and abs(stride) <= longest_record * size):
            return []
        # Unless it is an aligned vector, an address of no known stride may be contiguous.
        return [width for width in _WIDTHS if stride is not None or width <= first.attr.align]

    _merge(function, _groups(function, widths), _gather, _scatter)


def _gather(build: Builder, at: Value, access: Access, count: int) -> list[Value]:
    loaded = build.emit("gather_words", Type.I32, at, attr=Record(tuple(range(count)), access))
    return [build.emit("field", Type.I32, loaded, attr=index) for index in range(count)]


def _scatter(build: Builder, at: Value, access: Access, words: list[Value]) -> None:
    record = Record(tuple(range(len(words))), access)
    build.emit("scatter_words", Type.VOID, at, *words, attr=record)
