// Floating point in 8 bits: OCP's E4M3 and E5M2, and the FNUZ forms, which have one zero, one NaN
// and no infinity.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;

namespace __rocclr {

struct fp8_format {
    bool is_fnuz, has_infinity;
    int fraction_bits, bias;
    // The code of the largest finite number.
    unsigned largest;

    __ROCCLR_ANYWHERE constexpr fp8_format(__hip_fp8_interpretation_t kind)
        : is_fnuz(kind >= __HIP_E4M3_FNUZ), has_infinity(kind == __HIP_E5M2),
          fraction_bits(kind & 1 ? 2 : 3), bias((kind & 1 ? 15 : 7) + is_fnuz),
          largest(is_fnuz        ? 0x7f
                  : has_infinity ? 0x7b
                                 : 0x7e) {}
};

// Rounds to nearest, ties to even. As with the GPU's instruction, an infinity never saturates.
template <class _F>
__ROCCLR_ANYWHERE unsigned to_fp8(_F x, __hip_saturation_t saturation, fp8_format format) {
    constexpr int digits = precision<_F> - 1, bias = sizeof(_F) == 4 ? 127 : 1023;
    _F size = __builtin_elementwise_abs(x);
    // Within one binade, and among the subnormals, codes count equal steps.
    int exponent = ::max(int(to_bits(size) >> digits) - bias, 1 - format.bias);
    exponent = ::min(exponent, 16);
    _F per_step = from_bits<_F>(bits_of<_F>(bias + format.fraction_bits - exponent) << digits);
    unsigned steps = __builtin_elementwise_rint(size < 0x1p17f ? size * per_step : 256);
    unsigned code = ((exponent + format.bias - 1) << format.fraction_bits) + steps;
    if (code > format.largest)
        code = saturation == __HIP_SATFINITE && size < infinity<_F> ? format.largest
               : format.has_infinity && x != x                      ? 0x7f
                                                                    : format.largest + 1;
    bool negative = to_bits(x) != to_bits(size);
    return negative && (code || !format.is_fnuz) ? code | 0x80 : code;
}

__ROCCLR_ANYWHERE float from_fp8(__hip_fp8_storage_t byte, fp8_format format) {
    unsigned code = byte & 0x7f;
    int exponent = ::max(int(code >> format.fraction_bits), 1);
    float step = from_bits<float>((127 + exponent - format.bias - format.fraction_bits) << 23);
    float size = int(code - ((exponent - 1) << format.fraction_bits)) * step;
    if (format.is_fnuz ? byte == 0x80 : code > format.largest)
        size = format.has_infinity && code == 0x7c ? infinity<float> : __builtin_nanf("");
    return byte & 0x80 ? -size : size;
}

} // namespace __rocclr

#define __ROCCLR_TO_FP8(name, Scalar, Pair, Exact, Through)                                        \
    __ROCCLR_ANYWHERE __hip_fp8_storage_t __hip_cvt_##name##_to_fp8(                               \
        Scalar x, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {                \
        return __rocclr::to_fp8<Exact>(Through(x), saturation, kind);                              \
    }                                                                                              \
    __ROCCLR_ANYWHERE __hip_fp8x2_storage_t __hip_cvt_##name##2_to_fp8x2(                          \
        Pair v, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {                  \
        return __hip_cvt_##name##_to_fp8(Scalar{v.x}, saturation, kind) |                          \
               __hip_cvt_##name##_to_fp8(Scalar{v.y}, saturation, kind) << 8;                      \
    }

__ROCCLR_TO_FP8(float, float, float2, float, float)
__ROCCLR_TO_FP8(double, double, double2, double, double)
__ROCCLR_TO_FP8(halfraw, __half_raw, __half2_raw, float, __half)
__ROCCLR_TO_FP8(bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, float, __hip_bfloat16)
#undef __ROCCLR_TO_FP8

__ROCCLR_ANYWHERE __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t x,
                                                      __hip_fp8_interpretation_t kind) {
    return __half(__rocclr::from_fp8(x, kind));
}
__ROCCLR_ANYWHERE __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t x,
                                                          __hip_fp8_interpretation_t kind) {
    return __half2(__rocclr::from_fp8(x, kind), __rocclr::from_fp8(x >> 8, kind));
}

