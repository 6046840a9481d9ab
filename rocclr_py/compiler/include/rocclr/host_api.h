// The host API, so that a whole .hip file parses, with its main() and its launches.
// Host code is never compiled or run, so most functions take any arguments.
#pragma once

#include <rocclr/host_types.h>

const char *hipGetErrorName(hipError_t);
const char *hipGetErrorString(hipError_t);

// Sources take the address of these, as a smart pointer's deleter, or pass them a list in braces.
hipError_t hipFree(void *);
hipError_t hipFreeHost(void *);
hipError_t hipHostFree(void *);
hipError_t hipHostUnregister(void *);
hipError_t hipStreamDestroy(hipStream_t);
hipError_t hipEventDestroy(hipEvent_t);
hipError_t hipGraphDestroy(hipGraph_t);
hipError_t hipGraphExecDestroy(hipGraphExec_t);
hipError_t hipModuleUnload(hipModule_t);
hipError_t hipDeviceSynchronize();
template <class _T> hipError_t hipMalloc(_T **, size_t) { return hipErrorNotSupported; }
hipError_t hipMalloc(void **, size_t);
template <class _K>
hipError_t hipLaunchKernel(_K, dim3, dim3, void **, size_t = 0, hipStream_t = 0);
template <class _K>
hipError_t hipLaunchCooperativeKernel(_K, dim3, dim3, void **, size_t = 0, hipStream_t = 0);

// clang turns <<< >>> into a call to one of these.
extern "C" hipError_t hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);

// clang-format off
// The second macro sees its arguments expanded, for one macro may stand for several of them.
#define hipLaunchKernelGGL(kernel, ...) __ROCCLR_LAUNCH((kernel), __VA_ARGS__)
#define __ROCCLR_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
    do { kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__); } while (0)
#define hipExtLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, start, stop, flags, ...) \
    __ROCCLR_LAUNCH((kernel), grid, block, shared_bytes, stream, __VA_ARGS__)

#define _H(name) \
    template <class... _A> hipError_t hip##name(const _A &...) { return hipErrorNotSupported; }
