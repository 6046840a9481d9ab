"""Loaded code objects and their kernels."""

from __future__ import annotations

import math
import threading
from pathlib import Path
from typing import Any

from rocclr_py.backend import CodeObject, DataImage, Dim3, ExecutionPath, Kernel, Module, Signature
from rocclr_py.backend.host import Dialect, HostKernel, build_kernel, write_image
from rocclr_py_cpu import native
from rocclr_py_cpu.memory import Heap

#: Each block shape costs a build, so further ones share one. A search for the best shape tries
#: whole warps, so more of those get their own.
_SPECIALISED_SHAPES = 4
_SPECIALISED_WHOLE_SHAPES = 16
#: A cooperative launch takes a thread for each block, so only threads limit its size.
_RESIDENT_BLOCKS = 512


class CpuModule(Module):
    """A code object with its data in device memory."""

    def __init__(
        self, code: CodeObject, image: DataImage, heap: Heap, dialect: Dialect, compute_units: int
    ) -> None:
        self.code = code
        self.dialect = dialect
        self.compute_units = compute_units
        self._libraries: list[native.Library] = []
        self._heap = heap
        self._kernels: dict[str, CpuKernel] = {}
        self.data = heap.allocate_zeroed(image.size) if image.size else 0
        ffi = native.device().ffi
        write_image(image, self.data, ffi.buffer(ffi.cast("char *", self.data), image.size))

    def kernel(self, symbol: str) -> Kernel:
        # The module keeps its kernels, since queued packets point into them.
        return self._kernels.setdefault(symbol, self._new_kernel(self.code.kernels[symbol]))

    def _new_kernel(self, signature: Signature) -> CpuKernel:
        return CpuKernel(signature, self)

    def variable(self, symbol: str) -> int:
        return self.data + self.code.variables[symbol].offset

    def open_kernel(self, path: Path) -> Any:
        """The entry point of a kernel's library, which stays loaded as long as the module."""
        library = native.Library(path)
        self._libraries.append(library)
        return library.find("rc_kernel")

    def unload(self) -> None:
        self._kernels.clear()
        while self._libraries:
            self._libraries.pop().close()
        if self.data:
            self._heap.free(self.data)


class CpuKernel(Kernel):
    """A kernel, built for each block shape when that is first used."""

    def __init__(self, signature: Signature, module: CpuModule) -> None:
        super().__init__(signature)
        #: The native program for each prepared shape.
        self.handles: dict[Dim3, Any] = {}
        self._module = module
        self._lock = threading.Lock()
        self._programs: dict[Dim3, tuple[native.Program, ExecutionPath]] = {}

    def prepare(self, block: Dim3) -> None:
        if block in self.handles:
            return
        with self._lock:
            if block not in self.handles:
                self._programs[block] = self._build(block)
                self.handles[block] = self._programs[block][0].handle

    def path(self, block: Dim3) -> ExecutionPath:
        self.prepare(block)
        return self._programs[block][1]

    def resident_blocks(self, threads: int, shared_bytes: int) -> int | None:
        if not self.signature.syncs_grid:
            return None
        return math.ceil(_RESIDENT_BLOCKS / self._module.compute_units)

    def _build(self, block: Dim3) -> tuple[native.Program, ExecutionPath]:
        module, signature = self._module, self.signature
        most = _SPECIALISED_SHAPES if math.prod(block) % 32 else _SPECIALISED_WHOLE_SHAPES
        x, y, z = block if len(self.handles) < most else (int(size == 1) for size in block)
        built = build_kernel(
            module.code, signature.symbol, (x, y, z), module.dialect, shared_margins=True
        )
        function = module.open_kernel(built.library)
        program = self._program(function, signature.argument_bytes, block, built)
        return program, ExecutionPath(built.dialect, built.reason)

    def _program(
        self, function: Any, argument_bytes: int, block: Dim3, built: HostKernel
    ) -> native.Program:
        name = f"kernel {self.signature.name}"
        return native.Program(function, name, argument_bytes, block, self._module.data, built)
