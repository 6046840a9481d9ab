// IEEE half precision: __half and __half2.
#pragma once

#include <hip/hip_runtime.h>

typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));

struct __half_raw {
    union {
        _Float16 data;
        unsigned short x;
    };
};

struct __half2_raw {
    union {
        struct {
            __half_raw x, y;
        };
        _Float16_2 data;
    };
};

struct __half {
    _Float16 __value;

    __half() = default;
    __ROCCLR_ANYWHERE constexpr __half(__half_raw raw)
        : __value(__rocclr::from_bits<_Float16>(__rocclr::to_bits(raw))) {}
    __ROCCLR_ANYWHERE constexpr __half(float x) : __value(x) {}
    template <class _T, __rocclr::only_if<__is_arithmetic(_T)> = 0>
    __ROCCLR_ANYWHERE constexpr __half(_T x) : __value(x) {}

    __ROCCLR_ANYWHERE constexpr operator float() const { return __value; }
    __ROCCLR_ANYWHERE constexpr operator __half_raw() const { return {__value}; }

    // For volatile shared memory. As templates, they leave the type trivially copyable.
    template <class = void>
    __ROCCLR_ANYWHERE __half(const volatile __half &other) : __value(other.__value) {}
    template <class = void> __ROCCLR_ANYWHERE void operator=(const __half &other) volatile {
        __value = other.__value;
    }
    __ROCCLR_ANYWHERE operator float() const volatile { return __value; }
};

struct alignas(4) __half2 {
    __half x, y;

    __half2() = default;
    __ROCCLR_ANYWHERE constexpr __half2(const __half &x, const __half &y) : x(x), y(y) {}
    __ROCCLR_ANYWHERE constexpr __half2(__half2_raw raw) : x(raw.x), y(raw.y) {}
    __ROCCLR_ANYWHERE __half2(_Float16_2 both) : x(both.x), y(both.y) {}
    __ROCCLR_ANYWHERE constexpr operator __half2_raw() const { return {{{x, y}}}; }
    __ROCCLR_ANYWHERE operator _Float16_2() const { return {x.__value, y.__value}; }

    // A property and not a union, so that the optimiser still splits the pair into scalars.
    typedef _Float16_2 __both __attribute__((may_alias));
    __declspec(property(get = __get, put = __put)) _Float16_2 data;
    __ROCCLR_ANYWHERE __both &__get() { return *reinterpret_cast<__both *>(this); }
    __ROCCLR_ANYWHERE _Float16_2 __get() const { return *this; }
    __ROCCLR_ANYWHERE _Float16_2 __put(_Float16_2 both) { return *this = both; }
};

typedef __half half;
typedef __half2 half2;

namespace __rocclr {
__ROCCLR_DEVICE float fused(__half a, __half b, __half c) {
    return __builtin_fmaf16(a.__value, b.__value, c.__value);
}
} // namespace __rocclr

#define _Scalar __half
#define _Pair __half2
#define __ROCCLR_NAMED(before, after) before##half##after
#ifdef __HIP_NO_HALF_OPERATORS__
#define __ROCCLR_NO_SCALAR_OPERATORS
#endif
#if defined(__HIP_NO_HALF_OPERATORS__) || defined(__HIP_NO_HALF2_OPERATORS__)
#define __ROCCLR_NO_PAIR_OPERATORS
#endif
#include <rocclr/short_float.inc>

__ROCCLR_ANYWHERE __half2 __half2half2(__half x) { return {x, x}; }

__ROCCLR_SHUFFLES(__half)
__ROCCLR_SHUFFLES(__half2)

#define __ROCCLR_LOAD(name)                                                                        \
    __ROCCLR_DEVICE __half name(const __half *address) { return *address; }                        \
    __ROCCLR_DEVICE __half2 name(const __half2 *address) { return *address; }
__ROCCLR_LOAD(__ldca)
__ROCCLR_LOAD(__ldcg)
__ROCCLR_LOAD(__ldcs)
#undef __ROCCLR_LOAD

__ROCCLR_DEVICE float amd_mixed_dot(__half2 a, __half2 b, float sum, bool saturate) {
    sum += float(a.x) * float(b.x) + float(a.y) * float(b.y);
    return saturate ? __saturatef(sum) : sum;
}

#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)
