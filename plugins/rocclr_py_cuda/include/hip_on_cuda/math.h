// Constants, and the overloads for integer and mixed arguments that HIP's maths has.
#pragma once

#include <hip_on_cuda/builtins.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_E 2.7182818284590452354
#define M_LN10 2.30258509299404568402
#define M_LN2 0.69314718055994530942
#define M_LOG10E 0.43429448190325182765
#define M_LOG2E 1.4426950408889634074
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_SQRT1_2 0.70710678118654752440
#define M_SQRT2 1.41421356237309504880

// clang-format off
#define __ROCCLR_UNARY_MATH(X) \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) \
    X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(ilogb) X(lgamma) X(llrint) X(llround) \
    X(log) X(log10) X(log1p) X(log2) X(logb) X(lrint) X(lround) X(nearbyint) X(rint) X(round) \
    X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define __ROCCLR_BINARY_MATH(X) \
    X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
// clang-format on

#define __ROCCLR_OF_INTEGER(name)                                                                  \
    template <class _T, __rocclr::when<__rocclr::is_integer<_T>> = 0>                              \
    __ROCCLR_FUNCTION auto name(_T x) {                                                            \
        return name(double(x));                                                                    \
    }
#define __ROCCLR_OF_MIXED(name)                                                                    \
    template <class _A, class _B,                                                                  \
              __rocclr::when<__rocclr::is_number<_A> && __rocclr::is_number<_B>> = 0>              \
    __ROCCLR_FUNCTION double name(_A a, _B b) {                                                    \
        return name(double(a), double(b));                                                         \
    }

__ROCCLR_UNARY_MATH(__ROCCLR_OF_INTEGER)
__ROCCLR_BINARY_MATH(__ROCCLR_OF_MIXED)
__ROCCLR_OF_INTEGER(exp10)
__ROCCLR_OF_INTEGER(rsqrt)
__ROCCLR_OF_INTEGER(isfinite)
__ROCCLR_OF_INTEGER(isinf)
__ROCCLR_OF_INTEGER(isnan)
__ROCCLR_OF_INTEGER(signbit)

template <class _A, class _B, class _C,
          __rocclr::when<__rocclr::is_number<_A> && __rocclr::is_number<_B> &&
                         __rocclr::is_number<_C>> = 0>
__ROCCLR_FUNCTION double fma(_A a, _B b, _C c) {
    return fma(double(a), double(b), double(c));
}

// For two different types only, so that std::min and a source's own template stay unambiguous.
#define __ROCCLR_OF_COMMON_TYPE(name)                                                              \
    template <class _A, class _B,                                                                  \
              __rocclr::when<__rocclr::is_number<_A> && __rocclr::is_number<_B> &&                 \
                             !__rocclr::same<_A, _B>> = 0>                                         \
    __ROCCLR_FUNCTION auto name(_A a, _B b) {                                                      \
        return name(decltype(a + b)(a), decltype(a + b)(b));                                       \
    }

__ROCCLR_OF_COMMON_TYPE(min)
__ROCCLR_OF_COMMON_TYPE(max)

template <class _T>
__ROCCLR_FUNCTION __rocclr::when<__rocclr::is_number<_T>, int> fpclassify(_T x) {
    double smallest_normal = __rocclr::same<_T, float> ? 0x1p-126 : 0x1p-1022;
    if (!isfinite(x))
        return isnan(x) ? FP_NAN : FP_INFINITE;
    return x == 0 ? FP_ZERO : fabs(x) < smallest_normal ? FP_SUBNORMAL : FP_NORMAL;
}
template <class _T> __ROCCLR_FUNCTION bool isnormal(_T x) { return fpclassify(x) == FP_NORMAL; }

#define __ROCCLR_COMPARISON(name, result)                                                          \
    template <class _A, class _B> __ROCCLR_FUNCTION bool name(_A a, _B b) { return result; }

__ROCCLR_COMPARISON(isgreater, a > b)
__ROCCLR_COMPARISON(isgreaterequal, a >= b)
__ROCCLR_COMPARISON(isless, a < b)
__ROCCLR_COMPARISON(islessequal, a <= b)
__ROCCLR_COMPARISON(islessgreater, a < b || b < a)
__ROCCLR_COMPARISON(isunordered, a != a || b != b)

__ROCCLR_FUNCTION float powif(float base, int exponent) {
    return pow(double(base), double(exponent));
}
__ROCCLR_FUNCTION double powi(double base, int exponent) { return pow(base, double(exponent)); }

// Later releases of CUDA have __exp2f themselves, which takes precedence over a template.
template <class = void> __ROCCLR_FUNCTION float __exp2f(float x) { return exp2f(x); }

// A double holds every 32-bit integer, so the rounding mode makes no difference.
#define __int2double_rd __int2double_rn
#define __int2double_ru __int2double_rn
#define __int2double_rz __int2double_rn
#define __uint2double_rd __uint2double_rn
#define __uint2double_ru __uint2double_rn
#define __uint2double_rz __uint2double_rn
