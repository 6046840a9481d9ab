"""The enums of devices, streams, kernels and graphs."""

from rocclr_py.hip._convert import CEnum

__all__ = [
    "hipAccessProperty",
    "hipComputeMode",
    "hipDataType",
    "hipDeviceP2PAttr",
    "hipFuncAttribute",
    "hipFuncCache_t",
    "hipFunction_attribute",
    "hipGraphDebugDotFlags",
    "hipGraphExecUpdateResult",
    "hipGraphInstantiateFlags",
    "hipGraphInstantiateResult",
    "hipGraphMemAttributeType",
    "hipGraphNodeType",
    "hipJitInputType",
    "hipJitOption",
    "hipLaunchAttributeID",
    "hipLibraryOption",
    "hipLibraryOption_e",
    "hipLimit_t",
    "hipSharedMemConfig",
    "hipStreamCaptureMode",
    "hipStreamCaptureStatus",
    "hipStreamUpdateCaptureDependenciesFlags",
    "hipSynchronizationPolicy",
    "hipUserObjectFlags",
    "hipUserObjectRetainFlags",
]


class hipComputeMode(CEnum):
    hipComputeModeDefault = 0
    hipComputeModeExclusive = 1
    hipComputeModeProhibited = 2
    hipComputeModeExclusiveProcess = 3


class hipDeviceP2PAttr(CEnum):
    hipDevP2PAttrPerformanceRank = 0
    hipDevP2PAttrAccessSupported = 1
    hipDevP2PAttrNativeAtomicSupported = 2
    hipDevP2PAttrHipArrayAccessSupported = 3


class hipLimit_t(CEnum):
    hipLimitStackSize = 0
    hipLimitPrintfFifoSize = 1
    hipLimitMallocHeapSize = 2
    hipExtLimitScratchMin = 4096
    hipExtLimitScratchMax = 4097
    hipExtLimitScratchCurrent = 4098
    hipLimitRange = 4099


class hipFuncCache_t(CEnum):
    hipFuncCachePreferNone = 0
    hipFuncCachePreferShared = 1
    hipFuncCachePreferL1 = 2
    hipFuncCachePreferEqual = 3


class hipSharedMemConfig(CEnum):
    hipSharedMemBankSizeDefault = 0
    hipSharedMemBankSizeFourByte = 1
    hipSharedMemBankSizeEightByte = 2


class hipFuncAttribute(CEnum):
    hipFuncAttributeMaxDynamicSharedMemorySize = 8
    hipFuncAttributePreferredSharedMemoryCarveout = 9
    hipFuncAttributeClusterDimMustBeSet = 10
    hipFuncAttributeRequiredClusterWidth = 11
    hipFuncAttributeRequiredClusterHeight = 12
    hipFuncAttributeRequiredClusterDepth = 13
    hipFuncAttributeNonPortableClusterSizeAllowed = 14
    hipFuncAttributeClusterSchedulingPolicyPreference = 15
    hipFuncAttributeMax = 16


class hipFunction_attribute(CEnum):
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1
    HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3
    HIP_FUNC_ATTRIBUTE_NUM_REGS = 4
    HIP_FUNC_ATTRIBUTE_PTX_VERSION = 5
    HIP_FUNC_ATTRIBUTE_BINARY_VERSION = 6
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7
    HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
    HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9
    HIP_FUNC_ATTRIBUTE_CLUSTER_DIM_MUST_BE_SET = 10
    HIP_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11
    HIP_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12
    HIP_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13
    HIP_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14
    HIP_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15
    HIP_FUNC_ATTRIBUTE_MAX = 16


class hipLaunchAttributeID(CEnum):
    hipLaunchAttributeIgnore = 0
    hipLaunchAttributeAccessPolicyWindow = 1
    hipLaunchAttributeCooperative = 2
    hipLaunchAttributeSynchronizationPolicy = 3
    hipLaunchAttributeClusterDimension = 4
    hipLaunchAttributeClusterSchedulingPolicyPreference = 5
    hipLaunchAttributePriority = 8
    hipLaunchAttributeMemSyncDomainMap = 9
    hipLaunchAttributeMemSyncDomain = 10
    hipLaunchAttributeExtDynDataPrefetch = 1024
    hipLaunchAttributeMax = 1025


class hipAccessProperty(CEnum):
    hipAccessPropertyNormal = 0
    hipAccessPropertyStreaming = 1
    hipAccessPropertyPersisting = 2


class hipSynchronizationPolicy(CEnum):
    hipSyncPolicyAuto = 1
    hipSyncPolicySpin = 2
    hipSyncPolicyYield = 3
    hipSyncPolicyBlockingSync = 4


