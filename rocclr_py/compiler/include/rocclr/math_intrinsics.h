// The fast intrinsics, and arithmetic with a rounding mode.
#pragma once

#include <rocclr/math_derived.h>

namespace __rocclr {

#ifdef __ROCCLR_AMD_CODE
__ROCCLR_DEVICE float fast_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
__ROCCLR_DEVICE float fast_log2(float x) { return __builtin_amdgcn_logf(x); }
__ROCCLR_DEVICE float fast_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
#else
// The GPU's approximate instructions, such as exp2, treat a subnormal number as zero.
__ROCCLR_DEVICE float flush_subnormal(float x) { return ::fabsf(x) < __FLT_MIN__ ? x * 0 : x; }
__ROCCLR_DEVICE float fast_exp2(float x) { return flush_subnormal(::exp2f(x)); }
__ROCCLR_DEVICE float fast_log2(float x) { return ::log2f(flush_subnormal(x)); }
__ROCCLR_DEVICE float fast_rsqrt(float x) { return ::rsqrtf(flush_subnormal(x)); }
#endif

// The clamp of an instruction's result, which turns NaN into 0.
__ROCCLR_DEVICE float clamp_to_unit(float x) { return ::fminf(::fmaxf(x, 0), 1); }

} // namespace __rocclr

// These take the steps that AMD's take, so they lose accuracy and range where those do.
__ROCCLR_OVERRIDABLE __ROCCLR_DEVICE float __exp2f(float x) { return __rocclr::fast_exp2(x); }
__ROCCLR_DEVICE float __expf(float x) { return __exp2f(1.442695f * x); }
__ROCCLR_DEVICE float __exp10f(float x) { return __exp2f(3.321928f * x); }
__ROCCLR_DEVICE float __logf(float x) { return logf(x); }
__ROCCLR_DEVICE float __log2f(float x) { return __rocclr::fast_log2(x); }
__ROCCLR_DEVICE float __log10f(float x) { return log10f(x); }
__ROCCLR_DEVICE float __tanf(float x) { return __sinf(x) / __cosf(x); }
__ROCCLR_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}
__ROCCLR_DEVICE float __powf(float x, float y) { return powf(x, y); }
__ROCCLR_DEVICE float __fdividef(float x, float y) { return x / y; }
__ROCCLR_DEVICE float fdividef(float x, float y) { return x / y; }
__ROCCLR_DEVICE float __frsqrt_rn(float x) { return __rocclr::fast_rsqrt(x); }
__ROCCLR_DEVICE float __saturatef(float x)
    __ROCCLR_WARN("__saturatef gives NaN for NaN on AMD, and 0 on NVIDIA; fminf(fmaxf(x, 0), 1) "
                  "gives 0 on both") {
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

// The error analysis allows fusion only within an expression.
#pragma STDC FP_CONTRACT ON
namespace __rocclr {

// The result in a directed mode. `error` has the sign of the exact result minus `nearest`, if
// `ordinary` says that no operand was special.
template <rounding _Mode, class _F>
__ROCCLR_DEVICE _F correct(_F nearest, _F error, bool ordinary) {
    error = ::isinf(nearest) ? -nearest : error;
    return round_directed<_Mode>(nearest, ordinary && error > 0, ordinary && error < 0);
}

template <rounding _Mode, class _F> __ROCCLR_DEVICE _F rounded_sum(_F a, _F b) {
    two_part<_F> sum = exact_sum(a, b);
    // Rounding down is the one mode in which x - x is -0.
    if (_Mode == rounding::down && sum.high == 0)
        return ::signbit(a) || ::signbit(b) ? _F(-0.0) : _F(0);
    return correct<_Mode>(sum.high, sum.low, ::isfinite(a) && ::isfinite(b));
}

// A number split as by frexp. The rounding error of significands cannot underflow.
template <class _F> struct scientific {
    int exponent;
    _F significand;
    __ROCCLR_DEVICE scientific(_F x) { significand = split_exponent(x, &exponent); }
};

template <rounding _Mode, class _F> __ROCCLR_DEVICE _F rounded_product(_F a, _F b) {
    __ROCCLR_UNFUSED
    scientific<_F> x(a), y(b);
    _F nearest = a * b;
    _F error = ::fma(x.significand, y.significand, -::ldexp(nearest, -x.exponent - y.exponent));
    return correct<_Mode>(nearest, error, ::isfinite(a) && ::isfinite(b));
}

template <rounding _Mode, class _F> __ROCCLR_DEVICE _F rounded_quotient(_F a, _F b) {
    scientific<_F> x(a), y(b);
    _F nearest = a / b;
    _F rest = ::fma(-::ldexp(nearest, y.exponent - x.exponent), y.significand, x.significand);
    return correct<_Mode>(nearest, b < 0 ? -rest : rest, ::isfinite(a) && is_finite_nonzero(b));
}

template <rounding _Mode, class _F> __ROCCLR_DEVICE _F rounded_root(_F a) {
    _F nearest = ::sqrt(a);
    scientific<_F> root(nearest);
    _F error = ::fma(-root.significand, root.significand, ::ldexp(a, -2 * root.exponent));
    return correct<_Mode>(nearest, error, ::isfinite(a));
}

// The error of a fused multiply-add, after Boldo and Muller.
template <rounding _Mode, class _F> __ROCCLR_DEVICE _F rounded_fma(_F a, _F b, _F c) {
    __ROCCLR_UNFUSED
    _F nearest = ::fma(a, b, c);
    if (_Mode == rounding::nearest || !::isfinite(a) || !::isfinite(b) || !::isfinite(c))
        return nearest;
    if (a == 0 || b == 0)
        return rounded_sum<_Mode>(a * b, c);
    scientific<_F> x(a), y(b), z(c);
    // An addend that is far from the product in size matters only by its sign.
    constexpr int far = 2 * precision<_F> + 4;
    int gap = z.exponent - x.exponent - y.exponent;
    if (c != 0 && gap > far)
        return correct<_Mode>(nearest, x.significand * y.significand, true);
    _F addend = ::ldexp(z.significand, gap < -far ? -far : gap);
    _F scaled = ::ldexp(nearest, -x.exponent - y.exponent);
    two_part<_F> product = exact_product(x.significand, y.significand);
    two_part<_F> low = exact_sum(addend, product.low), high = exact_sum(product.high, low.high);
    _F unbounded = ::fma(x.significand, y.significand, addend);
    if (_Mode == rounding::down && unbounded == 0)
        return _F(-0.0);
    _F error = unbounded != scaled ? unbounded - scaled : high.high - scaled + high.low + low.low;
    return correct<_Mode>(nearest, error, true);
}

} // namespace __rocclr
#pragma STDC FP_CONTRACT DEFAULT

#define __ROCCLR_DIRECTED(suffix, mode, prefix, Float)                                             \
    __ROCCLR_DEVICE Float prefix##add##suffix(Float x, Float y) {                                  \
        return __rocclr::rounded_sum<mode>(x, y);                                                  \
    }                                                                                              \
    __ROCCLR_DEVICE Float prefix##sub##suffix(Float x, Float y) {                                  \
        return __rocclr::rounded_sum<mode>(x, -y);                                                 \
    }                                                                                              \
    __ROCCLR_DEVICE Float prefix##mul##suffix(Float x, Float y) {                                  \
        return __rocclr::rounded_product<mode>(x, y);                                              \
    }
