// Enough of the host API to parse a whole .hip file, with its main() and its launches.
// Host code is never compiled or run, so the functions take any arguments, and most enumerators
// have arbitrary values.
#pragma once

#include <rocclr/coordinates.h>

// clang-format off
enum hipError_t {
    hipSuccess, hipErrorInvalidValue, hipErrorOutOfMemory, hipErrorMemoryAllocation,
    hipErrorNotInitialized, hipErrorInvalidConfiguration, hipErrorInvalidSymbol,
    hipErrorInvalidDevicePointer, hipErrorInvalidDeviceFunction, hipErrorInsufficientDriver,
    hipErrorNoDevice, hipErrorInvalidDevice, hipErrorInvalidHandle, hipErrorInvalidResourceHandle,
    hipErrorNotFound, hipErrorNotReady, hipErrorIllegalAddress, hipErrorLaunchOutOfResources,
    hipErrorLaunchFailure, hipErrorLaunchTimeOut, hipErrorAssert, hipErrorNotSupported,
    hipErrorPeerAccessAlreadyEnabled, hipErrorCooperativeLaunchTooLarge, hipErrorUnknown
};
enum hipMemcpyKind {
    hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice,
    hipMemcpyDefault
};
enum hipDeviceAttribute_t {
    hipDeviceAttributeWarpSize, hipDeviceAttributeMultiprocessorCount, hipDeviceAttributeClockRate,
    hipDeviceAttributeMaxThreadsPerBlock, hipDeviceAttributeMaxThreadsPerMultiProcessor,
    hipDeviceAttributeMaxBlockDimX, hipDeviceAttributeMaxBlockDimY, hipDeviceAttributeMaxBlockDimZ,
    hipDeviceAttributeMaxGridDimX, hipDeviceAttributeMaxGridDimY, hipDeviceAttributeMaxGridDimZ,
    hipDeviceAttributeMaxSharedMemoryPerBlock, hipDeviceAttributeMaxSharedMemoryPerMultiprocessor,
    hipDeviceAttributeSharedMemPerBlockOptin, hipDeviceAttributeMaxRegistersPerBlock,
    hipDeviceAttributeComputeCapabilityMajor, hipDeviceAttributeComputeCapabilityMinor,
    hipDeviceAttributeCooperativeLaunch, hipDeviceAttributeManagedMemory,
    hipDeviceAttributeConcurrentManagedAccess, hipDeviceAttributeMemoryClockRate,
    hipDeviceAttributeMemoryBusWidth, hipDeviceAttributeL2CacheSize, hipDeviceAttributeWallClockRate
};
enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize, hipFuncAttributePreferredSharedMemoryCarveout
};
enum hipFuncCache_t {
    hipFuncCachePreferNone, hipFuncCachePreferShared, hipFuncCachePreferL1, hipFuncCachePreferEqual
};
enum hipLimit_t { hipLimitStackSize, hipLimitPrintfFifoSize, hipLimitMallocHeapSize };
enum hipStreamCaptureMode {
    hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal, hipStreamCaptureModeRelaxed
};
enum hipMemoryAdvise {
    hipMemAdviseSetReadMostly, hipMemAdviseSetPreferredLocation, hipMemAdviseSetAccessedBy
};
enum : int {
    hipStreamDefault, hipStreamNonBlocking, hipEventDefault, hipEventBlockingSync,
    hipEventDisableTiming, hipHostMallocDefault, hipHostMallocPortable, hipHostMallocMapped,
    hipHostMallocWriteCombined, hipHostMallocCoherent, hipHostMallocNonCoherent,
    hipHostAllocDefault, hipHostRegisterDefault, hipHostRegisterPortable, hipHostRegisterMapped,
    hipMemAttachGlobal, hipMemAttachHost, hipCpuDeviceId, hipDeviceScheduleAuto,
    hipDeviceScheduleSpin, hipDeviceScheduleBlockingSync, hipDeviceMapHost
};
// clang-format on

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipGraphNode *hipGraphNode_t;
#define hipStreamPerThread ((hipStream_t)2)

struct hipDeviceProp_t {
    char name[256], gcnArchName[256];
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin,
        sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor, memPitch, textureAlignment;
    int major, minor, warpSize, multiProcessorCount, regsPerBlock, regsPerMultiprocessor,
        maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor,
        maxThreadsDim[3], maxGridSize[3], clockRate, memoryClockRate, memoryBusWidth, l2CacheSize,
        computeMode, integrated, concurrentKernels, asyncEngineCount, canMapHostMemory,
        unifiedAddressing, managedMemory, concurrentManagedAccess, cooperativeLaunch, ECCEnabled,
        pciDomainID, pciBusID, pciDeviceID;
};

struct hipFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes;
};

const char *hipGetErrorName(hipError_t);
const char *hipGetErrorString(hipError_t);

// clang turns <<< >>> into a call to one of these.
extern "C" hipError_t hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
// clang-format off
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
    do { kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__); } while (0)

#define __ROCCLR_HOST(name) \
    template <class... _A> hipError_t hip##name(const _A &...) { return hipErrorNotSupported; }
