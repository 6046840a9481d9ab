"""A driver's functions, under HIP's names, and the one place where their status is checked."""

from __future__ import annotations

import abc
import os
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

from rocclr_py.backend.commands import Copy, PitchedCopy
from rocclr_py.backend.driver.library import Library, hip_constant
from rocclr_py.backend.interface import BackendUnavailable
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.status import hipError_t

_FUNCTIONS = """
    hipInit hipGetDeviceCount hipDeviceGetAttribute hipDeviceGetName hipDeviceGetUuid
    hipDeviceTotalMem hipDeviceCanAccessPeer hipDeviceEnablePeerAccess hipGetDevice hipSetDevice
    hipMemGetInfo hipMalloc hipHostMalloc hipMallocManaged hipFree hipHostFree hipMemAdvise
    hipHostRegister hipHostUnregister hipHostGetDevicePointer hipMemPrefetchAsync
    hipIpcGetMemHandle hipIpcOpenMemHandle hipIpcCloseMemHandle hipMemcpyAsync hipMemcpy2DAsync
    hipMemsetD8Async hipMemsetD16Async hipMemsetD32Async hipMemset2DAsync
    hipModuleLoadData hipModuleUnload hipModuleGetFunction hipModuleGetGlobal hipFuncGetAttribute
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor
    hipModuleLaunchKernel hipModuleLaunchCooperativeKernel
    hipStreamCreateWithPriority hipStreamDestroy hipStreamWaitEvent hipEventCreateWithFlags
    hipEventDestroy hipEventRecord hipEventQuery hipEventSynchronize hipEventElapsedTime
    hipStreamBeginCapture hipStreamEndCapture hipStreamGetCaptureInfo_v2
    hipStreamUpdateCaptureDependencies hipGraphInstantiateWithFlags hipGraphDestroy hipGraphLaunch
    hipGraphExecDestroy hipDeviceSetLimit
"""
#: Those that every launch or wait calls.
_FREQUENT = ("hipModuleLaunchKernel", "hipGraphLaunch", "hipEventRecord", "hipEventQuery")
_FAULTS = frozenset(
    {
        hipError_t.hipErrorIllegalAddress,
        hipError_t.hipErrorLaunchTimeOut,
        hipError_t.hipErrorAssert,
        hipError_t.hipErrorLaunchFailure,
        hipError_t.hipErrorECCNotCorrectable,
    }
)


