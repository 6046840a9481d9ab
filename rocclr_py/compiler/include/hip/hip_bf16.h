// Brain floating point: __hip_bfloat16 and __hip_bfloat162.
#pragma once

#include <hip/hip_runtime.h>
#include <rocclr/bfloat_bits.h>

struct __hip_bfloat16_raw {
    unsigned short x;
};

struct alignas(4) __hip_bfloat162_raw {
    unsigned short x, y;
};

struct __hip_bfloat16 {
    unsigned short __x;

    __hip_bfloat16() = default;
    __ROCCLR_ANYWHERE constexpr __hip_bfloat16(__hip_bfloat16_raw raw) : __x(raw.x) {}
    __ROCCLR_ANYWHERE constexpr __hip_bfloat16(float x) : __x(__rocclr::round_to_bfloat(x)) {}
    template <class _T, __rocclr::only_if<__is_arithmetic(_T)> = 0>
    __ROCCLR_ANYWHERE constexpr __hip_bfloat16(_T x) : __x(__rocclr::round_to_bfloat(x)) {}

    __ROCCLR_ANYWHERE constexpr operator float() const { return __rocclr::widen_bfloat(__x); }
    __ROCCLR_ANYWHERE constexpr operator __hip_bfloat16_raw() const { return {__x}; }

    // For volatile shared memory. As templates, they leave the type trivially copyable.
    template <class = void>
    __ROCCLR_ANYWHERE __hip_bfloat16(const volatile __hip_bfloat16 &other) : __x(other.__x) {}
    template <class = void> __ROCCLR_ANYWHERE void operator=(const __hip_bfloat16 &other) volatile {
        __x = other.__x;
    }
    __ROCCLR_ANYWHERE operator float() const volatile { return __rocclr::widen_bfloat(__x); }
};

struct alignas(4) __hip_bfloat162 {
    __hip_bfloat16 x, y;

    __hip_bfloat162() = default;
    __ROCCLR_ANYWHERE constexpr __hip_bfloat162(const __hip_bfloat16 &x, const __hip_bfloat16 &y)
        : x(x), y(y) {}
    __ROCCLR_ANYWHERE constexpr __hip_bfloat162(__hip_bfloat162_raw raw)
        : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
    __ROCCLR_ANYWHERE constexpr operator __hip_bfloat162_raw() const { return {x.__x, y.__x}; }
    __ROCCLR_ANYWHERE constexpr operator float2() const { return {x, y}; }
};

namespace __rocclr {
__ROCCLR_DEVICE float fused(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
    return ::fmaf(a, b, c);
}
} // namespace __rocclr

#define _Scalar __hip_bfloat16
#define _Pair __hip_bfloat162
#define __ROCCLR_NAMED(before, after) before##bfloat16##after
#include <rocclr/short_float.inc>

__ROCCLR_ANYWHERE __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 x) { return {x, x}; }

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
