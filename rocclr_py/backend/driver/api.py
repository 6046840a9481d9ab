"""The functions that both drivers have, and the one place where their status is checked."""

from __future__ import annotations

import abc
import os
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

from rocclr_py.backend.commands import Copy, PitchedCopy
from rocclr_py.backend.driver.library import Library
from rocclr_py.backend.interface import BackendUnavailable
from rocclr_py.errors import HipError, KernelFault
from rocclr_py.status import hipError_t

#: The device number of the host, in hints on managed memory.
HOST = -1

_LAUNCH = "handle" + ", unsigned" * 7 + ", handle, void **"
PROTOTYPES = {
    "init": "unsigned",
    "device_count": "int *",
    "device_attribute": "int *, int, int",
    "device_name": "char *, int, int",
    "device_uuid": "char *, int",
    "device_memory": "size_t *, int",
    "can_access_peer": "int *, int, int",
    "memory_info": "size_t *, size_t *",
    "allocate": "handle *, size_t",
    "allocate_pinned": "handle *, size_t, unsigned",
    "allocate_managed": "handle *, size_t, unsigned",
    "free": "handle",
    "free_pinned": "handle",
    "register": "handle, size_t, unsigned",
    "unregister": "handle",
    "mapped_address": "handle *, handle, unsigned",
    "export_memory": "ipc_token *, handle",
    "import_memory": "handle *, ipc_token, unsigned",
    "close_imported": "handle",
    "fill_8": "handle, unsigned char, size_t, handle",
    "fill_16": "handle, unsigned short, size_t, handle",
    "fill_32": "handle, unsigned, size_t, handle",
    "fill_rows": "handle, size_t, int, size_t, size_t, handle",
    "prefetch": "handle, size_t, int, handle",
    "advise": "handle, size_t, int, int",
    "load_module": "handle *, const char *",
    "unload_module": "handle",
    "module_function": "handle *, handle, const char *",
    "module_variable": "handle *, size_t *, handle, const char *",
    "function_attribute": "int *, int, handle",
    "resident_blocks": "int *, handle, int, size_t",
    "launch": _LAUNCH + ", void **",
    "launch_cooperative": _LAUNCH,
    "create_stream": "handle *, unsigned, int",
    "destroy_stream": "handle",
    "wait_for_event": "handle, handle, unsigned",
    "create_event": "handle *, unsigned",
    "destroy_event": "handle",
    "record_event": "handle, handle",
    "query_event": "handle",
    "synchronize_event": "handle",
    "elapsed_time": "float *, handle, handle",
    "begin_capture": "handle, int",
    "end_capture": "handle, handle *",
    "capture_info": "handle, int *, unsigned long long *, handle *, handle **, size_t *",
    "set_capture_dependencies": "handle, handle *, size_t, unsigned",
    "instantiate_graph": "handle *, handle, unsigned long long",
    "destroy_graph": "handle",
    "launch_graph": "handle, handle",
    "destroy_executable": "handle",
}
STRUCTS = "typedef struct { char bytes[64]; } ipc_token;"

_FAULTS = frozenset(
    {
        hipError_t.hipErrorIllegalAddress,
        hipError_t.hipErrorLaunchTimeOut,
        hipError_t.hipErrorAssert,
        hipError_t.hipErrorLaunchFailure,
        hipError_t.hipErrorECCNotCorrectable,
    }
)


class Driver(abc.ABC):
    """An initialised driver. One serves every runtime of the process.

    Other packages may use the same driver, so a thread's current device is put back after a call.
    """

    #: The driver's symbol for each function, by our name for it.
    symbols: ClassVar[Mapping[str, str]]
    #: The parameters of the functions that are this driver's alone, and the structs they use.
    own_prototypes: ClassVar[Mapping[str, str]]
    own_structs: ClassVar[str] = ""
    #: The word that ends a launch's ``extra`` list.
    end_of_extra: ClassVar[int]
    #: Files of which one exists where the vendor's kernel driver has a GPU.
    device_files: ClassVar[tuple[str, ...]]

    def __init__(self, library: Library) -> None:
        self.library = library
        self.prototypes = {**PROTOTYPES, **self.own_prototypes}
        self.ffi, self.api = library.bind(self.prototypes, self.symbols, STRUCTS + self.own_structs)
        try:
            self.call(None, "init", 0)
            self.device_count: int = self.get(None, "int", "device_count")
        except HipError as error:
            broken = error.code != hipError_t.hipErrorNoDevice and self.has_device_file()
            raise BackendUnavailable(f"{library.path}: {error.message}", broken) from None
        if not self.device_count:
            raise BackendUnavailable(f"{library.path} finds no GPU")

    @classmethod
    def has_device_file(cls) -> bool:
        return any(map(os.path.exists, cls.device_files))

    def call(self, device: int | None, function: str, *arguments: object) -> None:
        """Call a function with a device current, if one is given, and raise if it fails."""
        previous = None if device is None else self.enter(device)
        try:
            if status := getattr(self.api, function)(*arguments):
                raise self.error(status, function)
        finally:
            if previous is not None:
                self.api.set_current(previous)

    def get(self, device: int | None, result_type: str, function: str, *arguments: object) -> Any:
        """`call` a function whose first parameter receives its result."""
        result = self.ffi.new(f"{result_type} *")
        self.call(device, function, result, *arguments)
        return result[0]

    def release(self, device: int, function: str, handle: int) -> None:
        """`call` a function that frees something. After a fault there is nothing left to free."""
        try:
            self.call(device, function, handle)
        except KernelFault:
            return

    def hint(self, device: int | None, function: str, *arguments: object) -> None:
        """`call` a function that changes no result, and that some devices refuse."""
        try:
            self.call(device, function, *arguments)
        except KernelFault:
            raise
        except HipError:
            return

    def error(self, status: int, function: str) -> HipError:
        code, description = self.explain(status)
        if code in _FAULTS:
            return KernelFault(code, f"a kernel failed on the GPU: {description}")
        return HipError(code, f"{self.symbols[function]} failed: {description}")

    def attribute(self, device: int, number: int) -> int:
        return int(self.get(None, "int", "device_attribute", number, device))

    def peer_handle(self, device: int) -> int:
        """What names a device to ``enable_peer``."""
        return device

    def allow_shared_bytes(self, device: int, function: int) -> int:
        """Give a kernel all the dynamic shared memory that the device has, where the driver must
        be asked for it. Return a size up to which there is no need to ask again."""
        return sys.maxsize

    @abc.abstractmethod
    def explain(self, status: int) -> tuple[hipError_t, str]:
        """HIP's code for a status that a call has just returned, and the driver's words for it."""

    @abc.abstractmethod
    def enter(self, device: int) -> int | None:
        """Make a device current. Return what ``set_current`` takes to undo that, if it must."""

    @abc.abstractmethod
    def copy(self, device: int, stream: int, command: Copy) -> None: ...

    @abc.abstractmethod
    def copy_rows(self, device: int, stream: int, command: PitchedCopy) -> None:
        """Queue a pitched copy of one slice."""