#define __ROCCLR_ROUNDED(suffix, mode, prefix, fused, Float)                                       \
    __ROCCLR_DEVICE Float prefix##div##suffix(Float x, Float y) {                                  \
        return __rocclr::rounded_quotient<mode>(x, y);                                             \
    }                                                                                              \
    __ROCCLR_DEVICE Float prefix##rcp##suffix(Float x) {                                           \
        return __rocclr::rounded_quotient<mode>(Float(1), x);                                      \
    }                                                                                              \
    __ROCCLR_DEVICE Float prefix##sqrt##suffix(Float x) {                                          \
        return __rocclr::rounded_root<mode>(x);                                                    \
    }                                                                                              \
    __ROCCLR_DEVICE Float fused##suffix(Float x, Float y, Float z) {                               \
        return __rocclr::rounded_fma<mode>(x, y, z);                                               \
    }

__ROCCLR_EACH_ROUNDING(__ROCCLR_ROUNDED, __f, __fmaf, float)
__ROCCLR_EACH_ROUNDING(__ROCCLR_ROUNDED, __d, __fma, double)

#ifdef OCML_BASIC_ROUNDED_OPERATIONS
__ROCCLR_EACH_ROUNDING(__ROCCLR_DIRECTED, __f, float)
__ROCCLR_EACH_ROUNDING(__ROCCLR_DIRECTED, __d, double)
#else
__ROCCLR_EACH_DIRECTION(__ROCCLR_DIRECTED, __f, float)
__ROCCLR_EACH_DIRECTION(__ROCCLR_DIRECTED, __d, double)

// AMD's are the plain operators.
#define __ROCCLR_PLAIN(name, Float, op)                                                            \
    __ROCCLR_DEVICE Float name(Float x, Float y)                                                   \
        __ROCCLR_WARN(#name " may be fused into a multiply-add on AMD, and never is on NVIDIA; "   \
                            "-ffp-contract=off prevents it") {                                     \
        return x op y;                                                                             \
    }
// clang-format off
__ROCCLR_PLAIN(__fadd_rn, float, +)
__ROCCLR_PLAIN(__fsub_rn, float, -)
__ROCCLR_PLAIN(__fmul_rn, float, *)
__ROCCLR_PLAIN(__dadd_rn, double, +)
__ROCCLR_PLAIN(__dsub_rn, double, -)
__ROCCLR_PLAIN(__dmul_rn, double, *)
// clang-format on
#endif
