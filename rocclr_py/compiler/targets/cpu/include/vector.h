/* The types and operations of generated kernels, for LANES threads at once. */
#ifndef ROCCLR_VECTOR_H
#define ROCCLR_VECTOR_H

#include "scalar.h"

#define RC_VECTOR(T) typedef T v##T __attribute__((ext_vector_type(LANES)));
/* clang-format off */
RC_VECTOR(u8) RC_VECTOR(u16) RC_VECTOR(u32) RC_VECTOR(u64) RC_VECTOR(u128) RC_VECTOR(f32)
RC_VECTOR(i8) RC_VECTOR(i16) RC_VECTOR(i32) RC_VECTOR(i64) RC_VECTOR(i128) RC_VECTOR(f64)
typedef bool vbool __attribute__((ext_vector_type(LANES)));
/* clang-format on */

#define RC_CONVERT __builtin_convertvector
#define RC_LANES(m) __builtin_bit_cast(vbool, (mask)(m))
#define RC_MASK(comparison) __builtin_bit_cast(mask, RC_CONVERT(comparison, vbool))
#define RC_SELECT(m, a, b) (RC_LANES(m) ? (a) : (b))
/* The same for a mask that is no comparison's, and so is in a general register. LLVM would at times
 * move its bits into a vector one by one. */
#define RC_BLEND(m, a, b)                                                                          \
    (RC_FREE_MASKS || sizeof((a)[0]) < 4 ? RC_SELECT(m, a, b) : RC_SPREAD(m, a) < 0 ? (a) : (b))
#define RC_SPREAD(m, like)                                                                         \
    ((typeof((like) == (like)))(typeof(((like) == (like))[0]))(m)                                  \
     << (8 * (i32)sizeof((like)[0]) - 1 - RC_LANE_IDS(typeof((like) == (like)))))

/* The mask of a comparison of 32 or 64 bits, for a branch. LLVM would narrow the lanes in four
 * steps or more. It cannot optimise across the assembly, so selects use RC_MASK. */
#if defined(__AVX2__) && !defined(__AVX512BW__) && LANES > 8
#define RC_SIGNS(bits, instruction)                                                                \
    RC_INLINE mask rc_signs_##bits(vi##bits comparison) {                                          \
        typedef i##bits part __attribute__((vector_size(32)));                                     \
        u32 all = 0, signs;                                                                        \
        _Pragma("unroll") for (u32 i = 0; i < LANES * bits / 256; i++) {                           \
            __asm__(instruction " %1, %0" : "=r"(signs) : "x"(((part *)&comparison)[i]));          \
            all |= signs << i * 256 / bits;                                                        \
        }                                                                                          \
        return all;                                                                                \
    }
RC_SIGNS(32, "vmovmskps")
RC_SIGNS(64, "vmovmskpd")
#define RC_BRANCH_MASK(bits, m) rc_signs_##bits(RC_SELECT(m, (vi##bits) - 1, (vi##bits)0))
#else
#define RC_BRANCH_MASK(bits, m) (m)
#endif

#define RC_EIGHT(F, n) F(n), F(n + 1), F(n + 2), F(n + 3), F(n + 4), F(n + 5), F(n + 6), F(n + 7)
#if LANES == 8
#define RC_EACH_LANE(F) RC_EIGHT(F, 0)
#elif LANES == 16
#define RC_EACH_LANE(F) RC_EIGHT(F, 0), RC_EIGHT(F, 8)
#else
#define RC_EACH_LANE(F) RC_EIGHT(F, 0), RC_EIGHT(F, 8), RC_EIGHT(F, 16), RC_EIGHT(F, 24)
#endif
#define RC_SAME(n) (n)
#define RC_LANE_IDS(V) ((V){RC_EACH_LANE(RC_SAME)})

#define RC_FOR_LANES(m)                                                                            \
    _Pragma("clang loop unroll(disable)") for (u32 rest = (m), lane;                               \
                                               rest && (lane = __builtin_ctz(rest), true);         \
                                               rest &= rest - 1)
#define RC_FOR_LANES_UNROLLED(m, ...)                                                              \
    if ((m) == ALL) {                                                                              \
        _Pragma("unroll") for (u32 lane = 0; lane < LANES; lane++) __VA_ARGS__;                    \
    } else                                                                                         \
        RC_FOR_LANES(m) __VA_ARGS__

/* Applies all lanes' operands to one address in lane order, and gives each its old value. */
#define RC_ATOMIC_COMBINED(operation, T, address, operands, m)                                     \
    ({                                                                                             \
        T *const at = (T *)(address), old, new, seen[LANES];                                       \
        __atomic_load(at, &old, __ATOMIC_SEQ_CST);                                                 \
        do {                                                                                       \
            new = old;                                                                             \
            RC_FOR_LANES(m) {                                                                      \
                const T given = (operands)[lane];                                                  \
                seen[lane] = new;                                                                  \
                new = RC_UPDATE_##operation(new, given);                                           \
            }                                                                                      \
        } while (!RC_REPLACE(at, old, new));                                                       \
        rc_load_v##T((ptr)seen, m);                                                                \
    })

