"""Gives OpenCL's memory the addresses that HIP deals in, with SVM or with plain buffers."""

from __future__ import annotations

import abc
import bisect
import ctypes
import threading
from collections.abc import Callable
from typing import Any

import attrs
import pyopencl as cl

from rocclr_py.backend import HipError, MemoryKind, hipError_t
from rocclr_py_opencl import driver

_ALIGNMENT = 256
#: No process has an address this high, so that a buffer's cannot be mistaken for the host's.
_FIRST_BUFFER_ADDRESS = 1 << 57


@attrs.define
class _Allocation:
    address: int
    size: int
    #: A `cl.SVMAllocation`, a `cl.Buffer`, the mapping of one, or None if it is registered.
    owner: Any
    #: False for host memory, of which the driver can only copy.
    on_device: bool = True


@attrs.define
class Transfer:
    """A queued copy or fill, to be kept until its event is complete.

    Dropping the event of an unfinished host copy would wait for it, holding the GIL.
    """

    event: cl.Event
    needs: object = None


def choose_heap(context: cl.Context, may_use_svm: bool) -> Heap:
    shared = -1 if may_use_svm else 0
    for device in context.devices:
        is_recent = not device.version.startswith("OpenCL 1.") and device.address_bits == 64
        shared &= device.svm_capabilities if is_recent else 0
    if shared & cl.device_svm_capabilities.COARSE_GRAIN_BUFFER:
        return SvmHeap(context, shared)
    return BufferHeap(context)


class Heap(abc.ABC):
    """A context's allocations, and the commands that take their addresses."""

    #: Whether the host and kernels can both use pinned and managed memory as it is.
    is_coherent = False
    #: Whether kernels can use any host memory.
    _reaches_host = False

    def __init__(self, context: cl.Context) -> None:
        self.context = context
        #: Rises whenever an allocation comes or goes.
        self.version = 0
        self._largest = min(device.max_mem_alloc_size for device in context.devices) - _ALIGNMENT
        self._lock = threading.Lock()
        self._starts: list[int] = []
        self._allocations: dict[int, _Allocation] = {}

    @driver.checked
    def allocate(self, queue: cl.CommandQueue, size: int, kind: MemoryKind) -> int:
        if size > self._largest:
            raise _out_of_memory(size, f"allows at most {self._largest} in one allocation")
        if kind is MemoryKind.DEVICE or self.is_coherent:
            allocation = self._allocate(size, kind)
        else:
            allocation = self._pin(queue, size)
        return self._note(allocation)

    @driver.checked
    def free(self, address: int) -> None:
        self._forget(address).owner.release()

    def register(self, address: int, size: int) -> int:
        """OpenCL cannot pin memory in place, but copies and fills work on it all the same."""
        self._note(_Allocation(address, size, None, on_device=self._reaches_host))
        # The core hands the address to kernels only if the device has mapped host memory.
        return address if self._reaches_host or not self.is_coherent else 0

    def unregister(self, address: int) -> None:
        self._forget(address)

    def copy(self, queue: cl.CommandQueue, to: int, source: int, size: int) -> Transfer:
        overlaps = abs(to - source) < size
        if not overlaps and (self._on_device(to) or self._on_device(source)):
            return Transfer(self._copy(queue, to, source, size))
        return self._staged(queue, to, size, lambda stage: self._copy(queue, stage, source, size))

    def fill(self, queue: cl.CommandQueue, to: int, pattern: bytes, size: int) -> Transfer:
        if to % len(pattern) == 0 and self._on_device(to):
            return Transfer(self._fill(queue, to, pattern, size))
        return self._staged(queue, to, size, lambda stage: self._fill(queue, stage, pattern, size))

    @abc.abstractmethod
    def bind(self, kernel: int, index: int, address: int) -> None:
        """Pass an address to a kernel, in as many parameters from ``index`` as the dialect has."""

    def declare_all(self, kernel: int) -> None:  # noqa: B027
        """Let a kernel follow pointers into any allocation."""

    @abc.abstractmethod
    def _allocate(self, size: int, kind: MemoryKind) -> _Allocation: ...

    @abc.abstractmethod
    def _copy(self, queue: cl.CommandQueue, to: int, source: int, size: int) -> cl.Event: ...

    @abc.abstractmethod
    def _fill(self, queue: cl.CommandQueue, to: int, pattern: bytes, size: int) -> cl.Event: ...

    def _pin(self, queue: cl.CommandQueue, size: int) -> _Allocation:
        """A buffer that stays mapped is how drivers hand out page-locked memory."""
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR
        buffer = cl.Buffer(self.context, flags, size + _ALIGNMENT)
        access = cl.map_flags.READ | cl.map_flags.WRITE
        array, _ = cl.enqueue_map_buffer(queue, buffer, access, 0, (buffer.size,), "u1")
        return _Allocation(_aligned(array.ctypes.data), size, array.base, on_device=False)

    def _staged(
        self, queue: cl.CommandQueue, to: int, size: int, write: Callable[[int], cl.Event]
    ) -> Transfer:
        """Go by way of device memory, for what OpenCL does not do in one command."""
        stage = self.allocate(queue, size, MemoryKind.DEVICE)
        try:
            # PoCL 3.0 crashes now and then if the stage is freed by a queued command.
            needs = write(stage), self._allocations[stage]
            return Transfer(self._copy(queue, to, stage, size), needs)
        finally:
            self._forget(stage)

    def _note(self, allocation: _Allocation) -> int:
        with self._lock:
            bisect.insort(self._starts, allocation.address)
            self._allocations[allocation.address] = allocation
            self.version += 1
        return allocation.address

    def _forget(self, address: int) -> _Allocation:
        with self._lock:
            del self._starts[bisect.bisect_left(self._starts, address)]
            self.version += 1
            return self._allocations.pop(address)

    def _find(self, address: int) -> _Allocation | None:
        """The allocation that an address lies in, or just past."""
        with self._lock:
            index = bisect.bisect_right(self._starts, address)
            found = self._allocations[self._starts[index - 1]] if index else None
        return found if found and address <= found.address + found.size else None

    def _on_device(self, address: int) -> bool:
        found = self._find(address)
        return found is not None and found.on_device