class Driver(abc.ABC):
    """An initialised driver. One serves every runtime of the process.

    Other packages may use the same driver, so a thread's current device is put back after a call.
    """

    #: The HIP functions that are bound. A subclass may add to them.
    functions: ClassVar[tuple[str, ...]] = tuple(_FUNCTIONS.split())
    #: The driver's symbol for each function that it does not export under HIP's name.
    symbols: ClassVar[Mapping[str, str]] = {}
    #: The C parameters of the functions that HIP lacks or has otherwise, and the structs they use.
    prototypes: ClassVar[Mapping[str, str]] = {}
    structs: ClassVar[str] = ""
    #: The driver's value for each constant that it numbers otherwise than HIP, by HIP's name.
    constants: ClassVar[Mapping[str, int]] = {}
    #: Files of which one exists where the vendor's kernel driver has a GPU.
    device_files: ClassVar[tuple[str, ...]]

    def __init__(self, library: Library) -> None:
        self.library = library
        self.ffi, self.api = library.bind(
            self.functions, self.symbols, self.prototypes, self.structs
        )
        self._types = {name: self.ffi.typeof(bound) for name, bound in vars(self.api).items()}
        try:
            self.call(None, "hipInit", 0)
            self.device_count: int = self.get(None, "hipGetDeviceCount")
        except HipError as error:
            broken = error.code != hipError_t.hipErrorNoDevice and self.has_device_file()
            raise BackendUnavailable(f"{library.path}: {error.message}", broken) from None
        if not self.device_count:
            raise BackendUnavailable(f"{library.path} finds no GPU")
        # `auto` imports this module on machines with no GPU, which must not pay for the compiler.
        from rocclr_py.backend.quick_call import quick_call

        for name in vars(self.api).keys() & _FREQUENT:
            setattr(self.api, name, quick_call(getattr(self.api, name)))

    @classmethod
    def has_device_file(cls) -> bool:
        return any(map(os.path.exists, cls.device_files))

    def constant(self, name: str) -> int:
        """The driver's value for one of HIP's constants."""
        return self.constants[name] if name in self.constants else hip_constant(name)

    def call(self, device: int | None, function: str, *arguments: object) -> None:
        """Call a function with a device current, if one is given, and raise if it fails."""
        previous = None if device is None else self.enter(device)
        try:
            if status := getattr(self.api, function)(*arguments):
                raise self.error(status, function)
        finally:
            if previous is not None:
                self.api.hipSetDevice(previous)

    def get(self, device: int | None, function: str, *arguments: object) -> Any:
        """`call` a function whose first parameter receives its result."""
        result = self.ffi.new(self._types[function].args[0])
        self.call(device, function, result, *arguments)
        return result[0]

    def address(self, data: Any) -> int:
        """The address of bytes or of another buffer, which the caller keeps alive."""
        return int(self.ffi.cast("handle", self.ffi.from_buffer(data)))

    def release(self, device: int, function: str, handle: int) -> None:
        """`call` a function that frees something. After a fault there is nothing left to free."""
        try:
            self.call(device, function, handle)
        except KernelFault:
            return

    def hint(self, device: int | None, function: str, *arguments: object) -> None:
        """`call` a function that changes no result, and that some devices refuse."""
        try:
            self.call(device, function, *arguments)
        except KernelFault:
            raise
        except HipError:
            return

    def error(self, status: int, function: str) -> HipError:
        code, description = self.explain(status)
        if code in _FAULTS:
            return KernelFault(code, f"a kernel failed on the GPU: {description}")
        return HipError(code, f"{self.symbols.get(function, function)} failed: {description}")

    def attribute(self, device: int, name: str) -> int:
        """A device's attribute, by what follows ``hipDeviceAttribute`` in its name."""
        number = self.constant(f"hipDeviceAttribute{name}")
        return int(self.get(None, "hipDeviceGetAttribute", number, device))

    def function_attribute(self, device: int, function: int, name: str) -> int:
        """A kernel's attribute, by what follows ``HIP_FUNC_ATTRIBUTE_`` in its name."""
        number = self.constant(f"HIP_FUNC_ATTRIBUTE_{name}")
        return int(self.get(device, "hipFuncGetAttribute", number, function))

    def peer_handle(self, device: int) -> int:
        """What names a device to ``hipDeviceEnablePeerAccess``."""
        return device

    def allow_shared_bytes(self, device: int, function: int) -> int:
        """Give a kernel all the dynamic shared memory that the device has, where the driver must
        be asked for it. Return a size up to which there is no need to ask again."""
        return sys.maxsize

    @abc.abstractmethod
    def architecture(self, device: int) -> str:
        """The compiler's name for a device. Any features follow it, each after a colon."""

    @abc.abstractmethod
    def explain(self, status: int) -> tuple[hipError_t, str]:
        """HIP's code for a status that a call has just returned, and the driver's words for it.

        Every failed call comes here, so this is the place to clear the driver's last error.
        """

    @abc.abstractmethod
    def enter(self, device: int) -> int | None:
        """Make a device current. Return what ``hipSetDevice`` takes to undo that, if it must."""

    @abc.abstractmethod
    def copy(self, device: int, stream: int, command: Copy) -> None:
        """Queue a copy between any two kinds of memory."""

    @abc.abstractmethod
    def copy_rows(self, device: int, stream: int, command: PitchedCopy) -> None:
        """Queue a pitched copy of one slice."""
