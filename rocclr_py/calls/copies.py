"""Linear copies. A copy and its asynchronous form are one function, told apart by the stream."""

from collections.abc import Callable

from rocclr_py.calls import registry
from rocclr_py.calls.handles import queue_of
from rocclr_py.calls.host_memory import within_buffer
from rocclr_py.core import CopySpec
from rocclr_py.core.memory import copies
from rocclr_py.runtime import current_core
from rocclr_py.spec.enums import hipMemcpyKind

TO_DEVICE = hipMemcpyKind.hipMemcpyHostToDevice
TO_HOST = hipMemcpyKind.hipMemcpyDeviceToHost
ON_DEVICE = hipMemcpyKind.hipMemcpyDeviceToDevice

#: A copy, and the buffers that must outlive it.
Linear = tuple[CopySpec, object]


def linear(dst: int, src: int, size: int, kind: int) -> Linear:
    return CopySpec(within_buffer(dst, size), within_buffer(src, size), size, kind), (dst, src)


def to_symbol(symbol: int, src: int, size: int, offset: int, kind: int) -> Linear:
    ends = registry.variable_at(symbol), within_buffer(src, size)
    return copies.symbol_copy(current_core(), *ends, size, offset, kind, to_symbol=True), src


def from_symbol(dst: int, symbol: int, size: int, offset: int, kind: int) -> Linear:
    ends = registry.variable_at(symbol), within_buffer(dst, size)
    return copies.symbol_copy(current_core(), *ends, size, offset, kind, to_symbol=False), dst


def hipMemcpy(dst: int, src: int, size: int, kind: int, stream: int | None = None) -> None:
    to, source = within_buffer(dst, size), within_buffer(src, size)
    queue, asynchronous = queue_of(stream), stream is not None
    copies.copy(queue, to, source, size, kind, asynchronous=asynchronous, keep=(dst, src))


hipMemcpyAsync = hipMemcpy


def hipMemcpyWithStream(dst: int, src: int, size: int, kind: int, stream: int) -> None:
    ends = within_buffer(dst, size), within_buffer(src, size)
    copies.copy(queue_of(stream), *ends, size, kind, keep=(dst, src))


def _directed(kind: hipMemcpyKind) -> Callable[..., None]:
    return lambda dst, src, size, stream=None: hipMemcpy(dst, src, size, kind, stream)


hipMemcpyHtoD = hipMemcpyHtoDAsync = _directed(TO_DEVICE)
hipMemcpyDtoH = hipMemcpyDtoHAsync = _directed(TO_HOST)
hipMemcpyDtoD = hipMemcpyDtoDAsync = _directed(ON_DEVICE)


def hipMemcpyToSymbol(
    symbol: int, src: int, size: int, offset: int, kind: int, stream: int | None = None
) -> None:
    copy, _ = to_symbol(symbol, src, size, offset, kind)
    hipMemcpy(copy.destination, src, size, kind, stream)


def hipMemcpyFromSymbol(
    dst: int, symbol: int, size: int, offset: int, kind: int, stream: int | None = None
) -> None:
    copy, _ = from_symbol(dst, symbol, size, offset, kind)
    hipMemcpy(dst, copy.source, size, kind, stream)


hipMemcpyToSymbolAsync = hipMemcpyToSymbol
hipMemcpyFromSymbolAsync = hipMemcpyFromSymbol


def hipMemcpyPeer(
    dst: int, dst_device: int, src: int, src_device: int, size: int, stream: int | None = None
) -> None:
    ends = within_buffer(dst, size), dst_device, within_buffer(src, size), src_device
    copies.copy_peer(queue_of(stream), *ends, size, asynchronous=stream is not None)


hipMemcpyPeerAsync = hipMemcpyPeer
