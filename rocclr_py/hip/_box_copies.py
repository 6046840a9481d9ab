"""Copies in two and three dimensions, and to and from arrays."""

from typing import Any

from rocclr_py.core import Array, BoxCopySpec, Place, copies
from rocclr_py.hip._calls import invalid, status
from rocclr_py.hip._convert import as_enum, as_size
from rocclr_py.hip._copies import ON_DEVICE, TO_DEVICE, TO_HOST, as_kind
from rocclr_py.hip._handles import device_of, hipArray_t, queue_of
from rocclr_py.hip._memory_enums import hipMemcpyKind, hipMemoryType
from rocclr_py.hip._memory_structs import (
    HIP_MEMCPY3D,
    hip_Memcpy2D,
    hipExtent,
    hipMemcpy3DParms,
    hipMemcpy3DPeerParms,
    hipPitchedPtr,
    hipPos,
)
from rocclr_py.hip._pointer import Pointer, PointerLike, spanning

__all__ = [
    "hipDrvMemcpy2DUnaligned",
    "hipDrvMemcpy3D",
    "hipDrvMemcpy3DAsync",
    "hipMemcpy2D",
    "hipMemcpy2DArrayToArray",
    "hipMemcpy2DAsync",
    "hipMemcpy2DFromArray",
    "hipMemcpy2DFromArrayAsync",
    "hipMemcpy2DToArray",
    "hipMemcpy2DToArrayAsync",
    "hipMemcpy3D",
    "hipMemcpy3DAsync",
    "hipMemcpy3DPeer",
    "hipMemcpy3DPeerAsync",
    "hipMemcpyAtoA",
    "hipMemcpyAtoD",
    "hipMemcpyAtoH",
    "hipMemcpyAtoHAsync",
    "hipMemcpyDtoA",
    "hipMemcpyFromArray",
    "hipMemcpyHtoA",
    "hipMemcpyHtoAAsync",
    "hipMemcpyParam2D",
    "hipMemcpyParam2DAsync",
    "hipMemcpyToArray",
]

#: A copy, and the buffers that must outlive it.
Box = tuple[BoxCopySpec, tuple[Pointer, ...]]


def box(parameters: hipMemcpy3DParms) -> Box:
    p = hipMemcpy3DParms.fromObj(parameters)
    return _runtime_box(p, as_kind(p.kind))


def _runtime_box(p: hipMemcpy3DParms | hipMemcpy3DPeerParms, kind: hipMemcpyKind) -> Box:
    def place(array: hipArray_t, position: hipPos, pitched: hipPitchedPtr) -> Place:
        pointer, pitch, xsize, ysize = pitched
        x, y, z = position
        return Place(int(pointer), pitch, xsize, ysize, hipArray_t._get_or_none(array), (x, y, z))

    width, height, depth = p.extent
    ends = place(p.dstArray, p.dstPos, p.dstPtr), place(p.srcArray, p.srcPos, p.srcPtr)
    return _bounded(BoxCopySpec(*ends, (width, height, depth), kind), p.dstPtr.ptr, p.srcPtr.ptr)


def driver_box(p: hip_Memcpy2D | HIP_MEMCPY3D) -> Box:
    """Read a driver-style struct, whose fields come in ``dst`` and ``src`` pairs."""

    def side(prefix: str) -> tuple[Place, Pointer]:
        def field(name: str) -> Any:
            return getattr(p, prefix + name, 0)

        position = field("XInBytes"), field("Y"), field("Z")
        kind = as_enum(field("MemoryType"), hipMemoryType)
        if kind is hipMemoryType.hipMemoryTypeUnregistered:
            raise invalid(f"{prefix}MemoryType is not set")
        if kind is hipMemoryType.hipMemoryTypeArray:
            return Place(array=hipArray_t._get(field("Array")), position=position), Pointer()
        pointer = field("Host" if kind is hipMemoryType.hipMemoryTypeHost else "Device")
        pitch = field("Pitch") or position[0] + p.WidthInBytes
        rows = field("Height") or position[1] + p.Height
        return Place(int(pointer), pitch, 0, rows, None, position), pointer

    (destination, dst), (source, src) = side("dst"), side("src")
    extent = p.WidthInBytes, p.Height, getattr(p, "Depth", 1)
    spec = BoxCopySpec(destination, source, extent, hipMemcpyKind.hipMemcpyDefault, in_bytes=True)
    return _bounded(spec, dst, src)


