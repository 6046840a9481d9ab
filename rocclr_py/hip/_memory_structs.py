"""The structs of memory, copies, arrays, pools and IPC."""

from ctypes import c_int, c_size_t, c_uint

from rocclr_py.hip._handles import hipArray_t
from rocclr_py.hip._memory_enums import (
    hipArray_Format,
    hipChannelFormatKind,
    hipMemAccessFlags,
    hipMemAllocationHandleType,
    hipMemAllocationType,
    hipMemcpyKind,
    hipMemLocationType,
    hipMemoryType,
)
from rocclr_py.hip._pointer import Pointer
from rocclr_py.hip._struct import Address, Bytes, Choice, Integer, Nested, Struct

__all__ = [
    "HIP_ARRAY3D_DESCRIPTOR",
    "HIP_ARRAY_DESCRIPTOR",
    "HIP_MEMCPY3D",
    "hipChannelFormatDesc",
    "hipExtent",
    "hipIpcEventHandle_st",
    "hipIpcEventHandle_t",
    "hipIpcMemHandle_st",
    "hipIpcMemHandle_t",
    "hipMemAccessDesc",
    "hipMemLocation",
    "hipMemPoolProps",
    "hipMemcpy3DParms",
    "hipMemcpy3DPeerParms",
    "hipPitchedPtr",
    "hipPointerAttribute_t",
    "hipPos",
    "hip_Memcpy2D",
]


class hipPointerAttribute_t(Struct):
    type = Choice(hipMemoryType)
    device = Integer(c_int)
    devicePointer = Address(Pointer)
    hostPointer = Address(Pointer)
    isManaged = Integer(c_int)
    allocationFlags = Integer(c_uint)


class hipChannelFormatDesc(Struct):
    x = Integer(c_int)
    y = Integer(c_int)
    z = Integer(c_int)
    w = Integer(c_int)
    f = Choice(hipChannelFormatKind)


class HIP_ARRAY_DESCRIPTOR(Struct):
    Width = Integer(c_size_t)
    Height = Integer(c_size_t)
    Format = Choice(hipArray_Format)
    NumChannels = Integer(c_uint)


class HIP_ARRAY3D_DESCRIPTOR(Struct):
    Width = Integer(c_size_t)
    Height = Integer(c_size_t)
    Depth = Integer(c_size_t)
    Format = Choice(hipArray_Format)
    NumChannels = Integer(c_uint)
    Flags = Integer(c_uint)


class hipPitchedPtr(Struct):
    ptr = Address(Pointer)
    pitch = Integer(c_size_t)
    xsize = Integer(c_size_t)
    ysize = Integer(c_size_t)


class hipExtent(Struct):
    width = Integer(c_size_t)
    height = Integer(c_size_t)
    depth = Integer(c_size_t)


class hipPos(Struct):
    x = Integer(c_size_t)
    y = Integer(c_size_t)
    z = Integer(c_size_t)


class hip_Memcpy2D(Struct):
    srcXInBytes = Integer(c_size_t)
    srcY = Integer(c_size_t)
    srcMemoryType = Choice(hipMemoryType)
    srcHost = Address(Pointer)
    srcDevice = Address(Pointer)
    srcArray = Address(hipArray_t)
    srcPitch = Integer(c_size_t)
    dstXInBytes = Integer(c_size_t)
    dstY = Integer(c_size_t)
    dstMemoryType = Choice(hipMemoryType)
    dstHost = Address(Pointer)
    dstDevice = Address(Pointer)
    dstArray = Address(hipArray_t)
    dstPitch = Integer(c_size_t)
    WidthInBytes = Integer(c_size_t)
    Height = Integer(c_size_t)


class HIP_MEMCPY3D(Struct):
    srcXInBytes = Integer(c_size_t)
    srcY = Integer(c_size_t)
    srcZ = Integer(c_size_t)
    srcLOD = Integer(c_size_t)
    srcMemoryType = Choice(hipMemoryType)
    srcHost = Address(Pointer)
    srcDevice = Address(Pointer)
    srcArray = Address(hipArray_t)
    srcPitch = Integer(c_size_t)
    srcHeight = Integer(c_size_t)
    dstXInBytes = Integer(c_size_t)
    dstY = Integer(c_size_t)
    dstZ = Integer(c_size_t)
    dstLOD = Integer(c_size_t)
    dstMemoryType = Choice(hipMemoryType)
    dstHost = Address(Pointer)
    dstDevice = Address(Pointer)
    dstArray = Address(hipArray_t)
    dstPitch = Integer(c_size_t)
    dstHeight = Integer(c_size_t)
    WidthInBytes = Integer(c_size_t)
    Height = Integer(c_size_t)
    Depth = Integer(c_size_t)


class hipMemcpy3DParms(Struct):
    srcArray = Address(hipArray_t)
    srcPos = Nested(hipPos)
    srcPtr = Nested(hipPitchedPtr)
    dstArray = Address(hipArray_t)
    dstPos = Nested(hipPos)
    dstPtr = Nested(hipPitchedPtr)
    extent = Nested(hipExtent)
    kind = Choice(hipMemcpyKind)


class hipMemcpy3DPeerParms(Struct):
    srcArray = Address(hipArray_t)
    srcPos = Nested(hipPos)
    srcPtr = Nested(hipPitchedPtr)
    srcDevice = Integer(c_int)
    dstArray = Address(hipArray_t)
    dstPos = Nested(hipPos)
    dstPtr = Nested(hipPitchedPtr)
    dstDevice = Integer(c_int)
    extent = Nested(hipExtent)


class hipMemLocation(Struct):
    type = Choice(hipMemLocationType)
    id = Integer(c_int)


class hipMemAccessDesc(Struct):
    location = Nested(hipMemLocation)
    flags = Choice(hipMemAccessFlags)


class hipMemPoolProps(Struct):
    allocType = Choice(hipMemAllocationType)
    handleTypes = Choice(hipMemAllocationHandleType)
    location = Nested(hipMemLocation)
    win32SecurityAttributes = Address(Pointer)
    maxSize = Integer(c_size_t)
    reserved = Bytes(56)


class hipIpcMemHandle_st(Struct):
    reserved = Bytes(64)


class hipIpcEventHandle_st(Struct):
    reserved = Bytes(64)


hipIpcMemHandle_t = hipIpcMemHandle_st
hipIpcEventHandle_t = hipIpcEventHandle_st
