"""The parts of hip-python that are not here, and what asking for one of them does."""

import functools
import re
import warnings
from typing import Any

from rocclr_py.errors import HipError
from rocclr_py.hip._calls import refusal
from rocclr_py.status import hipError_t

#: The functions of each feature, with the number of outputs after the colon.
_FUNCTIONS = {
    "textures and surfaces": """
        hipBindTexture:1 hipBindTexture2D:1 hipBindTextureToArray hipBindTextureToMipmappedArray
        hipCreateSurfaceObject:1 hipCreateTextureObject:1 hipDestroySurfaceObject
        hipDestroyTextureObject hipDeviceGetTexture1DLinearMaxWidth:1
        hipExternalMemoryGetMappedMipmappedArray:1 hipFreeMipmappedArray hipGetMipmappedArrayLevel:1
        hipGetTextureAlignmentOffset:1 hipGetTextureObjectResourceDesc:1
        hipGetTextureObjectResourceViewDesc:1 hipGetTextureObjectTextureDesc:1
        hipGetTextureReference:1 hipMallocMipmappedArray:1 hipMipmappedArrayCreate:1
        hipMipmappedArrayDestroy:1 hipMipmappedArrayGetLevel:1
        hipMipmappedArrayGetMemoryRequirements:1 hipModuleGetTexRef:1 hipTexObjectCreate:1
        hipTexObjectDestroy hipTexObjectGetResourceDesc:1 hipTexObjectGetResourceViewDesc:1
        hipTexObjectGetTextureDesc:1 hipTexRefGetAddress:1 hipTexRefGetAddressMode:1
        hipTexRefGetArray hipTexRefGetBorderColor:1 hipTexRefGetFilterMode:1 hipTexRefGetFlags:1
        hipTexRefGetFormat:2 hipTexRefGetMaxAnisotropy:1 hipTexRefGetMipMappedArray:1
        hipTexRefGetMipmapFilterMode:1 hipTexRefGetMipmapLevelBias:1 hipTexRefGetMipmapLevelClamp:2
        hipTexRefSetAddress:1 hipTexRefSetAddress2D hipTexRefSetAddressMode hipTexRefSetArray
        hipTexRefSetBorderColor:1 hipTexRefSetFilterMode hipTexRefSetFlags hipTexRefSetFormat
        hipTexRefSetMaxAnisotropy hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias
        hipTexRefSetMipmapLevelClamp hipTexRefSetMipmappedArray hipUnbindTexture
    """,
    "contexts": """
        hipCtxCreate:1 hipCtxDestroy hipCtxDisablePeerAccess hipCtxEnablePeerAccess
        hipCtxGetApiVersion:1 hipCtxGetCacheConfig:1 hipCtxGetCurrent:1 hipCtxGetDevice:1
        hipCtxGetFlags:1 hipCtxGetSharedMemConfig:1 hipCtxPopCurrent:1 hipCtxPushCurrent
        hipCtxSetCacheConfig hipCtxSetCurrent hipCtxSetSharedMemConfig hipCtxSynchronize
        hipDevResourceGenerateDesc:1 hipDevSmResourceSplit:1 hipDevSmResourceSplitByCount:2
        hipDeviceGetDevResource:1 hipDeviceGetExecutionCtx:1 hipDevicePrimaryCtxGetState:2
        hipDevicePrimaryCtxRelease hipDevicePrimaryCtxReset hipDevicePrimaryCtxRetain:1
        hipDevicePrimaryCtxSetFlags hipExecutionCtxDestroy hipExecutionCtxGetDevResource:1
        hipExecutionCtxGetDevice:1 hipExecutionCtxGetId:1 hipExecutionCtxRecordEvent:1
        hipExecutionCtxStreamCreate:1 hipExecutionCtxSynchronize hipExecutionCtxWaitEvent
        hipGreenCtxCreate:1 hipStreamGetDevResource:1
    """,
    "graphics and external interop": """
        hipDestroyExternalMemory hipDestroyExternalSemaphore hipExternalMemoryGetMappedBuffer:1
        hipGraphAddExternalSemaphoresSignalNode:1 hipGraphAddExternalSemaphoresWaitNode:1
        hipGraphExecExternalSemaphoresSignalNodeSetParams
        hipGraphExecExternalSemaphoresWaitNodeSetParams
        hipGraphExternalSemaphoresSignalNodeGetParams:1
        hipGraphExternalSemaphoresSignalNodeSetParams hipGraphExternalSemaphoresWaitNodeGetParams:1
        hipGraphExternalSemaphoresWaitNodeSetParams hipGraphicsMapResources
        hipGraphicsResourceGetMappedPointer:2 hipGraphicsSubResourceGetMappedArray:1
        hipGraphicsUnmapResources hipGraphicsUnregisterResource hipImportExternalMemory:1
        hipImportExternalSemaphore:1 hipSignalExternalSemaphoresAsync hipWaitExternalSemaphoresAsync
    """,
    "virtual memory": """
        hipMemAddressFree hipMemAddressReserve:1 hipMemCreate:1 hipMemExportToShareableHandle
        hipMemGetAccess:1 hipMemGetAllocationGranularity:1 hipMemGetAllocationPropertiesFromHandle:1
        hipMemGetHandleForAddressRange hipMemImportFromShareableHandle:1 hipMemMap
        hipMemMapArrayAsync hipMemRelease hipMemRetainAllocationHandle:1 hipMemSetAccess hipMemUnmap
    """,
    "sharing pools between processes": """
        hipMemPoolExportPointer:1 hipMemPoolExportToShareableHandle
        hipMemPoolImportFromShareableHandle:1 hipMemPoolImportPointer:1
    """,
    "batched memory operations": """
        hipDrvMemDiscardAndPrefetchBatchAsync:2 hipDrvMemDiscardBatchAsync:1
        hipGraphAddBatchMemOpNode:1 hipGraphBatchMemOpNodeGetParams hipGraphBatchMemOpNodeSetParams
        hipGraphExecBatchMemOpNodeSetParams hipMemDiscardAndPrefetchBatchAsync:2
        hipMemDiscardBatchAsync:1 hipMemPrefetchBatchAsync:2 hipMemcpy3DBatchAsync:1
        hipMemcpyBatchAsync:4 hipStreamBatchMemOp
    """,
    "user objects": """
        hipGraphReleaseUserObject hipGraphRetainUserObject hipUserObjectCreate:1
        hipUserObjectRelease hipUserObjectRetain
    """,
    "clusters and extensible launches": """
        hipDrvLaunchKernelEx hipLaunchKernelExC hipOccupancyMaxActiveClusters:1
        hipOccupancyMaxPotentialClusterSize:1
    """,
    "looking up C entry points": """
        hipGetDriverEntryPoint:2 hipGetDriverEntryPoint_spt:2 hipGetProcAddress:2
        hipGetProcAddress_spt:2
    """,
    "this function": """
        hipApiName:1 hipDrvGraphMemcpyNodeGetParams:1 hipExtDisableLogging hipExtEnableLogging
        hipExtGetLinkTypeAndHopCount:2 hipExtSetLoggingParams hipExtStreamCreateWithCUMask:1
        hipExtStreamGetCUMask hipLibraryGetManaged:2
        hipOccupancyAvailableDynamicSMemPerBlock:1
        hipProfilerStart hipProfilerStop hipSetValidDevices:1 hipStreamCopyAttributes
        hipStreamGetAttribute hipStreamSetAttribute hipStreamWaitValue32 hipStreamWaitValue64
        hipStreamWriteValue64
    """,
}
#: The types and constants of each feature.
_OTHER_NAMES = {
    "textures and surfaces": "tex|surface|mipmap|resource_?(desc|view|type)|_mode$|_TRS",
    "contexts": "ctx",
    "graphics and external interop": "external|graphics",
    "virtual memory": "AllocationProp|AllocationGranularity|GenericAllocation|ArrayMapInfo",
}


@functools.cache
def stand_in(name: str) -> Any:
    """Return a function that warns and gives hipErrorNotSupported, or raise AttributeError."""
    for feature, functions in _FUNCTIONS.items():
        if found := re.search(rf"\s{re.escape(name)}(?::(\d))?\s", functions):
            return _refusing(name, f"rocclr_py does not support {feature}", int(found[1] or 0))
    message = f"module 'rocclr_py.hip' has no attribute {name!r}"
    for feature, pattern in _OTHER_NAMES.items():
        if re.search(pattern, name, re.IGNORECASE):
            raise AttributeError(f"{message}: rocclr_py does not support {feature}")
    raise AttributeError(message)


def _refusing(name: str, reason: str, outputs: int) -> Any:
    refuse = refusal(name, HipError(hipError_t.hipErrorNotSupported, reason), outputs)

    def call(*args: object, **kwargs: object) -> tuple[Any, ...]:
        warnings.warn(f"{name}: {reason}", RuntimeWarning, stacklevel=2)
        return refuse()

    return call
