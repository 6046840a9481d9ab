/* printf's result, in the common part of C, OpenCL C and C++. The text itself is formatted later,
 * by the host or the driver. The includer defines RC_FUNCTION, and rc_character of an address. */

/* A double is an integer of up to 767 digits, times a power of ten. */
#define RC_MOST_LIMBS 88
#define RC_LIMB 1000000000u
/* The host cuts a width or a precision to this. */
#define RC_WIDEST_FIELD 65536

RC_FUNCTION i32 rc_larger(i32 one, i32 other) { return one > other ? one : other; }

RC_FUNCTION i32 rc_digit_count(u64 number, u32 base) {
    i32 count = 0;
    for (; number; number /= base)
        count++;
    return count;
}

struct rc_decimal {
    u32 limbs[RC_MOST_LIMBS]; /* the lowest first */
    i32 digits;               /* up to the last that is not 0 */
    i32 top;                  /* the place of the first digit in the limbs */
    i32 exponent;             /* the power of ten of the first digit */
};

RC_FUNCTION u32 rc_digit(const struct rc_decimal *number, i32 index) {
    u32 limb = number->limbs[(number->top - index) / 9];
    for (i32 place = (number->top - index) % 9; place; place--)
        limb /= 10;
    return limb % 10;
}

/* The exact digits of a finite double. */
RC_FUNCTION void rc_expand(struct rc_decimal *number, u64 bits) {
    const i32 biased = bits >> 52 & 0x7ff;
    const u64 mantissa = bits << 12 >> 12 | (u64)(biased != 0) << 52;
    const i32 power = mantissa ? rc_larger(biased, 1) - 1075 : 0;
    i32 last = mantissa >= RC_LIMB;
    number->limbs[0] = mantissa % RC_LIMB, number->limbs[1] = mantissa / RC_LIMB;
    /* Dividing by 2 is multiplying by 5, and moving the point. */
    for (i32 step = rc_larger(power, -power); step; step--) {
        u64 carry = 0;
        for (i32 index = 0; index <= last; index++, carry /= RC_LIMB) {
            carry += (u64)number->limbs[index] * (power < 0 ? 5 : 2);
            number->limbs[index] = carry % RC_LIMB;
        }
        if (carry)
            number->limbs[++last] = carry;
    }
    number->top = rc_larger(9 * last + rc_digit_count(number->limbs[last], 10) - 1, 0);
    number->exponent = number->top - rc_larger(-power, 0);
    number->digits = number->top + 1;
    while (number->digits > 1 && !rc_digit(number, number->digits - 1))
        number->digits--;
}

/* Gives it the count of digits and the exponent that it has once rounded, with ties to even. */
RC_FUNCTION void rc_round_digits(struct rc_decimal *number, i32 kept) {
    if (kept < 1 || kept >= number->digits)
        return;
    const u32 next = rc_digit(number, kept);
    const bool is_tie = next == 5 && number->digits == kept + 1;
    const bool rises = is_tie ? rc_digit(number, kept - 1) % 2 : next >= 5;
    while (kept && rc_digit(number, kept - 1) == (rises ? 9 : 0))
        kept--;
    number->exponent += !kept;
    number->digits = rc_larger(kept, 1);
}

/* Of a double without its sign. `kind` is in lower case, and `has_point` is the flag #. */
RC_FUNCTION i32 rc_real_length(char kind, u64 bits, i32 precision, bool has_point) {
    const i32 biased = bits >> 52 & 0x7ff;
    if (biased == 0x7ff)
        return 3;
    i32 others;
    if (kind == 'a') {
        const i32 power = bits << 1 ? rc_larger(biased, 1) - 1023 : 0;
        others = 5 + rc_larger(rc_digit_count(rc_larger(power, -power), 10), 1);
        if (precision < 0)
            for (precision = 0; bits << 12 << 4 * precision;)
                precision++;
    } else {
        struct rc_decimal number;
        rc_expand(&number, bits);
        precision = rc_larger((precision < 0 ? 6 : precision) - (kind == 'g'), 0);
        rc_round_digits(&number, 1 + precision + (kind == 'f' ? number.exponent : 0));
        const i32 power = number.exponent;
        const bool is_fixed = kind == 'f' || (kind == 'g' && power >= -4 && power <= precision);
        if (kind == 'g')
            precision = (has_point ? precision : number.digits - 1) - (is_fixed ? power : 0);
        others = is_fixed ? rc_larger(power, 0) + 1 : rc_larger(power, -power) < 100 ? 5 : 6;
    }
    return others + (precision > 0 ? precision + 1 : has_point);
}

