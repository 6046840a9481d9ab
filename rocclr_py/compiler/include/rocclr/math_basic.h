// The maths functions that need only one or two operations of the kernel compiler.
// They are static because LLVM takes a symbol such as _Z3expf for OpenCL's, and rewrites its calls.
#pragma once

#include <rocclr/rounding.h>

namespace __rocclr {

// The type that a maths function computes in: as in <cmath>, double if any argument is a double or
// an integer. A half or a bfloat16 is taken only beside a double; otherwise it converts to float.
template <class... _A>
using promoted = enable_if_t<
    (is_number<_A> && ...) ||
        (((is_number<_A> || is_short_float<_A>) && ...) && (__is_same(_A, double) || ...)),
    conditional_t<((__is_integral(_A) || (__is_floating_point(_A) && sizeof(_A) > 4)) || ...) ||
                      (__is_enum(_A) && ...),
                  double, float>>;

} // namespace __rocclr

// These define namef for float and name for double. `single` and `twice` are the two results, as
// expressions in x and y.
#define __ROCCLR_UNARY_FORMS(name, single, twice)                                                  \
    static __ROCCLR_DEVICE auto name##f(float x) { return single; }                                \
    static __ROCCLR_DEVICE auto name(double x) { return twice; }
#define __ROCCLR_BINARY_FORMS(name, single, twice)                                                 \
    static __ROCCLR_DEVICE float name##f(float x, float y) { return single; }                      \
    static __ROCCLR_DEVICE double name(double x, double y) { return twice; }

