"""HIP's short vectors, which a kernel can take by value."""

import ctypes
from typing import Any

from rocclr_py.hip._struct import Field, Integer, Struct

__all__ = [
    "char1",
    "char2",
    "char3",
    "char4",
    "double1",
    "double2",
    "double3",
    "double4",
    "float1",
    "float2",
    "float3",
    "float4",
    "int1",
    "int2",
    "int3",
    "int4",
    "long1",
    "long2",
    "long3",
    "long4",
    "longlong1",
    "longlong2",
    "longlong3",
    "longlong4",
    "short1",
    "short2",
    "short3",
    "short4",
    "uchar1",
    "uchar2",
    "uchar3",
    "uchar4",
    "uint1",
    "uint2",
    "uint3",
    "uint4",
    "ulong1",
    "ulong2",
    "ulong3",
    "ulong4",
    "ulonglong1",
    "ulonglong2",
    "ulonglong3",
    "ulonglong4",
    "ushort1",
    "ushort2",
    "ushort3",
    "ushort4",
]


def _family(name: str, c_type: Any) -> tuple[Any, ...]:
    field = Field if c_type in (ctypes.c_float, ctypes.c_double) else Integer
    return tuple(
        type(f"{name}{count}", (Struct,), {axis: field(c_type) for axis in "xyzw"[:count]})
        for count in (1, 2, 3, 4)
    )


char1, char2, char3, char4 = _family("char", ctypes.c_byte)
uchar1, uchar2, uchar3, uchar4 = _family("uchar", ctypes.c_ubyte)
short1, short2, short3, short4 = _family("short", ctypes.c_short)
ushort1, ushort2, ushort3, ushort4 = _family("ushort", ctypes.c_ushort)
int1, int2, int3, int4 = _family("int", ctypes.c_int)
uint1, uint2, uint3, uint4 = _family("uint", ctypes.c_uint)
long1, long2, long3, long4 = _family("long", ctypes.c_long)
ulong1, ulong2, ulong3, ulong4 = _family("ulong", ctypes.c_ulong)
longlong1, longlong2, longlong3, longlong4 = _family("longlong", ctypes.c_longlong)
ulonglong1, ulonglong2, ulonglong3, ulonglong4 = _family("ulonglong", ctypes.c_ulonglong)
float1, float2, float3, float4 = _family("float", ctypes.c_float)
double1, double2, double3, double4 = _family("double", ctypes.c_double)
