// Maths functions built from the basic ones. Each works in its own precision, and carries the
// rounding error of a step in a second number where the result needs it.
#pragma once

#include <rocclr/math_circular.h>

__ROCCLR_PURE float __rocclr_math_exp10f(float);
__ROCCLR_PURE float __rocclr_math_cbrtf(float);
__ROCCLR_PURE double __rocclr_math_cbrt(double);
__ROCCLR_PURE float __rocclr_math_tanhf(float);

// The error analysis allows fusion only within an expression.
#pragma STDC FP_CONTRACT ON
namespace __rocclr {

template <class _F> constexpr _F infinity = __builtin_inff();
template <class _F> constexpr int precision = sizeof(_F) == 4 ? __FLT_MANT_DIG__ : __DBL_MANT_DIG__;

// The unevaluated sum high + low.
template <class _F> struct two_part {
    _F high, low;
};

template <class _F> __ROCCLR_DEVICE two_part<_F> exact_sum(_F a, _F b) {
    __ROCCLR_UNFUSED
    bool ordered = ::fabs(a) >= ::fabs(b);
    _F sum = a + b;
    return {sum, (ordered ? b : a) - (sum - (ordered ? a : b))};
}

template <class _F> __ROCCLR_DEVICE two_part<_F> exact_product(_F a, _F b) {
    __ROCCLR_UNFUSED
    _F product = a * b;
    return {product, ::fma(a, b, -product)};
}

// x times a constant that is given to twice double precision.
template <class _F> __ROCCLR_DEVICE two_part<_F> times_constant(_F x, double high, double low) {
    two_part<_F> product = exact_product(x, _F(high));
    return {product.high, ::fma(x, _F(high - _F(high) + low), product.low)};
}

template <class _F> __ROCCLR_DEVICE bool is_finite_nonzero(_F x) { return ::isfinite(x) && x != 0; }

template <class _F> __ROCCLR_DEVICE _F split_exponent(_F x, int *exponent) {
    int power = is_finite_nonzero(x) ? ::ilogb(x) + 1 : 0;
    *exponent = power;
    return ::ldexp(x, -power);
}

template <class _F> __ROCCLR_DEVICE _F split_whole(_F x, _F *whole) {
    *whole = ::trunc(x);
    return ::copysign(::isinf(x) ? _F(0) : x - ::trunc(x), x);
}

// The quotient is given modulo 8, which is what C requires.
template <class _F> __ROCCLR_DEVICE _F remainder_and_quotient(_F x, _F y, int *quotient) {
    _F divisor = ::fabs(y);
    _F reduced = ::fmod(::fabs(x), 8 * divisor);
    _F rest = ::remainder(reduced, divisor);
    int count = to_integer<rounding::nearest, int>(reduced / divisor - rest / divisor) & 7;
    *quotient = ::signbit(x) != ::signbit(y) ? -count : count;
    return ::signbit(x) ? -rest : rest;
}

// The angle is reduced to a quarter turn before it is multiplied by pi, so the reduction is exact.
template <class _F> __ROCCLR_DEVICE void sine_and_cosine_pi(_F x, _F *sine, _F *cosine) {
    _F turn = x - 2 * ::rint(x / 2);
    _F quarters = ::rint(2 * turn);
    two_part<_F> angle =
        times_constant(turn - quarters / 2, 3.141592653589793, 1.2246467991473532e-16);
    _F rough_sine = accurate_sine(angle.high), rough_cosine = accurate_cosine(angle.high);
    _F s = ::fma(angle.low, rough_cosine, rough_sine),
       c = ::fma(-angle.low, rough_sine, rough_cosine);
    _F turned_sine = quarters == 0 ? s : ::fabs(quarters) == 1 ? quarters * c : -s;
    _F turned_cosine = quarters == 0 ? c : ::fabs(quarters) == 1 ? -quarters * s : -c;
    *sine = turned_sine == 0 ? ::copysign(_F(0), x) : turned_sine;
    *cosine = turned_cosine == 0 ? 0 : turned_cosine;
}

template <bool _Cosine, class _F> __ROCCLR_DEVICE _F sine_or_cosine_pi(_F x) {
    _F sine, cosine;
    sine_and_cosine_pi(x, &sine, &cosine);
    return _Cosine ? cosine : sine;
}

// The C library's cbrt may be three ulps off, where HIP promises one. A Newton step repairs it.
__ROCCLR_DEVICE double cube_root(double x) {
    double y = __rocclr_math_cbrt(x);
    two_part<double> square = exact_product(y, y);
    double ratio = x / y, ratio_error = ::fma(-ratio, y, x) / y;
    double step = (ratio - square.high + (ratio_error - square.low)) / (3 * y);
    return is_finite_nonzero(x) ? y + step : y;
}

__ROCCLR_DEVICE float cube_root(float x) { return __rocclr_math_cbrtf(x); }

// The C library's tanh may be two ulps off. This is t / (t + 2), corrected by its remainder.
__ROCCLR_DEVICE double hyperbolic_tangent(double x) {
    double t = ::expm1(2 * (::fabs(x) > 20 ? 20 : ::fabs(x)));
    two_part<double> divisor = exact_sum(t, 2.0);
    double rough = t / divisor.high;
    double rest = ::fma(-rough, divisor.high, t) - rough * divisor.low;
    return ::copysign(rough + rest / divisor.high, x);
}

// One Newton step repairs the two roundings of 1 / cbrt(x).
template <class _F> __ROCCLR_DEVICE _F reciprocal_cube_root(_F x) {
    _F y = 1 / cube_root(x);
    two_part<_F> square = exact_product(y, y), rest = exact_product(x, y);
    _F error =
        ::fma(-square.high, rest.high, _F(1)) - square.high * rest.low - square.low * rest.high;
    return is_finite_nonzero(x) ? ::fma(y, error / 3, y) : y;
}

// The length of a vector, or its reciprocal. Scaling keeps the squares in range.
template <bool _Reciprocal, class _F, class... _Rest>
__ROCCLR_DEVICE _F length(_F first, _Rest... rest) {
    const _F parts[] = {first, rest...};
    _F peak = 0, plain_sum = 0;
#pragma unroll
    for (_F part : parts) {
        peak = ::fmax(peak, ::fabs(part));
        plain_sum += ::fabs(part);
    }
    if (!is_finite_nonzero(peak)) {
        // An infinite component outweighs a NaN.
        _F special = ::isinf(peak) ? peak : plain_sum;
        return _Reciprocal ? 1 / special : special;
    }
    int exponent = ::ilogb(peak);
    two_part<_F> total = {0, 0};
#pragma unroll
    for (_F part : parts) {
        _F scaled = ::ldexp(part, -exponent);
        two_part<_F> square = exact_product(scaled, scaled),
                     sum = exact_sum(total.high, square.high);
        total = {sum.high, total.low + sum.low + square.low};
    }
    _F root = ::sqrt(total.high), inverse = 1 / root;
    _F correction = (::fma(-root, root, total.high) + total.low) * inverse / 2;
    if (!_Reciprocal)
        return ::ldexp(root + correction, exponent);
    _F error = ::fma(-inverse, root, _F(1)) - inverse * correction;
    return ::ldexp(::fma(inverse, error, inverse), -exponent);
}

// AMD's norm and rnorm do not scale, so the squares may overflow.
template <class _F> __ROCCLR_DEVICE _F sum_of_squares(int count, const _F *values) {
    _F sum = 0;
    for (int i = 0; i < count; ++i)
        sum += values[i] * values[i];
    return sum;
}

} // namespace __rocclr
#pragma STDC FP_CONTRACT DEFAULT

