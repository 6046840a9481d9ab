"""Loaded code objects, their kernels, and the driver's program for each block shape."""

from __future__ import annotations

import ctypes
import functools
import math
import threading

import pyopencl as cl

from rocclr_py.backend import (
    CodeObject,
    Dim3,
    ExecutionPath,
    HipError,
    Kernel,
    Launch,
    MemoryKind,
    Module,
    Signature,
    hipError_t,
)
from rocclr_py.backend.host import relocated_image
from rocclr_py.backend.opencl import KERNEL_NAME, translate_kernel
from rocclr_py_opencl import driver
from rocclr_py_opencl.block_pool import BlockPool
from rocclr_py_opencl.building import build_program
from rocclr_py_opencl.device import Device
from rocclr_py_opencl.driver import checked
from rocclr_py_opencl.reports import Report


class OpenCLModule(Module):
    """A code object with its data in device memory."""

    @checked
    def __init__(self, device: Device, code: CodeObject) -> None:
        self.device = device
        self.code = code
        self.data = 0
        if size := code.data.size:
            self.data = device.heap.allocate(device.transfer_queue, size, MemoryKind.DEVICE)
            image = relocated_image(code.data, self.data)
            address = ctypes.cast(ctypes.c_char_p(image), ctypes.c_void_p).value or 0
            device.heap.copy(device.transfer_queue, self.data, address, size).event.wait()

    def kernel(self, symbol: str) -> Kernel:
        return OpenCLKernel(self.code.kernels[symbol], self)

    def variable(self, symbol: str) -> int:
        return self.data + self.code.variables[symbol].offset

    def unload(self) -> None:
        if self.data:
            self.device.heap.free(self.data)


class OpenCLKernel(Kernel):
    """A kernel, built for each block shape when that is first used."""

    def __init__(self, signature: Signature, module: OpenCLModule) -> None:
        super().__init__(signature)
        self.programs: dict[Dim3, Program] = {}
        self._module = module
        self._lock = threading.Lock()

    @checked
    def prepare(self, block: Dim3) -> None:
        with self._lock:
            if block not in self.programs:
                self.programs[block] = Program(self._module, self.signature, block)

    def path(self, block: Dim3) -> ExecutionPath:
        self.prepare(block)
        source = self.programs[block].source
        return ExecutionPath(source.path, source.reason)


class Program:
    """A kernel for one block shape. It holds its arguments, so one thread at a time launches it."""

    def __init__(self, module: OpenCLModule, signature: Signature, block: Dim3) -> None:
        device = module.device
        self.module = module
        self.name = signature.name
        self.prints = signature.prints
        self.source = translate_kernel(module.code, signature.symbol, block, device.features)
        self.reports = any(each.role == "report" for each in self.source.parameters)
        self._has_dynamic = any(each.role == "shared" for each in self.source.parameters)
        self._heap = device.heap
        self._local_bytes = signature.static_shared_bytes + self.source.exchange_bytes
        self._local_limit = device.handle.local_mem_size
        self._check_local_memory(0)
        # On a CPU an overrun is reported when the kernel ends, so until then it must do no harm.
        spare = min(
            device.info.shared_bytes_per_block, (self._local_limit - self._local_bytes) // 2
        )
        self._least_dynamic_bytes = max(spare * device.features.cpu, 1)
        self._kernel = cl.Kernel(build_program(device, self.source.text, self.name), KERNEL_NAME)
        self._handle = self._kernel.int_ptr
        self._lock = threading.Lock()
        #: The inputs from which the current arguments were set.
        self._current_inputs: object = None
        self._argument_copy: cl.Buffer | None = None

    def launch(
        self, queue: cl.CommandQueue, command: Launch, report: Report | None, pool: BlockPool
    ) -> None:
        if slot_bytes := self.source.slot_bytes:
            run_round = functools.partial(self._enqueue, command, report)
            slot_bytes += max(command.shared_bytes, self._least_dynamic_bytes) * self._has_dynamic
            pool.run(math.prod(command.grid), slot_bytes, run_round)
        else:
            self._enqueue(command, report, queue)

    def _enqueue(
        self,
        command: Launch,
        report: Report | None,
        queue: cl.CommandQueue,
        pool: cl.Buffer | None = None,
        pool_shape: bytes = b"",
    ) -> None:
        (x, y, z), block = command.grid, command.block
        wanted = command.arguments, command.shared_bytes, self._heap.version
        with self._lock:
            if report or pool_shape or wanted != self._current_inputs:
                self._current_inputs = None
                self._set_arguments(command, report, pool, pool_shape)
                self._current_inputs = wanted
            threads = x * block[0], y * block[1], z * block[2]
            cl.enqueue_nd_range_kernel(queue, self._kernel, threads, block)

    def _set_arguments(
        self, command: Launch, report: Report | None, pool: cl.Buffer | None, pool_shape: bytes
    ) -> None:
        kernel, heap, arguments, index = self._handle, self._heap, command.arguments, 0
        for parameter in self.source.parameters:
            role = parameter.role
            content = arguments[parameter.offset : parameter.offset + parameter.size]
            if role == "import":
                content = self.module.code.data.bytes_at(parameter.offset)[: parameter.size]
            if role == "value":
                driver.set_argument(kernel, index, parameter.size, content)
            elif role in ("pointer", "import", "data"):
                address = self.module.data if role == "data" else int.from_bytes(content, "little")
                heap.bind(kernel, index, address)
                index += 1
            elif role == "shared":
                self._check_local_memory(command.shared_bytes)
                size = max(command.shared_bytes, self._least_dynamic_bytes)
                driver.set_argument(kernel, index, size, None)
                index += 1
                driver.set_argument(kernel, index, 4, command.shared_bytes.to_bytes(4, "little"))
            elif role == "arguments":
                flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
                self._argument_copy = cl.Buffer(heap.context, flags, hostbuf=arguments)
                driver.set_buffer_argument(kernel, index, self._argument_copy)
            elif role == "pool":
                driver.set_buffer_argument(kernel, index, pool)
                index += 1
                driver.set_argument(kernel, index, len(pool_shape), pool_shape)
            elif report and role == "report":
                driver.set_buffer_argument(kernel, index, report.buffer)
            elif report:
                driver.set_argument(kernel, index, 4, report.number_of(self).to_bytes(4, "little"))
            index += 1
        if self.source.follows_pointers:
            heap.declare_all(kernel)

    def _check_local_memory(self, dynamic_bytes: int) -> None:
        """The core's own check does not count the memory of warp operations."""
        if (needed := self._local_bytes + dynamic_bytes) > self._local_limit:
            raise HipError(
                hipError_t.hipErrorLaunchOutOfResources,
                f"kernel {self.name} needs {needed} bytes of shared memory, of which its warp "
                f"operations take {self.source.exchange_bytes}; the device has {self._local_limit}",
            )
