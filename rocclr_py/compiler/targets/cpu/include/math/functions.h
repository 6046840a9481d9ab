/* The maths functions for LANES threads at once, in the precision of RC_BITS. This file, and each
 * that it lists, is read once for each precision that a kernel uses.
 *
 * Every result is within one place of the correctly rounded one, and no lane's depends on another
 * lane. Inactive lanes are computed too, so zeros and NaN must never reach the C library. */

#if RC_BITS == 32
#define RC_PICK(single, twice) single
#else
#define RC_PICK(single, twice) twice
#endif
#define real RC_PICK(f32, f64)
#define vreal RC_PICK(vf32, vf64)
#define vint RC_PICK(vi32, vi64)
#define vbits RC_PICK(vu32, vu64)
#define pair RC_PICK(rc_pair_f32, rc_pair_f64)
#define RC_MANTISSA RC_PICK(23, 52)
#define RC_BIAS RC_PICK(127, 1023)
#define RC_PUBLIC(name) RC_PICK(rc_vector_##name##f, rc_vector_##name)
#define RC_SCALAR(name) RC_PICK(rc_##name##f, rc_##name)

#include "coefficients.h"

#include "basics.h"
#include "pairs.h"

#include "exact.h"
#include "exponential.h"
#include "logarithm.h"
#include "trigonometric.h"

#include "error.h"
#include "power.h"

#undef real
#undef vreal
#undef vint
#undef vbits
#undef pair
#undef RC_PICK
#undef RC_BITS
