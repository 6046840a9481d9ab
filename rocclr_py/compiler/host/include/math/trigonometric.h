/* The circular functions and their inverses. */

/* The C library takes larger angles. */
#define RC_LARGEST_ANGLE RC_PICK(0x1p26f, 0x1p40)

/* Writes x as n pi / 2 + r and returns r. The low bits of `quarters` are those of n. */
RC_HELPER pair rc_reduce_by_quarters(vreal x, vint *quarters) {
    const real high = RC_HIGH(RC_HALF_PI), low = RC_LOW(RC_HALF_PI);
    const real last = RC_HALF_PI - high - low + RC_HALF_PI_REST + RC_HALF_PI_REST_REST;
    const vreal n = rc_nearest(x, 1 / RC_HALF_PI);
    *quarters = (vint)(n + RC_ROUNDER);
    pair r = rc_ordered_sum(RC_FMA(n, -high, x), rc_product(n, (vreal)-low));
    r.low = RC_FMA(n, -last, r.low);
#if RC_BITS == 32
    /* Three floats of pi are too few for these, and two doubles are plenty. */
    const vint large = RC_ABS(x) > 0x1p17f;
    if (__builtin_expect(RC_MASK(large), 0)) {
        const vf64 wide = RC_CONVERT(x, vf64), rounded = wide * (1 / RC_HALF_PI) + 0x1.8p52;
        const vf64 minus_n = 0x1.8p52 - rounded;
        const vf64 rest =
            __builtin_elementwise_fma(minus_n, (vf64)RC_HALF_PI, wide) + minus_n * RC_HALF_PI_REST;
        const vf32 start = RC_CONVERT(rest, vf32);
        r = rc_choose(large, (pair){start, RC_CONVERT(rest - RC_CONVERT(start, vf64), vf32)}, r);
        *quarters = large ? RC_CONVERT((vi64)rounded, vi32) : *quarters;
    }
#endif
    return r;
}

RC_HELPER pair rc_small_sin(pair r) {
    const vreal x = r.high, square = x * x;
    const vreal tail = RC_FMA(x, RC_POLYNOMIAL(sin, square), -0.5 * r.low);
    return (pair){x, RC_FMA(square, tail, r.low)};
}

RC_HELPER pair rc_small_cos(pair r) {
    const vreal x = r.high, square = x * x;
    const pair start = rc_product_plus(-0.5 * x, x, (vreal)1);
    const vreal low = RC_FMA(-x, r.low, start.low);
    return (pair){start.high, RC_FMA(square * square, RC_POLYNOMIAL(cos, square), low)};
}

/* The sine, some quarters of a turn ahead. */
RC_HELPER vreal rc_sine(vreal x, int ahead) {
    vint quarters;
    const pair r = rc_reduce_by_quarters(x, &quarters);
    quarters += ahead;
    const vreal size =
        (quarters & 1) != 0 ? rc_rounded(rc_small_cos(r)) : rc_rounded(rc_small_sin(r));
    return rc_times_sign(size, (vreal)(quarters << (RC_BITS - 2)));
}

RC_FUNCTION vreal RC_PUBLIC(sin)(vreal x) {
    vreal result = x == 0 ? x : rc_sine(x, 0);
    RC_USE_LIBRARY(result, RC_ABS(x) > RC_LARGEST_ANGLE, sin, x[lane]);
    return result;
}

RC_FUNCTION vreal RC_PUBLIC(cos)(vreal x) {
    vreal result = rc_sine(x, 1);
    RC_USE_LIBRARY(result, RC_ABS(x) > RC_LARGEST_ANGLE, cos, x[lane]);
    return result;
}

RC_FUNCTION vreal RC_PUBLIC(tan)(vreal x) {
    vint quarters;
    const pair r = rc_reduce_by_quarters(x, &quarters);
    const pair sine = rc_normalised(rc_small_sin(r)), cosine = rc_normalised(rc_small_cos(r));
    const vint odd = (quarters & 1) != 0;
    const pair ratio =
        rc_quotient(rc_choose(odd, rc_negated(cosine), sine), rc_choose(odd, sine, cosine));
    vreal result = x == 0 ? x : rc_rounded(ratio);
    RC_USE_LIBRARY(result, RC_ABS(x) > RC_LARGEST_ANGLE, tan, x[lane]);
    return result;
}