__ROCCLR_UNARY(cbrt, __rocclr::cube_root(x), __rocclr::cube_root(x))
__ROCCLR_UNARY(tanh, __rocclr_math_tanhf(x), __rocclr::hyperbolic_tangent(x))

#define __ROCCLR_DERIVED(name, result) __ROCCLR_EXTENSION(name, result, result)
__ROCCLR_EXTENSION(exp10, __rocclr_math_exp10f(x), pow(10.0, x))
__ROCCLR_DERIVED(sinpi, __rocclr::sine_or_cosine_pi<false>(x))
__ROCCLR_DERIVED(cospi, __rocclr::sine_or_cosine_pi<true>(x))
__ROCCLR_DERIVED(rcbrt, __rocclr::reciprocal_cube_root(x))
__ROCCLR_BINARY_FORMS(rhypot, __rocclr::length<true>(x, y), __rocclr::length<true>(x, y))

#define __ROCCLR_WITH_RESULTS(head, f, Float)                                                      \
    head __ROCCLR_DEVICE Float frexp##f(Float x, int *exponent) {                                  \
        return __rocclr::split_exponent(x, exponent);                                              \
    }                                                                                              \
    head __ROCCLR_DEVICE Float modf##f(Float x, Float *whole) {                                    \
        return __rocclr::split_whole(x, whole);                                                    \
    }                                                                                              \
    head __ROCCLR_DEVICE Float remquo##f(Float x, Float y, int *quotient) {                        \
        return __rocclr::remainder_and_quotient(x, y, quotient);                                   \
    }                                                                                              \
    head __ROCCLR_DEVICE void sincos##f(Float x, Float *sine, Float *cosine) {                     \
        *sine = __rocclr::accurate_sine(x);                                                        \
        *cosine = __rocclr::accurate_cosine(x);                                                    \
    }                                                                                              \
    head __ROCCLR_DEVICE void sincospi##f(Float x, Float *sine, Float *cosine) {                   \
        __rocclr::sine_and_cosine_pi(x, sine, cosine);                                             \
    }
#define __ROCCLR_NORMS(r, f, Float, reciprocal)                                                    \
    static __ROCCLR_DEVICE Float r##norm3d##f(Float x, Float y, Float z) {                         \
        return __rocclr::length<reciprocal>(x, y, z);                                              \
    }                                                                                              \
    static __ROCCLR_DEVICE Float r##norm4d##f(Float x, Float y, Float z, Float w) {                \
        return __rocclr::length<reciprocal>(x, y, z, w);                                           \
    }                                                                                              \
    static __ROCCLR_DEVICE Float r##norm##f(int count, const Float *values) {                      \
        return r##sqrt##f(__rocclr::sum_of_squares(count, values));                                \
    }

__ROCCLR_WITH_RESULTS(static, f, float)
__ROCCLR_WITH_RESULTS(__ROCCLR_OVERRIDABLE, , float)
__ROCCLR_WITH_RESULTS(static, , double)
__ROCCLR_NORMS(, f, float, false)
__ROCCLR_NORMS(r, f, float, true)
__ROCCLR_NORMS(, , double, false)
__ROCCLR_NORMS(r, , double, true)
