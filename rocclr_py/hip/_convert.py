"""Python numbers as C's. A value that C could not hold raises, as it does in hip-python."""

import ctypes
import enum
import operator
from collections.abc import Callable
from typing import SupportsIndex, TypeVar

from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

E = TypeVar("E", bound=enum.IntEnum)


class CEnum(enum.IntEnum):
    """The base of HIP's enums."""

    @staticmethod
    def ctypes_type() -> type[ctypes.c_uint]:
        return ctypes.c_uint


def ranged(c_type: str, low: int, high: int) -> Callable[[SupportsIndex | float], int]:
    """Make the converter for a C integer type that holds ``low <= value < high``."""

    def convert(value: SupportsIndex | float) -> int:
        if type(value) is not int:
            # Programs pass quotients such as n / block, which hip-python truncates.
            value = operator.index(value) if isinstance(value, int) else _whole(value)
        if low <= value < high:
            return value
        raise OverflowError(f"{value} does not fit in {c_type}")

    return convert


def _whole(value: object) -> int:
    if not hasattr(value, "__int__") or hasattr(value, "as_c_void_p"):
        raise TypeError(f"an integer is required, not {type(value).__name__}")
    return int(value)


as_int = ranged("int", -(1 << 31), 1 << 31)
as_uint = ranged("unsigned int", 0, 1 << 32)
as_size = ranged("size_t", 0, 1 << 64)
_either_sign = ranged("32 bits", -(1 << 31), 1 << 32)


def as_bits(value: int) -> int:
    """32 bits of flags or of a fill pattern, given with either sign."""
    return _either_sign(value) & 0xFFFFFFFF


def as_enum(value: E, kind: type[E], unknown: hipError_t = hipError_t.hipErrorInvalidValue) -> E:
    """Require a member of ``kind``. A number that names none gives HIP's status for that."""
    if isinstance(value, kind):
        return value
    if type(value) is int and value not in list(kind):
        raise HipError(unknown, f"{value} is not a {kind.__name__}")
    raise TypeError(f"expected a member of {kind.__name__}, not {value!r}")
