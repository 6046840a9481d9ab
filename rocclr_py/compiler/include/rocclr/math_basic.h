// The maths functions that are one operation of the kernel compiler, or nearly.
// They are static because LLVM takes a symbol such as _Z3expf for OpenCL's, and rewrites its calls.
#pragma once

#include <rocclr/rounding.h>

namespace __rocclr {

// As in <cmath>: float if every argument is, and otherwise double.
template <class... _A>
using promoted =
    only_if<((__is_arithmetic(_A) || __is_enum(_A)) && ...),
            either<((__is_floating_point(_A) && sizeof(_A) <= 4) && ...), float, double>>;

} // namespace __rocclr

// These define namef, and name for double and for any other numbers. `single` and `twice` are the
// results in the two precisions, as expressions in x and y. A template serves float, so a source
// may define the rsqrt(float) that AMD lacks.
#define __ROCCLR_UNARY_AS(name, single, twice)                                                     \
    static __ROCCLR_DEVICE auto name##f(float x) { return single; }                                \
    static __ROCCLR_DEVICE auto name(double x) { return twice; }                                   \
    template <class _A, class _F = __rocclr::promoted<_A>> __ROCCLR_DEVICE auto name(_A x) {       \
        if constexpr (sizeof(_F) == 4)                                                             \
            return name##f(x);                                                                     \
        else                                                                                       \
            return name(double(x));                                                                \
    }
#define __ROCCLR_BINARY_AS(name, single, twice)                                                    \
    static __ROCCLR_DEVICE float name##f(float x, float y) { return single; }                      \
    static __ROCCLR_DEVICE double name(double x, double y) { return twice; }                       \
    template <class _A, class _B> __ROCCLR_DEVICE __rocclr::promoted<_A, _B> name(_A x, _B y) {    \
        if constexpr (sizeof(__rocclr::promoted<_A, _B>) == 4)                                     \
            return name##f(x, y);                                                                  \
        else                                                                                       \
            return name(double(x), double(y));                                                     \
    }
#define __ROCCLR_UNARY(name, result) __ROCCLR_UNARY_AS(name, result, result)
#define __ROCCLR_BINARY(name, result) __ROCCLR_BINARY_AS(name, result, result)

