// HIP's __half and __half2 are CUDA's, with the same functions.
#pragma once

#if !__has_include(<cuda_fp16.h>)
#error "CUDA's headers were not found; pip install 'rocclr-py[cuda]', or set CUDA_HOME"
#endif
#include <cuda_fp16.h>

// NVRTC has these two ready-made, but for CUDA's float2 and not for ours.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
inline __half2 __float22half2_rn(float2 v) { return __floats2half2_rn(v.x, v.y); }
inline float2 __half22float2(__half2 v) { return {__low2float(v), __high2float(v)}; }
#endif

inline __half2 __hisinf2(__half2 v) {
    return __heq2(__habs2(v), __half2half2(__ushort_as_half(0x7c00)));
}

#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
