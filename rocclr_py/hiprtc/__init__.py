"""A drop-in for hip-python's ``hiprtc`` module, which compiles for the current device."""

from rocclr_py.hip._enums import hipJitInputType, hipJitOption
from rocclr_py.hiprtc import ext
from rocclr_py.hiprtc._api import (
    hiprtcAddNameExpression,
    hiprtcCompileProgram,
    hiprtcCreateProgram,
    hiprtcDestroyProgram,
    hiprtcGetBitcode,
    hiprtcGetBitcodeSize,
    hiprtcGetCode,
    hiprtcGetCodeSize,
    hiprtcGetErrorString,
    hiprtcGetLoweredName,
    hiprtcGetProgramLog,
    hiprtcGetProgramLogSize,
    hiprtcLinkAddData,
    hiprtcLinkAddFile,
    hiprtcLinkComplete,
    hiprtcLinkCreate,
    hiprtcLinkDestroy,
    hiprtcLinkState,
    hiprtcProgram,
    hiprtcResult,
    hiprtcVersion,
    ihiprtcLinkState,
)

__all__ = [
    "ext",
    "has_symbol",
    "hipJitInputType",
    "hipJitOption",
    "hiprtcAddNameExpression",
    "hiprtcCompileProgram",
    "hiprtcCreateProgram",
    "hiprtcDestroyProgram",
    "hiprtcGetBitcode",
    "hiprtcGetBitcodeSize",
    "hiprtcGetCode",
    "hiprtcGetCodeSize",
    "hiprtcGetErrorString",
    "hiprtcGetLoweredName",
    "hiprtcGetProgramLog",
    "hiprtcGetProgramLogSize",
    "hiprtcJITInputType",
    "hiprtcJIT_option",
    "hiprtcLinkAddData",
    "hiprtcLinkAddFile",
    "hiprtcLinkComplete",
    "hiprtcLinkCreate",
    "hiprtcLinkDestroy",
    "hiprtcLinkState",
    "hiprtcProgram",
    "hiprtcResult",
    "hiprtcVersion",
    "ihiprtcLinkState",
]

hiprtcJITInputType = hipJitInputType
hiprtcJIT_option = hipJitOption


def has_symbol(name: str | bytes | bytearray) -> bool:
    """Say whether a function is supported."""
    text = name if isinstance(name, str) else name.decode()
    return text in __all__ and not isinstance(globals()[text], type) and text.startswith("hiprtc")
