"""What backends over HIP's and CUDA's drivers share, the two being near twins.

A backend gives the names of its driver's functions in a `Driver`, and those of its run-time
compiler in a `RuntimeCompiler`. `DriverBackend` does the rest.
"""

from rocclr_py.backend.driver.api import Driver
from rocclr_py.backend.driver.backend import DriverBackend
from rocclr_py.backend.driver.binary import Binary, Elf, NativeKernel, has_prefix, read_memory
from rocclr_py.backend.driver.compiler import RuntimeCompiler, Unit
from rocclr_py.backend.driver.library import Library

__all__ = [
    "Binary",
    "Driver",
    "DriverBackend",
    "Elf",
    "Library",
    "NativeKernel",
    "RuntimeCompiler",
    "Unit",
    "has_prefix",
    "read_memory",
]
