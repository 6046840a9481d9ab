"""Devices, their settings, and access between them."""

import re

from rocclr_py import spec
from rocclr_py.calls import properties
from rocclr_py.calls.handles import device_of, state
from rocclr_py.calls.host_memory import lasting_text, read_numbers, read_text, write
from rocclr_py.core import PRIORITY_RANGE, log
from rocclr_py.core.memory import peers
from rocclr_py.core.validation import check_flags, invalid
from rocclr_py.errors import HipError
from rocclr_py.runtime import current_core
from rocclr_py.spec.enums import (
    hipDeviceAttribute_t,
    hipDeviceP2PAttr,
    hipFuncCache_t,
    hipLimit_t,
    hipSharedMemConfig,
)
from rocclr_py.spec.structs import hipDeviceProp_t, hipUUID
from rocclr_py.status import hipError_t

#: The size of a program's heap, unless it was compiled with another.
_HEAP_BYTES = 32 << 20
#: HSA's number for a link over PCI Express.
_PCIE = 2
#: What `hipChooseDevice` compares.
_COMPARED = (
    "major",
    "minor",
    "totalGlobalMem",
    "sharedMemPerBlock",
    "warpSize",
    "maxThreadsPerBlock",
    "multiProcessorCount",
    "clockRate",
)


class _Properties(dict[int, hipDeviceProp_t]):
    """By device. Programs ask before each launch."""


class _Attributes(dict[tuple[int, hipDeviceAttribute_t], int]):
    """By device. An answer takes all the properties."""


class _StackSizes(dict[int, int]):
    """By device."""


class _Logging:
    #: The level that `hipExtEnableLogging` switches to.
    level = log.INFO


def hipInit(flags: int) -> None:
    check_flags("hipInit", flags, 0)
    device_of()


def hipRuntimeGetVersion() -> int:
    return spec.number("HIP_VERSION")


hipDriverGetVersion = hipRuntimeGetVersion


def hipApiName(number: int) -> int:
    """Functions are numbered from 1. The numbers are not AMD's, which only its tracers give out."""
    names = [name for name, each in spec.functions().items() if each.library == "hip"]
    return lasting_text(names[number - 1] if 0 < number <= len(names) else "unknown")


def hipGetDeviceCount() -> int:
    return current_core().device_count()


def hipGetDevice() -> int:
    return device_of().index


def hipSetDevice(device: int) -> None:
    current_core().set_device(device)


def hipSetValidDevices(array: int, count: int) -> None:
    if not 0 <= count <= hipGetDeviceCount():
        raise invalid(f"cannot list {count} of {hipGetDeviceCount()} devices")
    if listed := [device_of(index) for index in read_numbers(array, "i", count)]:
        current_core().prefer_device(listed[0])


def hipDeviceGet(ordinal: int) -> int:
    return device_of(ordinal).index


def hipChooseDevice(wanted: hipDeviceProp_t) -> int:
    """Return the first device that meets the most of the nonzero fields."""

    def score(device: int) -> int:
        offered = hipGetDeviceProperties(device)
        return sum(getattr(offered, name) >= getattr(wanted, name) for name in _COMPARED)

    return max(range(hipGetDeviceCount()), key=score)


def hipDeviceSynchronize() -> None:
    device_of().synchronize()


def hipDeviceReset() -> None:
    device_of().reset()


def hipGetDeviceProperties(device: int) -> hipDeviceProp_t:
    info, known = device_of(device).info, state(_Properties)
    if device not in known:
        known[device] = properties.properties(info)
    return hipDeviceProp_t.from_buffer_copy(known[device])


def hipDeviceGetAttribute(attribute: hipDeviceAttribute_t, device: int) -> int:
    info, known = device_of(device).info, state(_Attributes)
    if (device, attribute) not in known:
        known[device, attribute] = properties.attribute(info, attribute)
    return known[device, attribute]


def hipDeviceGetName(name: int, room: int, device: int) -> None:
    _write_cut(name, room, device_of(device).info.name)


def hipDeviceGetUuid(device: int) -> hipUUID:
    return properties.uuid(device_of(device).info)


def hipDeviceTotalMem(device: int) -> int:
    return device_of(device).info.total_memory