class hipJitOption(CEnum):
    hipJitOptionMaxRegisters = 0
    hipJitOptionThreadsPerBlock = 1
    hipJitOptionWallTime = 2
    hipJitOptionInfoLogBuffer = 3
    hipJitOptionInfoLogBufferSizeBytes = 4
    hipJitOptionErrorLogBuffer = 5
    hipJitOptionErrorLogBufferSizeBytes = 6
    hipJitOptionOptimizationLevel = 7
    hipJitOptionTargetFromContext = 8
    hipJitOptionTarget = 9
    hipJitOptionFallbackStrategy = 10
    hipJitOptionGenerateDebugInfo = 11
    hipJitOptionLogVerbose = 12
    hipJitOptionGenerateLineInfo = 13
    hipJitOptionCacheMode = 14
    hipJitOptionSm3xOpt = 15
    hipJitOptionFastCompile = 16
    hipJitOptionGlobalSymbolNames = 17
    hipJitOptionGlobalSymbolAddresses = 18
    hipJitOptionGlobalSymbolCount = 19
    hipJitOptionLto = 20
    hipJitOptionFtz = 21
    hipJitOptionPrecDiv = 22
    hipJitOptionPrecSqrt = 23
    hipJitOptionFma = 24
    hipJitOptionPositionIndependentCode = 25
    hipJitOptionMinCTAPerSM = 26
    hipJitOptionMaxThreadsPerBlock = 27
    hipJitOptionOverrideDirectiveValues = 28
    hipJitOptionNumOptions = 29
    hipJitOptionIRtoISAOptExt = 10000
    hipJitOptionIRtoISAOptCountExt = 10001
    # As hip-python 6 spells them.
    HIPRTC_JIT_MAX_REGISTERS = 0
    HIPRTC_JIT_THREADS_PER_BLOCK = 1
    HIPRTC_JIT_WALL_TIME = 2
    HIPRTC_JIT_INFO_LOG_BUFFER = 3
    HIPRTC_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4
    HIPRTC_JIT_ERROR_LOG_BUFFER = 5
    HIPRTC_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6
    HIPRTC_JIT_OPTIMIZATION_LEVEL = 7
    HIPRTC_JIT_TARGET_FROM_HIPCONTEXT = 8
    HIPRTC_JIT_TARGET = 9
    HIPRTC_JIT_FALLBACK_STRATEGY = 10
    HIPRTC_JIT_GENERATE_DEBUG_INFO = 11
    HIPRTC_JIT_LOG_VERBOSE = 12
    HIPRTC_JIT_GENERATE_LINE_INFO = 13
    HIPRTC_JIT_CACHE_MODE = 14
    HIPRTC_JIT_NEW_SM3X_OPT = 15
    HIPRTC_JIT_FAST_COMPILE = 16
    HIPRTC_JIT_GLOBAL_SYMBOL_NAMES = 17
    HIPRTC_JIT_GLOBAL_SYMBOL_ADDRESS = 18
    HIPRTC_JIT_GLOBAL_SYMBOL_COUNT = 19
    HIPRTC_JIT_LTO = 20
    HIPRTC_JIT_FTZ = 21
    HIPRTC_JIT_PREC_DIV = 22
    HIPRTC_JIT_PREC_SQRT = 23
    HIPRTC_JIT_FMA = 24
    HIPRTC_JIT_IR_TO_ISA_OPT_EXT = 10000
    HIPRTC_JIT_IR_TO_ISA_OPT_COUNT_EXT = 10001


class hipJitInputType(CEnum):
    hipJitInputCubin = 0
    hipJitInputPtx = 1
    hipJitInputFatBinary = 2
    hipJitInputObject = 3
    hipJitInputLibrary = 4
    hipJitInputNvvm = 5
    hipJitNumLegacyInputTypes = 6
    hipJitInputLLVMBitcode = 100
    hipJitInputLLVMBundledBitcode = 101
    hipJitInputLLVMArchivesOfBundledBitcode = 102
    hipJitInputSpirv = 103
    hipJitNumInputTypes = 10
    # As hip-python 6 spells them.
    HIPRTC_JIT_INPUT_CUBIN = 0
    HIPRTC_JIT_INPUT_PTX = 1
    HIPRTC_JIT_INPUT_FATBINARY = 2
    HIPRTC_JIT_INPUT_OBJECT = 3
    HIPRTC_JIT_INPUT_LIBRARY = 4
    HIPRTC_JIT_INPUT_NVVM = 5
    HIPRTC_JIT_INPUT_LLVM_BITCODE = 100
    HIPRTC_JIT_INPUT_LLVM_BUNDLED_BITCODE = 101
    HIPRTC_JIT_INPUT_LLVM_ARCHIVES_OF_BUNDLED_BITCODE = 102


class hipLibraryOption_e(CEnum):
    hipLibraryHostUniversalFunctionAndDataTable = 0
    hipLibraryBinaryIsPreserved = 1


class hipStreamCaptureMode(CEnum):
    hipStreamCaptureModeGlobal = 0
    hipStreamCaptureModeThreadLocal = 1
    hipStreamCaptureModeRelaxed = 2


class hipStreamCaptureStatus(CEnum):
    hipStreamCaptureStatusNone = 0
    hipStreamCaptureStatusActive = 1
    hipStreamCaptureStatusInvalidated = 2


