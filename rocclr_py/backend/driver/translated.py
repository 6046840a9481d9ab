"""Modules whose kernels our compiler translates for the vendor's, each when it is first needed."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

import attrs

from rocclr_py.backend import host
from rocclr_py.backend.commands import Copy, MemoryKind
from rocclr_py.backend.driver.build import Builder
from rocclr_py.backend.driver.module import DriverKernel
from rocclr_py.backend.interface import ExecutionPath, Kernel, Module
from rocclr_py.compiler.code_object import CodeObject
from rocclr_py.compiler.targets.hip import DATA_NAME, KERNEL_NAME

if TYPE_CHECKING:
    from rocclr_py.backend.driver.backend import DriverBackend

_PATH = ExecutionPath("translated", "the GPU runs our compiler's code, as its vendor's built it")


class TranslatedModule(Module):
    """One block of data, and a driver's module for each kernel."""

    def __init__(
        self, backend: DriverBackend, device: int, code: CodeObject, stack_bytes: Callable[[], int]
    ) -> None:
        """``stack_bytes`` gives the limit that the program has set by then."""
        self._stack_bytes = stack_bytes
        self._backend, self._device, self._code = backend, device, code
        self._modules: list[Module] = []
        texts = (text for each in code.sources for text in (each.text, *each.headers.values()))
        is_managed = any("__managed__" in text for text in texts)
        self._kind = MemoryKind.MANAGED if is_managed else MemoryKind.DEVICE
        self._data = backend.allocate(device, max(code.data.size, 1), self._kind)
        try:
            self._write(self._data, host.relocated_image(code.data, self._data), self._kind)
        except BaseException:
            self.unload()
            raise

    def kernel(self, symbol: str) -> Kernel:
        builder = Builder(self._backend.compiler(self._device), self._code.target)
        built = builder.translate(self._code, symbol, self._stack_bytes())
        module = self._backend.load(self._device, built)
        self._modules.append(module)
        self._write(module.variable(DATA_NAME), self._data.to_bytes(8, "little"), MemoryKind.DEVICE)
        kernel = module.kernel(KERNEL_NAME)
        assert isinstance(kernel, DriverKernel)
        kernel.execution_path = _PATH
        kernel.signature = attrs.evolve(
            self._code.kernels[symbol],
            static_shared_bytes=kernel.signature.static_shared_bytes,
            local_bytes=kernel.signature.local_bytes,
        )
        return kernel

    def variable(self, symbol: str) -> int:
        return self._data + self._code.variables[symbol].offset

    def unload(self) -> None:
        for module in self._modules:
            module.unload()
        self._backend.free(self._device, self._data, self._kind)

    def _write(self, address: int, content: bytes, kind: MemoryKind) -> None:
        source = self._backend.driver.address(content)
        with contextlib.closing(self._backend.create_queue(self._device, 0)) as queue:
            queue.copy(Copy(address, source, len(content), kind, MemoryKind.PAGEABLE))
            queue.record(timed=False).wait()
