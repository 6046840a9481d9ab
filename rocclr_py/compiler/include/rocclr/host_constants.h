// The enumerations of the host API. Error codes and data types, which kernels may store or test,
// have their true values. The rest have arbitrary ones, since host code never runs.
#pragma once

// clang-format off
enum hipError_t {
    hipSuccess, hipErrorInvalidValue, hipErrorOutOfMemory, hipErrorMemoryAllocation = 2,
    hipErrorNotInitialized, hipErrorInitializationError = 3, hipErrorDeinitialized,
    hipErrorProfilerDisabled, hipErrorProfilerNotInitialized, hipErrorProfilerAlreadyStarted,
    hipErrorProfilerAlreadyStopped, hipErrorInvalidConfiguration, hipErrorInvalidPitchValue = 12,
    hipErrorInvalidSymbol, hipErrorInvalidDevicePointer = 17, hipErrorInvalidMemcpyDirection = 21,
    hipErrorInsufficientDriver = 35, hipErrorMissingConfiguration = 52, hipErrorPriorLaunchFailure,
    hipErrorInvalidDeviceFunction = 98, hipErrorNoDevice = 100, hipErrorInvalidDevice,
    hipErrorInvalidImage = 200, hipErrorInvalidContext, hipErrorContextAlreadyCurrent,
    hipErrorMapFailed = 205, hipErrorMapBufferObjectFailed = 205, hipErrorUnmapFailed,
    hipErrorArrayIsMapped, hipErrorAlreadyMapped, hipErrorNoBinaryForGpu, hipErrorAlreadyAcquired,
    hipErrorNotMapped, hipErrorNotMappedAsArray, hipErrorNotMappedAsPointer,
    hipErrorECCNotCorrectable, hipErrorUnsupportedLimit, hipErrorContextAlreadyInUse,
    hipErrorPeerAccessUnsupported, hipErrorInvalidKernelFile, hipErrorInvalidGraphicsContext,
    hipErrorInvalidSource = 300, hipErrorFileNotFound, hipErrorSharedObjectSymbolNotFound,
    hipErrorSharedObjectInitFailed, hipErrorOperatingSystem, hipErrorInvalidHandle = 400,
    hipErrorInvalidResourceHandle = 400, hipErrorIllegalState, hipErrorNotFound = 500,
    hipErrorNotReady = 600, hipErrorIllegalAddress = 700, hipErrorLaunchOutOfResources,
    hipErrorLaunchTimeOut, hipErrorPeerAccessAlreadyEnabled = 704, hipErrorPeerAccessNotEnabled,
    hipErrorSetOnActiveProcess = 708, hipErrorContextIsDestroyed, hipErrorAssert,
    hipErrorHostMemoryAlreadyRegistered = 712, hipErrorHostMemoryNotRegistered,
    hipErrorLaunchFailure = 719, hipErrorCooperativeLaunchTooLarge, hipErrorNotSupported = 801,
    hipErrorStreamCaptureUnsupported = 900, hipErrorStreamCaptureInvalidated,
    hipErrorStreamCaptureMerge, hipErrorStreamCaptureUnmatched, hipErrorStreamCaptureUnjoined,
    hipErrorStreamCaptureIsolation, hipErrorStreamCaptureImplicit, hipErrorCapturedEvent,
    hipErrorStreamCaptureWrongThread, hipErrorGraphExecUpdateFailure = 910,
    hipErrorInvalidChannelDescriptor, hipErrorInvalidTexture, hipErrorInvalidResourceType = 914,
    hipErrorInvalidResourceConfiguration, hipErrorStreamDetached, hipErrorUnknown = 999,
    hipErrorRuntimeMemory = 1052, hipErrorRuntimeOther, hipErrorInvalidClusterSize, hipErrorTbd
};
enum hipDataType {
    HIP_R_32F, HIP_R_64F, HIP_R_16F, HIP_R_8I, HIP_C_32F, HIP_C_64F, HIP_C_16F, HIP_C_8I, HIP_R_8U,
    HIP_C_8U, HIP_R_32I, HIP_C_32I, HIP_R_32U, HIP_C_32U, HIP_R_16BF, HIP_C_16BF, HIP_R_4I,
    HIP_C_4I, HIP_R_4U, HIP_C_4U, HIP_R_16I, HIP_C_16I, HIP_R_16U, HIP_C_16U, HIP_R_64I, HIP_C_64I,
    HIP_R_64U, HIP_C_64U, HIP_R_8F_E4M3, HIP_R_8F_E5M2, HIP_R_8F_UE8M0, HIP_R_6F_E2M3,
    HIP_R_6F_E3M2, HIP_R_4F_E2M1, HIP_R_8F_E4M3_FNUZ = 1000, HIP_R_8F_E5M2_FNUZ
};
enum hipDeviceAttribute_t {
    hipDeviceAttributeAccessPolicyMaxWindowSize, hipDeviceAttributeAsicRevision,
    hipDeviceAttributeAsyncEngineCount, hipDeviceAttributeCanMapHostMemory,
    hipDeviceAttributeCanUseHostPointerForRegisteredMem, hipDeviceAttributeCanUseStreamWaitValue,
    hipDeviceAttributeClockInstructionRate, hipDeviceAttributeClockRate,
    hipDeviceAttributeComputeCapabilityMajor, hipDeviceAttributeComputeCapabilityMinor,
    hipDeviceAttributeComputeMode, hipDeviceAttributeComputePreemptionSupported,
    hipDeviceAttributeConcurrentKernels, hipDeviceAttributeConcurrentManagedAccess,
    hipDeviceAttributeCooperativeLaunch, hipDeviceAttributeCooperativeMultiDeviceLaunch,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem, hipDeviceAttributeDeviceOverlap,
    hipDeviceAttributeDirectManagedMemAccessFromHost, hipDeviceAttributeEccEnabled,
    hipDeviceAttributeFineGrainSupport, hipDeviceAttributeGlobalL1CacheSupported,
    hipDeviceAttributeHdpMemFlushCntl, hipDeviceAttributeHdpRegFlushCntl,
    hipDeviceAttributeHostNativeAtomicSupported, hipDeviceAttributeHostRegisterSupported,
    hipDeviceAttributeImageSupport, hipDeviceAttributeIntegrated, hipDeviceAttributeIsLargeBar,
    hipDeviceAttributeIsMultiGpuBoard, hipDeviceAttributeKernelExecTimeout,
    hipDeviceAttributeL2CacheSize, hipDeviceAttributeLocalL1CacheSupported, hipDeviceAttributeLuid,
    hipDeviceAttributeLuidDeviceNodeMask, hipDeviceAttributeManagedMemory,
    hipDeviceAttributeMaxAvailableVgprsPerThread, hipDeviceAttributeMaxBlockDimX,
    hipDeviceAttributeMaxBlockDimY, hipDeviceAttributeMaxBlockDimZ,
    hipDeviceAttributeMaxBlocksPerMultiProcessor, hipDeviceAttributeMaxGridDimX,
    hipDeviceAttributeMaxGridDimY, hipDeviceAttributeMaxGridDimZ, hipDeviceAttributeMaxPitch,
    hipDeviceAttributeMaxRegistersPerBlock, hipDeviceAttributeMaxRegistersPerMultiprocessor,
    hipDeviceAttributeMaxSharedMemoryPerBlock, hipDeviceAttributeMaxSharedMemoryPerMultiprocessor,
    hipDeviceAttributeMaxSurface1D, hipDeviceAttributeMaxSurface1DLayered,
    hipDeviceAttributeMaxSurface2D, hipDeviceAttributeMaxSurface2DLayered,
    hipDeviceAttributeMaxSurface3D, hipDeviceAttributeMaxSurfaceCubemap,
    hipDeviceAttributeMaxSurfaceCubemapLayered, hipDeviceAttributeMaxTexture1DLayered,
    hipDeviceAttributeMaxTexture1DLinear, hipDeviceAttributeMaxTexture1DMipmap,
    hipDeviceAttributeMaxTexture1DWidth, hipDeviceAttributeMaxTexture2DGather,
    hipDeviceAttributeMaxTexture2DHeight, hipDeviceAttributeMaxTexture2DLayered,
    hipDeviceAttributeMaxTexture2DLinear, hipDeviceAttributeMaxTexture2DMipmap,
    hipDeviceAttributeMaxTexture2DWidth, hipDeviceAttributeMaxTexture3DAlt,
    hipDeviceAttributeMaxTexture3DDepth, hipDeviceAttributeMaxTexture3DHeight,
    hipDeviceAttributeMaxTexture3DWidth, hipDeviceAttributeMaxTextureCubemap,
    hipDeviceAttributeMaxTextureCubemapLayered, hipDeviceAttributeMaxThreadsDim,
    hipDeviceAttributeMaxThreadsPerBlock, hipDeviceAttributeMaxThreadsPerMultiProcessor,
    hipDeviceAttributeMemoryBusWidth, hipDeviceAttributeMemoryClockRate,
    hipDeviceAttributeMemoryPoolSupportedHandleTypes, hipDeviceAttributeMemoryPoolsSupported,
    hipDeviceAttributeMultiGpuBoardGroupID, hipDeviceAttributeMultiprocessorCount,
    hipDeviceAttributeNumberOfXccs, hipDeviceAttributePageableMemoryAccess,
    hipDeviceAttributePageableMemoryAccessUsesHostPageTables, hipDeviceAttributePciBusId,
    hipDeviceAttributePciChipId, hipDeviceAttributePciDeviceId, hipDeviceAttributePciDomainID,
    hipDeviceAttributePciDomainId, hipDeviceAttributePersistingL2CacheMaxSize,
    hipDeviceAttributePhysicalMultiProcessorCount, hipDeviceAttributeReservedSharedMemPerBlock,
    hipDeviceAttributeSharedMemPerBlockOptin, hipDeviceAttributeSharedMemPerMultiprocessor,
    hipDeviceAttributeSingleToDoublePrecisionPerfRatio, hipDeviceAttributeStreamPrioritiesSupported,
    hipDeviceAttributeSurfaceAlignment, hipDeviceAttributeTccDriver,
    hipDeviceAttributeTextureAlignment, hipDeviceAttributeTexturePitchAlignment,
    hipDeviceAttributeTotalConstantMemory, hipDeviceAttributeTotalGlobalMem,
    hipDeviceAttributeUnifiedAddressing, hipDeviceAttributeVirtualMemoryManagementSupported,
    hipDeviceAttributeWallClockRate, hipDeviceAttributeWarpSize
};
enum hipComputeMode {
    hipComputeModeDefault, hipComputeModeExclusive, hipComputeModeExclusiveProcess,
    hipComputeModeProhibited
};
enum hipDeviceP2PAttr {
    hipDevP2PAttrAccessSupported, hipDevP2PAttrHipArrayAccessSupported,
    hipDevP2PAttrNativeAtomicSupported, hipDevP2PAttrPerformanceRank
};
enum hipLimit_t {
    hipExtLimitScratchCurrent, hipExtLimitScratchMax, hipExtLimitScratchMin, hipLimitMallocHeapSize,
    hipLimitPrintfFifoSize, hipLimitRange, hipLimitStackSize
};
enum hipSharedMemConfig {
    hipSharedMemBankSizeDefault, hipSharedMemBankSizeEightByte, hipSharedMemBankSizeFourByte
};
enum hipFuncCache_t {
    hipFuncCachePreferEqual, hipFuncCachePreferL1, hipFuncCachePreferNone, hipFuncCachePreferShared
};
enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize, hipFuncAttributePreferredSharedMemoryCarveout
};
enum hipFunction_attribute {
    HIP_FUNC_ATTRIBUTE_BINARY_VERSION, HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA,
    HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    HIP_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    HIP_FUNC_ATTRIBUTE_PTX_VERSION, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
};
enum hipLaunchAttributeID {
    hipLaunchAttributeAccessPolicyWindow, hipLaunchAttributeCooperative,
    hipLaunchAttributeMemSyncDomain, hipLaunchAttributeMemSyncDomainMap, hipLaunchAttributePriority,
    hipLaunchAttributeSynchronizationPolicy
};
enum hipMemcpyKind {
    hipMemcpyDefault, hipMemcpyDeviceToDevice, hipMemcpyDeviceToDeviceNoCU, hipMemcpyDeviceToHost,
    hipMemcpyHostToDevice, hipMemcpyHostToHost
};
enum hipMemoryType {
    hipMemoryTypeArray, hipMemoryTypeDevice, hipMemoryTypeHost, hipMemoryTypeManaged,
    hipMemoryTypeUnified, hipMemoryTypeUnregistered
};
enum hipPointer_attribute {
    HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS, HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
    HIP_POINTER_ATTRIBUTE_BUFFER_ID, HIP_POINTER_ATTRIBUTE_CONTEXT,
    HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
    HIP_POINTER_ATTRIBUTE_HOST_POINTER, HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE,
    HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE, HIP_POINTER_ATTRIBUTE_IS_MANAGED,
    HIP_POINTER_ATTRIBUTE_MAPPED, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE,
    HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, HIP_POINTER_ATTRIBUTE_P2P_TOKENS,
    HIP_POINTER_ATTRIBUTE_RANGE_SIZE, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR,
    HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS
};
enum hipMemoryAdvise {
    hipMemAdviseSetAccessedBy, hipMemAdviseSetCoarseGrain, hipMemAdviseSetPreferredLocation,
    hipMemAdviseSetReadMostly, hipMemAdviseUnsetAccessedBy, hipMemAdviseUnsetCoarseGrain,
    hipMemAdviseUnsetPreferredLocation, hipMemAdviseUnsetReadMostly
};
enum hipMemRangeAttribute {
    hipMemRangeAttributeAccessedBy, hipMemRangeAttributeCoherencyMode,
    hipMemRangeAttributeLastPrefetchLocation, hipMemRangeAttributePreferredLocation,
    hipMemRangeAttributeReadMostly
};
enum hipMemPoolAttr {
    hipMemPoolAttrReleaseThreshold, hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh,
    hipMemPoolAttrUsedMemCurrent, hipMemPoolAttrUsedMemHigh,
    hipMemPoolReuseAllowInternalDependencies, hipMemPoolReuseAllowOpportunistic,
    hipMemPoolReuseFollowEventDependencies
};
enum hipMemLocationType {
    hipMemLocationTypeDevice, hipMemLocationTypeHost, hipMemLocationTypeHostNuma,
    hipMemLocationTypeHostNumaCurrent, hipMemLocationTypeInvalid, hipMemLocationTypeNone
};
enum hipMemAccessFlags {
    hipMemAccessFlagsProtNone, hipMemAccessFlagsProtRead, hipMemAccessFlagsProtReadWrite
};
enum hipMemAllocationType {
    hipMemAllocationTypeInvalid, hipMemAllocationTypeMax, hipMemAllocationTypePinned,
    hipMemAllocationTypeUncached
};
enum hipMemAllocationHandleType {
    hipMemHandleTypeNone, hipMemHandleTypePosixFileDescriptor, hipMemHandleTypeWin32,
    hipMemHandleTypeWin32Kmt
};
enum hipMemAllocationGranularity_flags {
    hipMemAllocationGranularityMinimum, hipMemAllocationGranularityRecommended
};
enum hipStreamCaptureMode {
    hipStreamCaptureModeGlobal, hipStreamCaptureModeRelaxed, hipStreamCaptureModeThreadLocal
};
enum hipStreamCaptureStatus {
    hipStreamCaptureStatusActive, hipStreamCaptureStatusInvalidated, hipStreamCaptureStatusNone
};
enum hipStreamUpdateCaptureDependenciesFlags {
    hipStreamAddCaptureDependencies, hipStreamSetCaptureDependencies
};
enum hipGraphNodeType {
    hipGraphNodeTypeBatchMemOp, hipGraphNodeTypeCount, hipGraphNodeTypeEmpty,
    hipGraphNodeTypeEventRecord, hipGraphNodeTypeExtSemaphoreSignal,
    hipGraphNodeTypeExtSemaphoreWait, hipGraphNodeTypeGraph, hipGraphNodeTypeHost,
    hipGraphNodeTypeKernel, hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemFree,
    hipGraphNodeTypeMemcpy, hipGraphNodeTypeMemcpyFromSymbol, hipGraphNodeTypeMemcpyToSymbol,
    hipGraphNodeTypeMemset, hipGraphNodeTypeWaitEvent
};
enum hipGraphExecUpdateResult {
    hipGraphExecUpdateError, hipGraphExecUpdateErrorFunctionChanged,
    hipGraphExecUpdateErrorNodeTypeChanged, hipGraphExecUpdateErrorNotSupported,
    hipGraphExecUpdateErrorParametersChanged, hipGraphExecUpdateErrorTopologyChanged,
    hipGraphExecUpdateErrorUnsupportedFunctionChange, hipGraphExecUpdateSuccess
};
enum hipGraphInstantiateFlags {
    hipGraphInstantiateFlagAutoFreeOnLaunch, hipGraphInstantiateFlagDeviceLaunch,
    hipGraphInstantiateFlagUpload, hipGraphInstantiateFlagUseNodePriority
};
enum hipGraphDebugDotFlags {
    hipGraphDebugDotFlagsEventNodeParams, hipGraphDebugDotFlagsExtSemasSignalNodeParams,
    hipGraphDebugDotFlagsExtSemasWaitNodeParams, hipGraphDebugDotFlagsHandles,
    hipGraphDebugDotFlagsHostNodeParams, hipGraphDebugDotFlagsKernelNodeAttributes,
    hipGraphDebugDotFlagsKernelNodeParams, hipGraphDebugDotFlagsMemcpyNodeParams,
    hipGraphDebugDotFlagsMemsetNodeParams, hipGraphDebugDotFlagsVerbose
};
enum hipGraphMemAttributeType {
    hipGraphMemAttrReservedMemCurrent, hipGraphMemAttrReservedMemHigh,
    hipGraphMemAttrUsedMemCurrent, hipGraphMemAttrUsedMemHigh
};
enum hipChannelFormatKind {
    hipChannelFormatKindFloat, hipChannelFormatKindNone, hipChannelFormatKindSigned,
    hipChannelFormatKindUnsigned
};
enum hipResourceType {
    hipResourceTypeArray, hipResourceTypeLinear, hipResourceTypeMipmappedArray,
    hipResourceTypePitch2D
};
enum hipTextureAddressMode {
    hipAddressModeBorder, hipAddressModeClamp, hipAddressModeMirror, hipAddressModeWrap
};
enum hipTextureFilterMode { hipFilterModeLinear, hipFilterModePoint };
enum : int {
    hipArrayCubemap, hipArrayDefault, hipArrayLayered, hipArraySurfaceLoadStore,
    hipArrayTextureGather, hipCpuDeviceId, hipDeviceLmemResizeToMax, hipDeviceMallocContiguous,
    hipDeviceMallocDefault, hipDeviceMallocFinegrained, hipDeviceMallocUncached, hipDeviceMapHost,
    hipDeviceScheduleAuto, hipDeviceScheduleBlockingSync, hipDeviceScheduleMask,
    hipDeviceScheduleSpin, hipDeviceScheduleYield, hipEventBlockingSync, hipEventDefault,
    hipEventDisableSystemFence, hipEventDisableTiming, hipEventInterprocess, hipEventRecordDefault,
    hipEventRecordExternal, hipEventReleaseToDevice, hipEventReleaseToSystem, hipEventWaitDefault,
    hipEventWaitExternal, hipExtAnyOrderLaunch, hipHostAllocDefault, hipHostAllocMapped,
    hipHostAllocPortable, hipHostAllocUncached, hipHostAllocWriteCombined, hipHostMallocCoherent,
    hipHostMallocDefault, hipHostMallocMapped, hipHostMallocNonCoherent, hipHostMallocNumaUser,
    hipHostMallocPortable, hipHostMallocUncached, hipHostMallocWriteCombined,
    hipHostRegisterDefault, hipHostRegisterIoMemory, hipHostRegisterMapped, hipHostRegisterPortable,
    hipHostRegisterReadOnly, hipInvalidDeviceId, hipIpcMemLazyEnablePeerAccess,
    hipMallocSignalMemory, hipMemAttachGlobal, hipMemAttachHost, hipMemAttachSingle,
    hipOccupancyDefault, hipOccupancyDisableCachingOverride, hipStreamDefault, hipStreamNonBlocking,
    hipStreamWaitValueAnd, hipStreamWaitValueEq, hipStreamWaitValueGte, hipStreamWaitValueNor
};
// clang-format on
