/* Polynomials, signs and exponents. */

#define RC_HELPER RC_INLINE __attribute__((overloadable))
#define RC_FMA(a, b, c) __builtin_elementwise_fma((vreal)(a), (vreal)(b), (vreal)(c))
#define RC_ABS __builtin_elementwise_abs
#define RC_SQRT __builtin_elementwise_sqrt
#define RC_COPYSIGN __builtin_elementwise_copysign
#define RC_INFINITY __builtin_inff()
#define RC_NAN __builtin_nanf("")

#define RC_LEAST_NORMAL RC_PICK(__FLT_MIN__, __DBL_MIN__)
/* 2 to this power overflows, and to its negative rounds to zero. */
#define RC_LARGEST_POWER (RC_BIAS + RC_MANTISSA + 2)
/* Below this, the square of a number is lost beside 1. */
#define RC_SMALL RC_PICK(0x1p-12f, 0x1p-27)
/* Adding this rounds to an integer, which it leaves in the low bits. */
#define RC_ROUNDER RC_PICK(0x1.8p23f, 0x1.8p52)

#define RC_COEFFICIENTS(name) RC_PICK(rc_##name##_f32, rc_##name##_f64)
#define RC_POLYNOMIAL(name, x)                                                                     \
    rc_polynomial(x, RC_COEFFICIENTS(name), sizeof RC_COEFFICIENTS(name) / sizeof(real))
RC_HELPER vreal rc_polynomial(vreal x, const real *coefficients, int count) {
    vreal sum = coefficients[count - 1];
#pragma unroll
    for (int power = count - 2; power >= 0; power--)
        sum = RC_FMA(sum, x, coefficients[power]);
    return sum;
}

/* These three keep a NaN. */
RC_HELPER vreal rc_at_most(vreal x, real limit) { return x > limit ? (vreal)limit : x; }
RC_HELPER vreal rc_at_least(vreal x, real limit) { return x < limit ? (vreal)limit : x; }
RC_HELPER vreal rc_clamp(vreal x, real limit) { return rc_at_most(rc_at_least(x, -limit), limit); }

RC_HELPER vint rc_is_positive_finite(vreal x) { return (x > 0) & (x < RC_INFINITY); }
RC_HELPER bool rc_all_positive_normal(vreal x) {
    const vbits least = (vbits)(vreal)RC_LEAST_NORMAL;
    return RC_MASK((vbits)x - least >= (vbits)(vreal)RC_INFINITY - least) == 0;
}
RC_HELPER vreal rc_times_sign(vreal x, vreal sign) {
    return (vreal)((vint)x ^ (vint)sign & (vint)(vreal)-0.0);
}
RC_HELPER vreal rc_nearest(vreal x, real factor) {
    return RC_FMA(x, factor, RC_ROUNDER) - RC_ROUNDER;
}

/* Within 6%, which will do for a rounding error. Bits grow about as the logarithm does, so negating
 * them inverts. For sizes up to an eighth of the largest number. */
RC_HELPER vreal rc_rough_inverse(vreal x) {
    return (vreal)((vint)(vreal)1 + (vint)(vreal)0.95 - (vint)x);
}

#if defined(__AVX512F__) && LANES * RC_BITS >= 512
/* Applies an instruction to each register of a vector. `RC_REGISTER(x)` is the same one of x. */
#define RC_REGISTER(x) ((real __attribute__((vector_size(64))) *)&x)[part]
#define RC_BY_REGISTER(instruction, ...)                                                           \
    ({                                                                                             \
        vreal result;                                                                              \
        for (int part = 0; part < sizeof result / 64; part++)                                      \
            RC_REGISTER(result) = RC_PICK(__builtin_ia32_##instruction##ps512_mask,                \
                                          __builtin_ia32_##instruction##pd512_mask)(__VA_ARGS__);  \
        result;                                                                                    \
    })
#define RC_CURRENT_ROUNDING 4
#endif

/* For a normal result. */
RC_HELPER vreal rc_power_of_two(vreal n) {
    return (vreal)((vint)(n + (RC_ROUNDER + RC_BIAS)) << RC_MANTISSA);
}

/* x 2^n, for a whole n up to twice the normal range. With x near 1, it rounds only once. */
RC_HELPER vreal rc_scale(vreal x, vreal n) {
    /* A product that underflows is slow, even if it is zero. A masked softmax has many. */
    x = n <= -RC_LARGEST_POWER ? 0 : x;
#ifdef RC_BY_REGISTER
    return RC_BY_REGISTER(scalef, RC_REGISTER(x), RC_REGISTER(n), RC_REGISTER(x), -1,
                          RC_CURRENT_ROUNDING);
#else
    /* Two factors cover the range. Their exponents add up to that of n, with twice the bias. */
    const vbits both = (vbits)(n + (RC_ROUNDER + 2 * RC_BIAS)), half = both >> 1;
    return x * (vreal)(half << RC_MANTISSA) * (vreal)((both - half) << RC_MANTISSA);
#endif
}

/* Writes a positive normal x as m 2^n, with m from `least` up to twice that, and returns m. */
RC_HELPER vreal rc_split_normal(vreal x, real least, vreal *n) {
    /* The bias keeps this positive, since AVX2 cannot shift 64 bits with a sign. */
    const vbits biased = (vbits)x + ((vbits)(vreal)1 - (vbits)(vreal)least);
    *n = (vreal)(biased >> RC_MANTISSA | (vbits)(vreal)RC_ROUNDER) - (RC_ROUNDER + RC_BIAS);
    return (vreal)((biased & ((vbits)(vreal)RC_LEAST_NORMAL - 1)) + (vbits)(vreal)least);
}

/* The same for any positive finite x. */
RC_HELPER vreal rc_split(vreal x, real least, vreal *n) {
    const vint tiny = x < RC_LEAST_NORMAL;
    const vreal m = rc_split_normal(tiny ? x * RC_PICK(0x1p23f, 0x1p52) : x, least, n);
    *n -= tiny ? (vreal)RC_MANTISSA : 0;
    return m;
}
