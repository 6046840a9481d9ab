// The handles and structs of the host API. Only those that kernels take, such as hipPitchedPtr,
// have their true layout.
#pragma once

#include <rocclr/coordinates.h>
#include <rocclr/host_constants.h>
#include <rocclr/textures.h>

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct hipArray *hipArray_t;
typedef const struct hipArray *hipArray_const_t;
typedef struct hipMipmappedArray *hipMipmappedArray_t;
typedef struct ihipCtx_t *hipCtx_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;
typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipUserObject *hipUserObject_t;
typedef void (*hipHostFn_t)(void *);
typedef void (*hipStreamCallback_t)(hipStream_t, hipError_t, void *);

#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)
#define HIP_IPC_HANDLE_SIZE 64

struct hipPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};
struct hipExtent {
    size_t width, height, depth;
};
struct hipPos {
    size_t x, y, z;
};
hipPitchedPtr make_hipPitchedPtr(void *, size_t, size_t, size_t);
hipExtent make_hipExtent(size_t, size_t, size_t);
hipPos make_hipPos(size_t, size_t, size_t);

struct hipUUID {
    char bytes[16];
};
struct hipDeviceArch_t {
    unsigned hasGlobalInt32Atomics, hasGlobalFloatAtomicExch, hasSharedInt32Atomics,
        hasSharedFloatAtomicExch, hasFloatAtomicAdd, hasGlobalInt64Atomics, hasSharedInt64Atomics,
        hasDoubles, hasWarpVote, hasWarpBallot, hasWarpShuffle, hasFunnelShift,
        hasThreadFenceSystem, hasSyncThreadsExt, hasSurfaceFuncs, has3dGrid, hasDynamicParallelism;
};
struct hipDeviceProp_t {
    char name[256], gcnArchName[256];
    hipUUID uuid;
    hipDeviceArch_t arch;
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin,
        reservedSharedMemPerBlock, sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor,
        memPitch, textureAlignment, texturePitchAlignment, surfaceAlignment;
    int major, minor, asicRevision, warpSize, multiProcessorCount, regsPerBlock,
        regsPerMultiprocessor, maxThreadsPerBlock, maxThreadsPerMultiProcessor,
        maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], clockRate,
        clockInstructionRate, memoryClockRate, memoryBusWidth, l2CacheSize,
        persistingL2CacheMaxSize, accessPolicyMaxWindowSize, computeMode, asyncEngineCount,
        singleToDoublePrecisionPerfRatio, multiGpuBoardGroupID, pciDomainID, pciBusID, pciDeviceID;
    int maxTexture1D, maxTexture1DLinear, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2],
        maxTexture2DLayered[3], maxSurface1D, maxSurface2D[2], maxSurface3D[3];
    int integrated, isLargeBar, isMultiGpuBoard, tccDriver, ECCEnabled, deviceOverlap,
        kernelExecTimeoutEnabled, concurrentKernels, canMapHostMemory, unifiedAddressing,
        managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost,
        pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables,
        canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch,
        streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported,
        hostNativeAtomicSupported, computePreemptionSupported, hostRegisterSupported,
        memoryPoolsSupported, ipcEventSupported;
};

struct hipFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes, preferredShmemCarveout,
        binaryVersion, ptxVersion, cacheModeCA;
};
struct hipLaunchParams {
    void *func;
    dim3 gridDim, blockDim;
    void **args;
    size_t sharedMem;
    hipStream_t stream;
};
union hipLaunchAttributeValue {
    int cooperative, priority;
};
struct hipLaunchAttribute {
    hipLaunchAttributeID id;
    hipLaunchAttributeValue val, value;
};
struct hipLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    hipStream_t stream;
    hipLaunchAttribute *attrs;
    unsigned numAttrs;
};

struct hipPointerAttribute_t {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
};
struct hipIpcMemHandle_t {
    char reserved[HIP_IPC_HANDLE_SIZE];
};
struct hipIpcEventHandle_t {
    char reserved[HIP_IPC_HANDLE_SIZE];
};
struct hipMemLocation {
    hipMemLocationType type;
    int id;
};
struct hipMemAccessDesc {
    hipMemLocation location;
    hipMemAccessFlags flags;
};
struct hipMemPoolProps {
    hipMemAllocationType allocType;
    hipMemAllocationHandleType handleTypes;
    hipMemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
};
struct hipMemAllocationProp {
    hipMemAllocationType type;
    hipMemAllocationHandleType requestedHandleType, requestedHandleTypes;
    hipMemLocation location;
    struct {
        unsigned char compressionType, gpuDirectRDMACapable;
        unsigned short usage;
    } allocFlags;
};
struct hipMemcpy3DParms {
    hipArray_t srcArray, dstArray;
    hipPos srcPos, dstPos;
    hipPitchedPtr srcPtr, dstPtr;
    hipExtent extent;
    hipMemcpyKind kind;
};

struct hipKernelNodeParams {
    dim3 blockDim;
    void **extra, *func;
    dim3 gridDim;
    void **kernelParams;
    unsigned sharedMemBytes;
};
struct hipHostNodeParams {
    hipHostFn_t fn;
    void *userData;
};
struct hipMemsetParams {
    void *dst;
    unsigned elementSize;
    size_t height, pitch;
    unsigned value;
    size_t width;
};
struct hipMemAllocNodeParams {
    hipMemPoolProps poolProps;
    const hipMemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
};

// Host code may set textures up, so that the error is at the kernel which reads one.
struct hipChannelFormatDesc {
    int x, y, z, w;
    hipChannelFormatKind f;
};
template <class> hipChannelFormatDesc hipCreateChannelDesc();
hipChannelFormatDesc hipCreateChannelDesc(int, int, int, int, hipChannelFormatKind);
struct hipResourceDesc {
    hipResourceType resType;
    struct {
        struct {
            hipArray_t array;
        } array;
        struct {
            hipMipmappedArray_t mipmap;
        } mipmap;
        struct {
            void *devPtr;
            hipChannelFormatDesc desc;
            size_t sizeInBytes, width, height, pitchInBytes;
        } linear, pitch2D;
    } res;
};
struct hipTextureDesc {
    hipTextureAddressMode addressMode[3];
    hipTextureFilterMode filterMode, mipmapFilterMode;
    hipTextureReadMode readMode;
    int sRGB, normalizedCoords, maxAnisotropy;
    float borderColor[4], mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};