// For the names of C99. A source's own template may be built on the plain overload for float, and
// host code in the same file may call them without including <math.h>.
#define __ROCCLR_STANDARD_UNARY(name)                                                              \
    static __ROCCLR_DEVICE float name(float x) { return name##f(x); }                              \
    extern "C" float name##f(float);                                                               \
    extern "C" double name(double);
#define __ROCCLR_STANDARD_BINARY(name)                                                             \
    static __ROCCLR_DEVICE float name(float x, float y) { return name##f(x, y); }                  \
    extern "C" float name##f(float, float);                                                        \
    extern "C" double name(double, double);

#define __ROCCLR_EXACT(name)                                                                       \
    __ROCCLR_UNARY_AS(name, __builtin_##name##f(x), __builtin_##name(x))                           \
    __ROCCLR_STANDARD_UNARY(name)
#define __ROCCLR_EXACT_BINARY(name)                                                                \
    __ROCCLR_BINARY_AS(name, __builtin_##name##f(x, y), __builtin_##name(x, y))                    \
    __ROCCLR_STANDARD_BINARY(name)
#define __ROCCLR_LIBRARY(name)                                                                     \
    __ROCCLR_PURE float __rocclr_math_##name##f(float);                                            \
    __ROCCLR_PURE double __rocclr_math_##name(double);                                             \
    __ROCCLR_UNARY_AS(name, __rocclr_math_##name##f(x), __rocclr_math_##name(x))                   \
    __ROCCLR_STANDARD_UNARY(name)
#define __ROCCLR_LIBRARY_BINARY(name)                                                              \
    __ROCCLR_PURE float __rocclr_math_##name##f(float, float);                                     \
    __ROCCLR_PURE double __rocclr_math_##name(double, double);                                     \
    __ROCCLR_BINARY_AS(name, __rocclr_math_##name##f(x, y), __rocclr_math_##name(x, y))            \
    __ROCCLR_STANDARD_BINARY(name)

__ROCCLR_EXACT(fabs)
__ROCCLR_EXACT(sqrt)
__ROCCLR_EXACT(floor)
__ROCCLR_EXACT(ceil)
__ROCCLR_EXACT(trunc)
__ROCCLR_EXACT(rint)
__ROCCLR_EXACT(round)
__ROCCLR_EXACT_BINARY(copysign)
__ROCCLR_EXACT_BINARY(fmin)
__ROCCLR_EXACT_BINARY(fmax)
__ROCCLR_LIBRARY(exp)
__ROCCLR_LIBRARY(exp2)
__ROCCLR_LIBRARY(expm1)
__ROCCLR_LIBRARY(log)
__ROCCLR_LIBRARY(log2)
__ROCCLR_LIBRARY(log10)
__ROCCLR_LIBRARY(log1p)
__ROCCLR_LIBRARY(logb)
__ROCCLR_LIBRARY(sin)
__ROCCLR_LIBRARY(cos)
__ROCCLR_LIBRARY(tan)
__ROCCLR_LIBRARY(asin)
__ROCCLR_LIBRARY(acos)
__ROCCLR_LIBRARY(atan)
__ROCCLR_LIBRARY(sinh)
__ROCCLR_LIBRARY(cosh)
__ROCCLR_LIBRARY(asinh)
__ROCCLR_LIBRARY(acosh)
__ROCCLR_LIBRARY(atanh)
__ROCCLR_LIBRARY(erf)
__ROCCLR_LIBRARY(erfc)
__ROCCLR_LIBRARY(tgamma)
__ROCCLR_LIBRARY(lgamma)
__ROCCLR_LIBRARY_BINARY(atan2)
__ROCCLR_LIBRARY_BINARY(hypot)
__ROCCLR_LIBRARY_BINARY(fmod)
__ROCCLR_LIBRARY_BINARY(remainder)
__ROCCLR_LIBRARY_BINARY(nextafter)
#undef __ROCCLR_EXACT
#undef __ROCCLR_EXACT_BINARY
#undef __ROCCLR_LIBRARY
#undef __ROCCLR_LIBRARY_BINARY

__ROCCLR_PURE float __rocclr_math_rsqrtf(float);
__ROCCLR_PURE double __rocclr_math_rsqrt(double);
__ROCCLR_PURE int __rocclr_math_ilogbf(float);
__ROCCLR_PURE int __rocclr_math_ilogb(double);
__ROCCLR_PURE float __rocclr_math_ldexpf(float, int);
__ROCCLR_PURE double __rocclr_math_ldexp(double, int);
__ROCCLR_PURE float __rocclr_math_powf(float, float);
__ROCCLR_PURE double __rocclr_math_pow(double, double);

__ROCCLR_UNARY_AS(rsqrt, __rocclr_math_rsqrtf(x), __rocclr_math_rsqrt(x))
__ROCCLR_UNARY_AS(ilogb, __rocclr_math_ilogbf(x), __rocclr_math_ilogb(x))
__ROCCLR_UNARY(nearbyint, rint(x))
__ROCCLR_UNARY(lrint, (__rocclr::to_integer<__rocclr::rounding::nearest, long>(x)))
__ROCCLR_UNARY(llrint, (long long)lrint(x))
__ROCCLR_UNARY(lround, (__rocclr::to_integer<__rocclr::rounding::to_zero, long>(round(x))))
__ROCCLR_UNARY(llround, (long long)lround(x))
__ROCCLR_BINARY(fdim, x <= y ? 0 : x - y)
__ROCCLR_STANDARD_BINARY(fdim)

// pow(x, 2) is how many people write a square.
__ROCCLR_BINARY_AS(pow, __builtin_constant_p(y) && y == 2 ? x * x : __rocclr_math_powf(x, y),
                   __builtin_constant_p(y) && y == 2 ? x * x : __rocclr_math_pow(x, y))
__ROCCLR_STANDARD_BINARY(pow)

// A float cannot tell whether a large exponent is odd.
static __ROCCLR_DEVICE float powif(float x, int n) {
    return copysignf(powf(fabsf(x), n), n & 1 ? x : 1);
}
static __ROCCLR_DEVICE double powi(double x, int n) { return pow(x, double(n)); }
// AMD keeps a float in float here, where <cmath> would give a double.
static __ROCCLR_DEVICE float pow(float x, int n) { return powif(x, n); }

static __ROCCLR_DEVICE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
static __ROCCLR_DEVICE float fma(float x, float y, float z) { return fmaf(x, y, z); }
static __ROCCLR_DEVICE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
template <class _A, class _B, class _C, class _F = __rocclr::promoted<_A, _B, _C>>
__ROCCLR_DEVICE _F fma(_A x, _B y, _C z) {
    return fma(_F(x), _F(y), _F(z));
}

#define __ROCCLR_SCALING(name, Exponent)                                                           \
    static __ROCCLR_DEVICE float name##f(float x, Exponent n) {                                    \
        return __rocclr_math_ldexpf(x, __rocclr::scaling_exponent(n));                             \
    }                                                                                              \
    static __ROCCLR_DEVICE float name(float x, Exponent n) { return name##f(x, n); }               \
    static __ROCCLR_DEVICE double name(double x, Exponent n) {                                     \
        return __rocclr_math_ldexp(x, __rocclr::scaling_exponent(n));                              \
    }                                                                                              \
    template <class _A, __rocclr::only_if<__is_integral(_A)> = 0>                                  \
    __ROCCLR_DEVICE double name(_A x, Exponent n) {                                                \
        return name(double(x), n);                                                                 \
    }

namespace __rocclr {
__ROCCLR_DEVICE int scaling_exponent(int n) { return n; }
__ROCCLR_DEVICE int scaling_exponent(long n) { return n > 4096 ? 4096 : n < -4096 ? -4096 : n; }
} // namespace __rocclr

__ROCCLR_SCALING(ldexp, int)
__ROCCLR_SCALING(scalbn, int)
__ROCCLR_SCALING(scalbln, long)
#undef __ROCCLR_SCALING

#define __ROCCLR_CLASS(name)                                                                       \
    static __ROCCLR_DEVICE bool name(float x) { return __builtin_##name(x); }                      \
    static __ROCCLR_DEVICE bool name(double x) { return __builtin_##name(x); }                     \
    template <class _A, class _F = __rocclr::promoted<_A>> __ROCCLR_DEVICE bool name(_A x) {       \
        return name(_F(x));                                                                        \
    }

__ROCCLR_CLASS(isfinite)
__ROCCLR_CLASS(isinf)
__ROCCLR_CLASS(isnan)
__ROCCLR_CLASS(isnormal)
__ROCCLR_CLASS(signbit)
#undef __ROCCLR_CLASS

#define __ROCCLR_ORDER(name)                                                                       \
    template <class _A, class _B, class _F = __rocclr::promoted<_A, _B>>                           \
    __ROCCLR_DEVICE bool name(_A x, _B y) {                                                        \
        return __builtin_##name(_F(x), _F(y));                                                     \
    }

__ROCCLR_ORDER(isgreater)
__ROCCLR_ORDER(isgreaterequal)
__ROCCLR_ORDER(isless)
__ROCCLR_ORDER(islessequal)
__ROCCLR_ORDER(islessgreater)
__ROCCLR_ORDER(isunordered)
#undef __ROCCLR_ORDER

// The numbers are those of FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL and FP_ZERO in <math.h>.
static __ROCCLR_DEVICE int fpclassify(float x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
static __ROCCLR_DEVICE int fpclassify(double x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }

static __ROCCLR_DEVICE int __finitef(float x) { return isfinite(x); }
static __ROCCLR_DEVICE int __isinff(float x) { return isinf(x); }
static __ROCCLR_DEVICE int __isnanf(float x) { return isnan(x); }
static __ROCCLR_DEVICE int __signbitf(float x) { return signbit(x); }
static __ROCCLR_DEVICE int __finite(double x) { return isfinite(x); }
static __ROCCLR_DEVICE int __isinf(double x) { return isinf(x); }
static __ROCCLR_DEVICE int __isnan(double x) { return isnan(x); }
static __ROCCLR_DEVICE int __signbit(double x) { return signbit(x); }

static __ROCCLR_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
static __ROCCLR_DEVICE double nan(const char *) { return __builtin_nan(""); }