_H(BindTexture) _H(BindTexture2D) _H(BindTextureToArray) _H(BindTextureToMipmappedArray)
_H(ChooseDevice) _H(CreateSurfaceObject) _H(CreateTextureObject) _H(CtxCreate) _H(CtxDestroy)
_H(CtxDisablePeerAccess) _H(CtxEnablePeerAccess) _H(CtxGetApiVersion) _H(CtxGetCacheConfig)
_H(CtxGetCurrent) _H(CtxGetDevice) _H(CtxGetFlags) _H(CtxGetSharedMemConfig) _H(CtxPopCurrent)
_H(CtxPushCurrent) _H(CtxSetCacheConfig) _H(CtxSetCurrent) _H(CtxSetSharedMemConfig)
_H(CtxSynchronize) _H(DestroySurfaceObject) _H(DestroyTextureObject) _H(DeviceCanAccessPeer)
_H(DeviceComputeCapability) _H(DeviceDisablePeerAccess) _H(DeviceEnablePeerAccess) _H(DeviceGet)
_H(DeviceGetAttribute) _H(DeviceGetByPCIBusId) _H(DeviceGetCacheConfig) _H(DeviceGetDefaultMemPool)
_H(DeviceGetGraphMemAttribute) _H(DeviceGetLimit) _H(DeviceGetMemPool) _H(DeviceGetName)
_H(DeviceGetP2PAttribute) _H(DeviceGetPCIBusId) _H(DeviceGetSharedMemConfig)
_H(DeviceGetStreamPriorityRange) _H(DeviceGetUuid) _H(DeviceGraphMemTrim)
_H(DevicePrimaryCtxGetState) _H(DevicePrimaryCtxRelease) _H(DevicePrimaryCtxReset)
_H(DevicePrimaryCtxRetain) _H(DevicePrimaryCtxSetFlags) _H(DeviceReset) _H(DeviceSetCacheConfig)
_H(DeviceSetGraphMemAttribute) _H(DeviceSetLimit) _H(DeviceSetMemPool) _H(DeviceSetSharedMemConfig)
_H(DeviceTotalMem) _H(DriverGetVersion) _H(EventCreate) _H(EventCreateWithFlags)
_H(EventElapsedTime) _H(EventQuery) _H(EventRecord) _H(EventRecordWithFlags) _H(EventSynchronize)
_H(ExtGetLastError) _H(ExtGetLinkTypeAndHopCount) _H(ExtLaunchKernel) _H(ExtMallocWithFlags)
_H(ExtModuleLaunchKernel) _H(ExtStreamCreateWithCUMask) _H(ExtStreamGetCUMask) _H(FreeArray)
_H(FreeAsync) _H(FreeMipmappedArray) _H(FuncGetAttribute) _H(FuncGetAttributes) _H(FuncSetAttribute)
_H(FuncSetCacheConfig) _H(FuncSetSharedMemConfig) _H(GetChannelDesc) _H(GetDevice)
_H(GetDeviceCount) _H(GetDeviceFlags) _H(GetDeviceProperties) _H(GetDriverEntryPoint)
_H(GetFuncBySymbol) _H(GetLastError) _H(GetMipmappedArrayLevel) _H(GetProcAddress)
_H(GetSymbolAddress) _H(GetSymbolSize) _H(GraphAddChildGraphNode) _H(GraphAddDependencies)
_H(GraphAddEmptyNode) _H(GraphAddEventRecordNode) _H(GraphAddEventWaitNode) _H(GraphAddHostNode)
_H(GraphAddKernelNode) _H(GraphAddMemAllocNode) _H(GraphAddMemFreeNode) _H(GraphAddMemcpyNode)
_H(GraphAddMemcpyNode1D) _H(GraphAddMemcpyNodeFromSymbol) _H(GraphAddMemcpyNodeToSymbol)
_H(GraphAddMemsetNode) _H(GraphAddNode) _H(GraphChildGraphNodeGetGraph) _H(GraphClone)
_H(GraphCreate) _H(GraphDebugDotPrint) _H(GraphDestroyNode) _H(GraphEventRecordNodeGetEvent)
_H(GraphEventRecordNodeSetEvent) _H(GraphEventWaitNodeGetEvent) _H(GraphEventWaitNodeSetEvent)
_H(GraphExecChildGraphNodeSetParams) _H(GraphExecEventRecordNodeSetEvent)
_H(GraphExecEventWaitNodeSetEvent) _H(GraphExecGetFlags) _H(GraphExecHostNodeSetParams)
_H(GraphExecKernelNodeSetParams) _H(GraphExecMemcpyNodeSetParams) _H(GraphExecMemcpyNodeSetParams1D)
_H(GraphExecMemcpyNodeSetParamsFromSymbol) _H(GraphExecMemcpyNodeSetParamsToSymbol)
_H(GraphExecMemsetNodeSetParams) _H(GraphExecNodeSetParams) _H(GraphExecUpdate) _H(GraphGetEdges)
_H(GraphGetNodes) _H(GraphGetRootNodes) _H(GraphHostNodeGetParams) _H(GraphHostNodeSetParams)
_H(GraphInstantiate) _H(GraphInstantiateWithFlags) _H(GraphInstantiateWithParams)
_H(GraphKernelNodeCopyAttributes) _H(GraphKernelNodeGetAttribute) _H(GraphKernelNodeGetParams)
_H(GraphKernelNodeSetAttribute) _H(GraphKernelNodeSetParams) _H(GraphLaunch)
_H(GraphMemAllocNodeGetParams) _H(GraphMemFreeNodeGetParams) _H(GraphMemcpyNodeGetParams)
_H(GraphMemcpyNodeSetParams) _H(GraphMemcpyNodeSetParams1D) _H(GraphMemcpyNodeSetParamsFromSymbol)
_H(GraphMemcpyNodeSetParamsToSymbol) _H(GraphMemsetNodeGetParams) _H(GraphMemsetNodeSetParams)
_H(GraphNodeFindInClone) _H(GraphNodeGetDependencies) _H(GraphNodeGetDependentNodes)
_H(GraphNodeGetEnabled) _H(GraphNodeGetType) _H(GraphNodeSetEnabled) _H(GraphNodeSetParams)
_H(GraphReleaseUserObject) _H(GraphRemoveDependencies) _H(GraphRetainUserObject) _H(GraphUpload)
_H(HostAlloc) _H(HostGetDevicePointer) _H(HostGetFlags) _H(HostMalloc) _H(HostRegister) _H(Init)
_H(IpcCloseMemHandle) _H(IpcGetEventHandle) _H(IpcGetMemHandle) _H(IpcOpenEventHandle)
_H(IpcOpenMemHandle) _H(LaunchCooperativeKernelMultiDevice) _H(LaunchHostFunc) _H(LaunchKernelEx)
_H(LaunchKernelExC) _H(Malloc3D) _H(Malloc3DArray) _H(MallocArray) _H(MallocAsync)
_H(MallocFromPoolAsync) _H(MallocHost) _H(MallocManaged) _H(MallocMipmappedArray) _H(MallocPitch)
_H(MemAddressFree) _H(MemAddressReserve) _H(MemAdvise) _H(MemAllocHost) _H(MemAllocPitch)
_H(MemCreate) _H(MemExportToShareableHandle) _H(MemGetAccess) _H(MemGetAddressRange)
_H(MemGetAllocationGranularity) _H(MemGetAllocationPropertiesFromHandle)
_H(MemGetHandleForAddressRange) _H(MemGetInfo) _H(MemImportFromShareableHandle) _H(MemMap)
_H(MemPoolCreate) _H(MemPoolDestroy) _H(MemPoolExportPointer) _H(MemPoolExportToShareableHandle)
_H(MemPoolGetAccess) _H(MemPoolGetAttribute) _H(MemPoolImportFromShareableHandle)
_H(MemPoolImportPointer) _H(MemPoolSetAccess) _H(MemPoolSetAttribute) _H(MemPoolTrimTo)
_H(MemPrefetchAsync) _H(MemPtrGetInfo) _H(MemRangeGetAttribute) _H(MemRangeGetAttributes)
_H(MemRelease) _H(MemRetainAllocationHandle) _H(MemSetAccess) _H(MemUnmap) _H(Memcpy) _H(Memcpy2D)
_H(Memcpy2DArrayToArray) _H(Memcpy2DAsync) _H(Memcpy2DFromArray) _H(Memcpy2DFromArrayAsync)
_H(Memcpy2DToArray) _H(Memcpy2DToArrayAsync) _H(Memcpy3D) _H(Memcpy3DAsync) _H(Memcpy3DPeer)
_H(Memcpy3DPeerAsync) _H(MemcpyAsync) _H(MemcpyDtoD) _H(MemcpyDtoDAsync) _H(MemcpyDtoH)
_H(MemcpyDtoHAsync) _H(MemcpyFromArray) _H(MemcpyFromSymbol) _H(MemcpyFromSymbolAsync)
_H(MemcpyHtoD) _H(MemcpyHtoDAsync) _H(MemcpyPeer) _H(MemcpyPeerAsync) _H(MemcpyToArray)
_H(MemcpyToSymbol) _H(MemcpyToSymbolAsync) _H(MemcpyWithStream) _H(Memset) _H(Memset2D)
_H(Memset2DAsync) _H(Memset3D) _H(Memset3DAsync) _H(MemsetAsync) _H(MemsetD16) _H(MemsetD16Async)
_H(MemsetD2D16) _H(MemsetD2D16Async) _H(MemsetD2D32) _H(MemsetD2D32Async) _H(MemsetD2D8)
_H(MemsetD2D8Async) _H(MemsetD32) _H(MemsetD32Async) _H(MemsetD8) _H(MemsetD8Async)
_H(ModuleGetFunction) _H(ModuleGetFunctionCount) _H(ModuleGetGlobal)
_H(ModuleLaunchCooperativeKernel) _H(ModuleLaunchKernel) _H(ModuleLoad) _H(ModuleLoadData)
_H(ModuleLoadDataEx) _H(ModuleLoadFatBinary) _H(ModuleOccupancyMaxActiveBlocksPerMultiprocessor)
_H(ModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
_H(ModuleOccupancyMaxPotentialBlockSize) _H(ModuleOccupancyMaxPotentialBlockSizeWithFlags)
_H(OccupancyMaxActiveBlocksPerMultiprocessor) _H(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
_H(OccupancyMaxPotentialBlockSize) _H(OccupancyMaxPotentialBlockSizeVariableSMem)
_H(OccupancyMaxPotentialBlockSizeWithFlags) _H(PeekAtLastError) _H(PointerGetAttribute)
_H(PointerGetAttributes) _H(PointerSetAttribute) _H(ProfilerStart) _H(ProfilerStop)
_H(RuntimeGetVersion) _H(SetDevice) _H(SetDeviceFlags) _H(SetValidDevices) _H(StreamAddCallback)
_H(StreamAttachMemAsync) _H(StreamBeginCapture) _H(StreamBeginCaptureToGraph) _H(StreamCreate)
_H(StreamCreateWithFlags) _H(StreamCreateWithPriority) _H(StreamEndCapture) _H(StreamGetAttribute)
_H(StreamGetCaptureInfo) _H(StreamGetDevice) _H(StreamGetFlags) _H(StreamGetId)
_H(StreamGetPriority) _H(StreamIsCapturing) _H(StreamQuery) _H(StreamSetAttribute)
_H(StreamSynchronize) _H(StreamUpdateCaptureDependencies) _H(StreamWaitEvent) _H(StreamWaitValue32)
_H(StreamWaitValue64) _H(StreamWriteValue32) _H(StreamWriteValue64)
_H(ThreadExchangeStreamCaptureMode) _H(UnbindTexture) _H(UserObjectCreate) _H(UserObjectRelease)
_H(UserObjectRetain)
#undef _H
    // clang-format on