class hipStreamUpdateCaptureDependenciesFlags(CEnum):
    hipStreamAddCaptureDependencies = 0
    hipStreamSetCaptureDependencies = 1


class hipGraphNodeType(CEnum):
    hipGraphNodeTypeKernel = 0
    hipGraphNodeTypeMemcpy = 1
    hipGraphNodeTypeMemset = 2
    hipGraphNodeTypeHost = 3
    hipGraphNodeTypeGraph = 4
    hipGraphNodeTypeEmpty = 5
    hipGraphNodeTypeWaitEvent = 6
    hipGraphNodeTypeEventRecord = 7
    hipGraphNodeTypeExtSemaphoreSignal = 8
    hipGraphNodeTypeExtSemaphoreWait = 9
    hipGraphNodeTypeMemAlloc = 10
    hipGraphNodeTypeMemFree = 11
    hipGraphNodeTypeMemcpyFromSymbol = 12
    hipGraphNodeTypeMemcpyToSymbol = 13
    hipGraphNodeTypeBatchMemOp = 14
    hipGraphNodeTypeCount = 15


class hipGraphExecUpdateResult(CEnum):
    hipGraphExecUpdateSuccess = 0
    hipGraphExecUpdateError = 1
    hipGraphExecUpdateErrorTopologyChanged = 2
    hipGraphExecUpdateErrorNodeTypeChanged = 3
    hipGraphExecUpdateErrorFunctionChanged = 4
    hipGraphExecUpdateErrorParametersChanged = 5
    hipGraphExecUpdateErrorNotSupported = 6
    hipGraphExecUpdateErrorUnsupportedFunctionChange = 7


class hipGraphMemAttributeType(CEnum):
    hipGraphMemAttrUsedMemCurrent = 0
    hipGraphMemAttrUsedMemHigh = 1
    hipGraphMemAttrReservedMemCurrent = 2
    hipGraphMemAttrReservedMemHigh = 3


class hipGraphInstantiateFlags(CEnum):
    hipGraphInstantiateFlagAutoFreeOnLaunch = 1
    hipGraphInstantiateFlagUpload = 2
    hipGraphInstantiateFlagDeviceLaunch = 4
    hipGraphInstantiateFlagUseNodePriority = 8


class hipGraphInstantiateResult(CEnum):
    hipGraphInstantiateSuccess = 0
    hipGraphInstantiateError = 1
    hipGraphInstantiateInvalidStructure = 2
    hipGraphInstantiateNodeOperationNotSupported = 3
    hipGraphInstantiateMultipleDevicesNotSupported = 4


class hipGraphDebugDotFlags(CEnum):
    hipGraphDebugDotFlagsVerbose = 1
    hipGraphDebugDotFlagsKernelNodeParams = 4
    hipGraphDebugDotFlagsMemcpyNodeParams = 8
    hipGraphDebugDotFlagsMemsetNodeParams = 16
    hipGraphDebugDotFlagsHostNodeParams = 32
    hipGraphDebugDotFlagsEventNodeParams = 64
    hipGraphDebugDotFlagsExtSemasSignalNodeParams = 128
    hipGraphDebugDotFlagsExtSemasWaitNodeParams = 256
    hipGraphDebugDotFlagsKernelNodeAttributes = 512
    hipGraphDebugDotFlagsHandles = 1024


class hipUserObjectFlags(CEnum):
    hipUserObjectNoDestructorSync = 1


class hipUserObjectRetainFlags(CEnum):
    hipGraphUserObjectMove = 1


class hipDataType(CEnum):
    HIP_R_32F = 0
    HIP_R_64F = 1
    HIP_R_16F = 2
    HIP_R_8I = 3
    HIP_C_32F = 4
    HIP_C_64F = 5
    HIP_C_16F = 6
    HIP_C_8I = 7
    HIP_R_8U = 8
    HIP_C_8U = 9
    HIP_R_32I = 10
    HIP_C_32I = 11
    HIP_R_32U = 12
    HIP_C_32U = 13
    HIP_R_16BF = 14
    HIP_C_16BF = 15
    HIP_R_4I = 16
    HIP_C_4I = 17
    HIP_R_4U = 18
    HIP_C_4U = 19
    HIP_R_16I = 20
    HIP_C_16I = 21
    HIP_R_16U = 22
    HIP_C_16U = 23
    HIP_R_64I = 24
    HIP_C_64I = 25
    HIP_R_64U = 26
    HIP_C_64U = 27
    HIP_R_8F_E4M3 = 28
    HIP_R_8F_E5M2 = 29
    HIP_R_8F_UE8M0 = 30
    HIP_R_6F_E2M3 = 31
    HIP_R_6F_E3M2 = 32
    HIP_R_4F_E2M1 = 33
    HIP_R_8F_E4M3_FNUZ = 1000
    HIP_R_8F_E5M2_FNUZ = 1001


hipLibraryOption = hipLibraryOption_e
