"""Checks a launch's arguments against the kernel's signature, and packs them.

A `Packer` is built once for each signature. It generates one function in which an argument of a
type that has passed before costs one lookup; any other goes to its parameter's `convert`.
"""

from __future__ import annotations

import ctypes
import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rocclr_py import core
from rocclr_py.api.array import DeviceArray, MemoryOwner, share
from rocclr_py.backend import Capability, MemoryKind
from rocclr_py.compiler.code_object import Parameter, Signature
from rocclr_py.interop import buffers, dlpack, layouts
from rocclr_py.interop.values import Slot, ValueSlot, declaration, describe


class _Pointer(Slot):
    """A pointer parameter."""

    format = "Q"

    def __init__(self, kernel: str, place: int, parameter: Parameter) -> None:
        super().__init__(kernel, place, parameter)
        #: The dtypes that are known to fit. Mostly there is one, which a list finds soonest.
        self.direct: list[np.dtype[Any]] = []
        self._may_write = not layouts.points_to_const(self.type)

    def convert(self, value: Any, queue: core.HostQueue, borrowed: list[MemoryOwner]) -> int:
        """The address to pass. What keeps another library's array is added to ``borrowed``."""
        if value is None:
            return 0
        if isinstance(value, DeviceArray):
            return self._of_device_array(value, queue.device)
        if isinstance(value, int | np.uint64 | np.int64) and not isinstance(value, bool):
            if not 0 <= int(value) < 2**64:
                raise self.overflow_error(value)
            return int(value)
        if hasattr(value, "as_c_void_p"):
            value = value.as_c_void_p()
        if isinstance(value, ctypes.c_void_p):
            return value.value or 0
        if isinstance(value, np.ndarray):
            return self._of_host_array(value, queue.device)
        if buffers.is_tensor(value) or buffers.is_on_gpu(value):
            try:
                return self._of_foreign_array(value, queue, borrowed)
            except BufferError as error:
                raise self.type_error(f"cannot take this {describe(value)}: {error}") from None
        hint = (
            "; copy it with to_device" if np.iterable(value) and not isinstance(value, str) else ""
        )
        raise self.type_error(
            f"takes a device array, an address or None, not {describe(value)}{hint}"
        )

    def _require_usable(self, array: DeviceArray, device: core.Device) -> None:
        if array._device.runtime is not device.runtime:
            state = "a closed" if array._runtime.closed else "another"
            raise self.type_error(
                f"was given an array of {state} runtime, {array._runtime}; the launch goes to "
                "its stream's runtime, or else to the current one"
            )
        if array._device is not device and array.size and array._device not in device.peers:
            raise self.type_error(
                f"was given an array on device {array._device.index}, but the launch is on device "
                f"{device.index}; copy it with to_device, or call enable_peer_access"
            )
        if not array._storage.alive:
            raise self.type_error("was given an array whose memory went when its device was reset")

    def _of_device_array(self, array: DeviceArray, device: core.Device) -> int:
        self._require_usable(array, device)
        self._require_fit(array._dtype)
        if self._may_write and array._why_copied:
            raise self.type_error(f"is not const, and {array._describe_copy()}")
        return array._ptr

    def _of_foreign_array(
        self, value: Any, queue: core.HostQueue, borrowed: list[MemoryOwner]
    ) -> int:
        info = queue.device.info
        if buffers.is_on_gpu(value):
            foreign = buffers.read_from_gpu(value, queue)
        elif info.dlpack_device == dlpack.HOST:
            foreign = buffers.read_from_host(value)
        else:
            raise BufferError(f"{info.name} cannot reach host memory; copy it with to_device")
        if not foreign.contiguous:
            raise BufferError("it is not C-contiguous")
        if self._may_write and foreign.read_only:
            raise BufferError("it is read-only, and the parameter is not const")
        self._require_fit(foreign.dtype)
        if 0 not in foreign.shape:
            borrowed.append(share(foreign, queue.device))
        return foreign.address

    def _of_host_array(self, array: np.ndarray[Any, Any], device: core.Device) -> int:
        address = buffers.address_of(array)
        memory = device.runtime.find(address)
        if memory is None or memory.kind not in (MemoryKind.PINNED, MemoryKind.MANAGED):
            raise self.type_error(
                "cannot take a NumPy array in pageable memory; copy it with to_device"
            )
        if not array.flags.c_contiguous:
            raise self.type_error("cannot take an array that is not C-contiguous")
        if address + array.nbytes > memory.address + memory.size:
            raise self.type_error("cannot take an array of which only a part is pinned")
        if memory.kind is MemoryKind.PINNED:
            device.require(Capability.MAPPED_HOST_MEMORY, "passing pinned memory to a kernel")
        self._require_fit(array.dtype)
        return memory.device_address + address - memory.address

    def _require_fit(self, dtype: np.dtype[Any]) -> None:
        if dtype not in self.direct:
            if reason := layouts.element_mismatch(self.type.pointee, dtype):
                raise self.type_error(f"cannot take an array of {dtype}: {reason}")
            self.direct.append(dtype)


