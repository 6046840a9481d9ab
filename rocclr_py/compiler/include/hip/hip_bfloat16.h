// The older bfloat16 type, which rocBLAS uses. hip_bf16.h has the one with intrinsics.
#pragma once

#include <hip/hip_runtime.h>
#include <rocclr/bfloat_bits.h>

struct hip_bfloat16 {
    unsigned short data;

    enum truncate_t { truncate };

    hip_bfloat16() = default;
    __ROCCLR_ANYWHERE constexpr explicit hip_bfloat16(float x)
        : data(__rocclr::round_to_bfloat(x)) {}
    __ROCCLR_ANYWHERE constexpr explicit hip_bfloat16(float x, truncate_t)
        : data(__rocclr::truncate_to_bfloat(x)) {}
    __ROCCLR_ANYWHERE hip_bfloat16 &operator=(float x) { return *this = hip_bfloat16(x); }
    __ROCCLR_ANYWHERE constexpr operator float() const { return __rocclr::widen_bfloat(data); }

    static __ROCCLR_ANYWHERE hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
    static __ROCCLR_ANYWHERE hip_bfloat16 round_to_bfloat16(float x, truncate_t) {
        return hip_bfloat16(x, truncate);
    }
};

// Comparisons need no operators, since both sides convert to float.
#define __ROCCLR_OPERATOR(op)                                                                      \
    __ROCCLR_ANYWHERE hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) {                   \
        return hip_bfloat16(float(a) op float(b));                                                 \
    }                                                                                              \
    __ROCCLR_ANYWHERE hip_bfloat16 &operator op## = (hip_bfloat16 & a, hip_bfloat16 b) {           \
        return a = a op b;                                                                         \
    }

__ROCCLR_OPERATOR(+)
__ROCCLR_OPERATOR(-)
__ROCCLR_OPERATOR(*)
__ROCCLR_OPERATOR(/)
#undef __ROCCLR_OPERATOR

__ROCCLR_ANYWHERE hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
__ROCCLR_ANYWHERE hip_bfloat16 operator-(hip_bfloat16 a) { return hip_bfloat16(-float(a)); }
__ROCCLR_ANYWHERE hip_bfloat16 &operator++(hip_bfloat16 &a) { return a += hip_bfloat16(1); }
__ROCCLR_ANYWHERE hip_bfloat16 &operator--(hip_bfloat16 &a) { return a -= hip_bfloat16(1); }
__ROCCLR_ANYWHERE hip_bfloat16 operator++(hip_bfloat16 &a, int) {
    hip_bfloat16 before = a;
    ++a;
    return before;
}
__ROCCLR_ANYWHERE hip_bfloat16 operator--(hip_bfloat16 &a, int) {
    hip_bfloat16 before = a;
    --a;
    return before;
}
