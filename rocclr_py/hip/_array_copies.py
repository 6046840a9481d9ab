"""Copies to and from arrays, in one and two dimensions."""

from rocclr_py.core import Array, BoxCopySpec, Place, copies
from rocclr_py.hip._box_copies import Box, rows_at, run_box
from rocclr_py.hip._calls import invalid, status
from rocclr_py.hip._convert import as_size
from rocclr_py.hip._copies import ON_DEVICE, TO_DEVICE, TO_HOST, as_kind
from rocclr_py.hip._handles import hipArray_t, queue_of
from rocclr_py.hip._memory_enums import hipMemcpyKind
from rocclr_py.hip._pointer import Pointer, PointerLike, spanning

__all__ = [
    "hipMemcpy2DArrayToArray",
    "hipMemcpy2DFromArray",
    "hipMemcpy2DFromArrayAsync",
    "hipMemcpy2DToArray",
    "hipMemcpy2DToArrayAsync",
    "hipMemcpyAtoA",
    "hipMemcpyAtoD",
    "hipMemcpyAtoH",
    "hipMemcpyAtoHAsync",
    "hipMemcpyDtoA",
    "hipMemcpyFromArray",
    "hipMemcpyHtoA",
    "hipMemcpyHtoAAsync",
    "hipMemcpyToArray",
]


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
    source = rows_at(src, pitch, width, height)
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
    to = rows_at(dst, pitch, width, height)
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
    run_box(_between_arrays(dst, to, src, start, (width, height), kind))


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
    run_box(_between_arrays(dstArray, to, srcArray, start, (ByteCount, 1), ON_DEVICE))
