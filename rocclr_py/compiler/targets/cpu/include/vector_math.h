/* The maths of generated kernels, for LANES threads at once. */
#ifndef ROCCLR_VECTOR_MATH_H
#define ROCCLR_VECTOR_MATH_H

RC_ROUNDING(vf32, f32, RC_BELOW_HALF_f32)
RC_ROUNDING(vf64, f64, RC_BELOW_HALF_f64)

/* For a function's arguments, of which 0 and -0 differ, and a NaN is itself. */
#define RC_SAME_BITS(T, B)                                                                         \
    RC_INLINE __attribute__((overloadable)) bool rc_same_bits(T a, T b) {                          \
        return __builtin_bit_cast(B, a) == __builtin_bit_cast(B, b);                               \
    }                                                                                              \
    RC_INLINE __attribute__((overloadable)) bool rc_same_bits(v##T a, v##T b) {                    \
        return !__builtin_reduce_or((v##B)a ^ (v##B)b);                                            \
    }
RC_SAME_BITS(u32, u32)
RC_SAME_BITS(f32, u32)
RC_SAME_BITS(f64, u64)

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

#if defined(__x86_64__) && !defined(__FMA__)
/* The functions in math/ rest on fused multiply-adds, which would each be a call here. */
#define RC_MATH(name, x, ...)                                                                      \
    ({                                                                                             \
        typeof(rc_vector_##name(x __VA_OPT__(, __VA_ARGS__))) result;                              \
        RC_FOR_LANES(ALL) result[lane] = rc_##name(x[lane] __VA_OPT__(, __VA_ARGS__[lane]));       \
        result;                                                                                    \
    })
#else
#define RC_MATH(name, ...) rc_vector_##name(__VA_ARGS__)
#endif

#define RC_MATH_CALL(name, ...)                                                                    \
    ({                                                                                             \
        typeof(RC_MATH(name, __VA_ARGS__)) called;                                                 \
        [[clang::noinline]] called = RC_MATH(name, __VA_ARGS__);                                   \
        called;                                                                                    \
    })

#ifdef RC_MATH_f32
#define RC_BITS 32
#include "math/functions.h"
#endif
#ifdef RC_MATH_f64
#define RC_BITS 64
#include "math/functions.h"
#endif

#endif
