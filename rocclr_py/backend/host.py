"""Help for backends that build code, run kernels on the host, or print for them.

It is apart from `rocclr_py.backend` because importing it loads the compiler.
"""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from rocclr_py.backend.output import write_output
from rocclr_py.backend.printf import format_printf, format_records
from rocclr_py.backend.quick_call import quick_call
from rocclr_py.compiler import cache, toolchain
from rocclr_py.compiler.architectures import Architecture, emulated_architecture
from rocclr_py.compiler.code_object import CodeObject, DataImage, Dim3
from rocclr_py.compiler.memory_rules import MEMORY_RULES, MemoryRules, rules_of
from rocclr_py.compiler.targets import cpu
from rocclr_py.compiler.targets.cpu import HostKernel
from rocclr_py.compiler.toolchain import host_features, host_fingerprint, shared_library
from rocclr_py.files import write_whole

__all__ = [
    "KERNEL_ABI",
    "MEMORY_RULES",
    "RUN_STARTED_VARIABLE",
    "Architecture",
    "Dialect",
    "HostKernel",
    "MemoryRules",
    "build_kernel",
    "cache_key",
    "cache_load",
    "cache_store",
    "emulated_architecture",
    "format_printf",
    "format_records",
    "host_features",
    "host_fingerprint",
    "quick_call",
    "relocated_image",
    "rules_of",
    "shared_library",
    "write_image",
    "write_output",
    "write_whole",
]

#: The kernel cache, for a backend's own builds. An entry's name is a key and any suffix.
cache_key, cache_load, cache_store = cache.key, cache.load, cache.store

#: `rocclr run` and the pytest plugin set this to the `time.time` at which they started, so that all
#: their processes can add to one report.
RUN_STARTED_VARIABLE = "_ROCCLR_RUN_STARTED"

Dialect = Literal["auto", "vector", "scalar"]

#: The C header that says how to call a kernel from `build_kernel`.
KERNEL_ABI = Path(toolchain.__file__).parent / "targets" / "cpu" / "include" / "kernel_abi.h"


def build_kernel(
    code: CodeObject,
    symbol: str,
    block: Dim3 | None,
    dialect: Dialect = "auto",
    *,
    shared_margins: bool = False,
) -> HostKernel:
    """Build a kernel into a cached library, for one block shape or, with None, for any.

    A size of 0 leaves that axis to the launch.

    The result has ``library``, ``dialect`` and ``reason``. Its ``scratch_bytes(block)`` is how
    much scratch memory each host thread must give the kernel. Its shared memory must hold the
    static bytes and then, from the next multiple of 64, the launch's dynamic bytes.
    ``shared_margins`` promises 256 spare bytes on each side of it, which makes some kernels faster.
    """
    return cpu.build_kernel(code, symbol, block, dialect, shared_margins)


def write_image(data: DataImage, address: int, memory: memoryview | bytearray) -> None:
    """Write a module's data into zeroed memory, which kernels see at ``address``."""
    for offset, content in data.contents:
        memory[offset : offset + len(content)] = content
    for offset in data.relocations:
        pointer = int.from_bytes(memory[offset : offset + 8], "little") + address
        memory[offset : offset + 8] = (pointer % 2**64).to_bytes(8, "little")


def relocated_image(data: DataImage, address: int) -> bytes:
    """A module's data, as it must be at ``address``."""
    image = bytearray(data.size)
    write_image(data, address, image)
    return bytes(image)