def hipDeviceComputeCapability(device: int) -> tuple[int, int]:
    return properties.compute_capability(device_of(device).info.arch)


def hipDeviceGetPCIBusId(bus_id: int, room: int, device: int) -> None:
    _write_cut(bus_id, room, "{:04x}:{:02x}:{:02x}.0".format(*device_of(device).info.pci))


def hipDeviceGetByPCIBusId(bus_id: int) -> int:
    text = read_text(bus_id)
    if found := re.fullmatch(r"(?i)([0-9a-f]+):([0-9a-f]+):([0-9a-f]+)(\.0)?", text.strip()):
        for device in current_core().devices:
            if device.info.pci == tuple(int(found[group], 16) for group in (1, 2, 3)):
                return device.index
    raise invalid(f"no device has the bus id {text!r}")


def _write_cut(address: int, room: int, text: str) -> None:
    if room <= 0:
        raise invalid("the length must be positive")
    write(address, text.encode()[: room - 1] + b"\0")


def hipSetDeviceFlags(flags: int) -> None:
    device_of().set_flags(flags)


def hipGetDeviceFlags() -> int:
    return device_of().flags


def hipDeviceGetStreamPriorityRange() -> tuple[int, int]:
    device_of()
    return PRIORITY_RANGE


def hipDeviceGetLimit(limit: hipLimit_t) -> int:
    if limit is hipLimit_t.hipLimitMallocHeapSize:
        return _HEAP_BYTES
    _require_stack_size(limit)
    return state(_StackSizes).get(device_of().index, 1024)


def hipDeviceSetLimit(limit: hipLimit_t, value: int) -> None:
    if limit is not hipLimit_t.hipLimitMallocHeapSize or value > _HEAP_BYTES:
        _require_stack_size(limit)
        device = device_of()
        device.runtime.backend.set_stack_size(device.ordinal, value)
        state(_StackSizes)[device.index] = value


def _require_stack_size(limit: hipLimit_t) -> None:
    if limit is not hipLimit_t.hipLimitStackSize:
        message = f"{limit.name} is not supported"
        if limit is hipLimit_t.hipLimitMallocHeapSize:
            message += f" above {_HEAP_BYTES}; -DROCCLR_HEAP_BYTES=N sizes a program's heap"
        raise HipError(hipError_t.hipErrorUnsupportedLimit, message)


def hipDeviceSetCacheConfig(config: int) -> None:
    """A hint that has no effect, as on AMD's GPUs."""


hipDeviceSetSharedMemConfig = hipDeviceSetCacheConfig


def hipDeviceGetCacheConfig() -> hipFuncCache_t:
    return hipFuncCache_t.hipFuncCachePreferNone


def hipDeviceGetSharedMemConfig() -> hipSharedMemConfig:
    return hipSharedMemConfig.hipSharedMemBankSizeFourByte


def hipDeviceCanAccessPeer(device: int, peer: int) -> int:
    return int(peers.can_access(current_core(), device, peer))


def hipDeviceEnablePeerAccess(peer: int, flags: int) -> None:
    peers.enable(current_core(), peer, flags)


def hipDeviceDisablePeerAccess(peer: int) -> None:
    peers.disable(current_core(), peer)


def hipDeviceGetP2PAttribute(attribute: hipDeviceP2PAttr, source: int, destination: int) -> int:
    if device_of(source) is device_of(destination):
        raise HipError(hipError_t.hipErrorInvalidDevice, "a device is not its own peer")
    reachable = peers.can_access(current_core(), source, destination)
    return int(reachable and attribute is hipDeviceP2PAttr.hipDevP2PAttrAccessSupported)


def hipExtGetLinkTypeAndHopCount(first: int, second: int) -> tuple[int, int]:
    """No backend reports its topology, so every link counts as one hop over PCI Express."""
    if first == second or min(first, second) < 0:
        raise invalid(f"no link joins the devices {first} and {second}")
    device_of(first), device_of(second)
    return _PCIE, 1


def hipExtSetLoggingParams(level: int, size: int, mask: int) -> None:
    """The log has no limit on its size, and no parts for a mask to choose between."""
    state(_Logging).level = level if mask else 0


def hipExtEnableLogging() -> None:
    current_core().log.level = state(_Logging).level


def hipExtDisableLogging() -> None:
    current_core().log.level = 0
