// The builtins of clang that kernels use, and HIP's functions on bits, memory and time.
#pragma once

#include <hip_on_cuda/platform.h>

#define __builtin_inff() __builtin_bit_cast(float, 0x7f800000u)
#define __builtin_inf() __builtin_bit_cast(double, 0x7ff0000000000000ull)
#define __builtin_huge_valf() __builtin_inff()
#define __builtin_huge_val() __builtin_inf()
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7fc00000u)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7ff8000000000000ull)

#define __builtin_trap() __trap()
#define __builtin_readcyclecounter() ((unsigned long long)clock64())
#define __builtin_memcpy memcpy
#define __builtin_memset memset
#define __builtin_offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#define offsetof __builtin_offsetof
#define __builtin_nontemporal_load(address) (*(address))
#define __builtin_nontemporal_store(value, address) ((void)(*(address) = (value)))

#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_parity(x) (__popc(x) & 1)
#define __builtin_parityll(x) (__popcll(x) & 1)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) __clz(__brev(x))
#define __builtin_ctzl(x) __clzll(__brevll(x))
#define __builtin_ctzll(x) __clzll(__brevll(x))
#define __builtin_ffs(x) __ffs(x)
#define __builtin_ffsll(x) __ffsll(x)
#define __builtin_bitreverse32(x) __brev(x)
#define __builtin_bitreverse64(x) __brevll(x)
#define __builtin_bswap16(x) ((unsigned short)__byte_perm(x, 0, 0x0001))
#define __builtin_bswap32(x) __byte_perm(x, 0, 0x0123)
#define __builtin_bswap64(x) __rocclr::swap_bytes(x)
#define __builtin_rotateleft32(x, count) __rocclr::rotate_left<unsigned>(x, count)
#define __builtin_rotateleft64(x, count) __rocclr::rotate_left<unsigned long long>(x, count)
#define __builtin_rotateright32(x, count) __builtin_rotateleft32(x, -(count))
#define __builtin_rotateright64(x, count) __builtin_rotateleft64(x, -(count))
#define __builtin_add_overflow(a, b, result) __rocclr::overflows(__int128(a) + (b), result)
#define __builtin_sub_overflow(a, b, result) __rocclr::overflows(__int128(a) - (b), result)
#define __builtin_mul_overflow(a, b, result)                                                       \
    __rocclr::overflows((unsigned __int128)(a) * (b), result)

namespace __rocclr {

__ROCCLR_FUNCTION unsigned long long swap_bytes(unsigned long long x) {
    return (unsigned long long)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32);
}

template <class _T> __ROCCLR_FUNCTION _T rotate_left(_T x, unsigned count) {
    constexpr unsigned bits = sizeof x * 8;
    return x << count % bits | x >> -count % bits;
}

template <class _T> __ROCCLR_FUNCTION bool overflows(__int128 exact, _T *result) {
    return (*result = _T(exact)) != exact;
}

template <class _T> __ROCCLR_FUNCTION _T low_bits(unsigned width) {
    return (_T(1) << width % (sizeof(_T) * 8)) - 1;
}

} // namespace __rocclr

#define __ROCCLR_BIT_FIELDS(suffix, T)                                                             \
    __ROCCLR_FUNCTION T __bitextract_##suffix(T x, unsigned offset, unsigned width) {              \
        return x >> offset % (sizeof x * 8) & __rocclr::low_bits<T>(width);                        \
    }                                                                                              \
    __ROCCLR_FUNCTION T __bitinsert_##suffix(T x, T field, unsigned offset, unsigned width) {      \
        offset %= sizeof x * 8;                                                                    \
        T mask = __rocclr::low_bits<T>(width);                                                     \
        return (x & ~(mask << offset)) | (field & mask) << offset;                                 \
    }                                                                                              \
    __ROCCLR_FUNCTION unsigned __lastbit_u32_##suffix(T x) { return __ffsll(x) - 1; }

__ROCCLR_BIT_FIELDS(u32, unsigned)
__ROCCLR_BIT_FIELDS(u64, unsigned long long)

// The place of the offset-th set bit at or above base, or below it for a negative offset; or -1.
__ROCCLR_FUNCTION int __fns64(unsigned long long mask, unsigned base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? int(base) : -1;
    int step = offset > 0 ? 1 : -1;
    for (int place = base; 0 <= place && place < 64; place += step)
        if (mask >> place & 1 && (offset -= step) == 0)
            return place;
    return -1;
}
__ROCCLR_FUNCTION int __fns32(unsigned mask, unsigned base, int offset) {
    return __fns(mask, base, offset);
}

__ROCCLR_FUNCTION void abort() { __trap(); }
__ROCCLR_FUNCTION long long __clock() { return clock64(); }
__ROCCLR_FUNCTION long long __clock64() { return clock64(); }
__ROCCLR_FUNCTION long long wall_clock64() {
    long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

// Accesses with cache hints, for the types that CUDA has no overload for.
template <class _T> __ROCCLR_FUNCTION _T __ldg(const _T *address) { return *address; }
template <class _T> __ROCCLR_FUNCTION _T __ldca(const _T *address) { return *address; }
template <class _T> __ROCCLR_FUNCTION _T __ldcs(const _T *address) { return *address; }
template <class _T> __ROCCLR_FUNCTION void __stcs(_T *address, __rocclr::given<_T> value) {
    *address = value;
}
