"""A kernel: its launches, attributes and occupancy."""

from __future__ import annotations

import weakref
from math import prod
from typing import TYPE_CHECKING, Any

from rocclr_py.backend import Capability, Dim3, ExecutionPath, Kernel, Launch, Signature
from rocclr_py.core.graphs.node_params import KernelSpec
from rocclr_py.core.memory.memory_map import Origin
from rocclr_py.core.validation import check_sizes, invalid
from rocclr_py.errors import HipError
from rocclr_py.spec.enums import hipFunction_attribute as Attribute
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.modules.loader import Module
    from rocclr_py.core.queues.event import Event
    from rocclr_py.core.queues.queue import HostQueue

_REMEMBERED_SHAPES = 1024
_NO_LAUNCH: tuple[Any, ...] = (None,) * 6
_new = object.__new__


class Function:
    def __init__(self, module: Module, signature: Signature) -> None:
        self.module = module
        self.signature = signature
        self.alive = True
        #: What the front ends work out once for each kernel.
        self.attachments: dict[Any, Any] = {}
        #: The launches that passed their checks: (device, grid, block, shared, argument bytes).
        self._checked: dict[tuple[Device, Dim3, Dim3, int, int], Kernel] = {}
        self._last = _NO_LAUNCH
        self._preferences: dict[int, int] = {}
        self._is_vendors = not module.code.sources

    def forget(self, device: Device) -> None:
        """The module is gone from a device."""
        if device is self.module.device:
            self.alive = False
        self._checked.clear()
        self._last = _NO_LAUNCH

    def launch(
        self,
        queue: HostQueue,
        grid: Dim3,
        block: Dim3,
        shared_bytes: int,
        arguments: bytes,
        keep: object = None,
    ) -> None:
        # Comparing with the last launch costs half as much as hashing its shape.
        device, last_grid, last_block, last_shared_bytes, size, kernel = self._last
        if not (
            device is queue.device
            and grid == last_grid
            and block == last_block
            and shared_bytes == last_shared_bytes
            and size == len(arguments)
        ):
            kernel = self._change_shape(queue, grid, block, shared_bytes, len(arguments))
        if self._is_vendors:
            self._refuse_textures(arguments)
        # Calling the class would take half as long again.
        command = _new(Launch)
        command.kernel, command.grid, command.block = kernel, grid, block
        command.shared_bytes, command.arguments = shared_bytes, arguments
        command.cooperative = False
        queue.enqueue(command, keep, self)

    def _refuse_textures(self, arguments: bytes) -> None:
        """A vendor's binary would take our descriptor for its hardware's."""
        if objects := self.module.device.runtime.attachments.get(Origin.TEXTURE):
            words = memoryview(arguments)[: len(arguments) // 8 * 8].cast("Q")
            if not objects.isdisjoint(words):
                raise HipError(
                    hipError_t.hipErrorNotSupported,
                    f"{self.signature.name} is in a vendor's binary, so it cannot take a texture "
                    "or surface object; compile it from source",
                )

    def _change_shape(
        self, queue: HostQueue, grid: Dim3, block: Dim3, shared_bytes: int, argument_bytes: int
    ) -> Kernel:
        shape = queue.device, grid, block, shared_bytes, argument_bytes
        if (kernel := self._checked.get(shape)) is None:
            queue.check()
            kernel = self._check(*shape)
        self._last = *shape, kernel
        if not self._checked:  # Another thread has just unloaded it.
            self._last = _NO_LAUNCH
        return kernel

    def launch_with(
        self,
        queue: HostQueue,
        grid: Dim3,
        block: Dim3,
        shared_bytes: int,
        arguments: bytes,
        *,
        cooperative: bool = False,
        start: Event | None = None,
        stop: Event | None = None,
        in_threads: bool = False,
        keep: object = None,
    ) -> None:
        queue.check()
        # A block that is too large is refused, however few the threads.
        if in_threads and prod(block) <= queue.device.info.max_threads_per_block:
            grid, block = _in_blocks(grid, block)
        spec = KernelSpec(self, grid, block, shared_bytes, arguments, cooperative)
        command = self.plan(queue.device, spec)
        for event in (start, stop):
            if event is not None:
                event.check_stream(queue)
        if queue.capture is not None or (start is None and stop is None):
            if start is not None:
                start.record(queue)
            queue.enqueue(command, keep, None if cooperative else spec)
            if stop is not None:
                stop.record(queue)
            return
        # One unit, so that no other thread's work comes between the two times (EVENT-4).
        first, before = start.prepare_record(queue) if start else (None, [])
        last, after = stop.prepare_record(queue) if stop else (None, [])
        queue.submit([*before, command, *after])
        for event, marker in ((start, first), (stop, last)):
            if event is not None and marker is not None:
                event.set_record(marker)

    def plan(self, device: Device, spec: KernelSpec) -> Launch:
        grid, block, shared_bytes = spec.grid, spec.block, spec.shared_bytes
        shape = device, grid, block, shared_bytes, len(spec.arguments)
        kernel = self._checked.get(shape) or self._check(*shape)
        if self._is_vendors:
            self._refuse_textures(spec.arguments)
        if spec.cooperative:
            self._check_cooperative(device, prod(grid), prod(block), shared_bytes)
        return Launch(kernel, grid, block, shared_bytes, spec.arguments, spec.cooperative)

    def describe(self, launch: Launch) -> KernelSpec:
        return KernelSpec(self, launch.grid, launch.block, launch.shared_bytes, launch.arguments)

    def _check(
        self, device: Device, grid: Dim3, block: Dim3, shared_bytes: int, argument_bytes: int
    ) -> Kernel:
        instance = self.module.on(device)
        kernel = instance.kernel(self.signature.symbol)
        signature, info = kernel.signature, device.info
        name = signature.name
        if min(*grid, *block) < 1:
            raise invalid(f"{name}: grid {grid} and block {block} must be at least 1 throughout")
        if not 0 <= shared_bytes <= info.shared_bytes_per_block - signature.static_shared_bytes:
            raise invalid(
                f"{name}: {shared_bytes} bytes of dynamic and {signature.static_shared_bytes} of "
                f"static shared memory do not fit in {info.shared_bytes_per_block}"
            )
        if argument_bytes < signature.argument_bytes:
            raise invalid(
                f"{name} takes {signature.argument_bytes} bytes of arguments, not {argument_bytes}"
            )
        threads = prod(block)
        problem = None
        if threads > info.max_threads_per_block:
            problem = f"block {block} is above the limit of {info.max_threads_per_block} threads"
        elif _exceeds(block, info.max_block):
            problem = f"block {block} is above the limit, {info.max_block}"
        elif _exceeds(grid, info.max_grid):
            problem = f"grid {grid} is above the limit, {info.max_grid}"
        elif grid[0] * block[0] >= 2**32:
            problem = f"{grid[0]} blocks of {block[0]} threads make 2**32 or more along x"
        if problem is not None:
            raise HipError(hipError_t.hipErrorInvalidConfiguration, f"{name}: {problem}")
        if threads > kernel.max_threads_per_block:
            raise HipError(
                hipError_t.hipErrorLaunchFailure,
                f"{name} was compiled for at most {kernel.max_threads_per_block} threads in a "
                f"block, not {threads}",
            )
        kernel.prepare(block)
        if len(self._checked) >= _REMEMBERED_SHAPES:
            self._checked.clear()
        self._checked[device, grid, block, shared_bytes, argument_bytes] = kernel
        instance.functions[signature.symbol] = weakref.ref(self)
        if not instance.alive:  # Another thread unloaded it while the kernel was being built.
            self._checked.clear()
            self.module.check()
        return kernel

    def _check_cooperative(
        self, device: Device, blocks: int, threads: int, shared_bytes: int
    ) -> None:
        if Capability.COOPERATIVE_LAUNCH not in device.info.capabilities:
            raise HipError(
                hipError_t.hipErrorLaunchFailure,
                f"{device.info.name} lacks the capability '{Capability.COOPERATIVE_LAUNCH}'",
            )
        most = self._resident(device, threads, shared_bytes) * device.info.compute_units
        if blocks > most:
            raise HipError(
                hipError_t.hipErrorCooperativeLaunchTooLarge,
                f"{self.signature.name}: only {most} blocks of {threads} threads can run at once, "
                f"not {blocks}",
            )

    def _kernel(self, device: Device) -> Kernel:
        return self.module.on(device).kernel(self.signature.symbol)

    def path(self, block: Dim3) -> ExecutionPath:
        """Refuses a block as a launch would."""
        shape = (1, 1, 1), block, 0, self.signature.argument_bytes
        return self._check(self.module.device, *shape).path(block)

    def attribute(self, attribute: int) -> int:
        device = self.module.device
        kernel = self._kernel(device)
        static = self.signature.static_shared_bytes
        room = device.info.shared_bytes_per_block - static
        values: dict[int, int] = {
            Attribute.HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: _most_threads(kernel, device),
            Attribute.HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: static,
            Attribute.HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: 0,
            Attribute.HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: self.signature.local_bytes,
            Attribute.HIP_FUNC_ATTRIBUTE_NUM_REGS: kernel.registers,
            Attribute.HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA: 0,
            Attribute.HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: room,
            Attribute.HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: 0,
        } | self._preferences
        if attribute not in values:
            raise invalid(f"{attribute} is not an attribute of a kernel")
        return values[attribute]

    def set_attribute(self, attribute: int, value: int) -> None:
        """Both are hints, as on AMD's devices: no launch depends on them."""
        self.module.check()
        room = self.module.device.info.shared_bytes_per_block - self.signature.static_shared_bytes
        ranges: dict[int, tuple[int, int]] = {
            Attribute.HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: (0, room),
            Attribute.HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: (-1, 100),
        }
        if attribute not in ranges:
            raise invalid(f"attribute {attribute} of a kernel cannot be set")
        least, most = ranges[attribute]
        if not least <= value <= most:
            raise invalid(f"attribute {attribute} goes from {least} to {most}, not to {value}")
        self._preferences[attribute] = value

    def _resident(self, device: Device, threads: int, shared_bytes: int) -> int:
        kernel, info = self._kernel(device), device.info
        shared = shared_bytes + kernel.signature.static_shared_bytes
        if threads > _most_threads(kernel, device) or shared > info.shared_bytes_per_block:
            return 0
        if (blocks := kernel.resident_blocks(threads, shared_bytes)) is not None:
            return blocks
        by_threads = info.max_threads_per_unit // (-(-threads // info.warp_size) * info.warp_size)
        return max(1, min(by_threads, info.shared_bytes_per_block // max(shared, 1)))

    def active_blocks(self, block_size: int, shared_bytes: int = 0) -> int:
        """How many blocks one compute unit holds at once."""
        check_sizes(shared_bytes=shared_bytes)
        if block_size < 1:
            raise invalid(f"a block cannot have {block_size} threads")
        return self._resident(self.module.device, block_size, shared_bytes)

    def best_block_size(self, shared_bytes: int = 0, limit: int = 0) -> tuple[int, int]:
        """The grid and block that keep the most threads resident; of equals, the largest block."""
        check_sizes(shared_bytes=shared_bytes, limit=limit)
        device = self.module.device
        most = _most_threads(self._kernel(device), device)
        most = min(most, limit or most)
        warp = device.info.warp_size
        sizes = range(most // warp * warp, 0, -warp) or [most]
        block = max(sizes, key=lambda size: size * self._resident(device, size, shared_bytes))
        return self._resident(device, block, shared_bytes) * device.info.compute_units, block


def _most_threads(kernel: Kernel, device: Device) -> int:
    return min(kernel.max_threads_per_block, device.info.max_threads_per_block)


def _exceeds(shape: Dim3, limit: Dim3) -> bool:
    return any(size > most for size, most in zip(shape, limit, strict=True))


def _in_blocks(threads: Dim3, block: Dim3) -> tuple[Dim3, Dim3]:
    """Kernels are compiled for whole blocks, so only a lone block can be cut short."""
    if min(*threads, *block) < 1:
        return threads, block
    x, y, z = (min(pair) for pair in zip(threads, block, strict=True))
    if threads[0] % x or threads[1] % y or threads[2] % z:
        raise invalid(f"{threads} threads are not a whole number of blocks of {block}")
    return (threads[0] // x, threads[1] // y, threads[2] // z), (x, y, z)
