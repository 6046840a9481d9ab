// The maths functions in one precision. The includer defines Real, and F, which adds the suffix.
// Each function reads operands of its own, laid out like the results.
#pragma once

#include "emit.h"

#define X xs[next_result - rows]
#define Y ys[next_result - rows]
#define Z zs[next_result - rows]

extern "C" __global__ void exact(int n, Real *rows, const Real *xs, const Real *ys,
                                 const Real *zs) {
    THREAD_INDEX(i);
    Real other;
    int number;
    EMIT(F(fabs)(X));
    EMIT(F(floor)(X));
    EMIT(F(ceil)(X));
    EMIT(F(trunc)(X));
    EMIT(F(rint)(X));
    EMIT(F(nearbyint)(X));
    EMIT(F(round)(X));
    EMIT(F(logb)(X));
    EMIT(F(copysign)(X, Y));
    EMIT(F(fmin)(X, Y));
    EMIT(F(fmax)(X, Y));
    EMIT(F(fdim)(X, Y));
    EMIT(F(fmod)(X, Y));
    EMIT(F(remainder)(X, Y));
    EMIT(F(nextafter)(X, Y));
    EMIT(F(fma)(X, Y, Z));
    EMIT(F(ldexp)(X, int(F(fmin)(F(fabs)(Y), 20)) - 10));
    EMIT(F(scalbn)(X, -3));
    EMIT(F(scalbln)(X, 4));
    EMIT(F(frexp)(X, &number));
    EMIT(F(frexp)(X, &number), number);
    EMIT(F(modf)(X, &other));
    EMIT(F(modf)(X, &other), other);
    EMIT(F(remquo)(X, Y, &number));
}

extern "C" __global__ void elementary(int n, Real *rows, const Real *xs, const Real *ys,
                                      const Real *zs) {
    THREAD_INDEX(i);
    EMIT(X / Y);
    EMIT(F(sqrt)(X));
    EMIT(F(rsqrt)(X));
    EMIT(F(cbrt)(X));
    EMIT(F(exp)(X));
    EMIT(F(exp2)(X));
    EMIT(F(exp10)(X));
    EMIT(F(expm1)(X));
    EMIT(F(log)(X));
    EMIT(F(log2)(X));
    EMIT(F(log10)(X));
    EMIT(F(log1p)(X));
    EMIT(F(sin)(X));
    EMIT(F(cos)(X));
    EMIT(F(tan)(X));
    EMIT(F(asin)(X));
    EMIT(F(acos)(X));
    EMIT(F(atan)(X));
    EMIT(F(sinh)(X));
    EMIT(F(cosh)(X));
    EMIT(F(tanh)(X));
    EMIT(F(asinh)(X));
    EMIT(F(acosh)(X));
    EMIT(F(atanh)(X));
    EMIT(F(erf)(X));
    EMIT(F(erfc)(X));
    EMIT(F(tgamma)(X));
    EMIT(F(lgamma)(X));
    EMIT(F(pow)(X, Y));
    EMIT(F(atan2)(X, Y));
    EMIT(F(hypot)(X, Y));
}

extern "C" __global__ void derived(int n, Real *rows, const Real *xs, const Real *ys,
                                   const Real *zs) {
    THREAD_INDEX(i);
    Real other, second;
    EMIT(F(rcbrt)(X));
    EMIT(F(sinpi)(X));
    EMIT(F(cospi)(X));
    EMIT(F(erfcx)(X));
    EMIT(F(normcdf)(X));
    EMIT(F(rhypot)(X, Y));
    EMIT(F(norm3d)(X, Y, Z));
    EMIT(F(rnorm3d)(X, Y, Z));
    EMIT(F(norm4d)(X, Y, Z, X));
    EMIT(F(rnorm4d)(X, Y, Z, X));
    EMIT(F(sincos)(X, &other, &second), other);
    EMIT(F(sincos)(X, &other, &second), second);
    EMIT(F(sincospi)(X, &other, &second), other);
    EMIT(F(sincospi)(X, &other, &second), second);
}
