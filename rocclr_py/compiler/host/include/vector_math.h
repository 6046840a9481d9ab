/* The common maths functions, for LANES threads at once. */
#ifndef ROCCLR_VECTOR_MATH_H
#define ROCCLR_VECTOR_MATH_H

RC_ROUNDING(vf32, f32, RC_BELOW_HALF_f32)
RC_ROUNDING(vf64, f64, RC_BELOW_HALF_f64)

#ifdef RC_HAS_HALF
typedef _Float16 vf16 __attribute__((ext_vector_type(LANES)));
RC_INLINE vf32 rc_half_to_float_vu16(vu16 x) { return RC_CONVERT((vf16)x, vf32); }
RC_INLINE vu16 rc_float_to_half_vf32(vf32 x) { return (vu16)RC_CONVERT(x, vf16); }
#else
#define RC_LANE_TO_FLOAT(lane) rc_half_to_float_u16(x[lane])
#define RC_LANE_TO_HALF(lane) rc_float_to_half_f32(x[lane])
RC_INLINE vf32 rc_half_to_float_vu16(vu16 x) { return (vf32){RC_EACH_LANE(RC_LANE_TO_FLOAT)}; }
RC_INLINE vu16 rc_float_to_half_vf32(vf32 x) { return (vu16){RC_EACH_LANE(RC_LANE_TO_HALF)}; }
#endif

#define RC_FMA __builtin_elementwise_fma
#define RC_ABS __builtin_elementwise_abs
#define RC_COPYSIGN __builtin_elementwise_copysign
#define RC_INFINITY __builtin_inff()
#define RC_NAN __builtin_nanf("")
#define RC_LN2 0x1.62e42fefa39efp-1
#define RC_LOG2_E 0x1.71547652b82fep+0
#define RC_LOG2_10 0x1.a934f0979a371p+1
#define RC_LOG10_E 0x1.bcb7b1526e50ep-2

/* Keeps a NaN. */
#define RC_CLAMP(x, low, high)                                                                     \
    ({                                                                                             \
        const auto above = (x) < (low) ? (low) : (x);                                              \
        above > (high) ? (high) : above;                                                           \
    })

