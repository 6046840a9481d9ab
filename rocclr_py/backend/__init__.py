"""The public interface for backends. A backend imports nothing else of this package."""

from rocclr_py.backend.commands import Command, Copy, Fill, Launch, MemoryKind, PitchedCopy
from rocclr_py.backend.hooks import hookimpl
from rocclr_py.backend.interface import (
    INTERFACE_VERSION,
    AsyncQueue,
    Backend,
    BackendUnavailable,
    Capability,
    DeviceInfo,
    ExecutionPath,
    Fence,
    Kernel,
    Module,
    Queue,
    Replay,
    unsupported,
)
from rocclr_py.compiler.code_object import CodeObject, Dim3, Signature, Source, Target
from rocclr_py.errors import CompileError, HipError, KernelFault
from rocclr_py.status import hipError_t

__all__ = [
    "INTERFACE_VERSION",
    "AsyncQueue",
    "Backend",
    "BackendUnavailable",
    "Capability",
    "CodeObject",
    "Command",
    "CompileError",
    "Copy",
    "DeviceInfo",
    "Dim3",
    "ExecutionPath",
    "Fence",
    "Fill",
    "HipError",
    "Kernel",
    "KernelFault",
    "Launch",
    "MemoryKind",
    "Module",
    "PitchedCopy",
    "Queue",
    "Replay",
    "Signature",
    "Source",
    "Target",
    "hipError_t",
    "hookimpl",
    "unsupported",
]
