// Votes, matches and reductions across a warp.
#pragma once

#include <rocclr/integers.h>
#include <rocclr/shuffles.h>

__ROCCLR_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__ROCCLR_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class _Mask>
__ROCCLR_DEVICE unsigned long long __ballot_sync(_Mask mask, int predicate) __ROCCLR_CHECK_MASK {
    return __ballot(predicate) & mask;
}
template <class _Mask>
__ROCCLR_DEVICE int __any_sync(_Mask mask, int predicate) __ROCCLR_CHECK_MASK {
    return (__ballot(predicate) & mask) != 0;
}
template <class _Mask>
__ROCCLR_DEVICE int __all_sync(_Mask mask, int predicate) __ROCCLR_CHECK_MASK {
    return (__ballot(!predicate) & mask) == 0;
}

// One round for each distinct value. Bits are compared, so a NaN matches itself.
template <class _T> __ROCCLR_DEVICE unsigned long long __match_any(_T value) {
    auto bits = __rocclr::to_bits(value);
    unsigned long long peers = 0;
    for (unsigned long long left = __activemask(); left;) {
        bool same = bits == __rocclr::read_lane(bits, __builtin_ctzll(left));
        unsigned long long group = __ballot(same);
        peers = same ? group : peers;
        left &= ~group;
    }
    return peers;
}

template <class _Mask, class _T>
__ROCCLR_DEVICE unsigned long long __match_any_sync(_Mask mask, _T value) __ROCCLR_CHECK_MASK {
    return __match_any(value) & mask;
}

template <class _Mask, class _T>
__ROCCLR_DEVICE unsigned long long __match_all_sync(_Mask mask, _T value,
                                                    int *all_match) __ROCCLR_CHECK_MASK {
    unsigned long long members = __activemask() & mask;
    auto bits = __rocclr::to_bits(value);
    *all_match = __all_sync(members, bits == __rocclr::read_lane(bits, __builtin_ctzll(members)));
    return *all_match ? members : 0;
}

template <class _T> __ROCCLR_DEVICE unsigned long long __match_all(_T value, int *all_match) {
    return __match_all_sync(~0ull, value, all_match);
}

namespace __rocclr {

// An inclusive scan over any set of lanes, by pointer jumping: each step doubles the distance to
// the member that a lane reads. One with no member that far back reads the first, and ignores it.
template <class _T, class _Operation>
__ROCCLR_DEVICE _T scan_lanes(unsigned long long members, _T value, _Operation operation) {
    int lane = __lane_id();
    unsigned long long before = members & (__lanemask_eq() - 1);
    int rank = __builtin_popcountll(before);
    int source = before ? 63 - __builtin_clzll(before) : lane;
    for (int distance = 1; distance < warpSize; distance *= 2) {
        _T earlier = read_lane(value, source);
        source = read_lane(source, source);
        if (rank >= distance)
            value = operation(earlier, value);
    }
    return value;
}

template <class _T, class _Operation>
__ROCCLR_DEVICE _T reduce_lanes(unsigned long long mask, _T value, _Operation operation) {
    unsigned long long members = __activemask() & mask;
    return read_lane(scan_lanes(members, value, operation), 63 - __builtin_clzll(members));
}

} // namespace __rocclr

#define __ROCCLR_REDUCTION(name, result)                                                           \
    namespace __rocclr {                                                                           \
    struct reduce_##name {                                                                         \
        template <class _T> __ROCCLR_DEVICE _T operator()(_T a, _T b) const { return result; }     \
    };                                                                                             \
    }                                                                                              \
    template <class _Mask, class _T>                                                               \
    __ROCCLR_DEVICE _T __reduce_##name##_sync(_Mask mask, _T value) __ROCCLR_CHECK_MASK {          \
        return __rocclr::reduce_lanes(mask, value, __rocclr::reduce_##name());                     \
    }

// clang-format off
__ROCCLR_REDUCTION(add, a + b)
__ROCCLR_REDUCTION(min, ::min(a, b))
__ROCCLR_REDUCTION(max, ::max(a, b))
__ROCCLR_REDUCTION(and, a & b)
__ROCCLR_REDUCTION(or, a | b)
__ROCCLR_REDUCTION(xor, a ^ b)
// clang-format on
#undef __ROCCLR_REDUCTION
