"""The adapter types of hip-python: ``hip._util.types`` and ``rocm.bindings.util.types``."""

from rocclr_py.hip._device_array import DeviceArray, NDBuffer
from rocclr_py.hip._lists import (
    ListOfBytes,
    ListOfInt,
    ListOfInt64,
    ListOfLong,
    ListOfPointer,
    ListOfUInt64,
    ListOfUnsigned,
    ListOfUnsignedLong,
    PointerToInt,
    PointerToInt64,
    PointerToLong,
    PointerToUInt64,
    PointerToUnsigned,
    PointerToUnsignedLong,
)
from rocclr_py.hip._pointer import Pointer
from rocclr_py.hip._text import CStr

__all__ = [
    "CStr",
    "DeviceArray",
    "ListOfBytes",
    "ListOfInt",
    "ListOfInt64",
    "ListOfLong",
    "ListOfPointer",
    "ListOfUInt64",
    "ListOfUnsigned",
    "ListOfUnsignedLong",
    "NDBuffer",
    "Pointer",
    "PointerToInt",
    "PointerToInt64",
    "PointerToLong",
    "PointerToUInt64",
    "PointerToUnsigned",
    "PointerToUnsignedLong",
]
