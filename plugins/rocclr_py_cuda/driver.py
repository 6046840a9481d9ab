"""libcuda: its names and numbers for HIP's, and what it does differently."""

from __future__ import annotations

import enum
import functools
from collections.abc import Sequence
from pathlib import Path

from rocclr_py.backend import Copy, HipError, MemoryKind, PitchedCopy, hipError_t
from rocclr_py.backend.driver import Driver, Library

SYMBOLS = {
    "hipInit": "cuInit",
    "hipGetDeviceCount": "cuDeviceGetCount",
    "hipDeviceGetAttribute": "cuDeviceGetAttribute",
    "hipDeviceGetName": "cuDeviceGetName",
    "hipDeviceGetUuid": "cuDeviceGetUuid_v2",
    "hipDeviceTotalMem": "cuDeviceTotalMem_v2",
    "hipGetDevice": "cuCtxGetCurrent",
    "hipSetDevice": "cuCtxSetCurrent",
    "hipDeviceCanAccessPeer": "cuDeviceCanAccessPeer",
    "hipDeviceEnablePeerAccess": "cuCtxEnablePeerAccess",
    "hipDeviceSetLimit": "cuCtxSetLimit",
    "hipMemGetInfo": "cuMemGetInfo_v2",
    "hipMalloc": "cuMemAlloc_v2",
    "hipHostMalloc": "cuMemHostAlloc",
    "hipMallocManaged": "cuMemAllocManaged",
    "hipFree": "cuMemFree_v2",
    "hipHostFree": "cuMemFreeHost",
    "hipHostRegister": "cuMemHostRegister_v2",
    "hipHostUnregister": "cuMemHostUnregister",
    "hipHostGetDevicePointer": "cuMemHostGetDevicePointer_v2",
    "hipIpcGetMemHandle": "cuIpcGetMemHandle",
    "hipIpcOpenMemHandle": "cuIpcOpenMemHandle_v2",
    "hipIpcCloseMemHandle": "cuIpcCloseMemHandle",
    "hipMemcpyAsync": "cuMemcpyAsync",
    "hipMemcpy2DAsync": "cuMemcpy2DAsync_v2",
    "hipMemsetD8Async": "cuMemsetD8Async",
    "hipMemsetD16Async": "cuMemsetD16Async",
    "hipMemsetD32Async": "cuMemsetD32Async",
    "hipMemset2DAsync": "cuMemsetD2D8Async",
    "hipMemPrefetchAsync": "cuMemPrefetchAsync",
    "hipMemAdvise": "cuMemAdvise",
    "hipModuleLoadData": "cuModuleLoadData",
    "hipModuleUnload": "cuModuleUnload",
    "hipModuleGetFunction": "cuModuleGetFunction",
    "hipModuleGetGlobal": "cuModuleGetGlobal_v2",
    "hipFuncGetAttribute": "cuFuncGetAttribute",
    "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor": (
        "cuOccupancyMaxActiveBlocksPerMultiprocessor"
    ),
    "hipModuleLaunchKernel": "cuLaunchKernel",
    "hipModuleLaunchCooperativeKernel": "cuLaunchCooperativeKernel",
    "hipStreamCreateWithPriority": "cuStreamCreateWithPriority",
    "hipStreamDestroy": "cuStreamDestroy_v2",
    "hipStreamWaitEvent": "cuStreamWaitEvent",
    "hipEventCreateWithFlags": "cuEventCreate",
    "hipEventDestroy": "cuEventDestroy_v2",
    "hipEventRecord": "cuEventRecord",
    "hipEventQuery": "cuEventQuery",
    "hipEventSynchronize": "cuEventSynchronize",
    "hipEventElapsedTime": "cuEventElapsedTime",
    "hipStreamBeginCapture": "cuStreamBeginCapture_v2",
    "hipStreamEndCapture": "cuStreamEndCapture",
    "hipStreamGetCaptureInfo_v2": "cuStreamGetCaptureInfo_v2",
    "hipStreamUpdateCaptureDependencies": "cuStreamUpdateCaptureDependencies",
    "hipGraphInstantiateWithFlags": "cuGraphInstantiateWithFlags",
    "hipGraphDestroy": "cuGraphDestroy",
    "hipGraphLaunch": "cuGraphLaunch",
    "hipGraphExecDestroy": "cuGraphExecDestroy",
}
# A context stands where HIP has a device.
PROTOTYPES = {
    "cuDriverGetVersion": "int *",
    "cuGetErrorName": "int, const char **",
    "cuGetErrorString": "int, const char **",
    "cuDevicePrimaryCtxRetain": "handle *, int",
    "hipGetDevice": "handle *",
    "hipSetDevice": "handle",
    "hipDeviceEnablePeerAccess": "handle, unsigned",
    "hipMemcpyAsync": "handle, handle, size_t, handle",
    "hipMemcpy2DAsync": "const pitched_copy *, handle",
    "cuLinkCreate_v2": "unsigned, int *, void **, handle *",
    "cuLinkAddData_v2": "handle, int, const char *, size_t, const char *, unsigned, int *, void **",
    "cuLinkComplete": "handle, char **, size_t *",
    "cuLinkDestroy": "handle",
    "cuFuncSetAttribute": "handle, int, int",
}
# CUDA_MEMCPY2D.
STRUCTS = """
typedef struct { size_t x, y; int memory_type; handle host, device, array; size_t pitch; } copy_end;
typedef struct { copy_end source, destination; size_t width, height; } pitched_copy;
"""
_ATTRIBUTES = {
    "MaxThreadsPerBlock": 1,
    **{f"MaxBlockDim{axis}": number for number, axis in enumerate("XYZ", 2)},
    **{f"MaxGridDim{axis}": number for number, axis in enumerate("XYZ", 5)},
    "WarpSize": 10,
    "MaxRegistersPerBlock": 12,
    "ClockRate": 13,
    "MultiprocessorCount": 16,
    "CanMapHostMemory": 19,
    "PciBusId": 33,
    "PciDeviceId": 34,
    "MemoryClockRate": 36,
    "MemoryBusWidth": 37,
    "L2CacheSize": 38,
    "MaxThreadsPerMultiProcessor": 39,
    "PciDomainId": 50,
    "ComputeCapabilityMajor": 75,
    "ComputeCapabilityMinor": 76,
    "MaxRegistersPerMultiprocessor": 82,
    "ManagedMemory": 83,
    "CooperativeLaunch": 95,
    # The limit for a kernel that opts in, which `allow_shared_bytes` does.
    "MaxSharedMemoryPerBlock": 97,
}
CONSTANTS = {
    "HIP_LAUNCH_PARAM_END": 0,
    **{f"hipDeviceAttribute{name}": number for name, number in _ATTRIBUTES.items()},
}
# wall_clock64() reads %globaltimer, which counts nanoseconds.
_WALL_CLOCK_KHZ = 1_000_000
_HOST_MEMORY, _ANY_MEMORY = 1, 4
_ERROR_LOG, _ERROR_LOG_SIZE = 5, 6

