// Warp functions. HIP's take no mask and involve the lanes that are active, as on AMD.
#pragma once

#include <hip_on_cuda/platform.h>

// CUDA's warpSize is not a constant, and its __ballot, __any and __all no longer assemble.
static constexpr int __hip_warp_size = 32;
#define warpSize __hip_warp_size
#define __ballot __hip_ballot
#define __any __hip_any
#define __all __hip_all

__ROCCLR_FUNCTION unsigned __lane_id() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}
__ROCCLR_FUNCTION unsigned long long __lanemask_eq() { return 1u << __lane_id(); }
__ROCCLR_FUNCTION unsigned long long __lanemask_lt() {
    return ~(~0u << __lane_id()) & __activemask();
}
__ROCCLR_FUNCTION unsigned long long __lanemask_gt() {
    return (~1u << __lane_id()) & __activemask();
}

__ROCCLR_FUNCTION unsigned long long __ballot(int vote) {
    return __ballot_sync(__activemask(), vote);
}
__ROCCLR_FUNCTION unsigned long long __ballot64(int vote) { return __ballot(vote); }
__ROCCLR_FUNCTION int __any(int vote) { return __any_sync(__activemask(), vote); }
__ROCCLR_FUNCTION int __all(int vote) { return __all_sync(__activemask(), vote); }

template <class _T> __ROCCLR_FUNCTION unsigned long long __match_any(_T value) {
    return __match_any_sync(__activemask(), value);
}
template <class _T> __ROCCLR_FUNCTION unsigned long long __match_all(_T value, int *all_match) {
    return __match_all_sync(__activemask(), value, all_match);
}

// The template form of a _sync shuffle moves, word by word, whatever CUDA has no overload for.
#define __ROCCLR_SHUFFLE(name, Lane)                                                               \
    template <class _T>                                                                            \
    __ROCCLR_FUNCTION _T name##_sync(unsigned mask, _T value, Lane lane, int width = warpSize) {   \
        int words[(sizeof value + 3) / 4] = {};                                                    \
        memcpy(words, &value, sizeof value);                                                       \
        for (int &word : words)                                                                    \
            word = name##_sync(mask, word, lane, width);                                           \
        memcpy(&value, words, sizeof value);                                                       \
        return value;                                                                              \
    }                                                                                              \
    template <class _T> __ROCCLR_FUNCTION _T name(_T value, Lane lane, int width = warpSize) {     \
        return name##_sync(__activemask(), value, lane, width);                                    \
    }

__ROCCLR_SHUFFLE(__shfl, int)
__ROCCLR_SHUFFLE(__shfl_up, unsigned)
__ROCCLR_SHUFFLE(__shfl_down, unsigned)
__ROCCLR_SHUFFLE(__shfl_xor, int)

// CUDA reduces only 32-bit integers, and only from compute capability 8.0.
#define __ROCCLR_REDUCE(name, combined)                                                            \
    template <class _T> __ROCCLR_FUNCTION _T __reduce_##name##_sync(unsigned mask, _T value) {     \
        _T a = __shfl_sync(mask, value, __ffs(mask) - 1);                                          \
        for (unsigned left = mask & (mask - 1); left; left &= left - 1) {                          \
            _T b = __shfl_sync(mask, value, __ffs(left) - 1);                                      \
            a = combined;                                                                          \
        }                                                                                          \
        return a;                                                                                  \
    }

// clang-format off
__ROCCLR_REDUCE(add, a + b)
__ROCCLR_REDUCE(min, min(a, b))
__ROCCLR_REDUCE(max, max(a, b))
__ROCCLR_REDUCE(and, a & b)
__ROCCLR_REDUCE(or, a | b)
__ROCCLR_REDUCE(xor, a ^ b)
// clang-format on