class SvmHeap(Heap):
    """Addresses are real, so kernels can store and follow them."""

    def __init__(self, context: cl.Context, capabilities: int) -> None:
        super().__init__(context)
        kinds = cl.device_svm_capabilities
        self.is_coherent = bool(capabilities & kinds.FINE_GRAIN_BUFFER)
        self._on_cpu = all(device.type & cl.device_type.CPU for device in context.devices)
        self._reaches_host = self._on_cpu or bool(capabilities & kinds.FINE_GRAIN_SYSTEM)
        self._coherent_flags = cl.svm_mem_flags.SVM_FINE_GRAIN_BUFFER
        if capabilities & kinds.ATOMICS:
            self._coherent_flags |= cl.svm_mem_flags.SVM_ATOMICS

    def bind(self, kernel: int, index: int, address: int) -> None:
        if not self._reaches_host and (found := self._find(address)) and not found.on_device:
            raise _unreachable(address)
        driver.set_svm_argument(kernel, index, address)

    def declare_all(self, kernel: int) -> None:
        if self._reaches_host:
            return
        with self._lock:
            addresses = [key for key, each in self._allocations.items() if each.on_device]
        if addresses:
            driver.declare_svm(kernel, addresses)

    def _allocate(self, size: int, kind: MemoryKind) -> _Allocation:
        flags = cl.svm_mem_flags.READ_WRITE
        if self.is_coherent and (self._on_cpu or kind is not MemoryKind.DEVICE):
            flags |= self._coherent_flags
        try:
            # OpenCL promises no alignment above 128.
            owner = cl.SVMAllocation(self.context, size + _ALIGNMENT, 0, flags)
        except cl.Error as error:
            raise _out_of_memory(size, "refused") from error
        return _Allocation(_aligned(owner.svm_ptr), size, owner)

    def _copy(self, queue: cl.CommandQueue, to: int, source: int, size: int) -> cl.Event:
        ends = cl.SVM(driver.view(to, size)), cl.SVM(driver.view(source, size))
        return cl.enqueue_copy(queue, *ends, is_blocking=False)

    def _fill(self, queue: cl.CommandQueue, to: int, pattern: bytes, size: int) -> cl.Event:
        return cl.enqueue_svm_memfill(queue, cl.SVM(driver.view(to, size)), pattern)


class BufferHeap(Heap):
    """Addresses are made up, and become a buffer and an offset wherever the driver gets one."""

    def __init__(self, context: cl.Context) -> None:
        super().__init__(context)
        self._next_address = _FIRST_BUFFER_ADDRESS

    def bind(self, kernel: int, index: int, address: int) -> None:
        buffer, offset = self._locate(address)
        if address and buffer is None:
            raise _unreachable(address)
        driver.set_buffer_argument(kernel, index, buffer)
        driver.set_argument(kernel, index + 1, 8, bytes(ctypes.c_uint64(offset)))

    def _allocate(self, size: int, kind: MemoryKind) -> _Allocation:
        # An atomic on the last byte touches its whole word.
        buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, size + -size % 4)
        with self._lock:
            address = self._next_address
            self._next_address = _aligned(address + size + _ALIGNMENT)
        return _Allocation(address, size, buffer)

    def _locate(self, address: int) -> tuple[cl.Buffer | None, int]:
        found = self._find(address)
        return (found.owner, address - found.address) if found and found.on_device else (None, 0)

    def _copy(self, queue: cl.CommandQueue, to: int, source: int, size: int) -> cl.Event:
        (written, to_offset), (read, from_offset) = self._locate(to), self._locate(source)
        if written is None:
            assert read is not None
            host = driver.view(to, size)
            return cl.enqueue_copy(queue, host, read, src_offset=from_offset, is_blocking=False)
        if read is None:
            host = driver.view(source, size)
            return cl.enqueue_copy(queue, written, host, dst_offset=to_offset, is_blocking=False)
        return cl.enqueue_copy(
            queue, written, read, byte_count=size, src_offset=from_offset, dst_offset=to_offset
        )

    def _fill(self, queue: cl.CommandQueue, to: int, pattern: bytes, size: int) -> cl.Event:
        buffer, offset = self._locate(to)
        assert buffer is not None
        return cl.enqueue_fill_buffer(queue, buffer, pattern, offset, size)


def _aligned(address: int) -> int:
    return address + -address % _ALIGNMENT


def _out_of_memory(size: int, reason: str) -> HipError:
    message = f"cannot allocate {size} bytes: the OpenCL driver {reason}"
    return HipError(hipError_t.hipErrorOutOfMemory, message)


def _unreachable(address: int) -> HipError:
    return HipError(
        hipError_t.hipErrorInvalidDevicePointer,
        f"the pointer argument {address:#x} is not in device memory, and this OpenCL device "
        "lacks the capability mapped_host_memory",
    )