# HIP took its numbers from CUDA. These are the ones that it lacks, or uses for something else.
_OTHER_CODES = {
    status: code
    for code, statuses in {
        hipError_t.hipErrorInsufficientDriver: (34, 36, 222, 803, 804),
        hipError_t.hipErrorInvalidDevice: (46, 102),
        hipError_t.hipErrorECCNotCorrectable: (220,),
        hipError_t.hipErrorSharedObjectInitFailed: (221, 223),
        hipError_t.hipErrorNotSupported: (224, 225, 402, 800, 811, 812),
        hipError_t.hipErrorLaunchFailure: (226, 714, 715, 718, 721),
        hipError_t.hipErrorIllegalAddress: (716, 717),
        hipError_t.hipErrorInvalidConfiguration: (703,),
        hipError_t.hipErrorPeerAccessUnsupported: (711,),
        hipError_t.hipErrorNotInitialized: (802, 805, 806, 807, 808, 809),
        hipError_t.hipErrorDeinitialized: (810,),
        hipError_t.hipErrorInvalidClusterSize: (912,),
        hipError_t.hipErrorInvalidDeviceFunction: (913,),
        hipError_t.hipErrorUnknown: (909, 911, 916),
    }.items()
    for status in statuses
}


class Input(enum.IntEnum):
    """What the driver's linker takes."""

    CUBIN = 0
    PTX = 1


def hip_code(status: int) -> hipError_t:
    try:
        return _OTHER_CODES.get(status) or hipError_t(status)
    except ValueError:
        return hipError_t.hipErrorUnknown