/* quarters pi / 2 + angle */
RC_HELPER vreal rc_turned(vreal quarters, pair angle) {
    return rc_rounded(rc_ordered_sum(rc_product(RC_PAIR(RC_HALF_PI), quarters), angle));
}

/* The angle of a point (x, y) with y >= 0. It is measured from the nearest axis or diagonal, so
 * that the tangent is at most a half, and the difference that a diagonal needs is exact. */
RC_HELPER vreal rc_angle(vreal y, vreal x) {
    const vreal across = RC_ABS(x);
    const vint flat = y + y <= across, steep = across + across < y;
    const vreal above = flat ? y : steep ? -across : y - across;
    const pair slanted = rc_sum(y, across);
    const pair axis = {flat ? rc_at_least(across, RC_PICK(0x1p-149f, 0x1p-1074)) : y};
    const pair t =
        rc_quotient((pair){rc_times_sign(above, x)}, rc_choose(flat | steep, axis, slanted));
    const vreal square = t.high * t.high;
    const vreal tail = RC_FMA(square, RC_FMA(t.high, RC_POLYNOMIAL(atan, square), -t.low), t.low);
    const vreal from_upright = flat ? (vreal)1 : steep ? (vreal)0 : (vreal)0.5;
    return rc_turned(1 - rc_times_sign(from_upright, x), (pair){t.high, tail});
}

RC_FUNCTION vreal RC_PUBLIC(atan)(vreal x) {
    return RC_COPYSIGN(rc_angle(rc_at_most(RC_ABS(x), 0x1p60), (vreal)1), x);
}

RC_FUNCTION vreal RC_PUBLIC(atan2)(vreal y, vreal x) {
    /* Near either end of the range, the quotient would lose its low part. */
    const real limit = RC_PICK(0x1p100f, 0x1p960);
    const vreal size = RC_ABS(x) + RC_ABS(y);
    if (__builtin_expect(RC_MASK((size > limit) | (size < 1 / limit)), 0)) {
        const vint infinite_x = RC_ABS(x) == RC_INFINITY, infinite_y = RC_ABS(y) == RC_INFINITY;
        vreal scale = size > limit ? (vreal)0x1p-8 : size < 1 / limit ? (vreal)limit : (vreal)1;
        scale = infinite_x | infinite_y ? 0 : scale;
        x = infinite_x ? RC_COPYSIGN((vreal)1, x) : x * scale;
        y = infinite_y ? RC_COPYSIGN((vreal)1, y) : y * scale;
    }
    return RC_COPYSIGN(rc_angle(RC_ABS(y), x), y);
}

/* Up to a half, asin(x). Above that, acos(x), which is 2 asin(sqrt((1 - x) / 2)). */
RC_HELPER pair rc_arc(vreal x) {
    const vreal square = x > 0.5 ? RC_FMA(x, -0.5, 0.5) : x * x;
    const pair start = rc_choose(x > 0.5, rc_root((pair){4 * square}), (pair){x});
    return (pair){start.high, RC_FMA(start.high * square, RC_POLYNOMIAL(asin, square), start.low)};
}

RC_FUNCTION vreal RC_PUBLIC(asin)(vreal x) {
    const pair arc = rc_arc(RC_ABS(x));
    return RC_COPYSIGN(RC_ABS(x) > 0.5 ? rc_turned((vreal)1, rc_negated(arc)) : rc_rounded(arc), x);
}

RC_FUNCTION vreal RC_PUBLIC(acos)(vreal x) {
    const pair arc = rc_arc(RC_ABS(x));
    const vreal sign = RC_ABS(x) > 0.5 ? x : -x;
    const vreal quarters = x > 0.5 ? (vreal)0 : x < -0.5 ? (vreal)2 : (vreal)1;
    return rc_turned(quarters, (pair){rc_times_sign(arc.high, sign), rc_times_sign(arc.low, sign)});
}
