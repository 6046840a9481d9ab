"""OpenCL's errors as HIP's, and the few driver calls that bypass pyopencl."""

from __future__ import annotations

import contextlib
import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import pyopencl as cl

from rocclr_py.backend import HipError, hipError_t

_P = ParamSpec("_P")
_T = TypeVar("_T")

_CODES: dict[int, hipError_t] = {
    cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE: hipError_t.hipErrorOutOfMemory,
    cl.status_code.OUT_OF_HOST_MEMORY: hipError_t.hipErrorOutOfMemory,
    cl.status_code.INVALID_BUFFER_SIZE: hipError_t.hipErrorOutOfMemory,
    cl.status_code.OUT_OF_RESOURCES: hipError_t.hipErrorLaunchOutOfResources,
    cl.status_code.INVALID_WORK_GROUP_SIZE: hipError_t.hipErrorLaunchOutOfResources,
    cl.status_code.INVALID_ARG_VALUE: hipError_t.hipErrorInvalidValue,
}
_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6
_DEVICE_MAX_WORK_GROUP_SIZE_AMD = 0x4031
_WRITABLE = 0x200


def failure(call: str, status: int) -> HipError:
    code = _CODES.get(status, hipError_t.hipErrorUnknown)
    return HipError(code, f"OpenCL's {call} failed with {status_name(status)}")


def status_name(status: int) -> str:
    names = {code: name for name, code in vars(cl.status_code).items() if name.isupper()}
    return names.get(status, f"status {status}")


def checked(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Raise `HipError` where pyopencl raises."""

    @functools.wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return function(*args, **kwargs)
        except cl.Error as error:
            raise failure(error.routine, error.code) from error

    return call


def _check(status: int, function: Any, _: object) -> int:
    if status:
        raise failure(function.__name__, status)
    return status


@functools.cache
def _entry(name: str, *parameters: Any) -> Callable[..., int]:
    """A function of the loader that pyopencl is linked with. These never block, so keep the GIL."""
    function = ctypes.PyDLL(cl._cl.__file__)[name]
    function.argtypes = (ctypes.c_void_p, ctypes.c_uint, *parameters)
    function.errcheck = _check  # type: ignore[assignment]
    return function


def largest_work_group(device: cl.Device) -> int:
    """AMD's driver reports 256, but allows more to a kernel that states its size, as ours do."""
    size = ctypes.c_size_t(device.max_work_group_size)
    if "cl_amd_device_attribute_query" in device.extensions.split():
        query = _entry("clGetDeviceInfo", ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p)
        # Old drivers do not know the question.
        with contextlib.suppress(HipError):
            answer = ctypes.sizeof(size), ctypes.addressof(size), None
            query(device.int_ptr, _DEVICE_MAX_WORK_GROUP_SIZE_AMD, *answer)
    return size.value


def set_argument(kernel: int, index: int, size: int, content: bytes | None) -> None:
    """Set a kernel's argument. pyopencl's `set_arg` tries each kind in turn, which is slower."""
    _entry("clSetKernelArg", ctypes.c_size_t, ctypes.c_char_p)(kernel, index, size, content)


def set_buffer_argument(kernel: int, index: int, buffer: cl.Buffer | None) -> None:
    handle = bytes(ctypes.c_void_p(None if buffer is None else buffer.int_ptr))
    set_argument(kernel, index, len(handle), handle)


def set_svm_argument(kernel: int, index: int, address: int) -> None:
    _entry("clSetKernelArgSVMPointer", ctypes.c_void_p)(kernel, index, address)


def declare_svm(kernel: int, addresses: Sequence[int]) -> None:
    """Name the allocations that a kernel may reach other than through its parameters."""
    listed = (ctypes.c_void_p * len(addresses))(*addresses)
    declare = _entry("clSetKernelExecInfo", ctypes.c_size_t, ctypes.c_void_p)
    declare(kernel, _KERNEL_EXEC_INFO_SVM_PTRS, ctypes.sizeof(listed), listed)


_memory_view = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)


def view(address: int, size: int) -> Any:
    """A range of addresses in the form that pyopencl takes. Nothing is read."""
    return _memory_view(address, size, _WRITABLE)