class _TextureObject(_Pointer):
    """A parameter that is a texture or surface object."""

    def convert(self, value: Any, queue: core.HostQueue, borrowed: list[MemoryOwner]) -> int:
        from rocclr_py.api.texture import Texture

        if isinstance(value, Texture):
            self._require_usable(value.array, queue.device)
            return value.handle
        if hasattr(value, "__dlpack__"):
            raise self.type_error(f"takes a Texture, not {describe(value)}")
        return super().convert(value, queue, borrowed)


class _PointerOrValue(_Pointer):
    """An 8-byte parameter of unknown type, as in a driver's binary: a pointer or a value."""

    def __init__(self, kernel: str, place: int, parameter: Parameter) -> None:
        super().__init__(kernel, place, parameter)
        self._as_value = ValueSlot(kernel, place, parameter)

    def convert(self, value: Any, queue: core.HostQueue, borrowed: list[MemoryOwner]) -> int:
        if isinstance(value, (float, np.generic, *buffers.CTYPES_VALUES)):
            return int.from_bytes(self._as_value.encode(value), "little")
        return super().convert(value, queue, borrowed)


def _slot_for(kernel: str, place: int, parameter: Parameter) -> ValueSlot | _Pointer:
    if parameter.type.spelling in ("__hip_texture*", "__hip_surface*"):
        return _TextureObject(kernel, place, parameter)
    if parameter.type.kind == "pointer":
        return _Pointer(kernel, place, parameter)
    if parameter.type.kind == "opaque" and parameter.type.size == 8:
        return _PointerOrValue(kernel, place, parameter)
    return ValueSlot(kernel, place, parameter)


class Packer:
    """Turns Python values into the argument buffer of one signature."""

    #: ``pack(arguments, queue, device, borrowed)``. When it raises, `explain` knows why.
    pack: Callable[[Sequence[Any], core.HostQueue, core.Device, list[MemoryOwner]], bytes]

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._slots = [
            _slot_for(signature.name, place, parameter)
            for place, parameter in enumerate(signature.parameters)
        ]
        scope: dict[str, Any] = {"DeviceArray": DeviceArray}
        layout, end, values = "<", 0, []
        for i, (parameter, slot) in enumerate(zip(signature.parameters, self._slots, strict=True)):
            layout += f"{parameter.offset - end}x{slot.format}"
            end = parameter.offset + parameter.type.size
            scope[f"direct{i}"], scope[f"convert{i}"] = slot.direct, slot.convert
            values.append(
                f"a{i}._ptr if type(a{i}) is DeviceArray and a{i}._device is device"
                f" and a{i}._dtype in direct{i} and a{i}._storage.alive"
                f" else convert{i}(a{i}, queue, borrowed)"
                if isinstance(slot, _Pointer)
                else f"a{i} if type(a{i}) in direct{i} else convert{i}(a{i})"
            )
        scope["lay_out"] = struct.Struct(f"{layout}{signature.argument_bytes - end}x").pack
        exec(
            "def pack(arguments, queue, device, borrowed):\n"
            f"    [{', '.join(f'a{i}' for i in range(len(values)))}] = arguments\n"
            f"    return lay_out({', '.join(values)})",
            scope,
        )
        self.pack = scope["pack"]

    def in_order(self, leading: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[Any, ...]:
        """Put arguments that were given by name after the others."""
        rest = [parameter.name for parameter in self._signature.parameters[len(leading) :]]
        if wrong := [name for name in (*named, *rest) if (name in named) != (name in rest)]:
            complaint = "got an unknown or repeated" if wrong[0] in named else "lacks the"
            raise TypeError(f"{declaration(self._signature)} {complaint} argument '{wrong[0]}'")
        return (*leading, *(named[name] for name in rest))

    def explain(self, arguments: Sequence[object]) -> None:
        """Raise for a wrong count, or for a number that `struct` refused without a name."""
        parameters = self._signature.parameters
        if len(arguments) != len(parameters):
            missing = [parameter.name for parameter in parameters[len(arguments) :]]
            lack = f"; missing {', '.join(map(repr, missing))}" if missing and all(missing) else ""
            raise TypeError(
                f"{declaration(self._signature)} takes {len(parameters)} "
                f"argument{'s' * (len(parameters) != 1)}, not {len(arguments)}{lack}"
            ) from None
        for slot, value in zip(self._slots, arguments, strict=True):
            if isinstance(slot, ValueSlot) and type(value) in slot.direct:
                slot.convert(value)


packer_for = functools.lru_cache(maxsize=1024)(Packer)
