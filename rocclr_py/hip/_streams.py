"""Streams, host functions and events."""

from rocclr_py.core import Event, HostQueue, elapsed_ms
from rocclr_py.errors import HipError
from rocclr_py.hip._callbacks import UserData, hipStreamCallback_t, host_call
from rocclr_py.hip._calls import invalid, output, status
from rocclr_py.hip._constants import hipEventRecordExternal
from rocclr_py.hip._convert import as_bits, as_int
from rocclr_py.hip._finalizers import release
from rocclr_py.hip._handles import hipEvent_t, hipStream_t, queue_of
from rocclr_py.hip._pointer import PointerLike
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

__all__ = [
    "hipEventCreate",
    "hipEventCreateWithFlags",
    "hipEventDestroy",
    "hipEventElapsedTime",
    "hipEventQuery",
    "hipEventRecord",
    "hipEventRecordWithFlags",
    "hipEventSynchronize",
    "hipGetStreamDeviceId",
    "hipLaunchHostFunc",
    "hipStreamAddCallback",
    "hipStreamCreate",
    "hipStreamCreateWithFlags",
    "hipStreamCreateWithPriority",
    "hipStreamDestroy",
    "hipStreamGetDevice",
    "hipStreamGetFlags",
    "hipStreamGetId",
    "hipStreamGetPriority",
    "hipStreamQuery",
    "hipStreamSynchronize",
    "hipStreamWaitEvent",
]


@output()
def hipStreamCreate() -> hipStream_t:
    return hipStream_t._of(current_core().device().create_queue())


@output()
def hipStreamCreateWithFlags(flags: int) -> hipStream_t:
    return hipStream_t._of(current_core().device().create_queue(as_bits(flags)))


@output()
def hipStreamCreateWithPriority(flags: int, priority: int) -> hipStream_t:
    return hipStream_t._of(current_core().device().create_queue(as_bits(flags), as_int(priority)))


@status
@release
def hipStreamDestroy(stream: PointerLike) -> None:
    queue_of(stream).destroy()
    hipStream_t._forget(stream)


@status
def hipStreamQuery(stream: PointerLike) -> None:
    if not queue_of(stream).query():
        raise HipError(hipError_t.hipErrorNotReady, "the stream has work pending")


@status
def hipStreamSynchronize(stream: PointerLike) -> None:
    queue_of(stream).synchronize()


@status
def hipStreamWaitEvent(stream: PointerLike, event: PointerLike, flags: int) -> None:
    queue_of(stream).wait_event(hipEvent_t._get_or_none(event), as_bits(flags))


@output(0)
def hipStreamGetFlags(stream: PointerLike) -> int:
    return _live(stream).flags


@output(0)
def hipStreamGetPriority(stream: PointerLike) -> int:
    return _live(stream).priority


@output(0)
def hipStreamGetId(stream: PointerLike) -> int:
    return _live(stream).id


@output(0)
def hipStreamGetDevice(stream: PointerLike) -> int:
    return _live(stream).device.index


def hipGetStreamDeviceId(stream: PointerLike) -> tuple[hipError_t, int]:
    """Return the stream's device, or -1. C's function has no status, so this one is success."""
    code, device = hipStreamGetDevice(stream)
    return hipError_t.hipSuccess, -1 if code else device


def _live(stream: PointerLike) -> HostQueue:
    queue = queue_of(stream)
    queue.check()
    return queue


@status
def hipStreamAddCallback(
    stream: PointerLike, callback: object, userData: object, flags: int
) -> None:
    """Call ``callback(stream, status, userData)`` after the stream's earlier work."""
    call, data = hipStreamCallback_t.fromObj(callback)._bind(), UserData.fromObj(userData)
    bound = (lambda code: call(stream, code, data)) if call else None
    queue_of(stream).add_callback(bound, as_bits(flags))


@status
def hipLaunchHostFunc(stream: PointerLike, fn: object, userData: object) -> None:
    """Call ``fn(userData)`` after the stream's earlier work."""
    queue_of(stream).launch_host_function(*host_call(fn, userData))


@output()
def hipEventCreate() -> hipEvent_t:
    return hipEvent_t._of(Event(current_core()))


@output()
def hipEventCreateWithFlags(flags: int) -> hipEvent_t:
    return hipEvent_t._of(Event(current_core(), as_bits(flags)))


@status
@release
def hipEventDestroy(event: PointerLike) -> None:
    hipEvent_t._get(event).destroy()
    hipEvent_t._forget(event)


@status
def hipEventRecord(event: PointerLike, stream: PointerLike) -> None:
    hipEvent_t._get(event).record(queue_of(stream))


@status
def hipEventRecordWithFlags(event: PointerLike, stream: PointerLike, flags: int) -> None:
    if as_bits(flags) == hipEventRecordExternal:
        raise HipError(hipError_t.hipErrorNotSupported, "use hipGraphAddEventRecordNode instead")
    if as_bits(flags):
        raise invalid(f"unknown flags {as_bits(flags):#x}")
    hipEvent_t._get(event).record(queue_of(stream))


@status
def hipEventQuery(event: PointerLike) -> None:
    if not hipEvent_t._get(event).query():
        raise HipError(hipError_t.hipErrorNotReady, "the event is pending")


@status
def hipEventSynchronize(event: PointerLike) -> None:
    hipEvent_t._get(event).synchronize()


@output(0.0)
def hipEventElapsedTime(start: PointerLike, stop: PointerLike) -> float:
    return elapsed_ms(hipEvent_t._get_or_none(start), hipEvent_t._get_or_none(stop))
