"""Validates copies and turns them into commands, for streams and graphs alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocclr_py.backend import Copy, Dim3, MemoryKind, PitchedCopy
from rocclr_py.core.graphs.node_params import BoxCopySpec, CopySpec, Place
from rocclr_py.core.memory.memory_map import Memory
from rocclr_py.core.memory.pageable import check_pageable
from rocclr_py.core.queues.work import Operation
from rocclr_py.core.validation import check_sizes, invalid
from rocclr_py.errors import HipError
from rocclr_py.spec.enums import hipMemcpyKind
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.runtime import Runtime

_KINDS = frozenset(hipMemcpyKind)
_BETWEEN_HOST_BUFFERS = (hipMemcpyKind.hipMemcpyHostToHost, hipMemcpyKind.hipMemcpyDefault)
_DESTINATION, _SOURCE = "the copy's destination", "the copy's source"
#: Looking up a member of an enum takes as long as a call.
_DEVICE, _PAGEABLE = MemoryKind.DEVICE, MemoryKind.PAGEABLE


def span(extent: Dim3, pitch: tuple[int, int]) -> int:
    """The bytes from the first of a box to just past its last."""
    width, rows, slices = extent
    return (slices - 1) * pitch[1] + (rows - 1) * pitch[0] + width


def check_kind(kind: int) -> None:
    if kind not in _KINDS:
        raise HipError(hipError_t.hipErrorInvalidMemcpyDirection, f"{kind} is not a kind of copy")


def _locate(
    runtime: Runtime, base: int, offset: int, size: int, what: str, writes: bool = False
) -> tuple[int, MemoryKind, Memory | None]:
    """Check one end of a copy. Return its address for the backend, its kind and its allocation."""
    memory = runtime.find(base)
    if memory is None:
        if runtime.is_freed(base):
            raise invalid(f"{what}, at {base:#x}, is device memory that has been freed")
        check_pageable(base + offset, size, what)
        return base + offset, _PAGEABLE, None
    start = memory.check_range(base, offset + size, what, writes)
    return memory.address + start + offset, memory.kind, memory


def _operation(
    command: Copy | PitchedCopy, destination: Memory | None, source: Memory | None, kind: int
) -> Operation:
    memories: tuple[Memory, ...] = ()
    devices: tuple[Device, ...] = ()
    for memory in (source, destination):
        if memory is not None:
            memories += (memory,)
            if memory.kind is _DEVICE:
                devices += (memory.device,)
    if not memories and kind not in _BETWEEN_HOST_BUFFERS:
        raise invalid(
            f"the copy's kind is {hipMemcpyKind(kind).name}, but neither {command.destination:#x} "
            f"nor {command.source:#x} is in a live allocation"
        )
    return Operation(command, devices, memories)


def plan_copy(runtime: Runtime, spec: CopySpec) -> Operation:
    size = spec.size
    if size <= 0:
        check_sizes(size=size)
        return Operation(None)
    if spec.destination == 0 or spec.source == 0:
        raise invalid("a pointer of the copy is null")
    check_kind(spec.kind)
    to, to_kind, to_memory = _locate(runtime, spec.destination, 0, size, _DESTINATION, True)
    source, from_kind, from_memory = _locate(runtime, spec.source, 0, size, _SOURCE)
    return _operation(Copy(to, source, size, to_kind, from_kind), to_memory, from_memory, spec.kind)


def plan_box_copy(runtime: Runtime, spec: BoxCopySpec) -> Operation:
    places = spec.destination, spec.source
    for place in places:
        if (place.array is None) == (place.pointer == 0):
            raise invalid("each end of a copy needs an array or a pointer, and not both")
        if place.array is not None:
            place.array.check(hipError_t.hipErrorInvalidValue)
    check_kind(spec.kind)
    element_sizes = {place.array.element_size for place in places if place.array is not None}
    if len(element_sizes) > 1 and not spec.in_bytes:
        raise invalid(f"the arrays' elements differ in size: {sorted(element_sizes)}")
    unit = 1 if spec.in_bytes else max(element_sizes, default=1)
    width, rows, slices = spec.extent
    check_sizes(width=width, height=rows, depth=slices)
    for place in places:
        if place.array is None and place.pitch < place.xsize:
            raise HipError(
                hipError_t.hipErrorInvalidPitchValue,
                f"a pitch of {place.pitch} bytes is below the width, {place.xsize}",
            )
    if 0 in spec.extent:
        return Operation(None)
    extent = width * unit, rows, slices
    to_base, to_offset, to_pitch = _lay_out(spec.destination, extent, unit)
    from_base, from_offset, from_pitch = _lay_out(spec.source, extent, unit)
    to_span, from_span = span(extent, to_pitch), span(extent, from_pitch)
    to, to_kind, to_memory = _locate(runtime, to_base, to_offset, to_span, _DESTINATION, True)
    source, from_kind, from_memory = _locate(runtime, from_base, from_offset, from_span, _SOURCE)
    command: Copy | PitchedCopy
    if to_span == from_span == extent[0] * rows * slices:
        command = Copy(to, source, to_span, to_kind, from_kind)
    else:
        command = PitchedCopy(to, source, extent, to_pitch, from_pitch, to_kind, from_kind)
    return _operation(command, to_memory, from_memory, spec.kind)


def _lay_out(place: Place, extent: Dim3, unit: int) -> tuple[int, int, tuple[int, int]]:
    """The base address, the offset of the box from it, and the pitches."""
    width, rows, slices = extent
    x, y, z = place.position
    check_sizes(x=x, y=y, z=z)
    if (array := place.array) is not None:
        x *= unit
        if x % array.element_size or width % array.element_size:
            raise invalid(
                f"{width} bytes at byte {x} are not whole elements of {array.element_size} bytes"
            )
        base = array.memory.address
        pitch, height, depth = array.box
        if x + width > pitch or y + rows > height or z + slices > depth:
            raise invalid(
                f"the box {extent} at {(x, y, z)} leaves the array, which is {array.box} "
                "(bytes, rows, slices)"
            )
    else:
        base, pitch, height = place.pointer, place.pitch, place.ysize or y + rows
        pitch = pitch or x + width  # The driver's structs may leave it out for packed rows.
        if x + width > pitch:
            raise invalid(f"{width} bytes at byte {x} leave a row of {pitch}")
        if y + rows > height:
            if z + slices > 1:
                raise invalid(f"{rows} rows at row {y} leave a slice of {height}")
            height = y + rows
    return base, (z * height + y) * pitch + x, (pitch, pitch * height)
