// min, max and abs, and the integer and bit intrinsics.
#pragma once

#include <rocclr/platform.h>

namespace __rocclr {

template <class _T> constexpr bool is_number = __is_arithmetic(_T) || __is_enum(_T);

template <class _A, class _B, class = int> struct extremes {};
template <class _T> struct extremes<_T, _T, int> {
    using least = _T;
    using greatest = _T;
};
// AMD compares mixed types by value, so min(-1, 2u) is -1. The result always fits these types.
template <class _A, class _B>
struct extremes<_A, _B, only_if<!__is_same(_A, _B) && is_number<_A> && is_number<_B>>> {
    using common = decltype(_A() + _B());
    static constexpr bool mixed_signs =
        __is_unsigned(common) && (__is_signed(_A) || __is_signed(_B));
    using least = either<mixed_signs, __make_signed(either<mixed_signs, common, int>), common>;
    using greatest = common;
};

template <class _A, class _B> __ROCCLR_ANYWHERE constexpr bool is_less(_A a, _B b) {
    if constexpr (__is_integral(_A) && __is_signed(_A) && __is_unsigned(_B))
        return a < 0 || a < b;
    else if constexpr (__is_unsigned(_A) && __is_integral(_B) && __is_signed(_B))
        return b > 0 && a < b;
    else
        return a < b;
}

// The position of the set bit that has `skipped` set bits below it, or -1.
__ROCCLR_DEVICE int nth_set_bit(unsigned long long bits, unsigned skipped) {
    if (skipped >= __builtin_popcountll(bits))
        return -1;
    int position = 0;
#pragma unroll
    for (int span = 32; span; span /= 2)
        if (__builtin_popcountll(bits & ((1ull << (position + span)) - 1)) <= skipped)
            position += span;
    return position;
}

} // namespace __rocclr

// With two type parameters, these yield to std::min and to a source's own versions.
// The float and double overloads serve types that convert, such as half.
#define __ROCCLR_EXTREME(name, result, choose_b)                                                   \
    template <class _A, class _B>                                                                  \
    __ROCCLR_ANYWHERE constexpr typename __rocclr::extremes<_A, _B>::result name(_A a, _B b) {     \
        using _R = typename __rocclr::extremes<_A, _B>::result;                                    \
        if constexpr (__is_same(_R, float) || __is_same(_R, double))                               \
            return __builtin_elementwise_##name##num(_R(a), _R(b));                                \
        else                                                                                       \
            return choose_b ? _R(b) : _R(a);                                                       \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_DEVICE float name(float a, float b) {                               \
        return __builtin_f##name##f(a, b);                                                         \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_DEVICE double name(double a, double b) {                            \
        return __builtin_f##name(a, b);                                                            \
    }

__ROCCLR_EXTREME(min, least, __rocclr::is_less(b, a))
__ROCCLR_EXTREME(max, greatest, __rocclr::is_less(a, b))
#undef __ROCCLR_EXTREME

// Unlike the C builtin, this one is defined for the most negative value.
__ROCCLR_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
__ROCCLR_DEVICE long abs(long x) { return __builtin_elementwise_abs(x); }
__ROCCLR_DEVICE long long abs(long long x) { return __builtin_elementwise_abs(x); }
__ROCCLR_DEVICE float abs(float x) { return __builtin_fabsf(x); }
__ROCCLR_DEVICE double abs(double x) { return __builtin_fabs(x); }
__ROCCLR_DEVICE long labs(long x) { return abs(x); }
__ROCCLR_DEVICE long long llabs(long long x) { return abs(x); }
extern "C" int abs(int);

__ROCCLR_DEVICE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__ROCCLR_DEVICE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__ROCCLR_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__ROCCLR_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__ROCCLR_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__ROCCLR_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__ROCCLR_DEVICE unsigned __lastbit_u32_u64(unsigned long long x) { return __ffsll(x) - 1; }
__ROCCLR_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__ROCCLR_DEVICE unsigned long long __brevll(unsigned long long x) {
    return __builtin_bitreverse64(x);
}

// The offset-th set bit from `base` on, counting downwards if offset is negative.
__ROCCLR_DEVICE int __fns64(unsigned long long mask, unsigned base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? base : -1;
    if (offset > 0)
        return __rocclr::nth_set_bit(mask >> base << base, offset - 1);
    unsigned long long up_to_base = mask & (~0ull >> (63 - base));
    return __rocclr::nth_set_bit(up_to_base, __popcll(up_to_base) + offset);
}
__ROCCLR_DEVICE int __fns32(unsigned mask, unsigned base, int offset) {
    return __fns64(mask, base, offset);
}
__ROCCLR_DEVICE int __fns(unsigned mask, unsigned base, int offset) {
    return __fns64(mask, base, offset);
}

#define __ROCCLR_BIT_FIELDS(suffix, Word)                                                          \
    __ROCCLR_DEVICE Word __bitextract_##suffix(Word word, unsigned offset, unsigned width) {       \
        return word >> offset % (8 * sizeof(Word)) &                                               \
               ((Word(1) << width % (8 * sizeof(Word))) - 1);                                      \
    }                                                                                              \
    __ROCCLR_DEVICE Word __bitinsert_##suffix(Word word, Word field, unsigned offset,              \
                                              unsigned width) {                                    \
        Word mask = __bitextract_##suffix(~Word(0), 0, width);                                     \
        offset %= 8 * sizeof(Word);                                                                \
        return (word & ~(mask << offset)) | (field & mask) << offset;                              \
    }

__ROCCLR_BIT_FIELDS(u32, unsigned)
__ROCCLR_BIT_FIELDS(u64, __rocclr::bits_of<long>)
#undef __ROCCLR_BIT_FIELDS

__ROCCLR_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned result = 0;
#pragma unroll
    for (int byte = 0; byte < 4; ++byte) {
        unsigned selector = selectors >> 4 * byte;
        result |= ((selector & 4 ? high : low) >> 8 * (selector & 3) & 0xff) << 8 * byte;
    }
    return result;
}

__ROCCLR_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __builtin_elementwise_fshl(high, low, shift);
}
__ROCCLR_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __builtin_elementwise_fshr(high, low, shift);
}
__ROCCLR_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__ROCCLR_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__ROCCLR_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__ROCCLR_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__ROCCLR_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__ROCCLR_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__ROCCLR_DEVICE unsigned __sad(int x, int y, unsigned sum) {
    return unsigned(max(x, y)) - min(x, y) + sum;
}
__ROCCLR_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
    return max(x, y) - min(x, y) + sum;
}

__ROCCLR_DEVICE int __mul24(int x, int y) {
    return unsigned(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8);
}
// Signed, as on AMD.
__ROCCLR_DEVICE int __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__ROCCLR_DEVICE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__ROCCLR_DEVICE unsigned __umulhi(unsigned x, unsigned y) {
    return (unsigned long long)x * y >> 32;
}

// From 32-bit halves, since vector units have no 128-bit product.
__ROCCLR_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    unsigned long long x_low = unsigned(x), x_high = x >> 32, y_low = unsigned(y), y_high = y >> 32;
    unsigned long long first = x_high * y_low + (x_low * y_low >> 32);
    unsigned long long second = x_low * y_high + unsigned(first);
    return x_high * y_high + (first >> 32) + (second >> 32);
}
__ROCCLR_DEVICE long long __mul64hi(long long x, long long y) {
    return __umul64hi(x, y) - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}
