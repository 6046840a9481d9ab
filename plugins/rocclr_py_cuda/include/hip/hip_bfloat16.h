// The older bfloat16 type of HIP, which CUDA has no counterpart of.
#pragma once

#include <hip/hip_bf16.h>

struct hip_bfloat16 {
    enum truncate_t { truncate };
    unsigned short data;

    hip_bfloat16() = default;
    explicit hip_bfloat16(float x) : data(__bfloat16_as_ushort(__float2bfloat16_rn(x))) {}
    explicit hip_bfloat16(float x, truncate_t)
        : data(__bfloat16_as_ushort(__float2bfloat16_rz(x))) {}
    template <class... _Mode> static hip_bfloat16 round_to_bfloat16(float x, _Mode... mode) {
        return hip_bfloat16(x, mode...);
    }

    operator float() const { return __uint_as_float(data << 16); }
    hip_bfloat16 &operator=(float x) { return *this = hip_bfloat16(x); }
    hip_bfloat16 operator+() const { return *this; }
    hip_bfloat16 operator-() const { return hip_bfloat16(-float(*this)); }

#define __ROCCLR_BFLOAT_OPERATOR(op)                                                               \
    hip_bfloat16 &operator op## = (hip_bfloat16 b) { return *this = float(*this) op float(b); }    \
    friend hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { return a op## = b; }
#define __ROCCLR_BFLOAT_STEP(op, step)                                                             \
    hip_bfloat16 &operator op() { return *this = float(*this) + step; }                            \
    hip_bfloat16 operator op(int) {                                                                \
        hip_bfloat16 old = *this;                                                                  \
        op *this;                                                                                  \
        return old;                                                                                \
    }

    // clang-format off
    __ROCCLR_BFLOAT_OPERATOR(+) __ROCCLR_BFLOAT_OPERATOR(-)
    __ROCCLR_BFLOAT_OPERATOR(*) __ROCCLR_BFLOAT_OPERATOR(/)
    __ROCCLR_BFLOAT_STEP(++, 1) __ROCCLR_BFLOAT_STEP(--, -1)
    // clang-format on
};
