"""Modules and kernels that a driver has loaded."""

from __future__ import annotations

import functools
import struct

import attrs

from rocclr_py.backend.driver.api import Driver
from rocclr_py.backend.interface import ExecutionPath, Kernel, Module
from rocclr_py.compiler.code_object import CodeObject, Dim3, Signature


class DriverKernel(Kernel):
    execution_path = ExecutionPath(
        "native", "the GPU runs the code that its vendor's compiler made"
    )

    def __init__(self, driver: Driver, device: int, function: int, signature: Signature) -> None:
        self._driver = driver
        self._device = device
        self.function = function
        attribute = functools.partial(driver.function_attribute, device, function)
        shared, local = attribute("SHARED_SIZE_BYTES"), attribute("LOCAL_SIZE_BYTES")
        super().__init__(attrs.evolve(signature, static_shared_bytes=shared, local_bytes=local))
        #: The layout of the arguments, as the driver sees it.
        self.argument_bytes = signature.argument_bytes
        self.offsets = [parameter.offset for parameter in signature.parameters]
        #: Writes a size, and then the arguments, into a buffer.
        self.write_sized = struct.Struct(f"N{signature.argument_bytes}s").pack_into
        self.max_threads_per_block = attribute("MAX_THREADS_PER_BLOCK")
        self.registers = attribute("NUM_REGS")
        #: The dynamic shared memory that a launch may have without `allow_shared_bytes`.
        self.shared_bytes_allowed = attribute("MAX_DYNAMIC_SHARED_SIZE_BYTES")

    def allow_shared_bytes(self) -> None:
        """Raise the kernel's limit to the device's, so that no thread can lower another's."""
        self.shared_bytes_allowed = self._driver.allow_shared_bytes(self._device, self.function)

    def path(self, block: Dim3) -> ExecutionPath:
        return self.execution_path

    def resident_blocks(self, threads: int, shared_bytes: int) -> int:
        if shared_bytes > self.shared_bytes_allowed:
            self.allow_shared_bytes()
        arguments = (self.function, threads, shared_bytes)
        return int(
            self._driver.get(
                self._device, "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", *arguments
            )
        )


class DriverModule(Module):
    def __init__(self, driver: Driver, device: int, code: CodeObject) -> None:
        self._driver = driver
        self._device = device
        # HIP may read the image again until the module is unloaded, so the code is kept.
        self._code = code
        self._handle = driver.get(device, "hipModuleLoadData", driver.address(code.native))

    def kernel(self, symbol: str) -> Kernel:
        name = self._native_name(symbol)
        function = self._driver.get(self._device, "hipModuleGetFunction", self._handle, name)
        return DriverKernel(self._driver, self._device, function, self._code.kernels[symbol])

    def variable(self, symbol: str) -> int:
        arguments = (self._driver.ffi.new("size_t *"), self._handle, self._native_name(symbol))
        return int(self._driver.get(self._device, "hipModuleGetGlobal", *arguments))

    def unload(self) -> None:
        self._driver.release(self._device, "hipModuleUnload", self._handle)

    def _native_name(self, symbol: str) -> bytes:
        return self._code.native_symbols.get(symbol, symbol).encode()
