// Rounding to bfloat16, which is the upper half of a float.
#pragma once

#include <rocclr/rounding.h>

namespace __rocclr {

__ROCCLR_ANYWHERE constexpr float widen_bfloat(unsigned short bits) {
    return from_bits<float>(unsigned(bits) << 16);
}

// A NaN whose payload lies in the lower half must not become an infinity.
__ROCCLR_ANYWHERE constexpr unsigned short truncate_to_bfloat(float x) {
    return to_bits(x) >> 16 | (x != x ? 0x40 : 0);
}

template <class _T> __ROCCLR_ANYWHERE constexpr unsigned short round_to_bfloat(_T exact) {
    float x = exact;
    unsigned bits = to_bits(x);
    if constexpr (!__is_same(_T, float) && sizeof(_T) >= 4) {
        // Rounding to odd on the way keeps the second rounding right.
        using _Wide =
            either<__is_integral(_T), __make_unsigned(either<__is_integral(_T), _T, int>), _T>;
        _Wide size = exact < 0 ? -_Wide(exact) : _Wide(exact);
        float rounded = x < 0 ? -x : x;
        if (__is_integral(_T) && rounded >= past_largest<bits_of<_T>>)
            return bits >> 16;
        bits = (bits - (_Wide(rounded) > size)) | (_Wide(rounded) != size);
    }
    return x != x ? truncate_to_bfloat(x) : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

} // namespace __rocclr
