"""The last error, and the names of errors."""

import re

from rocclr_py.core import last_error
from rocclr_py.hip._calls import SUCCESS, failures, output
from rocclr_py.hip._convert import as_enum
from rocclr_py.hip._text import CStr, static_text
from rocclr_py.status import hipError_t

__all__ = [
    "hipDrvGetErrorName",
    "hipDrvGetErrorString",
    "hipExtGetLastError",
    "hipGetErrorName",
    "hipGetErrorString",
    "hipGetLastError",
    "hipPeekAtLastError",
    "last_error_message",
]

#: Where the words of the name are not what programs expect to print.
_DESCRIPTIONS = {
    hipError_t.hipSuccess: "no error",
    hipError_t.hipErrorInvalidValue: "invalid argument",
    hipError_t.hipErrorInvalidConfiguration: "invalid configuration argument",
    hipError_t.hipErrorNoDevice: "no device is detected",
    hipError_t.hipErrorInvalidDevice: "invalid device ordinal",
    hipError_t.hipErrorNoBinaryForGpu: "no kernel image is available for the device",
    hipError_t.hipErrorECCNotCorrectable: "uncorrectable ECC error",
    hipError_t.hipErrorInvalidHandle: "invalid resource handle",
    hipError_t.hipErrorNotFound: "named symbol not found",
    hipError_t.hipErrorNotReady: "device not ready",
    hipError_t.hipErrorIllegalAddress: "an illegal memory access was encountered",
    hipError_t.hipErrorLaunchOutOfResources: "too many resources requested for launch",
    hipError_t.hipErrorAssert: "device-side assert triggered",
    hipError_t.hipErrorNotSupported: "operation not supported",
    hipError_t.hipErrorUnknown: "unknown error",
}


def hipGetLastError() -> tuple[hipError_t]:
    """Return the thread's last failure, and clear it."""
    return (last_error.get(),)


def hipPeekAtLastError() -> tuple[hipError_t]:
    return (last_error.peek(),)


def hipExtGetLastError() -> tuple[hipError_t]:
    """Return the status of the thread's previous call."""
    return (last_error.get_of_last_call(),)


def last_error_message() -> str:
    """Say in words why this thread's latest failing call failed. hip-python has no such call."""
    return failures.message


def hipGetErrorName(hip_error: hipError_t) -> tuple[hipError_t, CStr]:
    return SUCCESS, static_text(_known(hip_error).name)


def hipGetErrorString(hipError: hipError_t) -> tuple[hipError_t, CStr]:
    code = _known(hipError)
    words = " ".join(re.findall("[A-Z][a-z]+", code.name)[1:]).lower()
    return SUCCESS, static_text(_DESCRIPTIONS.get(code, words))


@output()
def hipDrvGetErrorName(hipError: hipError_t) -> CStr:
    return hipGetErrorName(as_enum(hipError, hipError_t))[1]


@output()
def hipDrvGetErrorString(hipError: hipError_t) -> CStr:
    return hipGetErrorString(as_enum(hipError, hipError_t))[1]


def _known(code: hipError_t) -> hipError_t:
    if type(code) is int and code not in list(hipError_t):
        return hipError_t.hipErrorUnknown
    return as_enum(code, hipError_t)
