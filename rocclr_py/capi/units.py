"""The units of device code that a program registers, with their kernels and variables.

A unit is loaded on a device when one of them is first used there.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import re
import sys
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable

from rocclr_py import config, core
from rocclr_py.calls import c_abi, registry
from rocclr_py.capi import embedded, process
from rocclr_py.compiler import image
from rocclr_py.compiler.code_object import CodeObject
from rocclr_py.compiler.long_double import check_host_arguments
from rocclr_py.core.modules import loader
from rocclr_py.errors import CompileError, HipError, KernelFault
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

#: Under -fgpu-rdc clang adds this to static names.
_UNIT_SUFFIX = re.compile(r"\.(intern|static)\.\w+$")


class _Image:
    """A code object in the program's memory. All units of one -fgpu-rdc link share it."""

    def __init__(self, record: embedded.Record) -> None:
        self._record = record
        self._lock = threading.Lock()
        #: The device whose copy of the managed variables the host's code uses.
        self.managed_on: int | None = None

    @functools.cached_property
    def code(self) -> CodeObject:
        return image.from_bytes(ctypes.string_at(self._record.image, self._record.image_size))

    def module(self, device: core.Device) -> loader.Module:
        if self.managed_on not in (None, device.index):
            raise HipError(
                hipError_t.hipErrorNotSupported,
                f"a source with __managed__ variables runs only on device {self.managed_on}; "
                "use hipMallocManaged to share memory between devices",
            )
        if self.managed_on is not None and "managed_memory" not in device.info.capabilities:
            raise HipError(
                hipError_t.hipErrorNotSupported,
                "a source has __managed__ variables, and this device has no managed memory",
            )
        with self._lock:
            loaded = device.runtime.attachments.setdefault(_Image, weakref.WeakKeyDictionary())
            modules: dict[int, loader.Module] = loaded.setdefault(self, {})
            if device.index not in modules or not modules[device.index].alive:
                module = loader.load(device.runtime, self.code, device, any_device=True)
                modules[device.index] = module
            return modules[device.index]


class _Unit:
    def __init__(self, record_address: int) -> None:
        self.record_address = record_address
        self.host_addresses: set[int] = set()
        #: The name of each managed variable, by the address of the host's pointer to it.
        self.managed: dict[int, bytes] = {}
        #: By name and device, the module in which a variable was last found, and its place there.
        self._variables: dict[tuple[bytes, int], tuple[loader.Module, tuple[int, int]]] = {}

    @functools.cached_property
    def record(self) -> embedded.Record:
        return embedded.read(self.record_address)

    @functools.cached_property
    def image(self) -> _Image:
        return _images.setdefault(self.record.image, _Image(self.record))

    def kernel(self, name: bytes, device: core.Device) -> core.Function:
        module, symbol = self._find(name, device)
        check_host_arguments(module.code, symbol)
        return module.function(symbol)

    def variable(self, name: bytes, device: core.Device) -> tuple[int, int]:
        found = self._variables.get((name, device.index))
        if found is None or found[0].device is not device or not found[0].alive:
            module, symbol = self._find(name, device)
            found = self._variables[name, device.index] = module, module.variable(symbol)
        return found[1]

    def _find(self, name: bytes, device: core.Device) -> tuple[loader.Module, str]:
        try:
            module = self.image.module(device)
            symbol = module.code.unit_symbol(self.record.unit, _UNIT_SUFFIX.sub("", name.decode()))
            if symbol not in module.code.kernels and symbol not in module.code.variables:
                raise HipError(
                    hipError_t.hipErrorInvalidDeviceFunction,
                    f"the host's code has {symbol}, and the device's code does not; look for a "
                    "kernel, a launch or a lambda that __HIP_DEVICE_COMPILE__ hides from one side",
                )
        except HipError as error:
            # A launch has no status that a program must check. The call itself prints these two.
            if not isinstance(error, CompileError | KernelFault):
                _say_once(error.message)
            raise
        return module, symbol


@functools.cache
def _say_once(message: str) -> None:
    print(f"rocclr: {message}", file=sys.stderr)


_units: dict[int, _Unit] = {}
_images: dict[int, _Image] = {}
#: For each host address, how each unit that has it would register it. Several units may hold an
#: instance of one template, and the first that is still loaded serves.
_claims: dict[int, dict[_Unit, Callable[[], None]]] = defaultdict(dict)


def register_unit(handle: int, record_address: int, _: bytes) -> None:
    _units[handle] = _Unit(record_address)
    # A record that cannot be read is reported by the calls that need it.
    with contextlib.suppress(HipError):
        process.prefer_archs(_units[handle].record.archs)
        _prepare_for_launches()
        # Coverage also lists the units that are never used.
        if "coverage" in config.load().table("cpu", ["cpu"]):
            _units[handle].image.module(current_core().device())


@functools.cache
def _prepare_for_launches() -> None:
    """Do at the start what the first launch would have to, since programs time that launch."""
    for name in ("hipLaunchKernel", "hipMemcpy", "hipDeviceSynchronize"):
        c_abi.entry_point(name)
    image.release_fingerprint()


def register_kernel(handle: int, address: int, name: bytes) -> None:
    find = functools.partial(_units[handle].kernel, name)
    _claim(_units[handle], address, lambda: registry.register_function(address, find))


def register_variable(handle: int, address: int, name: bytes) -> None:
    find = functools.partial(_units[handle].variable, name)
    _claim(_units[handle], address, lambda: registry.register_variable(address, find))


def _claim(unit: _Unit, address: int, register: Callable[[], None]) -> None:
    if not _claims[address]:
        register()
    _claims[address][unit] = register
    unit.host_addresses.add(address)


def register_managed(handle: int, pointer: int, name: bytes) -> None:
    _units[handle].managed[pointer] = name
    _point_at_managed(_units[handle], pointer)


def reload_managed() -> None:
    """Give the host's code new addresses, after a reset has freed the variables."""
    for unit in _units.values():
        for pointer in unit.managed:
            _point_at_managed(unit, pointer)


def _point_at_managed(unit: _Unit, pointer: int) -> None:
    try:
        device = current_core().device(unit.image.managed_on)
        unit.image.managed_on = device.index
        address, _ = unit.variable(unit.managed[pointer], device)
    except HipError as error:
        # So will every launch that could use the variable.
        _say_once(error.message)
    else:
        ctypes.c_void_p.from_address(pointer).value = address


def unregister_unit(handle: int, *_: object) -> None:
    """Forget a unit whose library has been closed."""
    if (unit := _units.pop(handle, None)) is None:
        return
    with contextlib.suppress(HipError):
        _images.pop(unit.record.image, None)
    for address in unit.host_addresses:
        del _claims[address][unit]
        registry.unregister(address)
        if successor := next(iter(_claims[address].values()), None):
            successor()