// A function of C99 also has the overloads of <cmath>. Its host forms are declared too, for host
// code that does not include <math.h>.
#define __ROCCLR_UNARY(name, single, twice)                                                        \
    __ROCCLR_UNARY_FORMS(name, single, twice)                                                      \
    static __ROCCLR_DEVICE auto name(float x) { return name##f(x); }                               \
    template <class _A, class _F = __rocclr::promoted<_A>> __ROCCLR_DEVICE auto name(_A x) {       \
        return name(_F(x));                                                                        \
    }                                                                                              \
    extern "C" decltype(__builtin_##name##f(0)) name##f(float) noexcept;                           \
    extern "C" decltype(__builtin_##name(0)) name(double) noexcept;
#define __ROCCLR_BINARY(name, single, twice)                                                       \
    __ROCCLR_BINARY_FORMS(name, single, twice)                                                     \
    static __ROCCLR_DEVICE float name(float x, float y) { return name##f(x, y); }                  \
    template <class _A, class _B, class _F = __rocclr::promoted<_A, _B>>                           \
    __ROCCLR_DEVICE _F name(_A x, _B y) {                                                          \
        return name(_F(x), _F(y));                                                                 \
    }                                                                                              \
    extern "C" float name##f(float, float) noexcept;                                               \
    extern "C" double name(double, double) noexcept;

// AMD has no overload for float of a function that C99 lacks. The template adds only the warning,
// and its pack makes a source's own template the better match.
#define __ROCCLR_EXTENSION(name, single, twice)                                                    \
    __ROCCLR_UNARY_FORMS(name, single, twice)                                                      \
    template <class _A, class... _None, __rocclr::enable_if_t<__is_same(_A, float)> = 0>           \
    __ROCCLR_DEVICE double name(_A x, _None...) __ROCCLR_WARN(                                     \
        #name " of a float gives a double on AMD, and a float on NVIDIA; write " #name "f") {      \
        return name(double(x));                                                                    \
    }

#define __ROCCLR_EXACT(name) __ROCCLR_UNARY(name, __builtin_##name##f(x), __builtin_##name(x))
#define __ROCCLR_EXACT_BINARY(name)                                                                \
    __ROCCLR_BINARY(name, __builtin_##name##f(x, y), __builtin_##name(x, y))
#define __ROCCLR_LIBRARY(name)                                                                     \
    __ROCCLR_PURE float __rocclr_math_##name##f(float);                                            \
    __ROCCLR_PURE double __rocclr_math_##name(double);                                             \
    __ROCCLR_UNARY(name, __rocclr_math_##name##f(x), __rocclr_math_##name(x))
#define __ROCCLR_LIBRARY_BINARY(name)                                                              \
    __ROCCLR_PURE float __rocclr_math_##name##f(float, float);                                     \
    __ROCCLR_PURE double __rocclr_math_##name(double, double);                                     \
    __ROCCLR_BINARY(name, __rocclr_math_##name##f(x, y), __rocclr_math_##name(x, y))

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

__ROCCLR_PURE float __rocclr_math_rsqrtf(float);
__ROCCLR_PURE double __rocclr_math_rsqrt(double);
__ROCCLR_PURE int __rocclr_math_ilogbf(float);
__ROCCLR_PURE int __rocclr_math_ilogb(double);
__ROCCLR_PURE float __rocclr_math_ldexpf(float, int);
__ROCCLR_PURE double __rocclr_math_ldexp(double, int);
__ROCCLR_PURE float __rocclr_math_powf(float, float);
__ROCCLR_PURE double __rocclr_math_pow(double, double);

__ROCCLR_EXTENSION(rsqrt, __rocclr_math_rsqrtf(x), __rocclr_math_rsqrt(x))
__ROCCLR_UNARY(ilogb, __rocclr_math_ilogbf(x), __rocclr_math_ilogb(x))
__ROCCLR_UNARY(nearbyint, rint(x), rint(x))
__ROCCLR_BINARY(fdim, x <= y ? 0 : x - y, x <= y ? 0 : x - y)

#define __ROCCLR_TO_INTEGER(name, Integer, round)                                                  \
    __ROCCLR_UNARY(name, __rocclr::saturating_cast<Integer>(round(x)),                             \
                   __rocclr::saturating_cast<Integer>(round(x)))
__ROCCLR_TO_INTEGER(lrint, long, rint)
__ROCCLR_TO_INTEGER(llrint, long long, rint)
__ROCCLR_TO_INTEGER(lround, long, round)
__ROCCLR_TO_INTEGER(llround, long long, round)

// pow(x, 2) is how many people write a square.
__ROCCLR_BINARY(pow, __builtin_constant_p(y) && y == 2 ? x * x : __rocclr_math_powf(x, y),
                __builtin_constant_p(y) && y == 2 ? x * x : __rocclr_math_pow(x, y))

// The sign is set apart, since a large odd exponent becomes even as a float.
static __ROCCLR_DEVICE float powif(float x, int n) {
    return copysignf(powf(fabsf(x), n), n & 1 ? x : 1);
}
static __ROCCLR_DEVICE double powi(double x, int n) { return pow(x, double(n)); }
// AMD keeps a float in float here, where <cmath> would give a double.
static __ROCCLR_DEVICE float pow(float x, int n) { return powif(x, n); }
template <class _A, __rocclr::enable_if_t<__is_same(_A, _Float16)> = 0>
__ROCCLR_DEVICE _A pow(_A x, int n) {
    return powif(x, n);
}

static __ROCCLR_DEVICE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
static __ROCCLR_DEVICE float fma(float x, float y, float z) { return fmaf(x, y, z); }
static __ROCCLR_DEVICE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
template <class _A, class _B, class _C, class _F = __rocclr::promoted<_A, _B, _C>>
__ROCCLR_DEVICE _F fma(_A x, _B y, _C z) {
    return fma(_F(x), _F(y), _F(z));
}
template <class _A, __rocclr::enable_if_t<__is_same(_A, _Float16)> = 0>
__ROCCLR_DEVICE _A fma(_A x, _A y, _A z) {
    return __builtin_fmaf16(x, y, z);
}

// Unlike the C builtin, this one is defined for the most negative value.
__ROCCLR_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
__ROCCLR_DEVICE long abs(long x) { return __builtin_elementwise_abs(x); }
__ROCCLR_DEVICE long long abs(long long x) { return __builtin_elementwise_abs(x); }
__ROCCLR_DEVICE float abs(float x) { return __builtin_fabsf(x); }
__ROCCLR_DEVICE double abs(double x) { return __builtin_fabs(x); }
__ROCCLR_DEVICE long labs(long x) { return abs(x); }
__ROCCLR_DEVICE long long llabs(long long x) { return abs(x); }
extern "C" int abs(int) noexcept;

#define __ROCCLR_SCALING(name, Exponent)                                                           \
    static __ROCCLR_DEVICE float name##f(float x, Exponent n) {                                    \
        return __rocclr_math_ldexpf(x, __rocclr::scaling_exponent(n));                             \
    }                                                                                              \
    static __ROCCLR_DEVICE float name(float x, Exponent n) { return name##f(x, n); }               \
    static __ROCCLR_DEVICE double name(double x, Exponent n) {                                     \
        return __rocclr_math_ldexp(x, __rocclr::scaling_exponent(n));                              \
    }                                                                                              \
    template <class _A, __rocclr::enable_if_t<__is_integral(_A)> = 0>                              \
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

// The numbers are those of FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL and FP_ZERO in <math.h>.
static __ROCCLR_DEVICE int fpclassify(float x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
static __ROCCLR_DEVICE int fpclassify(double x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }

// libstdc++ defines these in std, and <math.h> then makes them global. They would clash with ours,
// unless it sees ours first.
namespace std {
using ::fpclassify, ::isfinite, ::isinf, ::isnan, ::isnormal, ::signbit;
} // namespace std

#define __ROCCLR_OLD_NAME(name, function)                                                          \
    static __ROCCLR_DEVICE bool name##f(float x) { return function(x); }                           \
    static __ROCCLR_DEVICE bool name(double x) { return function(x); }
__ROCCLR_OLD_NAME(__finite, isfinite)
__ROCCLR_OLD_NAME(__isinf, isinf)
__ROCCLR_OLD_NAME(__isnan, isnan)
__ROCCLR_OLD_NAME(__signbit, signbit)

namespace __rocclr {
// AMD takes the payload from a decimal or an octal tag. Any other gives 0.
template <class _F> __ROCCLR_DEVICE _F quiet_nan(const char *tag) {
    bits_of<_F> payload = 0, plain = to_bits(_F(__builtin_nanf("")));
    for (unsigned base = *tag == '0' ? 8 : 10; *tag; ++tag) {
        if (unsigned(*tag - '0') >= base)
            return from_bits<_F>(plain);
        payload = payload * base + (*tag - '0');
    }
    return from_bits<_F>(plain | payload << 1 >> 1);
}
} // namespace __rocclr

static __ROCCLR_DEVICE float nanf(const char *tag) { return __rocclr::quiet_nan<float>(tag); }
static __ROCCLR_DEVICE double nan(const char *tag) { return __rocclr::quiet_nan<double>(tag); }
