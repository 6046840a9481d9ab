// The sine and the cosine, accurate and fast.
#pragma once

#include <rocclr/math_basic.h>

__ROCCLR_PURE float __rocclr_math_sinf(float);
__ROCCLR_PURE double __rocclr_math_sin(double);
__ROCCLR_PURE float __rocclr_math_cosf(float);
__ROCCLR_PURE double __rocclr_math_cos(double);

namespace __rocclr {

__ROCCLR_DEVICE float accurate_sine(float x) { return __rocclr_math_sinf(x); }
__ROCCLR_DEVICE double accurate_sine(double x) { return __rocclr_math_sin(x); }
__ROCCLR_DEVICE float accurate_cosine(float x) { return __rocclr_math_cosf(x); }
__ROCCLR_DEVICE double accurate_cosine(double x) { return __rocclr_math_cos(x); }

// The sine and cosine instructions take whole turns, so a large angle loses its low digits.
__ROCCLR_DEVICE float to_turns(float angle) {
    __ROCCLR_UNFUSED
    return angle * 0.15915494f;
}

#ifdef __ROCCLR_AMD_CODE
__ROCCLR_DEVICE float sine_of_turns(float turns) { return __builtin_amdgcn_sinf(turns); }
__ROCCLR_DEVICE float cosine_of_turns(float turns) { return __builtin_amdgcn_cosf(turns); }
#else
__ROCCLR_DEVICE float within_half_a_turn(float turns) {
    __ROCCLR_UNFUSED
    return turns - ::rintf(turns);
}

// A least-squares fit up to a quarter turn either way. Its relative error is below 2e-7.
__ROCCLR_DEVICE float sine_of_quarter(float turns) {
    float square = turns * turns, sum = ::fmaf(39.70991f, square, -76.57486f);
    sum = ::fmaf(::fmaf(::fmaf(sum, square, 81.60223f), square, -41.34168f), square, 6.2831855f);
    // Rounding must not take it past 1.
    float size = ::fabsf(turns * sum);
    return ::copysignf(size > 1 ? 1 : size, turns);
}

__ROCCLR_DEVICE float sine_of_turns(float turns) {
    float part = within_half_a_turn(turns), mirrored = ::copysignf(0.5f, part) - part;
    return sine_of_quarter(turns == 0 ? turns : ::fabsf(part) > 0.25f ? mirrored : part);
}

__ROCCLR_DEVICE float cosine_of_turns(float turns) {
    return sine_of_quarter(0.25f - ::fabsf(within_half_a_turn(turns)));
}
#endif

} // namespace __rocclr

__ROCCLR_DEVICE float __sinf(float x) { return __rocclr::sine_of_turns(__rocclr::to_turns(x)); }
__ROCCLR_DEVICE float __cosf(float x) { return __rocclr::cosine_of_turns(__rocclr::to_turns(x)); }

// As on AMD, -ffast-math changes these two, and leaves sincosf accurate.
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
__ROCCLR_UNARY(sin, __sinf(x), __rocclr_math_sin(x))
__ROCCLR_UNARY(cos, __cosf(x), __rocclr_math_cos(x))
#else
__ROCCLR_UNARY(sin, __rocclr_math_sinf(x), __rocclr_math_sin(x))
__ROCCLR_UNARY(cos, __rocclr_math_cosf(x), __rocclr_math_cos(x))
#endif
