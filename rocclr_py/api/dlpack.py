"""Reads and writes DLPack capsules."""

from __future__ import annotations

import ctypes
import types
from typing import Any

import attrs
import numpy as np

HOST = (1, 0)
CUDA = 2
ROCM = 10
CUDA_MANAGED = 13
#: Plain, CUDA-pinned and ROCm-pinned host memory.
HOST_TYPES = (1, 3, 11)

_BFLOAT = 4
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_READ_ONLY = 1
_NUMPY_HAS_VERSIONS = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


# Prototypes of our own, since other libraries change those of ctypes.pythonapi.
_is_named = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_IsValid", ctypes.pythonapi)
)
_contents = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@attrs.frozen
class Borrowed:
    """Another library's array. It stays valid for as long as this object lives."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    #: In bytes; None for C's order.
    strides: tuple[int, ...] | None
    read_only: bool
    #: A capsule here is never marked as used, so its own destructor hands the memory back.
    owner: object

    @property
    def contiguous(self) -> bool:
        if self.strides is None or 0 in self.shape:
            return True
        step = self.dtype.itemsize
        for length, stride in zip(reversed(self.shape), reversed(self.strides), strict=True):
            if length != 1 and stride != step:
                return False
            step *= length
        return True

    def on_host(self) -> Any:
        """The array as NumPy's, if it is in host memory. NumPy's own import lacks bfloat16."""
        array = over(self.address, self.shape, self.dtype, self)
        if self.contiguous:
            return array
        strided = np.lib.stride_tricks.as_strided(
            array.view(f"V{array.itemsize}"), None, self.strides
        )
        return strided.view(self.dtype)


def over(address: int, shape: tuple[int, ...], dtype: np.dtype[Any], owner: object) -> Any:
    """A NumPy array at an address, which keeps ``owner`` alive. Making it reads no memory."""
    if not address:
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (address, False),
        "shape": shape,
        "typestr": f"|V{dtype.itemsize}",
    }
    return np.asarray(types.SimpleNamespace(__array_interface__=interface, owner=owner)).view(dtype)


def export(
    address: int, owner: Any, device: tuple[int, int], max_version: tuple[int, int] | None
) -> object:
    """A capsule for memory with the shape and dtype of ``owner``, which it keeps alive.

    NumPy makes the capsule because its deleter is C: one written in Python would crash when a
    consumer let go of it during interpreter shutdown.
    """
    brain = owner.dtype.name == "bfloat16"
    dtype = np.dtype(np.uint16) if brain else owner.dtype
    version = {"max_version": max_version} if _NUMPY_HAS_VERSIONS else {}
    capsule = over(address, owner.shape, dtype, owner).__dlpack__(**version)
    tensor, _ = _open(capsule)
    tensor.device_type, tensor.device_id = device
    if brain:
        tensor.code = _BFLOAT
    return capsule


def borrow(producer: Any, stream: int | None) -> Borrowed:
    """Take an array from its library, which makes ``stream`` wait for the work that fills it."""
    try:
        capsule = producer.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = producer.__dlpack__(stream=stream)
    tensor, flags = _open(capsule)
    shape = tuple(tensor.shape[axis] for axis in range(tensor.ndim))
    dtype = _dtype(tensor)
    steps = tensor.strides[: tensor.ndim] if tensor.strides else None
    strides = None if steps is None else tuple(step * dtype.itemsize for step in steps)
    address = (tensor.data or 0) + tensor.byte_offset
    return Borrowed(address, shape, dtype, strides, bool(flags & _READ_ONLY), capsule)


def _open(capsule: object) -> tuple[_Tensor, int]:
    if _is_named(capsule, b"dltensor"):
        return _Tensor.from_address(_contents(capsule, b"dltensor")), 0
    managed = _Versioned.from_address(_contents(capsule, b"dltensor_versioned"))
    if managed.major != 1:
        raise BufferError(f"DLPack version {managed.major} is not supported")
    return managed.tensor, managed.flags


def _dtype(tensor: _Tensor) -> np.dtype[Any]:
    if tensor.lanes == 1 and tensor.code == _BFLOAT:
        # NumPy knows the name only once ml_dtypes is imported. Otherwise we carry the bits.
        return np.dtype(np.sctypeDict.get("bfloat16", np.uint16))
    if tensor.lanes != 1 or tensor.code not in _KINDS or tensor.bits % 8:
        raise BufferError(
            f"NumPy has no dtype for DLPack's type {tensor.code} with {tensor.bits} bits "
            f"and {tensor.lanes} lanes; view the array as integers first"
        )
    return np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")
