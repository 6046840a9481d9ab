"""Checks a launch's arguments against the kernel's signature, and packs them.

A `Packer` is built once for each signature. It generates one function in which an argument of a
type that has passed before costs a set lookup; any other goes to its parameter's `convert`.
"""

from __future__ import annotations

import ctypes
import enum
import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rocclr_py import core
from rocclr_py.api import foreign, layouts
from rocclr_py.api.array import DeviceArray
from rocclr_py.api.host_arrays import address_of
from rocclr_py.backend import Capability, MemoryKind
from rocclr_py.compiler.code_object import Parameter, Signature

_CTYPES = (ctypes._SimpleCData, ctypes.Structure, ctypes.Union, ctypes.Array)
_INTEGER_FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}
_FLOAT_FORMATS = {2: "e", 4: "f", 8: "d"}


class _Slot:
    """One parameter."""

    #: Its code for the `struct` module.
    format: str

    def __init__(self, kernel: str, place: int, parameter: Parameter) -> None:
        self.type = parameter.type
        name = f"'{parameter.name}'" if parameter.name else place + 1
        self._label = f"{kernel}: parameter {name} ({parameter.type.spelling})"

    def refusal(self, complaint: str) -> TypeError:
        return TypeError(f"{self._label} {complaint}")

    def overflow(self, value: object) -> OverflowError:
        shown = "so large an integer" if isinstance(value, int) and abs(value) >> 256 else value
        return OverflowError(f"{self._label} cannot hold {shown}")


class ValueSlot(_Slot):
    """A parameter that is passed by value."""

    def __init__(self, kernel: str, place: int, parameter: Parameter) -> None:
        super().__init__(kernel, place, parameter)
        self._scalars = layouts.scalars_of(self.type)
        self._family = layouts.number_family(self.type)
        self._fitting: set[object] = set()
        #: The types that `struct` converts and checks as `convert` would.
        self.direct: set[type] = set()
        size = self.type.size
        self.format = f"{size}s"
        if self._family == "bool":
            self.format, self.direct = "?", {bool, np.bool_}
        elif self._family == "integer" and size in _INTEGER_FORMATS:
            code = _INTEGER_FORMATS[size]
            self.format = code.upper() if self.type.kind == "uint" else code
            self.direct = {int, bool, np.dtype(f"i{size}").type, np.dtype(f"u{size}").type}
        elif self._family == "float" and size in _FLOAT_FORMATS:
            self.format = _FLOAT_FORMATS[size]
            self.direct = {float, int, np.dtype(f"f{size}").type}
        self._layout = struct.Struct(f"<{self.format}")

    def convert(self, value: Any) -> Any:
        """The value as `format` takes it."""
        return self._layout.unpack(self.encode(value))[0]

    def encode(self, value: Any) -> bytes:
        """The parameter's bytes. Raises TypeError or OverflowError, with its name."""
        try:
            return self._encode(value)
        except (OverflowError, struct.error):
            raise self.overflow(value) from None

    def _encode(self, value: Any) -> bytes:
        if isinstance(value, enum.Enum):
            value = value.value
        if isinstance(value, np.ndarray):
            value = self._unwrap(value)
        if isinstance(value, np.generic):
            self._require_fit(value.dtype, f"NumPy {value.dtype}")
            if self._family == "integer" and isinstance(value, np.integer):
                return self._encode_number(int(value))
            return value.tobytes()
        if isinstance(value, _CTYPES):
            self._require_fit(type(value), type(value).__name__)
            return bytes(value)
        if isinstance(value, int | float) and self._family is not None:
            return self._encode_number(value)
        if isinstance(value, complex) and self._is_pair_of_floats():
            code = _FLOAT_FORMATS[self._scalars[0].size]
            return struct.pack(f"<2{code}", value.real, value.imag)
        if self.type.kind == "opaque":
            raise self.refusal(
                f"has a type that is unknown, so it takes a NumPy scalar or a ctypes value of "
                f"{self.type.size} bytes, not {_describe(value)}"
            )
        wanted = "a number" if self._family else "a NumPy structured scalar or a ctypes structure"
        raise self.refusal(f"takes {wanted}, not {_describe(value)}")

    def _encode_number(self, number: int | float) -> bytes:
        if self._family == "float":
            return self._layout.pack(number)
        if self._family == "bfloat":
            return _to_bfloat16(number)
        if isinstance(number, float):
            raise self.refusal(f"takes an integer, not the float {number}")
        if self._family == "bool" and number not in (0, 1):
            raise OverflowError
        return number.to_bytes(self.type.size, "little", signed=self.type.kind == "int")

    def _unwrap(self, array: np.ndarray[Any, Any]) -> Any:
        """The one value that an array holds: a scalar, a record, or a vector's components."""
        if array.ndim == 0 or (array.size == 1 and array.dtype.names):
            return array.reshape(())[()]
        if self._family is None and array.nbytes == self.type.size and not array.dtype.hasobject:
            components = np.dtype([("components", array.dtype, array.shape)])
            return np.frombuffer(array.tobytes(), components)[0]
        return array

    def _require_fit(self, kind: np.dtype[Any] | type, name: str) -> None:
        if kind not in self._fitting:
            if reason := layouts.value_mismatch(self.type, kind):
                raise self.refusal(f"cannot take {name}: {reason}")
            self._fitting.add(kind)

    def _is_pair_of_floats(self) -> bool:
        half = self.type.size // 2
        return self._scalars == [(0, "float", half), (half, "float", half)]