/* CPUs have no vector division of integers, but a double holds any 32-bit quotient exactly enough.
 * A reciprocal serves all lanes of a uniform divisor. It is a little too large, so that no whole
 * quotient is rounded down. */
#define RC_DIVISION(name, remainder, V)                                                            \
    RC_INLINE vu32 rc_##name##_vu32(vu32 a, vu32 b) {                                              \
        return (vu32)RC_CONVERT(RC_CONVERT((V)a, vf64) * ((1 + 0x1p-40) / RC_CONVERT((V)b, vf64)), \
                                V);                                                                \
    }                                                                                              \
    RC_INLINE vu32 rc_##remainder##_vu32(vu32 a, vu32 b) { return a - rc_##name##_vu32(a, b) * b; }
RC_DIVISION(udiv, urem, vu32)
RC_DIVISION(sdiv, srem, vi32)

/* Divides a by b, and says whether it could. Doubles give a quotient below 2^50 to within a half,
 * so the nearest integer is right or one too large. */
RC_INLINE bool rc_divide_roughly(vu64 a, vu64 b, vu64 *quotient, vu64 *remainder) {
    const vf64 rounded = RC_CONVERT(a, vf64) / RC_CONVERT(b, vf64) + 0x1p52;
    const vu64 nearest = (vu64)rounded - (vu64)(vf64)0x1p52, rest = a - nearest * b;
    const vu64 is_over = (vu64)((vi64)rest < 0);
    *quotient = nearest + is_over, *remainder = rest + (b & is_over);
    return !__builtin_reduce_or(nearest >> 50 | b >> 63);
}

/* Indices of 64 bits mostly hold small numbers, and modular arithmetic has small quotients. */
#define RC_WIDE_DIVISION(name, narrow, V, operator, result)                                        \
    static __attribute__((noinline, unused)) vu64 rc_large_##name(vu64 a, vu64 b) {                \
        vu64 quotient, remainder;                                                                  \
        if (__builtin_reduce_or((V)a) >= 0 && rc_divide_roughly(a, b, &quotient, &remainder))      \
            return result;                                                                         \
        return (vu64)((V)a operator(V) b);                                                         \
    }                                                                                              \
    RC_INLINE vu64 rc_##name##_vu64(vu64 a, vu64 b) {                                              \
        if (__builtin_expect(__builtin_reduce_or(a | b) >> 31, 0))                                 \
            return rc_large_##name(a, b);                                                          \
        return RC_CONVERT(rc_##narrow##_vu32(RC_CONVERT(a, vu32), RC_CONVERT(b, vu32)), vu64);     \
    }
RC_WIDE_DIVISION(udiv, sdiv, vu64, /, quotient)
RC_WIDE_DIVISION(urem, srem, vu64, %, remainder)
RC_WIDE_DIVISION(sdiv, sdiv, vi64, /, quotient)
RC_WIDE_DIVISION(srem, srem, vi64, %, remainder)

/* Gives each lane the word at its place. Where the places stay the same in a loop, LLVM would make
 * its general shuffle a load for each lane. */
RC_INLINE vu32 rc_permute(vu32 words, vu32 places) {
#if LANES == 16 && defined(__AVX512F__)
    return (vu32)__builtin_ia32_permvarsi512(words, places);
#elif LANES == 8 && defined(__AVX2__)
    return (vu32)__builtin_ia32_permvarsi256(words, places);
#else
    return __builtin_shufflevector(words, places);
#endif
}

#include "vector_math.h"
#include "vector_memory.h"

#include "vector_butterflies.h"
#include "vector_gathers.h"

/* Shuffles. `warp` holds what each lane of the warp offers, with padding on both sides.
 * Lane numbers within a warp of either end read that, and those further out wrap around. */
RC_INLINE vu32 rc_read_lanes_from(const u32 *warp, u32 first_lane) {
    if (__builtin_expect(first_lane + WARP_SIZE < 3 * WARP_SIZE - LANES, 1))
        return rc_load_vu32((ptr)(warp + (i32)first_lane), ALL);
    const u32 first = first_lane % WARP_SIZE;
    const vu32 values = rc_load_vu32((ptr)(warp + first), ALL);
    const vu32 wrapped = rc_load_vu32((ptr)(warp + first - WARP_SIZE), ALL);
    return RC_LANE_IDS(vi32) < (i32)(WARP_SIZE - first) ? values : wrapped;
}
RC_INLINE vu32 rc_read_lanes(const u32 *warp, vu32 lanes) {
#if defined(__AVX512F__) && LANES <= 16
    vu32 result = rc_permute(*(const vu32 *)warp, lanes);
    for (u32 part = 1; part < WARP_SIZE / LANES; part++)
        result = lanes % WARP_SIZE / LANES == part ? rc_permute(((const vu32 *)warp)[part], lanes)
                                                   : result;
    return result;
#else
    return rc_gather_u32((ptr)warp, (vi32)(lanes % WARP_SIZE), ALL);
#endif
}

#endif
