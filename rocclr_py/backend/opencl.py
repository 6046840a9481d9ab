"""The translator to OpenCL C, for backends whose drivers compile that.

It is apart from `rocclr_py.backend` because importing it loads the compiler.
"""

from rocclr_py.backend.loader_lock import share_loader_lock, without_loader_lock
from rocclr_py.compiler.targets.opencl import (
    KERNEL_NAME,
    Features,
    KernelParameter,
    KernelSource,
    translate_kernel,
)

__all__ = [
    "KERNEL_NAME",
    "Features",
    "KernelParameter",
    "KernelSource",
    "share_loader_lock",
    "translate_kernel",
    "without_loader_lock",
]
