/* Logarithms and inverse hyperbolic functions. With x = 2^n (1 + f) and s = f / (2 + f), ln(x) is
 * n ln(2) + 2 atanh(s). */

/* Returns f. */
RC_HELPER vreal rc_reduce_by_two(vreal x, vreal *n) {
    const real root_of_a_half = 0x1.6a09e667f3bcdp-1;
    if (__builtin_expect(rc_all_positive_normal(x), true))
        return rc_split_normal(x, root_of_a_half, n) - 1;
    /* Without this, LLVM would compute both ways and choose. */
    __asm__ volatile("");
    return rc_split(x, root_of_a_half, n) - 1;
}

/* Replaces a result by that of the logarithm where x is zero, negative, infinite or NaN. */
RC_HELPER vreal rc_log_or_special(vreal x, vreal result) {
    if (__builtin_expect(rc_all_positive_normal(x), true))
        return result;
    const vreal special = x == 0 ? (vreal)-RC_INFINITY : x < 0 ? (vreal)RC_NAN : x;
    return rc_is_positive_finite(x) ? result : special;
}

/* What rounding s leaves out, times the divisor 2 + f, which is also 2 / (1 - s). */
RC_HELPER vreal rc_log_residual(vreal f, vreal s) { return RC_FMA(-s, f, RC_FMA(s, -2, f)); }

/* ln(1 + f), to about four more bits. */
RC_HELPER pair rc_small_log(pair f) {
    const vreal s = f.high / (2 + f.high), square = s * s;
    const vreal residual = RC_FMA(f.low, 1 - s, rc_log_residual(f.high, s));
    const vreal tail = RC_FMA(square, RC_POLYNOMIAL(log, square), -residual);
    return (pair){s + s, RC_FMA(s, tail, residual)};
}

/* ln(1 + f), to about eleven more bits: a power multiplies the error by up to 745. */
RC_HELPER pair rc_long_small_log(vreal f) {
    const vreal s = f / (2 + f), residual = rc_log_residual(f, s);
    const pair square = rc_product(s, s), cube = rc_product(square, s);
    const pair factor = rc_product_plus(square.high, RC_POLYNOMIAL(long_log, square.high),
                                        (vreal)(2 * RC_HIGH(RC_THIRD)));
    const pair tail = rc_product(cube, rc_plus_low(factor, (vreal)(2 * RC_LOW(RC_THIRD))));
    /* The residual counts for 1 / (1 + s) of itself, which is (1 - s) (1 + s^2 + s^4 + ...). */
    const vreal rest = RC_FMA(residual, -s, residual);
    const vreal series = RC_FMA(square.high, square.high, square.high);
    return rc_plus_low(rc_ordered_sum(s + s, tail), RC_FMA(rest, series, rest));
}

RC_HELPER pair rc_plus_ln2_times(vreal n, pair a) {
    return rc_ordered_sum(rc_product(RC_PAIR(RC_LN2), n), a);
}

RC_HELPER pair rc_log_as_pair(vreal x) {
    vreal n;
    const vreal f = rc_reduce_by_two(x, &n);
    return rc_plus_ln2_times(n, rc_small_log((pair){f}));
}

/* ln(x 2^more), for a normalised x. */
RC_HELPER vreal rc_log_of_pair(pair x, vreal more) {
    vreal n;
    const vreal f = rc_reduce_by_two(x.high, &n);
    const pair small = rc_small_log(rc_ordered_sum(f, rc_scale(x.low, -n)));
    return rc_log_or_special(x.high, rc_rounded(rc_plus_ln2_times(n + more, small)));
}

/* 2 s is f - f^2 / 2 + s f^2 / 2, in which the error of s counts for little. */
RC_FUNCTION vreal RC_PUBLIC(log)(vreal x) {
    vreal n;
    const vreal f = rc_reduce_by_two(x, &n), s = f / (2 + f), half_square = 0.5 * f * f;
    const vreal series = RC_FMA(s * s, RC_POLYNOMIAL(log, s * s), half_square);
    const vreal small = RC_FMA(s, series, n * RC_LOW(RC_LN2)) - half_square;
    return rc_log_or_special(x, RC_FMA(n, RC_LN2, f + small));
}

RC_FUNCTION vreal RC_PUBLIC(log2)(vreal x) {
    vreal n;
    const pair small = rc_small_log((pair){rc_reduce_by_two(x, &n)});
    const pair sum = rc_product_plus(small.high, (vreal)RC_LOG2_E, n);
    const vreal low = RC_FMA(small.low, RC_LOG2_E, RC_FMA(small.high, RC_LOW(RC_LOG2_E), sum.low));
    return rc_log_or_special(x, sum.high + low);
}

RC_FUNCTION vreal RC_PUBLIC(log10)(vreal x) {
    return rc_log_or_special(x, rc_rounded(rc_product(rc_log_as_pair(x), RC_PAIR(RC_LOG10_E))));
}

RC_FUNCTION vreal RC_PUBLIC(log1p)(vreal x) {
    return x == 0 ? x : rc_log_of_pair(rc_sum((vreal)1, x), (vreal)0);
}

/* ln(x + sqrt(x^2 + c)). The sum may be near 1, so the root needs every bit of its low part. */
RC_HELPER vreal rc_log_with_root(vreal x, real c) {
    const pair square = rc_product(x, x);
    const pair inside = rc_normalised(rc_plus_low(rc_sum(square.high, (vreal)c), square.low));
    const vreal root = RC_SQRT(inside.high), rest = RC_FMA(-root, root, inside.high) + inside.low;
    const pair sum = rc_plus_low(rc_sum(x, root), rest / rc_at_least(root + root, RC_SMALL));
    const vint large = x > 1 / RC_SMALL;
    return rc_log_of_pair(rc_choose(large, (pair){x}, rc_normalised(sum)), large ? (vreal)1 : 0);
}
RC_FUNCTION vreal RC_PUBLIC(asinh)(vreal x) {
    return RC_ABS(x) < RC_SMALL ? x : RC_COPYSIGN(rc_log_with_root(RC_ABS(x), 1), x);
}
RC_FUNCTION vreal RC_PUBLIC(acosh)(vreal x) {
    return x < 1 ? (vreal)RC_NAN : rc_log_with_root(x, -1);
}

/* ln(1 + 2 x / (1 - x)) / 2 */
RC_FUNCTION vreal RC_PUBLIC(atanh)(vreal x) {
    const vreal size = RC_ABS(x);
    const pair ratio = rc_quotient((pair){size + size}, rc_ordered_sum((vreal)1, -size));
    const pair sum = rc_normalised(rc_plus_low(rc_sum((vreal)1, ratio.high), ratio.low));
    const vreal result = size == 1 ? (vreal)RC_INFINITY : 0.5 * rc_log_of_pair(sum, (vreal)0);
    return size < RC_SMALL ? x : size > 1 ? (vreal)RC_NAN : RC_COPYSIGN(result, x);
}