/* The polynomial with the last `count` of some coefficients, which start at the highest power. */
#define RC_POLYNOMIAL(T, x, count, coefficients)                                                   \
    ({                                                                                             \
        const T *const end = coefficients + sizeof coefficients / sizeof(T);                       \
        v##T sum = end[-(count)];                                                                  \
        _Pragma("unroll") for (int back = (count) - 1; back > 0; back--) sum =                     \
            RC_FMA(sum, x, (v##T)end[-back]);                                                      \
        sum;                                                                                       \
    })

#if defined(__AVX512F__) && LANES >= 16
#define RC_HAS_AVX512 1
/* Sets each register of a vector of floats. `RC_REGISTER(x)` is the same one of another. */
typedef f32 rc_register __attribute__((ext_vector_type(16)));
#define RC_REGISTER(x) ((rc_register *)&x)[part]
#define RC_BY_REGISTER(expression)                                                                 \
    ({                                                                                             \
        vf32 result;                                                                               \
        for (int part = 0; part < LANES / 16; part++)                                              \
            RC_REGISTER(result) = expression;                                                      \
        result;                                                                                    \
    })
#define RC_SCALE_IN_ONE_f32                                                                        \
    return RC_BY_REGISTER(__builtin_ia32_scalefps512_mask(                                         \
        RC_REGISTER(x), RC_REGISTER(whole), (rc_register)0, -1, /* the current rounding */ 4))
#else
#define RC_SCALE_IN_ONE_f32
#endif
#define RC_SCALE_IN_ONE_f64

/* T has `mantissa` stored bits and the exponent `bias`; I is the integer of its size. */
#define RC_EXPONENTIALS(T, I, mantissa, bias)                                                      \
    /* Taylor's series for (e^r - 1 - r) / r^2, and for (2 atanh(s) - 2s) / s^3 in s^2. */         \
    static const T rc_exp_series_##T[] = {                                                         \
        1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,     \
        1. / 5040,       1. / 720,       1. / 120,      1. / 24,      1. / 6,      1. / 2};        \
    static const T rc_log_series_##T[] = {2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13,             \
                                          2. / 11, 2. / 9,  2. / 7,  2. / 5,  2. / 3};             \
    /* Rounds to an integer, which it also leaves in the low bits of `bits`. */                    \
    RC_INLINE v##T rc_nearest_##T(v##T x, T factor, v##I *bits) {                                  \
        const v##T shift = (T)((I)3 << (mantissa - 1)), sum = RC_FMA(x, (v##T)factor, shift);      \
        *bits = (v##I)sum - (v##I)shift;                                                           \
        return sum - shift;                                                                        \
    }                                                                                              \
    RC_INLINE v##T rc_power_of_two_##T(v##I n) { return (v##T)((n + bias) << mantissa); }          \
    /* For |r| up to ln(2) / 2. */                                                                 \
    RC_INLINE v##T rc_small_expm1_##T(v##T r, int terms) {                                         \
        return RC_FMA(r * r, RC_POLYNOMIAL(T, r, terms, rc_exp_series_##T), r);                    \
    }                                                                                              \
    /* x 2^n, given n in both types. Two steps reach subnormal results, and infinity. */           \
    RC_INLINE v##T rc_scale_##T(v##T x, v##T whole, v##I n) {                                      \
        RC_SCALE_IN_ONE_##T;                                                                       \
        return x * rc_power_of_two_##T(n >> 1) * rc_power_of_two_##T(n - (n >> 1));                \
    }                                                                                              \
    RC_INLINE v##T rc_exp2_##T(v##T x, int terms) {                                                \
        v##I n;                                                                                    \
        x = RC_CLAMP(x, (v##T)(T)(-bias - mantissa - 2), (v##T)(T)(bias + 2));                     \
        const v##T whole = rc_nearest_##T(x, 1, &n), r = (x - whole) * (T)RC_LN2;                  \
        return rc_scale_##T(1 + rc_small_expm1_##T(r, terms), whole, n);                           \
    }                                                                                              \
    RC_INLINE v##T rc_exp_##T(v##T x, T ln2_rest, int terms) {                                     \
        v##I n;                                                                                    \
        x = RC_CLAMP(x, (v##T)(T)((-bias - mantissa - 2) * RC_LN2),                                \
                     (v##T)(T)((bias + 2) * RC_LN2));                                              \
        const v##T whole = rc_nearest_##T(x, RC_LOG2_E, &n);                                       \
        const v##T r = RC_FMA(whole, (v##T) - ln2_rest, RC_FMA(whole, (v##T)(T) - RC_LN2, x));     \
        return rc_scale_##T(1 + rc_small_expm1_##T(r, terms), whole, n);                           \
    }                                                                                              \
    /* With x = 2^n (1 + f) and s = f / (2 + f), the logarithm is n ln(2) + 2 atanh(s). */         \
    RC_INLINE v##T rc_log_##T(v##T x, T ln2_rest, int terms) {                                     \
        const v##I tiny = (v##I)x < (I)1 << mantissa,                                              \
                   root_half = (v##I)(v##T)(T)0x1.6a09e667f3bcdp-1;                                \
        const v##I bits = (v##I)(tiny ? x * (T)((I)1 << mantissa) : x);                            \
        const v##I exponent = (bits - root_half) >> mantissa;                                      \
        const v##T n = RC_CONVERT(RC_CONVERT(exponent - (tiny & mantissa), vi32), v##T);           \
        const v##T f = (v##T)(bits - (exponent << mantissa)) - 1, s = f / (2 + f), z = s * s;      \
        const v##T half_square = (T)0.5 * f * f;                                                   \
        const v##T series = RC_FMA(z, RC_POLYNOMIAL(T, z, terms, rc_log_series_##T), half_square); \
        const v##T small = RC_FMA(s, series, n * ln2_rest) - half_square;                          \
        const v##T result = RC_FMA(n, (v##T)(T)RC_LN2, f + small);                                 \
        const v##T special = x == 0 ? (v##T)(T) - RC_INFINITY : x < 0 ? (v##T)(T)RC_NAN : x;       \
        return (x > 0) & (x < (T)RC_INFINITY) ? result : special;                                  \
    }
RC_EXPONENTIALS(f32, i32, 23, 127)
RC_EXPONENTIALS(f64, i64, 52, 1023)

/* What rounding ln(2) to each type leaves out. */
#define RC_LN2_REST_f32 ((f32)(RC_LN2 - (f32)RC_LN2))
#define RC_LN2_REST_f64 0x1.abc9e3b39803fp-56

RC_FUNCTION vf32 rc_vector_expf(vf32 x) { return rc_exp_f32(x, RC_LN2_REST_f32, 6); }
RC_FUNCTION vf64 rc_vector_exp(vf64 x) { return rc_exp_f64(x, RC_LN2_REST_f64, 12); }
RC_FUNCTION vf32 rc_vector_exp2f(vf32 x) { return rc_exp2_f32(x, 6); }
RC_FUNCTION vf64 rc_vector_exp2(vf64 x) { return rc_exp2_f64(x, 12); }
RC_FUNCTION vf32 rc_vector_logf(vf32 x) { return rc_log_f32(x, RC_LN2_REST_f32, 4); }
RC_FUNCTION vf64 rc_vector_log(vf64 x) { return rc_log_f64(x, RC_LN2_REST_f64, 10); }
RC_FUNCTION vf64 rc_vector_rsqrt(vf64 x) { return 1 / __builtin_elementwise_sqrt(x); }

RC_FUNCTION vf32 rc_vector_rsqrtf(vf32 x) {
#ifdef RC_HAS_AVX512
    const vf32 y =
        RC_BY_REGISTER(__builtin_ia32_rsqrt14ps512_mask(RC_REGISTER(x), (rc_register)0, -1));
    /* One Newton step from 14 bits. For 0 and infinity its error is NaN, and any other will do. */
    const vf32 error = RC_FMA(-x * y, y, (vf32)1);
    return RC_FMA(error < 1 ? error : 1, 0.5f * y, y);
#else
    return 1 / __builtin_elementwise_sqrt(x);
#endif
}

/* Near zero, erf(x) / x - 1 in x^2; from 1 to 4, ln(erfc(x)) in x - 1. Both are Chebyshev fits. */
RC_FUNCTION vf32 rc_vector_erff(vf32 x) {
    static const f32 near[] = {7.88249745e-05f, -0.000801885501f, 0.00518931216f, -0.0268543288f,
                               0.112835974f,    -0.37612626f,     0.128379166f};
    static const f32 far[] = {1.6140616e-06f,  -3.26781301e-05f, 0.000318828912f,
                              -0.00205062074f, 0.0100724613f,    -0.0415714942f,
                              -0.843106389f,   -2.63896751f,     -1.84960556f};
    const vf32 size = RC_ABS(x), square = x * x, beyond = (size > 4 ? (vf32)4 : size) - 1;
    const vf32 tail = rc_exp_f32(RC_POLYNOMIAL(f32, beyond, 9, far), RC_LN2_REST_f32, 6);
    return size < 1 ? RC_FMA(x, RC_POLYNOMIAL(f32, square, 7, near), x) : RC_COPYSIGN(1 - tail, x);
}

/* The other float functions work in double, where a short series and no care give all 24 bits. */
#define RC_WIDE(x) RC_CONVERT(x, vf64)
#define RC_NARROW(x) RC_CONVERT(x, vf32)
RC_INLINE vf64 rc_short_log(vf64 x) { return rc_log_f64(x, 0, 6); }
RC_INLINE vf64 rc_short_expm1(vf64 x) {
    vi64 n;
    x = RC_CLAMP(x, (vf64)-100, (vf64)100);
    const vf64 r = RC_FMA(rc_nearest_f64(x, RC_LOG2_E, &n), (vf64)-RC_LN2, x);
    return RC_FMA(rc_small_expm1_f64(r, 7), rc_power_of_two_f64(n), rc_power_of_two_f64(n) - 1);
}

RC_FUNCTION vf32 rc_vector_exp10f(vf32 x) {
    return RC_NARROW(rc_exp2_f64(RC_WIDE(x) * RC_LOG2_10, 7));
}
RC_FUNCTION vf32 rc_vector_log2f(vf32 x) { return RC_NARROW(rc_short_log(RC_WIDE(x)) * RC_LOG2_E); }
RC_FUNCTION vf32 rc_vector_log10f(vf32 x) {
    return RC_NARROW(rc_short_log(RC_WIDE(x)) * RC_LOG10_E);
}
RC_FUNCTION vf32 rc_vector_expm1f(vf32 x) {
    return RC_COPYSIGN(RC_NARROW(rc_short_expm1(RC_WIDE(x))), x);
}
RC_FUNCTION vf32 rc_vector_log1pf(vf32 x) {
    return RC_ABS(x) < 0x1p-25f ? x : RC_NARROW(rc_short_log(1 + RC_WIDE(x)));
}
RC_FUNCTION vf32 rc_vector_tanhf(vf32 x) {
    const vf64 grown = rc_short_expm1(2 * RC_WIDE(x));
    return RC_COPYSIGN(RC_NARROW(grown / (grown + 2)), x);
}

RC_FUNCTION vf32 rc_vector_powf(vf32 x, vf32 y) {
    vf32 size =
        RC_NARROW(rc_exp2_f64(rc_short_log(RC_WIDE(RC_ABS(x))) * RC_LOG2_E * RC_WIDE(y), 7));
    size = (y == 0) | (RC_ABS(x) == 1) & ((x == 1) | (y == y)) ? (vf32)1 : size;
    const vi32 whole = __builtin_elementwise_trunc(y) == y;
    const vi32 odd = whole & (__builtin_elementwise_trunc(0.5f * y) != 0.5f * y);
    return (x < 0) & (x > -RC_INFINITY) & ~whole ? (vf32)RC_NAN : odd ? RC_COPYSIGN(size, x) : size;
}

/* The sine, `quarters` of a turn ahead. Reducing a large angle takes the C library. */
RC_INLINE vf32 rc_sine(vf32 x, int quarters, f32 (*exact)(f32)) {
    static const f64 sine[] = {1. / 362880, -1. / 5040, 1. / 120, -1. / 6, 1};
    static const f64 cosine[] = {-1. / 3628800, 1. / 40320, -1. / 720, 1. / 24, -1. / 2, 1};
    vi64 n;
    const vf64 turns = rc_nearest_f64(RC_WIDE(x), 0x1.45f306dc9c883p-1, &n);
    const vf64 r = RC_FMA(turns, (vf64)-0x1.1a62633145c07p-54,
                          RC_FMA(turns, (vf64)-0x1.921fb54442d18p+0, RC_WIDE(x)));
    const vf64 z = r * r;
    n += quarters;
    const vf64 size =
        (n & 1) != 0 ? RC_POLYNOMIAL(f64, z, 6, cosine) : r * RC_POLYNOMIAL(f64, z, 5, sine);
    vf32 result = RC_NARROW((n & 2) != 0 ? -size : size);
    RC_FOR_LANES(RC_MASK(RC_ABS(x) > 0x1p30f)) result[lane] = exact(x[lane]);
    return result;
}
RC_FUNCTION vf32 rc_vector_sinf(vf32 x) { return x == 0 ? x : rc_sine(x, 0, rc_sinf); }
RC_FUNCTION vf32 rc_vector_cosf(vf32 x) { return rc_sine(x, 1, rc_cosf); }

#endif
