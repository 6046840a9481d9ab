"""The public kit for a plugin that adds a library to HIP, as `rocclr_py_hipblas` does.

Name a package in the entry point group ``rocclr_py.libraries``, and build a `Library` in it.
``rocclr sdk`` then makes ``libNAME.so``, and `python_module` makes the package hip-python's module.
Each function makes a `HostWork`, calls `require` for each range of memory, and then `enqueue`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rocclr_py import spec
from rocclr_py.backend import MemoryKind
from rocclr_py.calls import host_memory, table
from rocclr_py.calls.handles import Handles, device_of, queue_of
from rocclr_py.calls.host_memory import lasting_text, on_host
from rocclr_py.calls.libraries import Library
from rocclr_py.calls.status import Refusal, UnknownMember
from rocclr_py.core.memory.memory_map import Memory
from rocclr_py.core.memory.pageable import is_readable, is_writable
from rocclr_py.core.queues.work import Declare, LibraryCall
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.status import hipError_t

__all__ = [
    "Declare",
    "Handles",
    "HostWork",
    "Library",
    "Refusal",
    "UnknownMember",
    "hip_call",
    "host_threads",
    "lasting_text",
    "on_host",
    "python_module",
    "writable_on_host",
]

_DLPACK_CPU = 1


def python_module(library: Library, namespace: dict[str, Any]) -> dict[str, Any]:
    """Return the functions that make the module with these globals hip-python's for a library."""

    def public_names() -> list[str]:
        return [*spec.declarations(library=library.name), "has_symbol"]

    def __getattr__(name: str) -> object:
        from rocclr_py.hip import _names

        if name == "__all__":
            return public_names()
        return namespace.setdefault(name, _names.value_of(library.name, name))

    def has_symbol(name: str | bytes) -> bool:
        return (name if isinstance(name, str) else name.decode()) in library.calls

    return {"__getattr__": __getattr__, "__dir__": public_names, "has_symbol": has_symbol}


def hip_call(name: str) -> Callable[..., Any]:
    """Return one of HIP's own functions, with the conventions of a library's."""
    call = table.implementation(name)
    if call is None:
        raise KeyError(f"rocclr_py has no function named {name!r}")
    return call


def writable_on_host(address: int, size: int) -> int:
    """Like `on_host`, for an output."""
    start, owner = on_host(address, size), getattr(address, "owner", None)
    if isinstance(owner, np.ndarray):
        is_immutable = not owner.flags.writeable
    else:
        is_immutable = isinstance(owner, memoryview) and owner.readonly
    if is_immutable or not is_writable(start, size):
        raise HipError(hipError_t.hipErrorInvalidValue, f"the output at {start:#x} is read-only")
    return start


def host_threads() -> int:
    """Return how many of the host's threads make the current device. Raise if it is no CPU."""
    device = device_of()
    if (device.info.dlpack_device or [0])[0] != _DLPACK_CPU:
        raise Refusal(
            hipError_t.hipErrorNotSupported,
            f"this library computes on the host, which cannot reach the memory of the "
            f"{device.runtime.backend.name} backend; set ROCCLR_BACKEND=cpu",
        )
    return device.info.compute_units


class HostWork:
    """One call's computation, which the host does on device memory, in a stream's order."""

    def __init__(self, name: str, stream: int) -> None:
        self.name = name
        self._queue = queue_of(stream)
        self._queue.check()
        self._find = self._queue.device.runtime.find
        self._memories: list[Memory] = []

    def is_device_memory(self, address: int) -> bool:
        """Say whether a program's host code would be unable to use an address."""
        return (memory := self._find(address)) is not None and memory.kind is MemoryKind.DEVICE

    def require(self, what: str, address: int, size: int, writes: bool) -> None:
        """Refuse the call unless a kernel could use a range. A graph then depends on it."""
        try:
            if (memory := self._find(address)) is None:
                raise _not_allocated(what, address)
            memory.check_range(address, size, what, writes)
            host_memory.within_buffer(address, size)
        except HipError as error:
            raise Refusal(error.code, error.message) from None
        self._memories.append(memory)

    def require_while_running(self, what: str, address: int, size: int, writes: bool) -> None:
        """Fault unless a range is usable, for an address that was itself in device memory."""
        memory = self._find(address)
        try:
            # By now the program may have freed it in stream order, and a pool lent it again.
            if memory is not None and memory.pool is None:
                memory.check_range(address, size, what, writes)
            elif not is_readable(address, size):
                raise _not_allocated(what, address)
        except HipError as error:
            message = f"{self.name}: {error.message}"
            raise KernelFault(hipError_t.hipErrorIllegalAddress, message) from None

    def enqueue(self, function: Callable[[Declare], None]) -> None:
        """Queue or capture a function. It declares its accesses to its argument, then makes them.

        A graph may call it many times, and from any thread.
        """
        call = LibraryCall(self.name, function, self._queue.device, tuple(self._memories))
        self._queue.launch_host_function(call)

    def wait(self) -> None:
        self._queue.synchronize()


def _not_allocated(what: str, address: int) -> HipError:
    problem = f"{what}, at {address:#x}, is not in a live allocation that the device can reach"
    return HipError(hipError_t.hipErrorInvalidValue, problem if address else f"{what} is null")
