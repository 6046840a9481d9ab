"""Kernel arguments, from ``extra`` or ``kernelParams``, laid out as the signature says."""

from __future__ import annotations

import ctypes
import numbers
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocclr_py.backend import MemoryKind
from rocclr_py.compiler.code_object import Parameter, Signature
from rocclr_py.core import Function
from rocclr_py.hip._calls import invalid
from rocclr_py.hip._constants import (
    HIP_LAUNCH_PARAM_BUFFER_POINTER,
    HIP_LAUNCH_PARAM_BUFFER_SIZE,
    HIP_LAUNCH_PARAM_END,
)
from rocclr_py.hip._device_array import DeviceArray
from rocclr_py.hip._lists import ListOfPointer
from rocclr_py.hip._pointer import Pointer, PointerLike, address_of, read_addresses, read_bytes
from rocclr_py.hip._struct import Struct
from rocclr_py.runtime import current_core

_EXPLICIT = (ctypes._SimpleCData, ctypes.Structure, ctypes.Union, np.generic)
_FLOATS = {2: struct.Struct("e"), 4: struct.Struct("f"), 8: struct.Struct("d")}


class HipModuleLaunchKernel_extra(Pointer):
    """A launch's ``extra``: the arguments' values, or C's list of markers and pointers."""

    __slots__ = ("_values",)

    def __init__(self, pyobj: PointerLike = None) -> None:
        self._values = tuple(pyobj) if isinstance(pyobj, list | tuple) else None
        # Values have no layout until the kernel is known, so their address is an empty list's.
        super().__init__(pyobj if self._values is None else ListOfPointer([HIP_LAUNCH_PARAM_END]))


class KernelParams(ListOfPointer):
    """A launch's ``kernelParams``: the addresses of the arguments' values."""

    @classmethod
    def fromObj(cls, pyobj: PointerLike) -> Any:
        return pyobj if isinstance(pyobj, ListOfPointer) else cls(pyobj)


def pack(function: Function, kernelParams: PointerLike, extra: PointerLike = None) -> bytes:
    """Return a launch's argument buffer."""
    if not function.alive:
        # The core refuses the launch. A stale handle's signature may be another function's.
        return b""
    signature = function.signature
    values = _entries(extra, extra._values if type(extra) is HipModuleLaunchKernel_extra else None)
    addresses = _entries(
        kernelParams, kernelParams._entries if isinstance(kernelParams, ListOfPointer) else None
    )
    if values and addresses:
        raise invalid("give a launch either kernelParams or extra, not both")
    if isinstance(values, Pointer) and values:
        return _read_marked_buffer(signature, values)
    if isinstance(addresses, Pointer) and addresses:
        addresses = read_addresses(addresses, len(signature.parameters))
    given: Any = values or addresses or ()
    if len(given) != len(signature.parameters):
        wanted = ", ".join(f"{p.type.spelling} {p.name}" for p in signature.parameters)
        message = f"{signature.name}({wanted}) takes {len(signature.parameters)} arguments"
        raise TypeError(f"{message}, not {len(given)}") if given else invalid(message)
    convert = _from_value if values else _from_address
    buffer = bytearray(signature.argument_bytes)
    for parameter, entry in zip(signature.parameters, given, strict=True):
        size = parameter.type.size
        try:
            data = convert(parameter, entry)
            if len(data) != size:
                raise TypeError(
                    f"it has {size} bytes, but a {type(entry).__name__} has {len(data)}"
                )
        except (TypeError, OverflowError) as error:
            where = f"{signature.name}: parameter {parameter.name!r} ({parameter.type.spelling})"
            raise type(error)(f"{where}: {error}") from None
        buffer[parameter.offset : parameter.offset + size] = data
    return bytes(buffer)


def unpack(signature: Signature, arguments: bytes) -> KernelParams:
    """Return the ``kernelParams`` of an argument buffer."""
    return KernelParams(
        [bytearray(arguments[p.offset : p.offset + p.type.size]) for p in signature.parameters]
    )


def _entries(given: PointerLike, wrapped: Sequence[Any] | None) -> Sequence[Any] | Pointer | None:
    if given is None or isinstance(given, list | tuple):
        return given
    return Pointer(given) if wrapped is None else wrapped


def _from_value(parameter: Parameter, value: Any) -> bytes:
    kind, size = parameter.type.kind, parameter.type.size
    if isinstance(value, _EXPLICIT):
        return value.tobytes() if isinstance(value, np.generic) else bytes(value)
    if kind == "pointer":
        return _device_address(value).to_bytes(size, "little")
    if isinstance(value, numbers.Real):
        if kind == "float" and size in _FLOATS and "bfloat" not in parameter.type.spelling:
            return _FLOATS[size].pack(value)
        if isinstance(value, int) and kind == "bool":
            return bytes([bool(value)])
        if isinstance(value, int) and kind in ("int", "uint"):
            return value.to_bytes(size, "little", signed=kind == "int")
        raise TypeError(f"a Python {type(value).__name__} does not convert to it")
    if isinstance(value, Struct):
        return bytes(value)
    if kind == "struct" and isinstance(value, np.ndarray | ctypes.Array | bytes | bytearray):
        return memoryview(value).tobytes()
    # An address may go to an integer of its size, such as uintptr_t.
    return address_of(value).to_bytes(8, "little")


def _device_address(value: PointerLike) -> int:
    pointer = Pointer.fromObj(value)
    if pointer._end is None and not isinstance(pointer._owner, np.ndarray | memoryview):
        return pointer._address
    memory = current_core().find(pointer._address)
    if memory is None:
        raise TypeError(
            "kernels cannot reach pageable host memory; copy it to memory from hipMalloc, "
            "or pin it with hipHostRegister"
        )
    return memory.device_address + pointer._address - memory.address


def _from_address(parameter: Parameter, entry: Any) -> bytes:
    pointer = Pointer.fromObj(entry)
    owner = pointer._owner.obj if isinstance(pointer._owner, memoryview) else entry
    if isinstance(owner, _EXPLICIT) and not isinstance(owner, ctypes.c_void_p):
        return _from_value(parameter, owner)
    # Device memory cannot hold an argument for the host to read, so it is the argument.
    memory = current_core().find(pointer._address) if pointer._end is None else None
    if memory is not None and (memory.kind is MemoryKind.DEVICE or isinstance(entry, DeviceArray)):
        return pointer._address.to_bytes(8, "little")
    return read_bytes(pointer, parameter.type.size)


def _read_marked_buffer(signature: Signature, markers: Pointer) -> bytes:
    """Read C's form of ``extra``: a buffer and its size, each after its marker, then the end."""
    words = read_addresses(markers, 1)
    if words[0] != HIP_LAUNCH_PARAM_END:
        words = read_addresses(markers, 5)
    pairs = dict(zip(words[:4:2], words[1::2], strict=False))
    if words[-1] != HIP_LAUNCH_PARAM_END:
        raise invalid("extra does not end with HIP_LAUNCH_PARAM_END")
    needed = max((p.offset + p.type.size for p in signature.parameters), default=0)
    if not needed:
        return bytes(signature.argument_bytes)
    size_at = pairs.get(HIP_LAUNCH_PARAM_BUFFER_SIZE)
    size = int.from_bytes(read_bytes(size_at, 8), "little")
    if size < needed:
        raise invalid(f"{signature.name} takes {needed} bytes of arguments, not {size}")
    data = read_bytes(pairs.get(HIP_LAUNCH_PARAM_BUFFER_POINTER), needed)
    return data.ljust(signature.argument_bytes, b"\0")
