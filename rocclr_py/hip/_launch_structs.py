"""The structs of kernels, launches and graph nodes."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_int64, c_size_t, c_uint, c_uint64
from typing import Any

from rocclr_py.hip._arguments import HipModuleLaunchKernel_extra, KernelParams
from rocclr_py.hip._callbacks import UserData, hipHostFn_t
from rocclr_py.hip._enums import (
    hipAccessProperty,
    hipGraphInstantiateResult,
    hipGraphNodeType,
    hipSynchronizationPolicy,
)
from rocclr_py.hip._handles import (
    hipEvent_t,
    hipFunction_t,
    hipGraph_t,
    hipGraphNode_t,
    hipStream_t,
)
from rocclr_py.hip._memory_structs import hipMemAccessDesc, hipMemcpy3DParms, hipMemPoolProps
from rocclr_py.hip._pointer import Pointer
from rocclr_py.hip._struct import Address, Bytes, Choice, Field, Integer, Integers, Nested, Struct

__all__ = [
    "dim3",
    "hipAccessPolicyWindow",
    "hipChildGraphNodeParams",
    "hipEventRecordNodeParams",
    "hipEventWaitNodeParams",
    "hipFuncAttributes",
    "hipFunctionLaunchParams",
    "hipFunctionLaunchParams_t",
    "hipGraphInstantiateParams",
    "hipGraphNodeParams",
    "hipHostNodeParams",
    "hipKernelNodeParams",
    "hipLaunchAttributeValue",
    "hipLaunchParams",
    "hipLaunchParams_t",
    "hipMemAllocNodeParams",
    "hipMemFreeNodeParams",
    "hipMemcpyNodeParams",
    "hipMemsetParams",
]


class dim3(Struct):
    x = Integer(c_uint)
    y = Integer(c_uint)
    z = Integer(c_uint)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Components that are not given are 1."""
        super().__init__(*args, **dict.fromkeys("xyz"[len(args) :], 1) | kwargs)

    def __iter__(self) -> Iterator[int]:
        # Most launches unpack two of these.
        return iter((self._c.x, self._c.y, self._c.z))


class hipFuncAttributes(Struct):
    binaryVersion = Integer(c_int)
    cacheModeCA = Integer(c_int)
    constSizeBytes = Integer(c_size_t)
    localSizeBytes = Integer(c_size_t)
    maxDynamicSharedSizeBytes = Integer(c_int)
    maxThreadsPerBlock = Integer(c_int)
    numRegs = Integer(c_int)
    preferredShmemCarveout = Integer(c_int)
    ptxVersion = Integer(c_int)
    sharedSizeBytes = Integer(c_size_t)


class hipLaunchParams_t(Struct):
    func = Address(Pointer)
    gridDim = Nested(dim3)
    blockDim = Nested(dim3)
    args = Address(KernelParams.fromObj)
    sharedMem = Integer(c_size_t)
    stream = Address(hipStream_t)


class hipFunctionLaunchParams_t(Struct):
    function = Address(hipFunction_t)
    gridDimX = Integer(c_uint)
    gridDimY = Integer(c_uint)
    gridDimZ = Integer(c_uint)
    blockDimX = Integer(c_uint)
    blockDimY = Integer(c_uint)
    blockDimZ = Integer(c_uint)
    sharedMemBytes = Integer(c_uint)
    hStream = Address(hipStream_t)
    kernelParams = Address(KernelParams.fromObj)


class hipAccessPolicyWindow(Struct):
    base_ptr = Address(Pointer)
    hitProp = Choice(hipAccessProperty)
    hitRatio = Field[float](c_float)
    missProp = Choice(hipAccessProperty)
    num_bytes = Integer(c_size_t)


class hipLaunchAttributeValue(Struct, union=("pad", "syncPolicy")):
    pad = Bytes(64)
    accessPolicyWindow = Nested(hipAccessPolicyWindow)
    cooperative = Integer(c_int)
    priority = Integer(c_int)
    syncPolicy = Choice(hipSynchronizationPolicy)


class hipKernelNodeParams(Struct):
    blockDim = Nested(dim3)
    extra = Address(HipModuleLaunchKernel_extra.fromObj)
    func = Address(Pointer)
    gridDim = Nested(dim3)
    kernelParams = Address(KernelParams.fromObj)
    sharedMemBytes = Integer(c_uint)


class hipMemsetParams(Struct):
    dst = Address(Pointer)
    elementSize = Integer(c_uint)
    height = Integer(c_size_t)
    pitch = Integer(c_size_t)
    value = Integer(c_uint)
    width = Integer(c_size_t)


class hipHostNodeParams(Struct):
    fn = Address(hipHostFn_t.fromObj)
    userData = Address(UserData.fromObj)


class hipMemAllocNodeParams(Struct):
    poolProps = Nested(hipMemPoolProps)
    accessDescs = Address(hipMemAccessDesc._array)
    accessDescCount = Integer(c_size_t)
    bytesize = Integer(c_size_t)
    dptr = Address(Pointer)


class hipMemFreeNodeParams(Struct):
    dptr = Address(Pointer)


class hipMemcpyNodeParams(Struct):
    flags = Integer(c_int)
    reserved = Integers(3)
    copyParams = Nested(hipMemcpy3DParms)


class hipChildGraphNodeParams(Struct):
    graph = Address(hipGraph_t)


class hipEventWaitNodeParams(Struct):
    event = Address(hipEvent_t)


class hipEventRecordNodeParams(Struct):
    event = Address(hipEvent_t)


class hipGraphNodeParams(Struct, union=("reserved1", "free")):
    type = Choice(hipGraphNodeType)
    reserved0 = Integers(3)
    reserved1 = Integers(29, c_int64)
    kernel = Nested(hipKernelNodeParams)
    memcpy = Nested(hipMemcpyNodeParams)
    memset = Nested(hipMemsetParams)
    host = Nested(hipHostNodeParams)
    graph = Nested(hipChildGraphNodeParams)
    eventWait = Nested(hipEventWaitNodeParams)
    eventRecord = Nested(hipEventRecordNodeParams)
    alloc = Nested(hipMemAllocNodeParams)
    free = Nested(hipMemFreeNodeParams)
    reserved2 = Integer(c_int64)


class hipGraphInstantiateParams(Struct):
    errNode_out = Address(hipGraphNode_t)
    flags = Integer(c_uint64)
    result_out = Choice(hipGraphInstantiateResult)
    uploadStream = Address(hipStream_t)


hipLaunchParams = hipLaunchParams_t
hipFunctionLaunchParams = hipFunctionLaunchParams_t
