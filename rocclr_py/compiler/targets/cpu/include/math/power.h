/* Powers and roots. */

RC_FUNCTION vreal RC_PUBLIC(pow)(vreal x, vreal y) {
    vreal n;
    const vreal size = RC_ABS(x), f = rc_reduce_by_two(size, &n);
    pair log = rc_normalised(rc_plus_ln2_times(n, rc_long_small_log(f)));
    log.high = rc_log_or_special(size, log.high);
    const vreal power = rc_exp_of_pair(rc_product(log, y));
    if (RC_MASK(rc_is_positive_finite(x) & (RC_ABS(y) < RC_INFINITY)) == ALL)
        return power;

    const vint is_one = (y == 0) | (x == 1) | (x == -1) & (y == y);
    const vint whole = __builtin_elementwise_trunc(y) == y;
    const vint odd = whole & (__builtin_elementwise_trunc(0.5 * y) != 0.5 * y);
    const vreal result = rc_times_sign(is_one ? (vreal)1 : power, odd ? x : 0);
    return rc_is_positive_finite(-x) & ~whole ? (vreal)RC_NAN : result;
}

RC_FUNCTION vreal RC_PUBLIC(cbrt)(vreal x) {
    const pair log = rc_normalised(rc_log_as_pair(RC_ABS(x)));
    const vreal root = rc_exp_of_pair(rc_product(log, RC_PAIR(RC_THIRD)));
    return rc_is_positive_finite(RC_ABS(x)) ? RC_COPYSIGN(root, x) : x;
}

RC_FUNCTION vreal RC_PUBLIC(rsqrt)(vreal x) {
#if defined(RC_BY_REGISTER) && RC_BITS == 32
    const vreal y = RC_BY_REGISTER(rsqrt14, RC_REGISTER(x), RC_REGISTER(x), -1);
    /* One Newton step from 14 bits. For 0 and infinity its error is NaN, and any other will do.
     * Integer instructions clear that and halve y, which leaves AMD's multipliers free. */
    typedef u16 halves __attribute__((ext_vector_type(2 * LANES)));
    const vreal error = (vreal)((vu32)RC_FMA(-x * y, y, 1) & ~(vu32)(vreal)2);
    const halves half = __builtin_elementwise_sub_sat((halves)y, (halves)(vreal)RC_LEAST_NORMAL);
    return RC_FMA(error, (vreal)half, y);
#else
    return 1 / RC_SQRT(x);
#endif
}

RC_FUNCTION vreal RC_PUBLIC(hypot)(vreal x, vreal y) {
    const vint ordered = RC_ABS(x) > RC_ABS(y);
    const vreal large = RC_ABS(ordered ? x : y), small = ordered ? y : x;
    /* Scaling keeps the squares, and their rounding errors, in range. */
    const real limit = RC_PICK(0x1p42f, 0x1p340);
    const vreal up = limit * limit, down = 1 / up;
    const vreal scale = large > limit ? down : large < 1 / limit ? up : 1;
    const vreal unscale = large > limit ? up : large < 1 / limit ? down : 1;
    const vreal a = large * scale, b = small * scale;
    const vreal root = rc_rounded(rc_root(rc_ordered_sum(rc_product(a, a), rc_product(b, b))));
    const vint infinite = (RC_ABS(x) == RC_INFINITY) | (RC_ABS(y) == RC_INFINITY);
    return infinite ? (vreal)RC_INFINITY : root * unscale;
}