def parameters_of(spec: BoxCopySpec) -> hipMemcpy3DParms:
    array = spec.destination.array or spec.source.array
    unit = array.element_size if array and spec.in_bytes else 1

    def fields(place: Place) -> tuple[object, ...]:
        x, y, z = place.position
        if place.array is not None:
            return hipArray_t._of(place.array), hipPos(x // unit, y, z), hipPitchedPtr()
        return (
            None,
            hipPos(x, y, z),
            hipPitchedPtr(place.pointer, place.pitch, place.xsize, place.ysize),
        )

    extent = hipExtent(spec.extent[0] // unit, *spec.extent[1:])
    return hipMemcpy3DParms(
        *fields(spec.source), *fields(spec.destination), extent, hipMemcpyKind(spec.kind)
    )


def _bounded(spec: BoxCopySpec, dst: Pointer, src: Pointer) -> Box:
    """Check that the box stays inside Python's buffers, whose sizes the core cannot know."""
    width, height, depth = spec.extent
    array = spec.destination.array or spec.source.array
    if array is not None and not spec.in_bytes:
        width *= array.element_size
    for place, pointer in ((spec.destination, dst), (spec.source, src)):
        x, y, z = place.position
        if height and depth:
            _rows(
                pointer[x],
                place.pitch,
                width,
                (z + depth - 1) * (place.ysize or height) + y + height,
            )
    return spec, (dst, src)


def _rows(pointer: PointerLike, pitch: int, width: int, height: int) -> Pointer:
    # A pitch below the width has a status of its own, which the core gives.
    return spanning(pointer, pitch * (height - 1) + width if height and 0 < width <= pitch else 0)


def _run(copy: Box, stream: PointerLike = None, asynchronous: bool = False) -> None:
    copies.copy_box(queue_of(stream), copy[0], asynchronous=asynchronous, keep=copy[1])


def _copy_2d(
    dst: PointerLike,
    dpitch: int,
    src: PointerLike,
    spitch: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
    stream: PointerLike = None,
    asynchronous: bool = False,
) -> None:
    dpitch, spitch, width, height = map(as_size, (dpitch, spitch, width, height))
    to, source = _rows(dst, dpitch, width, height), _rows(src, spitch, width, height)
    region = int(to), dpitch, int(source), spitch, width, height
    copies.copy_2d(
        queue_of(stream), *region, as_kind(kind), asynchronous=asynchronous, keep=(to, source)
    )


def _to_array(
    dst: PointerLike,
    x: int,
    y: int,
    src: PointerLike,
    pitch: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
    stream: PointerLike = None,
    asynchronous: bool = False,
) -> None:
    x, y, pitch, width, height = map(as_size, (x, y, pitch, width, height))
    source = _rows(src, pitch, width, height)
    region = hipArray_t._get_or_none(dst), x, y, int(source), pitch, width, height
    copies.copy_to_array(
        queue_of(stream), *region, as_kind(kind), asynchronous=asynchronous, keep=source
    )


def _from_array(
    dst: PointerLike,
    pitch: int,
    src: PointerLike,
    x: int,
    y: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
    stream: PointerLike = None,
    asynchronous: bool = False,
) -> None:
    x, y, pitch, width, height = map(as_size, (x, y, pitch, width, height))
    to = _rows(dst, pitch, width, height)
    region = int(to), pitch, hipArray_t._get_or_none(src), x, y, width, height
    copies.copy_from_array(
        queue_of(stream), *region, as_kind(kind), asynchronous=asynchronous, keep=to
    )


def _between_arrays(
    dst: PointerLike,
    to: tuple[int, int],
    src: PointerLike,
    start: tuple[int, int],
    size: tuple[int, int],
    kind: hipMemcpyKind,
) -> Box:
    def place(array: PointerLike, x: int, y: int) -> Place:
        return Place(array=hipArray_t._get(array), position=(as_size(x), as_size(y), 0))

    extent = as_size(size[0]), as_size(size[1]), 1
    return BoxCopySpec(
        place(dst, *to), place(src, *start), extent, as_kind(kind), in_bytes=True
    ), ()


def _wrapped_rows(array: Array, x: int, y: int, count: int) -> list[tuple[int, int, int, int, int]]:
    """Cut a run of bytes that wraps over an array's rows into (offset, x, y, width, height)."""
    x, y, count = as_size(x), as_size(y), as_size(count)
    row = array.extent[0] * array.element_size
    if x >= row or y * row + x + count > row * max(array.extent[1], 1):
        raise invalid("the bytes run past the end of the array")
    head = min(count, row - x)
    rows, tail = divmod(count - head, row)
    return [
        (0, x, y, head, 1),
        (head, 0, y + 1, row, rows),
        (count - tail, 0, y + 1 + rows, tail, 1),
    ]


def _peer_box(parameters: hipMemcpy3DPeerParms) -> Box:
    p = hipMemcpy3DPeerParms.fromObj(parameters)
    device_of(p.dstDevice), device_of(p.srcDevice)
    return _runtime_box(p, ON_DEVICE)


@status
def hipMemcpy2D(
    dst: PointerLike,
    dpitch: int,
    src: PointerLike,
    spitch: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
) -> None:
    _copy_2d(dst, dpitch, src, spitch, width, height, kind)


@status
def hipMemcpy2DAsync(
    dst: PointerLike,
    dpitch: int,
    src: PointerLike,
    spitch: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
    stream: PointerLike,
) -> None:
    _copy_2d(dst, dpitch, src, spitch, width, height, kind, stream, asynchronous=True)


@status
def hipMemcpy3D(p: hipMemcpy3DParms) -> None:
    _run(box(p))


@status
def hipMemcpy3DAsync(p: hipMemcpy3DParms, stream: PointerLike) -> None:
    _run(box(p), stream, asynchronous=True)


@status
def hipMemcpy3DPeer(p: hipMemcpy3DPeerParms) -> None:
    _run(_peer_box(p))


@status
def hipMemcpy3DPeerAsync(p: hipMemcpy3DPeerParms, stream: PointerLike) -> None:
    _run(_peer_box(p), stream, asynchronous=True)


@status
def hipMemcpyParam2D(pCopy: hip_Memcpy2D) -> None:
    _run(driver_box(hip_Memcpy2D.fromObj(pCopy)))


@status
def hipMemcpyParam2DAsync(pCopy: hip_Memcpy2D, stream: PointerLike) -> None:
    _run(driver_box(hip_Memcpy2D.fromObj(pCopy)), stream, asynchronous=True)


@status
def hipDrvMemcpy3D(pCopy: HIP_MEMCPY3D) -> None:
    _run(driver_box(HIP_MEMCPY3D.fromObj(pCopy)))


@status
def hipDrvMemcpy3DAsync(pCopy: HIP_MEMCPY3D, stream: PointerLike) -> None:
    _run(driver_box(HIP_MEMCPY3D.fromObj(pCopy)), stream, asynchronous=True)


hipDrvMemcpy2DUnaligned = hipMemcpyParam2D


@status
def hipMemcpy2DToArray(
    dst: PointerLike,
    wOffset: int,
    hOffset: int,
    src: PointerLike,
    spitch: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
) -> None:
    _to_array(dst, wOffset, hOffset, src, spitch, width, height, kind)


@status
def hipMemcpy2DToArrayAsync(
    dst: PointerLike,
    wOffset: int,
    hOffset: int,
    src: PointerLike,
    spitch: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
    stream: PointerLike,
) -> None:
    _to_array(dst, wOffset, hOffset, src, spitch, width, height, kind, stream, asynchronous=True)


@status
def hipMemcpy2DFromArray(
    dst: PointerLike,
    dpitch: int,
    src: PointerLike,
    wOffset: int,
    hOffset: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
) -> None:
    _from_array(dst, dpitch, src, wOffset, hOffset, width, height, kind)


@status
def hipMemcpy2DFromArrayAsync(
    dst: PointerLike,
    dpitch: int,
    src: PointerLike,
    wOffset: int,
    hOffset: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
    stream: PointerLike,
) -> None:
    _from_array(dst, dpitch, src, wOffset, hOffset, width, height, kind, stream, asynchronous=True)


@status
def hipMemcpy2DArrayToArray(
    dst: PointerLike,
    wOffsetDst: int,
    hOffsetDst: int,
    src: PointerLike,
    wOffsetSrc: int,
    hOffsetSrc: int,
    width: int,
    height: int,
    kind: hipMemcpyKind,
) -> None:
    to, start = (wOffsetDst, hOffsetDst), (wOffsetSrc, hOffsetSrc)
    _run(_between_arrays(dst, to, src, start, (width, height), kind))


@status
def hipMemcpyToArray(
    dst: PointerLike, wOffset: int, hOffset: int, src: PointerLike, count: int, kind: hipMemcpyKind
) -> None:
    source = Pointer(spanning(src, as_size(count)))
    for offset, x, y, width, height in _wrapped_rows(
        hipArray_t._live(dst), wOffset, hOffset, count
    ):
        _to_array(dst, x, y, source[offset], width, width, height, kind)


@status
def hipMemcpyFromArray(
    dst: PointerLike,
    srcArray: PointerLike,
    wOffset: int,
    hOffset: int,
    count: int,
    kind: hipMemcpyKind,
) -> None:
    to, array = Pointer(spanning(dst, as_size(count))), hipArray_t._live(srcArray)
    for offset, x, y, width, height in _wrapped_rows(array, wOffset, hOffset, count):
        _from_array(to[offset], width, srcArray, x, y, width, height, kind)


@status
def hipMemcpyHtoA(dstArray: PointerLike, dstOffset: int, srcHost: PointerLike, count: int) -> None:
    _to_array(dstArray, dstOffset, 0, srcHost, count, count, 1, TO_DEVICE)


@status
def hipMemcpyHtoAAsync(
    dstArray: PointerLike, dstOffset: int, srcHost: PointerLike, ByteCount: int, stream: PointerLike
) -> None:
    _to_array(dstArray, dstOffset, 0, srcHost, ByteCount, ByteCount, 1, TO_DEVICE, stream, True)


@status
def hipMemcpyAtoH(dst: PointerLike, srcArray: PointerLike, srcOffset: int, count: int) -> None:
    _from_array(dst, count, srcArray, srcOffset, 0, count, 1, TO_HOST)


@status
def hipMemcpyAtoHAsync(
    dstHost: PointerLike, srcArray: PointerLike, srcOffset: int, ByteCount: int, stream: PointerLike
) -> None:
    _from_array(dstHost, ByteCount, srcArray, srcOffset, 0, ByteCount, 1, TO_HOST, stream, True)


@status
def hipMemcpyDtoA(
    dstArray: PointerLike, dstOffset: int, srcDevice: PointerLike, ByteCount: int
) -> None:
    _to_array(dstArray, dstOffset, 0, srcDevice, ByteCount, ByteCount, 1, ON_DEVICE)


@status
def hipMemcpyAtoD(
    dstDevice: PointerLike, srcArray: PointerLike, srcOffset: int, ByteCount: int
) -> None:
    _from_array(dstDevice, ByteCount, srcArray, srcOffset, 0, ByteCount, 1, ON_DEVICE)


@status
def hipMemcpyAtoA(
    dstArray: PointerLike, dstOffset: int, srcArray: PointerLike, srcOffset: int, ByteCount: int
) -> None:
    to, start = (dstOffset, 0), (srcOffset, 0)
    _run(_between_arrays(dstArray, to, srcArray, start, (ByteCount, 1), ON_DEVICE))
