// The maths functions that are one operation of the kernel compiler.
#pragma once

#include <rocclr/platform.h>

__ROCCLR_PURE float __rocclr_math_expf(float);
__ROCCLR_PURE float __rocclr_math_rsqrtf(float);
__ROCCLR_DEVICE float expf(float x) { return __rocclr_math_expf(x); }
__ROCCLR_DEVICE float rsqrtf(float x) { return __rocclr_math_rsqrtf(x); }
__ROCCLR_DEVICE float fmaxf(float x, float y) { return __builtin_fmaxf(x, y); }
