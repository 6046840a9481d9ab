"""Writes the loads and stores whose lanes differ, with the names of vector_memory.h."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from rocclr_py.compiler.emit.records import LONGEST_RECORD, Records, streamed_array
from rocclr_py.compiler.emit.scalar import memory_order
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.form import BLOCK_SPACES, Space, Type, Value

if TYPE_CHECKING:
    from rocclr_py.compiler.emit.values import Values

LINE_BYTES = 64


class Prefetch(NamedTuple):
    writes: bool
    #: For a streaming store, the start of its array. A line that is streamed needs no fetch.
    array: str | None


def write_access(values: Values, value: Value, mask: str) -> None:
    # Each lane's part of a vector access is atomic on the hardware, given the compiler's help.
    order = memory_order(value)
    if not value.attr.is_plain:
        values.text.line(f"RC_KEEP_ORDER(); rc_before_{value.op}({order});")
    with _unless_wrapped(values, value, mask, {0: value.args[1] if value.op == "store" else value}):
        _load_or_store(values, value, mask)
    if not value.attr.is_plain:
        values.text.line(f"rc_after_{value.op}({order}); RC_KEEP_ORDER();")


def may_wrap(access: Value, shapes: Divergence) -> bool:
    """Whether its address has a stride only if an index does not wrap between lanes."""
    shape = shapes[access.args[0]]
    # Two addresses that an index wraps between are too far apart for the block's own memory.
    is_own = access.attr.space in BLOCK_SPACES
    return not (shape.exact or shape.stride is None or is_own)


@contextmanager
def _unless_wrapped(
    values: Values, access: Value, mask: str, fields: Mapping[int, Value]
) -> Iterator[None]:
    """Guard code that relies on an address's stride, and add an access for each lane otherwise.

    ``fields`` are what is loaded or stored, by their offsets in elements.
    """
    text, pointer = values.text, access.args[0]
    if not may_wrap(access, values.shapes) or access in values.unwrapped:
        yield
        return
    with text.braces(f"if (__builtin_expect({values.is_affine(pointer)}, 1))", "} else"):
        yield
    with text.braces():
        address = values.in_lane(pointer)
        for offset, data in fields.items():
            tag, vector = values.vectors.type_name(data.type)[1:], values.vector(data)
            where = f"{tag}, {address} + {offset * data.type.size}, {mask}"
            if access.type is Type.VOID:
                text.line(f"RC_STORE_WRAPPED({where}, {vector});")
            else:
                text.assign(vector, f"RC_LOAD_WRAPPED({where})")


def _load_or_store(values: Values, value: Value, mask: str) -> None:
    pointer, data = value.args[0], value.args[1] if value.op == "store" else value
    stride, size = values.shapes[pointer].stride, data.type.size
    aligned = value.attr.align >= size
    if pointer.op == "element":
        base, index = pointer.args
        kind, address = "_indexed", f"{values.scalar(base)}, (vi32){values.vector(index)}"
    elif stride == size and value.attr.space is Space.SHARED:
        kind, address = "_shared", values.scalar(pointer)
    elif stride == size and (array := streamed_array(value.attr)):
        kind, address = "_streaming", f"{array}, {values.scalar(pointer)}"
    elif stride == size:
        kind, address = "_local" * value.attr.interleaved, values.scalar(pointer)
    elif stride == 0:
        kind, address = "_last", values.scalar(pointer)
    elif not (stride and stride % size == 0 and aligned and abs(stride) < 1 << 24):
        kind, address = "_scattered" if aligned else "_unaligned", values.vector(pointer)
    elif abs(stride) > LONGEST_RECORD * size:
        kind, address = "_strided", f"{values.scalar(pointer)}, {stride // size}"
    else:
        _one_field(values, value, data, mask)
        return
    call = f"rc_{value.op}{kind}_{values.vectors.type_name(data.type)}({address}, {mask}"
    if value.op == "store":
        values.text.line(f"{call}, {values.vector(data)});")
    else:
        values.text.assign(values.vector(value), f"{call})")


def _records(values: Values, pointer: Value, data: Value, fields: tuple[int, ...]) -> Records:
    size, stride = data.type.size, values.shapes[pointer].stride
    assert stride
    type_name, at = values.vectors.type_name(data.type), values.scalar(pointer)
    return Records(values.text, values.lanes, type_name, size, at, stride // size, fields)


def _one_field(values: Values, value: Value, data: Value, mask: str) -> None:
    records, name = _records(values, value.args[0], data, (0,)), values.temporary("part", value)
    if value.op == "store":
        records.store([values.vector(data)], mask)
    else:
        records.load(name, mask)
        values.text.assign(values.vector(value), records.field(name, 0))


def _load_record(values: Values, value: Value, mask: str) -> None:
    """Write the load together with its ``field`` instructions, which follow it."""
    fields, name = values.fields_of(value), values.temporary("part", value)
    records = _records(values, value.args[0], value, value.attr.fields)
    with _unless_wrapped(values, value, mask, fields):
        records.load(name, mask)
        for offset, field in fields.items():
            values.text.assign(values.vector(field), records.field(name, offset))


def _store_record(values: Values, value: Value, mask: str) -> None:
    pointer, *data = value.args
    vectors = [values.vector(each) for each in data]
    with _unless_wrapped(values, value, mask, dict(zip(value.attr.fields, data, strict=True))):
        records = _records(values, pointer, data[0], value.attr.fields)
        records.store(vectors, mask, streamed_array(value.attr))


def _addresses(values: Values, access: Value) -> str:
    """The address and stride that vector_gathers.h takes. It may declare a variable."""
    pointer = access.args[0]
    shape = values.shapes[pointer]
    if shape.stride and (shape.exact or access.attr.space is Space.SHARED):
        return f"{values.scalar(pointer)}, {shape.stride}ll"
    values.text.line(f"const vu64 addresses = {values.vector(pointer)};")
    return "(ptr)&addresses, 0"


def _gather_words(values: Values, value: Value, mask: str) -> None:
    text, count = values.text, len(value.attr.fields)
    with text.braces():
        text.line(f"vu32 words[{count}];")
        text.line(f"rc_gather_{count}(words, {_addresses(values, value)}, {mask});")
        for index, field in values.fields_of(value).items():
            text.assign(values.vector(field), f"words[{index}]")


def _scatter_words(values: Values, value: Value, mask: str) -> None:
    text, words = values.text, [values.vector(each) for each in value.args[1:]]
    with text.braces():
        text.line(f"const vu32 words[] = {{{', '.join(words)}}};")
        text.line(f"rc_scatter_{len(words)}(words, {_addresses(values, value)}, {mask});")


def _flipped(values: Values, value: Value, mask: str) -> None:
    pointer, bits, *data = value.args
    function = f"rc_{value.op}{'_shared' * (value.attr.space is Space.SHARED)}"
    call = f"{function}({values.scalar(pointer)}, {values.scalar(bits)}, {mask}"
    if data:
        values.text.line(f"{call}, {values.vector(data[0])});")
    else:
        values.text.assign(values.vector(value), f"{call})")


def _load_ahead(values: Values, value: Value, mask: str) -> None:
    pointer, iteration, count = value.args
    type_name, column = values.vectors.type_name(value.type), f"{values.scalar(iteration)} % LANES"
    columns = values.declare(type_name, f"columns{values.number(value)}", "[LANES]")
    rows = f"{values.vector(pointer)}, {values.vector(count)}, {mask}"
    values.text.line(f"if ({column} == 0) rc_read_rows_{type_name}({columns}, {rows});", columns)
    values.text.assign(values.vector(value), f"{columns}[{column}]")


def _prefetch(values: Values, value: Value, mask: str) -> None:
    (pointer,) = value.args
    writes, array = value.attr
    span = (values.shapes[pointer].stride or 1) * values.lanes
    test = f"if (!RC_STREAMS({array}, {values.scalar(pointer)}, {span})) " if array else ""
    for offset in range(0, span, LINE_BYTES):
        at = f"{values.scalar(pointer)} + {offset}"
        values.text.line(f"{test}__builtin_prefetch({at}, {writes:d});")


#: The accesses that only the vector dialect has.
WRITERS = {
    "load_record": _load_record,
    "store_record": _store_record,
    "gather_words": _gather_words,
    "scatter_words": _scatter_words,
    "load_flipped": _flipped,
    "store_flipped": _flipped,
    "load_ahead": _load_ahead,
    "prefetch": _prefetch,
}
