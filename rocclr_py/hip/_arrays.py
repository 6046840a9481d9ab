"""Arrays: opaque memory of one, two or three dimensions, with channels."""

from rocclr_py.core import Array
from rocclr_py.hip._calls import SUCCESS, invalid, or_filling, output, outputs, status
from rocclr_py.hip._convert import as_bits, as_enum
from rocclr_py.hip._finalizers import release
from rocclr_py.hip._handles import hipArray_t
from rocclr_py.hip._memory_enums import hipArray_Format, hipChannelFormatKind
from rocclr_py.hip._memory_structs import (
    HIP_ARRAY3D_DESCRIPTOR,
    HIP_ARRAY_DESCRIPTOR,
    hipChannelFormatDesc,
    hipExtent,
)
from rocclr_py.hip._pointer import PointerLike
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

__all__ = [
    "hipArray3DCreate",
    "hipArray3DGetDescriptor",
    "hipArrayCreate",
    "hipArrayDestroy",
    "hipArrayGetDescriptor",
    "hipArrayGetInfo",
    "hipCreateChannelDesc",
    "hipFreeArray",
    "hipGetChannelDesc",
    "hipMalloc3DArray",
    "hipMallocArray",
]

_SIGNED = hipChannelFormatKind.hipChannelFormatKindSigned
_UNSIGNED = hipChannelFormatKind.hipChannelFormatKindUnsigned
_FLOAT = hipChannelFormatKind.hipChannelFormatKindFloat
_CHANNELS = {
    hipArray_Format.HIP_AD_FORMAT_UNSIGNED_INT8: (_UNSIGNED, 8),
    hipArray_Format.HIP_AD_FORMAT_UNSIGNED_INT16: (_UNSIGNED, 16),
    hipArray_Format.HIP_AD_FORMAT_UNSIGNED_INT32: (_UNSIGNED, 32),
    hipArray_Format.HIP_AD_FORMAT_SIGNED_INT8: (_SIGNED, 8),
    hipArray_Format.HIP_AD_FORMAT_SIGNED_INT16: (_SIGNED, 16),
    hipArray_Format.HIP_AD_FORMAT_SIGNED_INT32: (_SIGNED, 32),
    hipArray_Format.HIP_AD_FORMAT_HALF: (_FLOAT, 16),
    hipArray_Format.HIP_AD_FORMAT_FLOAT: (_FLOAT, 32),
}


def hipCreateChannelDesc(
    x: int, y: int, z: int, w: int, f: hipChannelFormatKind
) -> tuple[hipError_t, hipChannelFormatDesc]:
    return SUCCESS, hipChannelFormatDesc(x, y, z, w, f)


def _create(desc: hipChannelFormatDesc, extent: hipExtent, flags: int) -> hipArray_t:
    x, y, z, w, kind = hipChannelFormatDesc.fromObj(desc)
    width, height, depth = hipExtent.fromObj(extent)
    return hipArray_t._of(
        Array(current_core(), (x, y, z, w), kind, (width, height, depth), as_bits(flags))
    )


def _channels(format: hipArray_Format, count: int) -> hipChannelFormatDesc:
    kind, bits = _CHANNELS[as_enum(format, hipArray_Format)]
    if count > 4:
        raise invalid(f"an array cannot have {count} channels")
    return hipChannelFormatDesc(*[bits] * count, f=kind)


@output()
def hipMallocArray(desc: hipChannelFormatDesc, width: int, height: int, flags: int) -> hipArray_t:
    return _create(desc, hipExtent(width, height, 0), flags)


@output()
def hipMalloc3DArray(desc: hipChannelFormatDesc, extent: hipExtent, flags: int) -> hipArray_t:
    return _create(desc, extent, flags)


@output()
def hipArrayCreate(pAllocateArray: HIP_ARRAY_DESCRIPTOR) -> hipArray_t:
    width, height, format, count = HIP_ARRAY_DESCRIPTOR.fromObj(pAllocateArray)
    return _create(_channels(format, count), hipExtent(width, height, 0), 0)


@output()
def hipArray3DCreate(pAllocateArray: HIP_ARRAY3D_DESCRIPTOR) -> hipArray_t:
    *extent, format, count, flags = HIP_ARRAY3D_DESCRIPTOR.fromObj(pAllocateArray)
    return _create(_channels(format, count), hipExtent(*extent), flags)


@status
@release
def hipFreeArray(array: PointerLike) -> None:
    hipArray_t._get(array).free()
    hipArray_t._forget(array)


hipArrayDestroy = hipFreeArray


def _describe(array: PointerLike) -> tuple[hipChannelFormatDesc, hipExtent, int]:
    found = hipArray_t._live(array, hipError_t.hipErrorInvalidHandle)
    desc = hipChannelFormatDesc(*found.channel_bits, hipChannelFormatKind(found.channel_kind))
    return desc, hipExtent(*found.extent), found.flags


def _describe_as_driver(array: PointerLike) -> HIP_ARRAY3D_DESCRIPTOR:
    desc, extent, flags = _describe(array)
    for format, channel in _CHANNELS.items():
        if channel == (desc.f, desc.x):
            count = sum(map(bool, (desc.x, desc.y, desc.z, desc.w)))
            return HIP_ARRAY3D_DESCRIPTOR(*extent, format, count, flags)
    raise invalid("no hipArray_Format describes the array's channels")


@or_filling("desc", "extent", "array")
@outputs(None, None, 0)
def hipArrayGetInfo(array: PointerLike) -> tuple[hipChannelFormatDesc, hipExtent, int]:
    return _describe(array)


@or_filling("desc", "array")
@output()
def hipGetChannelDesc(array: PointerLike) -> hipChannelFormatDesc:
    return _describe(array)[0]


@or_filling("pArrayDescriptor", "array")
@output()
def hipArrayGetDescriptor(array: PointerLike) -> HIP_ARRAY_DESCRIPTOR:
    width, height, _, format, count, _ = _describe_as_driver(array)
    return HIP_ARRAY_DESCRIPTOR(width, height, format, count)


@or_filling("pArrayDescriptor", "array")
@output()
def hipArray3DGetDescriptor(array: PointerLike) -> HIP_ARRAY3D_DESCRIPTOR:
    return _describe_as_driver(array)