class _Pointer(_Slot):
    """A pointer parameter."""

    format = "Q"

    def __init__(self, kernel: str, place: int, parameter: Parameter) -> None:
        super().__init__(kernel, place, parameter)
        #: The dtypes that are known to fit.
        self.direct: set[np.dtype[Any]] = set()

    def convert(self, value: Any, queue: core.HostQueue, loans: list[object]) -> int:
        """The address to pass. Another library's array is added to ``loans``."""
        if value is None:
            return 0
        if isinstance(value, DeviceArray):
            return self._of_device_array(value, queue.device)
        if isinstance(value, int | np.uint64 | np.int64) and not isinstance(value, bool):
            if not 0 <= int(value) < 2**64:
                raise self.overflow(value)
            return int(value)
        if hasattr(value, "as_c_void_p"):
            value = value.as_c_void_p()
        if isinstance(value, ctypes.c_void_p):
            return value.value or 0
        if isinstance(value, np.ndarray):
            return self._of_host_array(value, queue.device)
        if foreign.is_on_gpu(value):
            try:
                borrowed = foreign.borrow_from_gpu(value, queue)
            except BufferError as error:
                raise self.refusal(f"cannot take this {type(value).__name__}: {error}") from None
            self._require_fit(borrowed.dtype)
            loans.append(borrowed)
            return borrowed.address
        hint = (
            "; copy it with to_device" if np.iterable(value) and not isinstance(value, str) else ""
        )
        raise self.refusal(
            f"takes a device array, an address or None, not {_describe(value)}{hint}"
        )

    def _of_device_array(self, array: DeviceArray, device: core.Device) -> int:
        if array._device.runtime is not device.runtime:
            state = "a closed" if array._runtime.closed else "another"
            raise self.refusal(
                f"was given an array of {state} runtime, {array._runtime}; the launch goes to "
                "its stream's runtime, or else to the current one"
            )
        if array._device is not device and array.size and array._device not in device.peers:
            raise self.refusal(
                f"was given an array on device {array._device.index}, but the launch is on device "
                f"{device.index}; copy it with to_device, or call enable_peer_access"
            )
        if not array._storage.alive:
            raise self.refusal("was given an array whose memory went when its device was reset")
        self._require_fit(array._dtype)
        return array._ptr

    def _of_host_array(self, array: np.ndarray[Any, Any], device: core.Device) -> int:
        address = address_of(array)
        memory = device.runtime.find(address)
        if memory is None or memory.kind not in (MemoryKind.PINNED, MemoryKind.MANAGED):
            raise self.refusal(
                "cannot take a NumPy array in pageable memory; copy it with to_device"
            )
        if not array.flags.c_contiguous:
            raise self.refusal("cannot take an array that is not C-contiguous")
        if address + array.nbytes > memory.address + memory.size:
            raise self.refusal("cannot take an array of which only a part is pinned")
        if memory.kind is MemoryKind.PINNED:
            device.require(Capability.MAPPED_HOST_MEMORY, "passing pinned memory to a kernel")
        self._require_fit(array.dtype)
        return memory.device_address + address - memory.address

    def _require_fit(self, dtype: np.dtype[Any]) -> None:
        if dtype not in self.direct:
            if reason := layouts.element_mismatch(self.type.pointee, dtype):
                raise self.refusal(f"cannot take an array of {dtype}: {reason}")
            self.direct.add(dtype)


class _Word(_Pointer):
    """Eight bytes of a driver's own binary, which may be a pointer or a value."""

    def __init__(self, kernel: str, place: int, parameter: Parameter) -> None:
        super().__init__(kernel, place, parameter)
        self._as_value = ValueSlot(kernel, place, parameter)

    def convert(self, value: Any, queue: core.HostQueue, loans: list[object]) -> int:
        if isinstance(value, (float, np.generic, *_CTYPES)):
            return int.from_bytes(self._as_value.encode(value), "little")
        return super().convert(value, queue, loans)


def _slot_for(kernel: str, place: int, parameter: Parameter) -> ValueSlot | _Pointer:
    if parameter.type.kind == "pointer":
        return _Pointer(kernel, place, parameter)
    if parameter.type.kind == "opaque" and parameter.type.size == 8:
        return _Word(kernel, place, parameter)
    return ValueSlot(kernel, place, parameter)


class Packer:
    """Turns Python values into the argument buffer of one signature."""

    #: ``pack(arguments, queue, device, loans)``. When it raises, `explain` knows why.
    pack: Callable[[Sequence[Any], core.HostQueue, core.Device, list[object]], bytes]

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
                f" else convert{i}(a{i}, queue, loans)"
                if isinstance(slot, _Pointer)
                else f"a{i} if type(a{i}) in direct{i} else convert{i}(a{i})"
            )
        scope["lay_out"] = struct.Struct(f"{layout}{signature.argument_bytes - end}x").pack
        exec(
            "def pack(arguments, queue, device, loans):\n"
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


def declaration(signature: Signature) -> str:
    """The kernel's name and parameters, as in C++."""
    parameters = (f"{each.type.spelling} {each.name}".strip() for each in signature.parameters)
    return f"{signature.name}({', '.join(parameters)})"


def _describe(value: object) -> str:
    return "None" if value is None else type(value).__name__


def _to_bfloat16(number: float) -> bytes:
    (bits,) = struct.unpack("<I", struct.pack("<f", number))
    rounded = bits >> 16 if number != number else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return struct.pack("<H", rounded)
