"""The ``_spt`` functions, in which the null stream means the thread's own stream."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from rocclr_py.hip import (
    _box_copies,
    _capture,
    _copies,
    _fills,
    _graphs,
    _launch,
    _row_copies,
    _streams,
)
from rocclr_py.hip._handles import null_stream

__all__ = [
    "hipEventRecord_spt",
    "hipGraphLaunch_spt",
    "hipLaunchCooperativeKernel_spt",
    "hipLaunchHostFunc_spt",
    "hipLaunchKernel_spt",
    "hipMemcpy2DAsync_spt",
    "hipMemcpy2DFromArrayAsync_spt",
    "hipMemcpy2DFromArray_spt",
    "hipMemcpy2DToArrayAsync_spt",
    "hipMemcpy2DToArray_spt",
    "hipMemcpy2D_spt",
    "hipMemcpy3DAsync_spt",
    "hipMemcpy3D_spt",
    "hipMemcpyAsync_spt",
    "hipMemcpyFromArray_spt",
    "hipMemcpyFromSymbolAsync_spt",
    "hipMemcpyFromSymbol_spt",
    "hipMemcpyToSymbolAsync_spt",
    "hipMemcpyToSymbol_spt",
    "hipMemcpy_spt",
    "hipMemset2DAsync_spt",
    "hipMemset2D_spt",
    "hipMemset3DAsync_spt",
    "hipMemset3D_spt",
    "hipMemsetAsync_spt",
    "hipMemset_spt",
    "hipStreamAddCallback_spt",
    "hipStreamBeginCapture_spt",
    "hipStreamEndCapture_spt",
    "hipStreamGetCaptureInfo_spt",
    "hipStreamGetCaptureInfo_v2_spt",
    "hipStreamGetFlags_spt",
    "hipStreamGetPriority_spt",
    "hipStreamIsCapturing_spt",
    "hipStreamQuery_spt",
    "hipStreamSynchronize_spt",
    "hipStreamWaitEvent_spt",
]

P = ParamSpec("P")
R = TypeVar("R")


def _twin(function: Callable[P, R], **renamed: str) -> Callable[P, R]:
    """``renamed`` maps the twin's keywords to the function's, where HIP spells them otherwise."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> R:
        null_stream.is_per_thread = True
        try:
            return function(*args, **{renamed.get(key, key): kwargs[key] for key in kwargs})
        finally:
            null_stream.is_per_thread = False

    signature = inspect.signature(function)
    names = {theirs: ours for ours, theirs in renamed.items()}
    parameters = [p.replace(name=names.get(p.name, p.name)) for p in signature.parameters.values()]
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__name__ += "_spt"
    return call


hipEventRecord_spt = _twin(_streams.hipEventRecord)
hipGraphLaunch_spt = _twin(_graphs.hipGraphLaunch)
hipLaunchCooperativeKernel_spt = _twin(
    _launch.hipLaunchCooperativeKernel, blockDim="blockDimX", hStream="stream"
)
hipLaunchHostFunc_spt = _twin(_streams.hipLaunchHostFunc)
hipLaunchKernel_spt = _twin(_launch.hipLaunchKernel)
hipMemcpy2DAsync_spt = _twin(_row_copies.hipMemcpy2DAsync)
hipMemcpy2DFromArrayAsync_spt = _twin(
    _row_copies.hipMemcpy2DFromArrayAsync, wOffsetSrc="wOffset", hOffsetSrc="hOffset"
)
hipMemcpy2DFromArray_spt = _twin(_row_copies.hipMemcpy2DFromArray)
hipMemcpy2DToArrayAsync_spt = _twin(_row_copies.hipMemcpy2DToArrayAsync)
hipMemcpy2DToArray_spt = _twin(_row_copies.hipMemcpy2DToArray)
hipMemcpy2D_spt = _twin(_row_copies.hipMemcpy2D)
hipMemcpy3DAsync_spt = _twin(_box_copies.hipMemcpy3DAsync)
hipMemcpy3D_spt = _twin(_box_copies.hipMemcpy3D)
hipMemcpyAsync_spt = _twin(_copies.hipMemcpyAsync)
hipMemcpyFromArray_spt = _twin(_row_copies.hipMemcpyFromArray, src="srcArray", wOffsetSrc="wOffset")
hipMemcpyFromSymbolAsync_spt = _twin(_copies.hipMemcpyFromSymbolAsync)
hipMemcpyFromSymbol_spt = _twin(_copies.hipMemcpyFromSymbol)
hipMemcpyToSymbolAsync_spt = _twin(_copies.hipMemcpyToSymbolAsync)
hipMemcpyToSymbol_spt = _twin(_copies.hipMemcpyToSymbol)
hipMemcpy_spt = _twin(_copies.hipMemcpy)
hipMemset2DAsync_spt = _twin(_fills.hipMemset2DAsync)
hipMemset2D_spt = _twin(_fills.hipMemset2D)
hipMemset3DAsync_spt = _twin(_fills.hipMemset3DAsync)
hipMemset3D_spt = _twin(_fills.hipMemset3D)
hipMemsetAsync_spt = _twin(_fills.hipMemsetAsync)
hipMemset_spt = _twin(_fills.hipMemset)
hipStreamAddCallback_spt = _twin(_streams.hipStreamAddCallback)
hipStreamBeginCapture_spt = _twin(_capture.hipStreamBeginCapture)
hipStreamEndCapture_spt = _twin(_capture.hipStreamEndCapture)
hipStreamGetCaptureInfo_spt = _twin(_capture.hipStreamGetCaptureInfo)
hipStreamGetCaptureInfo_v2_spt = _twin(_capture.hipStreamGetCaptureInfo_v2)
hipStreamGetFlags_spt = _twin(_streams.hipStreamGetFlags)
hipStreamGetPriority_spt = _twin(_streams.hipStreamGetPriority)
hipStreamIsCapturing_spt = _twin(_capture.hipStreamIsCapturing)
hipStreamQuery_spt = _twin(_streams.hipStreamQuery)
hipStreamSynchronize_spt = _twin(_streams.hipStreamSynchronize)
hipStreamWaitEvent_spt = _twin(_streams.hipStreamWaitEvent)