__ROCCLR_HOST(Init) __ROCCLR_HOST(GetLastError) __ROCCLR_HOST(PeekAtLastError)
__ROCCLR_HOST(RuntimeGetVersion) __ROCCLR_HOST(DriverGetVersion) __ROCCLR_HOST(GetDevice)
__ROCCLR_HOST(SetDevice) __ROCCLR_HOST(GetDeviceCount) __ROCCLR_HOST(SetDeviceFlags)
__ROCCLR_HOST(GetDeviceProperties) __ROCCLR_HOST(DeviceGet) __ROCCLR_HOST(DeviceGetName)
__ROCCLR_HOST(DeviceTotalMem) __ROCCLR_HOST(DeviceGetAttribute) __ROCCLR_HOST(DeviceSynchronize)
__ROCCLR_HOST(DeviceReset) __ROCCLR_HOST(DeviceGetLimit) __ROCCLR_HOST(DeviceSetLimit)
__ROCCLR_HOST(DeviceSetCacheConfig) __ROCCLR_HOST(DeviceCanAccessPeer)
__ROCCLR_HOST(DeviceEnablePeerAccess) __ROCCLR_HOST(DeviceDisablePeerAccess)
__ROCCLR_HOST(DeviceGetStreamPriorityRange) __ROCCLR_HOST(Malloc) __ROCCLR_HOST(MallocAsync)
__ROCCLR_HOST(MallocManaged) __ROCCLR_HOST(MallocPitch) __ROCCLR_HOST(MallocHost)
__ROCCLR_HOST(HostMalloc) __ROCCLR_HOST(HostAlloc) __ROCCLR_HOST(Free) __ROCCLR_HOST(FreeAsync)
__ROCCLR_HOST(FreeHost) __ROCCLR_HOST(HostFree) __ROCCLR_HOST(HostRegister)
__ROCCLR_HOST(HostUnregister) __ROCCLR_HOST(HostGetDevicePointer) __ROCCLR_HOST(MemGetInfo)
__ROCCLR_HOST(MemPrefetchAsync) __ROCCLR_HOST(MemAdvise) __ROCCLR_HOST(Memcpy)
__ROCCLR_HOST(MemcpyAsync) __ROCCLR_HOST(MemcpyWithStream) __ROCCLR_HOST(Memcpy2D)
__ROCCLR_HOST(Memcpy2DAsync) __ROCCLR_HOST(MemcpyHtoD) __ROCCLR_HOST(MemcpyDtoH)
__ROCCLR_HOST(MemcpyDtoD) __ROCCLR_HOST(MemcpyHtoDAsync) __ROCCLR_HOST(MemcpyDtoHAsync)
__ROCCLR_HOST(MemcpyDtoDAsync) __ROCCLR_HOST(MemcpyPeer) __ROCCLR_HOST(MemcpyPeerAsync)
__ROCCLR_HOST(MemcpyToSymbol) __ROCCLR_HOST(MemcpyToSymbolAsync) __ROCCLR_HOST(MemcpyFromSymbol)
__ROCCLR_HOST(MemcpyFromSymbolAsync) __ROCCLR_HOST(GetSymbolAddress) __ROCCLR_HOST(GetSymbolSize)
__ROCCLR_HOST(Memset) __ROCCLR_HOST(MemsetAsync) __ROCCLR_HOST(Memset2D) __ROCCLR_HOST(MemsetD8)
__ROCCLR_HOST(MemsetD32) __ROCCLR_HOST(StreamCreate) __ROCCLR_HOST(StreamCreateWithFlags)
__ROCCLR_HOST(StreamCreateWithPriority) __ROCCLR_HOST(StreamDestroy)
__ROCCLR_HOST(StreamSynchronize) __ROCCLR_HOST(StreamQuery) __ROCCLR_HOST(StreamWaitEvent)
__ROCCLR_HOST(StreamAddCallback) __ROCCLR_HOST(LaunchHostFunc) __ROCCLR_HOST(StreamBeginCapture)
__ROCCLR_HOST(StreamEndCapture) __ROCCLR_HOST(EventCreate) __ROCCLR_HOST(EventCreateWithFlags)
__ROCCLR_HOST(EventDestroy) __ROCCLR_HOST(EventRecord) __ROCCLR_HOST(EventSynchronize)
__ROCCLR_HOST(EventQuery) __ROCCLR_HOST(EventElapsedTime) __ROCCLR_HOST(GraphCreate)
__ROCCLR_HOST(GraphInstantiate) __ROCCLR_HOST(GraphLaunch) __ROCCLR_HOST(GraphDestroy)
__ROCCLR_HOST(GraphExecDestroy) __ROCCLR_HOST(LaunchKernel) __ROCCLR_HOST(LaunchCooperativeKernel)
__ROCCLR_HOST(FuncGetAttributes) __ROCCLR_HOST(FuncSetAttribute) __ROCCLR_HOST(FuncSetCacheConfig)
__ROCCLR_HOST(OccupancyMaxPotentialBlockSize)
__ROCCLR_HOST(OccupancyMaxActiveBlocksPerMultiprocessor) __ROCCLR_HOST(ModuleLoad)
__ROCCLR_HOST(ModuleLoadData) __ROCCLR_HOST(ModuleUnload) __ROCCLR_HOST(ModuleGetFunction)
__ROCCLR_HOST(ModuleLaunchKernel) __ROCCLR_HOST(ProfilerStart) __ROCCLR_HOST(ProfilerStop)
#undef __ROCCLR_HOST
    // clang-format on
