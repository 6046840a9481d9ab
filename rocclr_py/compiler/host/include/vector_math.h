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

RC_INLINE vf64 rc_vector_rsqrt(vf64 x) { return 1 / __builtin_elementwise_sqrt(x); }
RC_INLINE vf32 rc_vector_rsqrtf(vf32 x) { return 1 / __builtin_elementwise_sqrt(x); }

#endif