struct rc_conversion {
    char kind;
    bool has_sign, is_alternative; /* the flags + or space, and # */
    i32 precision, bits;
};

/* Before it is padded to a width. It is negative for an unknown conversion. */
RC_FUNCTION i32 rc_converted_length(struct rc_conversion how, u64 word) {
    const char kind = how.kind, lower = kind | 0x20;
    if (lower == 'a' || (lower >= 'e' && lower <= 'g'))
        return (how.has_sign || word >> 63) +
               rc_real_length(lower, word, how.precision, how.is_alternative);
    if (kind == 'c' || kind == 'n')
        return kind == 'c';
    if (kind == 'p')
        return word ? 2 + rc_digit_count(word, 16) : 5;
    if (kind == 's') {
        i32 length = 0;
        while (word && length != how.precision && rc_character(word + length))
            length++;
        return length;
    }
    const bool is_signed = kind == 'd' || kind == 'i';
    if (!is_signed && kind != 'u' && kind != 'o' && lower != 'x')
        return -1;
    const bool is_negative = is_signed && word >> (how.bits - 1) & 1;
    const u64 size = (is_negative ? -word : word) << (64 - how.bits) >> (64 - how.bits);
    const i32 digits = rc_digit_count(size, kind == 'o' ? 8 : lower == 'x' ? 16 : 10);
    return rc_larger(digits + (kind == 'o' && how.is_alternative),
                     how.precision < 0 ? 1 : how.precision) +
           (is_signed && (is_negative || how.has_sign)) +
           2 * (lower == 'x' && how.is_alternative && size);
}

/* Reads a width or a precision, which a star takes from the arguments. */
RC_FUNCTION i32 rc_read_field(u64 *format, const u64 *words, u32 count, u32 *taken) {
    i32 number = 0;
    if (rc_character(*format) == '*') {
        number = *taken < count ? (i32)words[*taken] : 0;
        ++*format, ++*taken;
    } else {
        for (; (u32)(rc_character(*format) - '0') < 10 && number < RC_LIMB / 10; ++*format)
            number = 10 * number + rc_character(*format) - '0';
    }
    /* NVIDIA's assembler miscompiles this clamp if it is written with negated maxima. */
    return number > RC_WIDEST_FIELD ? RC_WIDEST_FIELD : rc_larger(number, -RC_WIDEST_FIELD);
}

/* A conversion that is unknown, or has no argument left, counts as it stands. */
RC_FUNCTION __attribute__((pure)) u32 rc_printed_length(u64 format, const u64 *words, u32 count) {
    u32 total = 0, used = 0;
    while (rc_character(format)) {
        total++;
        if (rc_character(format++) != '%')
            continue;
        struct rc_conversion how = {0, false, false, -1, 32};
        u64 at = format;
        u32 taken = used;
        char next;
        for (; next = rc_character(at),
               next == '+' || next == ' ' || next == '#' || next == '-' || next == '0';
             at++) {
            how.has_sign |= next == '+' || next == ' ';
            how.is_alternative |= next == '#';
        }
        const i32 width = rc_read_field(&at, words, count, &taken);
        if (rc_character(at) == '.')
            at++, how.precision = rc_read_field(&at, words, count, &taken);
        for (; next = rc_character(at++), next == 'h' || next == 'l' || next == 'j' ||
                                              next == 'z' || next == 't' || next == 'L';)
            how.bits = next != 'h' ? 64 : how.bits == 32 ? 16 : 8;
        how.kind = next;
        if (next == '%') {
            format = at;
        } else if (taken < count) {
            const i32 length = rc_converted_length(how, words[taken]);
            if (length >= 0) {
                total += (next == 'n' ? 0 : rc_larger(length, rc_larger(width, -width))) - 1;
                format = at, used = taken + 1;
            }
        }
    }
    return total;
}