class CudaDriver(Driver):
    symbols = SYMBOLS
    prototypes = PROTOTYPES
    structs = STRUCTS
    constants = CONSTANTS
    device_files = ("/dev/nvidiactl", "/dev/dxg", "/dev/nvhost-gpu", "/dev/nvgpu")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._contexts: dict[int, int] = {}
        self.major_version: int = self.get(None, "cuDriverGetVersion") // 1000

    def architecture(self, device: int) -> str:
        parts = (self.attribute(device, f"ComputeCapability{part}") for part in ("Major", "Minor"))
        return "sm_{}{}".format(*parts)

    def attribute(self, device: int, name: str) -> int:
        return _WALL_CLOCK_KHZ if name == "WallClockRate" else super().attribute(device, name)

    def explain(self, status: int) -> tuple[hipError_t, str]:
        name, text = self.ffi.new("char **"), self.ffi.new("char **")
        if self.api.cuGetErrorName(status, name) or self.api.cuGetErrorString(status, text):
            return hip_code(status), f"CUDA returned {status}"
        words = b"%s, %s" % (self.ffi.string(text[0]), self.ffi.string(name[0]))
        return hip_code(status), words.decode(errors="replace")

    def peer_handle(self, device: int) -> int:
        """The device's primary context, which PyTorch and CuPy use too. It is never released."""
        if device not in self._contexts:
            self._contexts[device] = self.get(None, "cuDevicePrimaryCtxRetain", device)
        return self._contexts[device]

    def enter(self, device: int) -> int | None:
        context = self.peer_handle(device)
        previous: int = self.get(None, "hipGetDevice")
        if previous == context:
            return None
        self.call(None, "hipSetDevice", context)
        # To other packages a thread with no context is on device 0, so that one may stay.
        return previous if previous or device else None

    def allow_shared_bytes(self, device: int, function: int) -> int:
        static = self.function_attribute(device, function, "SHARED_SIZE_BYTES")
        size = self.attribute(device, "MaxSharedMemoryPerBlock") - static
        limit = self.constant("HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES")
        self.call(device, "cuFuncSetAttribute", function, limit, size)
        return size

    def copy(self, device: int, stream: int, command: Copy) -> None:
        self.call(
            device, "hipMemcpyAsync", command.destination, command.source, command.size, stream
        )

    def copy_rows(self, device: int, stream: int, command: PitchedCopy) -> None:
        def end(address: int, pitch: int, kind: MemoryKind) -> dict[str, int]:
            if kind is MemoryKind.PAGEABLE:
                return {"memory_type": _HOST_MEMORY, "host": address, "pitch": pitch}
            return {"memory_type": _ANY_MEMORY, "device": address, "pitch": pitch}

        source = end(command.source, command.source_pitch[0], command.source_kind)
        target = end(command.destination, command.destination_pitch[0], command.destination_kind)
        copy = self.ffi.new("pitched_copy *", (source, target, *command.extent[:2]))
        self.call(device, "hipMemcpy2DAsync", copy, stream)

    def link(self, device: int, images: Sequence[bytes], kind: Input) -> bytes:
        """Link images into one cubin for a device."""
        ffi = self.ffi
        log = ffi.new("char[16384]")
        # The linker keeps these two arrays until it is destroyed.
        keys = ffi.new("int[]", [_ERROR_LOG, _ERROR_LOG_SIZE])
        values = ffi.new("void *[]", [log, ffi.cast("void *", len(log))])
        linker, cubin, size = ffi.new("handle *"), ffi.new("char **"), ffi.new("size_t *")
        self.call(device, "cuLinkCreate_v2", len(keys), keys, values, linker)
        try:
            for index, image in enumerate(images):
                data = (image, len(image), b"unit %d" % index)
                self.call(device, "cuLinkAddData_v2", linker[0], kind, *data, 0, ffi.NULL, ffi.NULL)
            self.call(device, "cuLinkComplete", linker[0], cubin, size)
            return bytes(ffi.buffer(cubin[0], size[0]))
        except HipError as error:
            reason = ffi.string(log).decode(errors="replace")
            raise type(error)(error.code, f"{error.message}\n{reason}".strip()) from None
        finally:
            self.release(device, "cuLinkDestroy", linker[0])


def open_driver() -> CudaDriver:
    folders = [Path("/usr/lib/wsl/lib"), Path("/usr/local/nvidia/lib64")]
    return _start(Library(["libcuda.so.1"], folders, "install NVIDIA's driver, 525 or later"))


_start = functools.cache(CudaDriver)
