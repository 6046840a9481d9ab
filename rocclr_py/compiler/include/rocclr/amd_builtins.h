// AMD builtins that the kernel compiler does not know, expressed in those that it does.
#pragma once

#include <rocclr/integers.h>
#include <rocclr/math_derived.h>
#include <rocclr/shuffles.h>

namespace __rocclr {

// The lane that a DPP control word reads, or -1 if that lies outside the row or the warp.
__ROCCLR_DEVICE int dpp_source(int lane, int control) {
    int row = lane & ~15, column = lane & 15, amount = control & 15;
    if (control <= 0xff)
        return (lane & ~3) + (control >> 2 * (lane & 3) & 3);
    switch (control & ~15) {
    case 0x100: // row_shl
        return column + amount < 16 ? lane + amount : -1;
    case 0x110: // row_shr
        return column >= amount ? lane - amount : -1;
    case 0x120: // row_ror
        return row + ((column - amount) & 15);
    case 0x150: // row_share
        return row + amount;
    case 0x160: // row_xmask
        return lane ^ amount;
    }
    switch (control) {
    case 0x130: // wave_shl
        return lane + 1 < warpSize ? lane + 1 : -1;
    case 0x134: // wave_rol
        return (lane + 1) & (warpSize - 1);
    case 0x138: // wave_shr
        return lane - 1;
    case 0x13c: // wave_ror
        return (lane - 1) & (warpSize - 1);
    case 0x140: // row_mirror
        return lane ^ 15;
    case 0x141: // row_half_mirror
        return lane ^ 7;
    case 0x142: // row_bcast:15
        return row - 1;
    case 0x143: // row_bcast:31
        return lane >= 32 ? 31 : -1;
    }
    __builtin_trap();
}

template <class _T>
__ROCCLR_DEVICE _T update_dpp(__ROCCLR_MAYBE_UNSET same_as<_T> old, __ROCCLR_MAYBE_UNSET _T value,
                              int control, int rows, int banks, bool zero_if_missing) {
    int lane = __lane_id(), source = dpp_source(lane, control);
    unsigned long long active = __activemask();
    bool present = source >= 0 && active >> source & 1;
    _T moved = read_lane(value, present ? source : lane);
    if (!(rows >> lane / 16 & banks >> lane / 4 % 4 & 1))
        return old;
    return present ? moved : zero_if_missing ? _T() : old;
}

// Selectors 0 to 7 pick a byte, 8 to 11 spread a sign bit, 12 gives 0x00 and the rest 0xff.
__ROCCLR_DEVICE unsigned permute_bytes(unsigned high, unsigned low, unsigned selectors) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xff;
        unsigned byte = selector < 8    ? bytes >> 8 * selector
                        : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                        : -(selector > 12);
        result |= (byte & 0xff) << shift;
    }
    return result;
}

template <class _Byte, class _Sum>
__ROCCLR_DEVICE _Sum dot_bytes(unsigned a, unsigned b, _Sum start, bool saturate) {
    _Sum sum = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8)
        sum += _Byte(a >> shift) * _Byte(b >> shift);
    return saturate ? __builtin_elementwise_add_sat(sum, start) : _Sum(unsigned(sum) + start);
}

} // namespace __rocclr

#define __builtin_amdgcn_update_dpp(...) ::__rocclr::update_dpp(__VA_ARGS__)
#define __builtin_amdgcn_mov_dpp(...) ::__rocclr::update_dpp({}, __VA_ARGS__)
#define __builtin_amdgcn_perm(...) ::__rocclr::permute_bytes(__VA_ARGS__)
#define __builtin_amdgcn_sdot4(...) ::__rocclr::dot_bytes<signed char, int>(__VA_ARGS__)
#define __builtin_amdgcn_udot4(...) ::__rocclr::dot_bytes<unsigned char, unsigned>(__VA_ARGS__)
#define __builtin_amdgcn_alignbit(high, low, bits) ::__funnelshift_r(low, high, bits)
#define __builtin_amdgcn_alignbyte(high, low, bytes) ::__funnelshift_r(low, high, 8 * (bytes))

// The instructions take whole turns.
#define __builtin_amdgcn_sinf(...) ::sinpif(2 * float(__VA_ARGS__))
#define __builtin_amdgcn_cosf(...) ::cospif(2 * float(__VA_ARGS__))

__ROCCLR_DEVICE int amd_mixed_dot(char4 a, char4 b, int sum, bool saturate) {
    return __builtin_amdgcn_sdot4(__rocclr::to_bits(a), __rocclr::to_bits(b), sum, saturate);
}
__ROCCLR_DEVICE unsigned amd_mixed_dot(uchar4 a, uchar4 b, unsigned sum, bool saturate) {
    return __builtin_amdgcn_udot4(__rocclr::to_bits(a), __rocclr::to_bits(b), sum, saturate);
}

__ROCCLR_DEVICE unsigned __hip_ds_bpermute(int address, __ROCCLR_MAYBE_UNSET unsigned value) {
    return __builtin_amdgcn_ds_bpermute(address, value);
}
__ROCCLR_DEVICE unsigned __hip_ds_permute(int address, __ROCCLR_MAYBE_UNSET unsigned value) {
    return __builtin_amdgcn_ds_permute(address, value);
}
__ROCCLR_DEVICE float __hip_ds_bpermutef(int address, __ROCCLR_MAYBE_UNSET float value) {
    return __rocclr::from_bits<float>(__hip_ds_bpermute(address, __rocclr::to_bits(value)));
}
__ROCCLR_DEVICE float __hip_ds_permutef(int address, __ROCCLR_MAYBE_UNSET float value) {
    return __rocclr::from_bits<float>(__hip_ds_permute(address, __rocclr::to_bits(value)));
}
#define __hip_ds_swizzle(value, pattern) unsigned(__builtin_amdgcn_ds_swizzle(value, pattern))
#define __hip_ds_swizzlef(value, pattern)                                                          \
    ::__uint_as_float(__hip_ds_swizzle(::__float_as_uint(value), pattern))
#define __hip_move_dpp(...) __builtin_amdgcn_mov_dpp(__VA_ARGS__)
