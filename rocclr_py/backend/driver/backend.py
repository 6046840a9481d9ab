"""A backend over a `Driver`."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any, ClassVar

from rocclr_py.backend.commands import Command, MemoryKind
from rocclr_py.backend.driver.api import Driver
from rocclr_py.backend.driver.binary import Binary
from rocclr_py.backend.driver.compiler import RuntimeCompiler
from rocclr_py.backend.driver.events import EventPool
from rocclr_py.backend.driver.graph import DriverReplay, can_capture
from rocclr_py.backend.driver.library import hip_struct
from rocclr_py.backend.driver.module import DriverModule
from rocclr_py.backend.driver.queue import DriverQueue
from rocclr_py.backend.interface import AsyncQueue, Backend, Capability, DeviceInfo, Module, Replay
from rocclr_py.compiler.code_object import CodeObject, Source
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.status import hipError_t

_ON_EVERY_GPU = frozenset(
    {
        Capability.FP64,
        Capability.ATOMICS_64,
        Capability.RECURSION,
        Capability.PRINTF,
        Capability.POINTERS_IN_MEMORY,
        Capability.IPC,
    }
)
# The device attribute that tells of each of the others.
_ON_SOME_GPUS = {
    Capability.COOPERATIVE_LAUNCH: "CooperativeLaunch",
    Capability.MAPPED_HOST_MEMORY: "CanMapHostMemory",
    Capability.HOST_REGISTER: "CanMapHostMemory",
    Capability.MANAGED_MEMORY: "ManagedMemory",
}
# The device attribute behind each of these fields of `DeviceInfo`.
_LIMITS = {
    "clock_khz": "ClockRate",
    "compute_units": "MultiprocessorCount",
    "l2_cache_bytes": "L2CacheSize",
    "memory_bus_bits": "MemoryBusWidth",
    "memory_clock_khz": "MemoryClockRate",
    "max_threads_per_block": "MaxThreadsPerBlock",
    "max_threads_per_unit": "MaxThreadsPerMultiProcessor",
    "registers_per_block": "MaxRegistersPerBlock",
    "registers_per_unit": "MaxRegistersPerMultiprocessor",
    "shared_bytes_per_block": "MaxSharedMemoryPerBlock",
    "wall_clock_khz": "WallClockRate",
    "warp_size": "WarpSize",
    "max_block": ("MaxBlockDimX", "MaxBlockDimY", "MaxBlockDimZ"),
    "max_grid": ("MaxGridDimX", "MaxGridDimY", "MaxGridDimZ"),
    "pci": ("PciDomainId", "PciBusId", "PciDeviceId"),
}


class DriverBackend(Backend):
    """Memory, modules, queues and graphs, for a subclass that supplies a driver and a compiler."""

    selects_visible_devices = True
    loads_portable_code = True
    #: DLPack's number for this kind of device.
    dlpack_type: ClassVar[int]
    #: What every device has, besides what its attributes tell.
    own_capabilities: ClassVar[frozenset[Capability]] = frozenset()

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._devices = [self._describe(device) for device in range(driver.device_count)]
        self._stack_bytes = [0] * driver.device_count
        self._events = [EventPool(driver, device) for device in range(driver.device_count)]

    @abc.abstractmethod
    def compiler(self, device: int) -> RuntimeCompiler:
        """The vendor's compiler. Ready-made binaries need none, so open it only when asked."""

    @abc.abstractmethod
    def read_binary(self, device: int, address: int) -> Binary:
        """Read the device's code out of one of the vendor's formats, at a host address."""

    def devices(self) -> Sequence[DeviceInfo]:
        return self._devices

    def allocate(self, device: int, size: int, kind: MemoryKind) -> int:
        driver = self.driver
        if kind is MemoryKind.DEVICE:
            return int(driver.get(device, "hipMalloc", size))
        if kind is MemoryKind.MANAGED:
            flags = driver.constant("hipMemAttachGlobal")
            return int(driver.get(device, "hipMallocManaged", size, flags))
        flags = driver.constant("hipHostMallocPortable") | driver.constant("hipHostMallocMapped")
        return int(driver.get(device, "hipHostMalloc", size, flags))

    def free(self, device: int, address: int, kind: MemoryKind) -> None:
        self.driver.release(
            device, "hipHostFree" if kind is MemoryKind.PINNED else "hipFree", address
        )

    def free_memory(self, device: int) -> int:
        total = self.driver.ffi.new("size_t *")
        return int(self.driver.get(device, "hipMemGetInfo", total))

    def register(self, device: int, address: int, size: int) -> int:
        flags = map(self.driver.constant, ("hipHostRegisterPortable", "hipHostRegisterMapped"))
        self.driver.call(device, "hipHostRegister", address, size, sum(flags))
        return int(self.driver.get(device, "hipHostGetDevicePointer", address, 0))

    def unregister(self, device: int, address: int) -> None:
        self.driver.release(device, "hipHostUnregister", address)

    def advise(self, address: int, size: int, advice: int, device: int | None) -> None:
        where = self.driver.constant("hipCpuDeviceId") if device is None else device
        self.driver.hint(device or 0, "hipMemAdvise", address, size, advice, where)

    def wait_for_stream(self, device: int, stream: int) -> None:
        # Every driver takes null for its default stream, and not every one takes 1.
        self._events[device].record(0 if stream == 1 else stream, timed=False).wait()

    def can_access_peer(self, device: int, peer: int) -> bool:
        return bool(self.driver.get(None, "hipDeviceCanAccessPeer", device, peer))

    def set_peer_access(self, device: int, peer: int, enabled: bool) -> None:
        # The driver's setting is the whole process's. Another runtime or package may have made
        # it, or may rely on it, so it is never taken back.
        if not enabled:
            return
        try:
            self.driver.call(device, "hipDeviceEnablePeerAccess", self.driver.peer_handle(peer), 0)
        except HipError as error:
            if error.code != hipError_t.hipErrorPeerAccessAlreadyEnabled:
                raise

    def set_stack_size(self, device: int, size: int) -> None:
        limit = self.driver.constant("hipLimitStackSize")
        self.driver.call(device, "hipDeviceSetLimit", limit, size)
        self._stack_bytes[device] = size

    def export_memory(self, device: int, address: int) -> bytes:
        token = hip_struct("hipIpcMemHandle_t")
        self.driver.call(device, "hipIpcGetMemHandle", self.driver.address(token), address)
        return bytes(token)

    def import_memory(self, device: int, token: bytes, size: int) -> int:
        if len(token) != len(bytes(hip_struct("hipIpcMemHandle_t"))):
            raise HipError(hipError_t.hipErrorInvalidValue, "another backend made this handle")
        flags = self.driver.constant("hipIpcMemLazyEnablePeerAccess")
        return int(self.driver.get(device, "hipIpcOpenMemHandle", [token], flags))

    def close_imported(self, device: int, address: int) -> None:
        self.driver.release(device, "hipIpcCloseMemHandle", address)

    def compile(self, device: int, sources: Sequence[Source]) -> CodeObject:
        # `auto` imports this module on machines with no GPU, which must not pay for the compiler.
        from rocclr_py.backend.driver.build import Builder

        return Builder(self.compiler(device), self._devices[device].target).build(sources)

    def read_native(self, device: int, address: int) -> CodeObject:
        from rocclr_py.backend.driver.signatures import from_metadata

        return from_metadata(self.read_binary(device, address), self._devices[device].target)

    def load(self, device: int, code: CodeObject) -> Module:
        if code.native is None and not code.imports:
            code = self.compile(device, code.sources)
        if code.native is None:
            from rocclr_py.backend.driver.translated import TranslatedModule

            return TranslatedModule(self, device, code, lambda: self._stack_bytes[device])
        if any(kernel.prints for kernel in code.kernels.values()):
            self._events[device].prints = True
        return DriverModule(self.driver, device, code)

    def create_queue(self, device: int, priority: int) -> AsyncQueue:
        return DriverQueue(self._events[device], priority)

    def build_replay(
        self, device: int, commands: Sequence[Command], dependencies: Sequence[Sequence[int]]
    ) -> Replay | None:
        if not commands or not all(map(can_capture, commands)):
            return None
        return DriverReplay(self._events[device], commands, dependencies)

    def reset(self, device: int) -> None:
        # The driver's own reset would take other packages' memory too, and clears no fault.
        try:
            self.free_memory(device)
        except KernelFault as fault:
            message = f"{fault.message}; the driver needs a new process after that"
            raise KernelFault(fault.code, message) from None

    def close(self) -> None:
        for events in self._events:
            events.close()

    def _describe(self, device: int) -> DeviceInfo:
        driver = self.driver
        limits: dict[str, Any] = {
            field: driver.attribute(device, names)
            if isinstance(names, str)
            else tuple(driver.attribute(device, name) for name in names)
            for field, names in _LIMITS.items()
        }
        name, uuid = driver.ffi.new("char[256]"), hip_struct("hipUUID")
        driver.call(None, "hipDeviceGetName", name, len(name), device)
        driver.call(None, "hipDeviceGetUuid", driver.address(uuid), device)
        capabilities = {*_ON_EVERY_GPU, *self.own_capabilities}
        capabilities |= {has for has, key in _ON_SOME_GPUS.items() if driver.attribute(device, key)}
        peers = [peer for peer in range(driver.device_count) if peer != device]
        if any(self.can_access_peer(device, peer) for peer in peers):
            capabilities.add(Capability.PEER_ACCESS)
        return DeviceInfo(
            name=driver.ffi.string(name).decode(errors="replace"),
            arch=driver.architecture(device).partition(":")[0],
            total_memory=driver.get(None, "hipDeviceTotalMem", device),
            is_gpu=True,
            capabilities=frozenset(capabilities),
            uuid=bytes(uuid),
            dlpack_device=(self.dlpack_type, device),
            **limits,
        )
