// Gives the names of CUDA's vector types, and of their makers, to those of vectors.h.
#pragma once

#define char1 __hip_char1
#define char2 __hip_char2
#define char3 __hip_char3
#define char4 __hip_char4
#define make_char1 __make_char1
#define make_char2 __make_char2
#define make_char3 __make_char3
#define make_char4 __make_char4

#define uchar1 __hip_uchar1
#define uchar2 __hip_uchar2
#define uchar3 __hip_uchar3
#define uchar4 __hip_uchar4
#define make_uchar1 __make_uchar1
#define make_uchar2 __make_uchar2
#define make_uchar3 __make_uchar3
#define make_uchar4 __make_uchar4

#define short1 __hip_short1
#define short2 __hip_short2
#define short3 __hip_short3
#define short4 __hip_short4
#define make_short1 __make_short1
#define make_short2 __make_short2
#define make_short3 __make_short3
#define make_short4 __make_short4

#define ushort1 __hip_ushort1
#define ushort2 __hip_ushort2
#define ushort3 __hip_ushort3
#define ushort4 __hip_ushort4
#define make_ushort1 __make_ushort1
#define make_ushort2 __make_ushort2
#define make_ushort3 __make_ushort3
#define make_ushort4 __make_ushort4

#define int1 __hip_int1
#define int2 __hip_int2
#define int3 __hip_int3
#define int4 __hip_int4
#define make_int1 __make_int1
#define make_int2 __make_int2
#define make_int3 __make_int3
#define make_int4 __make_int4

#define uint1 __hip_uint1
#define uint2 __hip_uint2
#define uint3 __hip_uint3
#define uint4 __hip_uint4
#define make_uint1 __make_uint1
#define make_uint2 __make_uint2
#define make_uint3 __make_uint3
#define make_uint4 __make_uint4

#define long1 __hip_long1
#define long2 __hip_long2
#define long3 __hip_long3
#define long4 __hip_long4
#define make_long1 __make_long1
#define make_long2 __make_long2
#define make_long3 __make_long3
#define make_long4 __make_long4

#define ulong1 __hip_ulong1
#define ulong2 __hip_ulong2
#define ulong3 __hip_ulong3
#define ulong4 __hip_ulong4
#define make_ulong1 __make_ulong1
#define make_ulong2 __make_ulong2
#define make_ulong3 __make_ulong3
#define make_ulong4 __make_ulong4

#define longlong1 __hip_longlong1
#define longlong2 __hip_longlong2
#define longlong3 __hip_longlong3
#define longlong4 __hip_longlong4
#define make_longlong1 __make_longlong1
#define make_longlong2 __make_longlong2
#define make_longlong3 __make_longlong3
#define make_longlong4 __make_longlong4

#define ulonglong1 __hip_ulonglong1
#define ulonglong2 __hip_ulonglong2
#define ulonglong3 __hip_ulonglong3
#define ulonglong4 __hip_ulonglong4
#define make_ulonglong1 __make_ulonglong1
#define make_ulonglong2 __make_ulonglong2
#define make_ulonglong3 __make_ulonglong3
#define make_ulonglong4 __make_ulonglong4

#define float1 __hip_float1
#define float2 __hip_float2
#define float3 __hip_float3
#define float4 __hip_float4
#define make_float1 __make_float1
#define make_float2 __make_float2
#define make_float3 __make_float3
#define make_float4 __make_float4

#define double1 __hip_double1
#define double2 __hip_double2
#define double3 __hip_double3
#define double4 __hip_double4
#define make_double1 __make_double1
#define make_double2 __make_double2
#define make_double3 __make_double3
#define make_double4 __make_double4
