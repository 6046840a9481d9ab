"""C's macros. Those with the top bit set are negative, as in hip-python; calls take either sign."""

__all__ = [
    "HIP_ERROR_INVALID_VALUE",
    "HIP_ERROR_LAUNCH_OUT_OF_RESOURCES",
    "HIP_ERROR_NOT_INITIALIZED",
    "HIP_IPC_HANDLE_SIZE",
    "HIP_LAUNCH_PARAM_BUFFER_POINTER",
    "HIP_LAUNCH_PARAM_BUFFER_SIZE",
    "HIP_LAUNCH_PARAM_END",
    "HIP_SUCCESS",
    "HIP_VERSION",
    "HIP_VERSION_BUILD_ID",
    "HIP_VERSION_BUILD_NAME",
    "HIP_VERSION_GITHASH",
    "HIP_VERSION_MAJOR",
    "HIP_VERSION_MINOR",
    "HIP_VERSION_PATCH",
    "hipArrayCubemap",
    "hipArrayDefault",
    "hipArrayLayered",
    "hipArraySurfaceLoadStore",
    "hipArrayTextureGather",
    "hipCooperativeLaunchMultiDeviceNoPostSync",
    "hipCooperativeLaunchMultiDeviceNoPreSync",
    "hipCpuDeviceId",
    "hipDeviceLmemResizeToMax",
    "hipDeviceMallocContiguous",
    "hipDeviceMallocDefault",
    "hipDeviceMallocFinegrained",
    "hipDeviceMallocUncached",
    "hipDeviceMapHost",
    "hipDeviceScheduleAuto",
    "hipDeviceScheduleBlockingSync",
    "hipDeviceScheduleMask",
    "hipDeviceScheduleSpin",
    "hipDeviceScheduleYield",
    "hipEventBlockingSync",
    "hipEventDefault",
    "hipEventDisableSystemFence",
    "hipEventDisableTiming",
    "hipEventInterprocess",
    "hipEventRecordDefault",
    "hipEventRecordExternal",
    "hipEventReleaseToDevice",
    "hipEventReleaseToSystem",
    "hipExtAnyOrderLaunch",
    "hipExtHostRegisterCoarseGrained",
    "hipHostMallocCoherent",
    "hipHostMallocDefault",
    "hipHostMallocMapped",
    "hipHostMallocNonCoherent",
    "hipHostMallocNumaUser",
    "hipHostMallocPortable",
    "hipHostMallocWriteCombined",
    "hipHostRegisterDefault",
    "hipHostRegisterIoMemory",
    "hipHostRegisterMapped",
    "hipHostRegisterPortable",
    "hipInvalidDeviceId",
    "hipIpcMemLazyEnablePeerAccess",
    "hipMallocSignalMemory",
    "hipMemAttachGlobal",
    "hipMemAttachHost",
    "hipMemAttachSingle",
    "hipOccupancyDefault",
    "hipStreamDefault",
    "hipStreamLegacy",
    "hipStreamNonBlocking",
    "hipStreamPerThread",
    "hipStreamWaitValueAnd",
    "hipStreamWaitValueEq",
    "hipStreamWaitValueGte",
    "hipStreamWaitValueNor",
]

HIP_VERSION_MAJOR = 7
HIP_VERSION_MINOR = 0
HIP_VERSION_PATCH = 0
HIP_VERSION = HIP_VERSION_MAJOR * 10_000_000 + HIP_VERSION_MINOR * 100_000 + HIP_VERSION_PATCH
HIP_VERSION_GITHASH = b"rocclr_py"
HIP_VERSION_BUILD_ID = 0
HIP_VERSION_BUILD_NAME = b""

HIP_SUCCESS = 0
HIP_ERROR_INVALID_VALUE = 1
HIP_ERROR_NOT_INITIALIZED = 2
HIP_ERROR_LAUNCH_OUT_OF_RESOURCES = 3

hipCpuDeviceId = -1
hipInvalidDeviceId = -2
hipDeviceScheduleAuto = 0
hipDeviceScheduleSpin = 1
hipDeviceScheduleYield = 2
hipDeviceScheduleBlockingSync = 4
hipDeviceScheduleMask = 7
hipDeviceMapHost = 8
hipDeviceLmemResizeToMax = 16

hipStreamDefault = 0
hipStreamNonBlocking = 1
hipStreamLegacy = 1
hipStreamPerThread = 2
hipStreamWaitValueGte = 0
hipStreamWaitValueEq = 1
hipStreamWaitValueAnd = 2
hipStreamWaitValueNor = 3

hipEventDefault = 0
hipEventBlockingSync = 1
hipEventDisableTiming = 2
hipEventInterprocess = 4
hipEventDisableSystemFence = 1 << 29
hipEventReleaseToDevice = 1 << 30
hipEventReleaseToSystem = -(1 << 31)
hipEventRecordDefault = 0
hipEventRecordExternal = 1

hipDeviceMallocDefault = 0
hipDeviceMallocFinegrained = 1
hipMallocSignalMemory = 2
hipDeviceMallocUncached = 3
hipDeviceMallocContiguous = 4
hipHostMallocDefault = 0
hipHostMallocPortable = 1
hipHostMallocMapped = 2
hipHostMallocWriteCombined = 4
hipHostMallocNumaUser = 1 << 29
hipHostMallocCoherent = 1 << 30
hipHostMallocNonCoherent = -(1 << 31)
hipHostRegisterDefault = 0
hipHostRegisterPortable = 1
hipHostRegisterMapped = 2
hipHostRegisterIoMemory = 4
hipExtHostRegisterCoarseGrained = 8
hipMemAttachGlobal = 1
hipMemAttachHost = 2
hipMemAttachSingle = 4

hipArrayDefault = 0
hipArrayLayered = 1
hipArraySurfaceLoadStore = 2
hipArrayCubemap = 4
hipArrayTextureGather = 8

HIP_IPC_HANDLE_SIZE = 64
hipIpcMemLazyEnablePeerAccess = 1

HIP_LAUNCH_PARAM_BUFFER_POINTER = 1
HIP_LAUNCH_PARAM_BUFFER_SIZE = 2
HIP_LAUNCH_PARAM_END = 3
hipExtAnyOrderLaunch = 1
hipOccupancyDefault = 0
hipCooperativeLaunchMultiDeviceNoPreSync = 1
hipCooperativeLaunchMultiDeviceNoPostSync = 2