namespace __rocclr {

template <class _Storage, __hip_fp8_interpretation_t _Kind> struct fp8_storage {
    _Storage __x;
    static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
    static constexpr __hip_fp8_interpretation_t __default_interpret = _Kind;
    static constexpr unsigned __wm = fp8_format(_Kind).fraction_bits, __we = 7 - __wm;

    fp8_storage() = default;

  protected:
    template <class... _F> __ROCCLR_ANYWHERE fp8_storage(_F... values) : __x(0) {
        int shift = -8;
        ((__x |= to_fp8(values, __HIP_SATFINITE, _Kind) << (shift += 8)), ...);
    }
    __ROCCLR_ANYWHERE float __at(int index) const { return from_fp8(__x >> 8 * index, _Kind); }
};

template <__hip_fp8_interpretation_t _Kind> struct fp8 : fp8_storage<__hip_fp8_storage_t, _Kind> {
    fp8() = default;
    template <class _T, only_if<__is_arithmetic(_T)> = 0>
    __ROCCLR_ANYWHERE fp8(_T x)
        : fp8::fp8_storage(either<__is_same(_T, double), double, float>(x)) {}
    __ROCCLR_ANYWHERE fp8(__half x) : fp8(float(x)) {}
    __ROCCLR_ANYWHERE fp8(__hip_bfloat16 x) : fp8(float(x)) {}

    __ROCCLR_ANYWHERE operator float() const { return this->__at(0); }
    __ROCCLR_ANYWHERE operator __half() const { return this->__at(0); }
    __ROCCLR_ANYWHERE operator __hip_bfloat16() const { return this->__at(0); }
    template <class _I, only_if<__is_integral(_I) && !__is_same(_I, bool)> = 0>
    __ROCCLR_ANYWHERE operator _I() const {
        return to_integer<rounding::to_zero, _I>(this->__at(0));
    }
};

template <__hip_fp8_interpretation_t _Kind>
struct fp8x2 : fp8_storage<__hip_fp8x2_storage_t, _Kind> {
    fp8x2() = default;
    __ROCCLR_ANYWHERE fp8x2(float2 v) : fp8x2::fp8_storage(v.x, v.y) {}
    __ROCCLR_ANYWHERE fp8x2(double2 v) : fp8x2::fp8_storage(v.x, v.y) {}
    __ROCCLR_ANYWHERE fp8x2(__half2 v) : fp8x2(float2(v.x, v.y)) {}
    __ROCCLR_ANYWHERE fp8x2(__hip_bfloat162 v) : fp8x2(float2(v.x, v.y)) {}

    __ROCCLR_ANYWHERE operator float2() const { return {this->__at(0), this->__at(1)}; }
    __ROCCLR_ANYWHERE operator __half2() const { return {this->__at(0), this->__at(1)}; }
};

template <__hip_fp8_interpretation_t _Kind>
struct fp8x4 : fp8_storage<__hip_fp8x4_storage_t, _Kind> {
    fp8x4() = default;
    __ROCCLR_ANYWHERE fp8x4(float4 v) : fp8x4::fp8_storage(v.x, v.y, v.z, v.w) {}
    __ROCCLR_ANYWHERE fp8x4(double4 v) : fp8x4::fp8_storage(v.x, v.y, v.z, v.w) {}
    // AMD puts the second pair in the lower half.
    __ROCCLR_ANYWHERE fp8x4(__half2 a, __half2 b) : fp8x4(float4(b.x, b.y, a.x, a.y)) {}
    __ROCCLR_ANYWHERE fp8x4(__hip_bfloat162 a, __hip_bfloat162 b)
        : fp8x4(float4(b.x, b.y, a.x, a.y)) {}

    __ROCCLR_ANYWHERE operator float4() const {
        return {this->__at(0), this->__at(1), this->__at(2), this->__at(3)};
    }
};

} // namespace __rocclr

// Structs and not aliases, so that kernels get the same mangled names as on AMD.
#define __ROCCLR_FP8(width, name, kind)                                                            \
    struct __hip_##width##_##name : __rocclr::width<kind> {                                        \
        using __rocclr::width<kind>::width;                                                        \
    };
#define __ROCCLR_FP8_WIDTHS(name, kind)                                                            \
    __ROCCLR_FP8(fp8, name, kind) __ROCCLR_FP8(fp8x2, name, kind) __ROCCLR_FP8(fp8x4, name, kind)

__ROCCLR_FP8_WIDTHS(e4m3, __HIP_E4M3)
__ROCCLR_FP8_WIDTHS(e5m2, __HIP_E5M2)
__ROCCLR_FP8_WIDTHS(e4m3_fnuz, __HIP_E4M3_FNUZ)
__ROCCLR_FP8_WIDTHS(e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef __ROCCLR_FP8
#undef __ROCCLR_FP8_WIDTHS
