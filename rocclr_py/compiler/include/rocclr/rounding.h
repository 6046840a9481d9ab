// Rounding modes other than to nearest, which no backend can switch on.
#pragma once

#include <rocclr/platform.h>

// Expands `define(suffix, mode, ...)` for each of the four modes.
#define __ROCCLR_EACH_ROUNDING(define, ...)                                                        \
    define(_rn, __rocclr::rounding::nearest, __VA_ARGS__)                                          \
        define(_rz, __rocclr::rounding::to_zero, __VA_ARGS__)                                      \
            define(_ru, __rocclr::rounding::up, __VA_ARGS__)                                       \
                define(_rd, __rocclr::rounding::down, __VA_ARGS__)

namespace __rocclr {

enum class rounding { nearest, to_zero, up, down };

// Moves a result that was rounded to nearest, given on which side of it the exact one lies.
template <rounding _Mode, class _F>
__ROCCLR_ANYWHERE _F redirect(_F nearest, bool exact_is_greater, bool exact_is_less) {
    if constexpr (_Mode == rounding::nearest)
        return nearest;
    bits_of<_F> bits = to_bits(nearest);
    bool negative = bits >> (8 * sizeof(_F) - 1);
    if (_Mode == (negative ? rounding::down : rounding::up))
        return from_bits<_F>(bits + (negative ? exact_is_less : exact_is_greater));
    return from_bits<_F>(bits - (negative ? exact_is_greater : exact_is_less));
}

template <rounding _Mode, class _Narrow, class _F> __ROCCLR_ANYWHERE _Narrow narrow(_F exact) {
    _Narrow nearest(exact);
    return redirect<_Mode>(nearest, exact > _F(nearest), exact < _F(nearest));
}

template <class _I> constexpr _I largest = _I(bits_of<_I>(-1) >> __is_signed(_I));
// A power of two, so every floating-point type holds it exactly.
template <class _I> constexpr float past_largest = 2.0f * float(largest<_I> / 2 + 1);

// Saturates, and turns NaN into 0, as the GPU's instruction does.
template <rounding _Mode, class _I, class _F> __ROCCLR_ANYWHERE _I to_integer(_F x) {
    constexpr _I smallest = ~largest<_I>;
    _F whole = _Mode == rounding::nearest ? __builtin_elementwise_rint(x)
               : _Mode == rounding::up    ? __builtin_elementwise_ceil(x)
               : _Mode == rounding::down  ? __builtin_elementwise_floor(x)
                                          : x;
    if (whole >= past_largest<_I>)
        return largest<_I>;
    if (whole <= _F(smallest))
        return smallest;
    return whole == whole ? _I(whole) : 0;
}

template <rounding _Mode, class _F, class _I> __ROCCLR_ANYWHERE _F from_integer(_I exact) {
    _F nearest(exact);
    either<sizeof(_F) == 8, double, float> wide = nearest;
    _I back = to_integer<rounding::to_zero, _I>(wide);
    return redirect<_Mode>(nearest, exact > back || wide < float(~largest<_I>),
                           exact < back || wide >= past_largest<_I>);
}

} // namespace __rocclr
