// The atomics that HIP has and CUDA lacks. They are templates, so CUDA's own, and a source's own,
// take precedence.
#pragma once

#include <hip_on_cuda/platform.h>

#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

namespace __rocclr {

template <class _T> using number = when<is_number<_T>, _T>;
template <class _T> using integer = when<is_integer<_T>, _T>;

// Replaces a value with a function of it, by swapping the aligned word that holds it.
template <class _Word, class _T, class _F> __ROCCLR_FUNCTION _T update_in(_T *address, _F change) {
    auto *word = reinterpret_cast<_Word *>(size_t(address) & ~(sizeof(_Word) - 1));
    int shift = size_t(address) % sizeof(_Word) * 8;
    _Word field = ~_Word(0) >> (sizeof(_Word) - sizeof(_T)) * 8 << shift;
    for (_Word seen = *static_cast<volatile _Word *>(word);;) {
        _T old = recast<_T>(_Word(seen >> shift));
        _Word wanted = (seen & ~field) | recast<_Word>(_T(change(old))) << shift;
        _Word found = atomicCAS_system(word, seen, wanted);
        if (found == seen)
            return old;
        seen = found;
    }
}

template <class _T, class _F> __ROCCLR_FUNCTION _T update(_T *address, _F change) {
    if constexpr (sizeof(_T) == 8)
        return update_in<unsigned long long>(address, change);
    else
        return update_in<unsigned>(address, change);
}

template <class _T> __ROCCLR_FUNCTION bool same_bits(_T a, _T b) {
    return recast<unsigned long long>(a) == recast<unsigned long long>(b);
}

__ROCCLR_FUNCTION void fence(int order, int scope) {
    if (order == __ATOMIC_RELAXED)
        return;
    if (scope == __HIP_MEMORY_SCOPE_SYSTEM)
        __threadfence_system();
    else if (scope == __HIP_MEMORY_SCOPE_AGENT)
        __threadfence();
    else
        __threadfence_block();
}

template <class _F> __ROCCLR_FUNCTION auto ordered(int order, int scope, _F access) {
    fence(order, scope);
    auto result = access();
    fence(order, scope);
    return result;
}

} // namespace __rocclr

// `on_words` says that the operation on a 64-bit type is that on an unsigned long long.
#define __ROCCLR_ATOMIC(name, kind, on_words, changed)                                             \
    template <class _T>                                                                            \
    __ROCCLR_FUNCTION __rocclr::kind<_T> name(_T *address, __rocclr::given<_T> value) {            \
        typedef unsigned long long word;                                                           \
        if constexpr (sizeof(_T) == 8 && !__rocclr::same<_T, word> && (on_words))                  \
            return __rocclr::recast<_T>(name((word *)address, __rocclr::recast<word>(value)));     \
        else                                                                                       \
            return __rocclr::update(address, [=](_T old) { return changed; });                     \
    }

#define __ROCCLR_ATOMICS(scope)                                                                    \
    __ROCCLR_ATOMIC(atomicAdd##scope, number, __rocclr::is_integer<_T>, old + value)               \
    __ROCCLR_ATOMIC(atomicExch##scope, number, true, value)                                        \
    __ROCCLR_ATOMIC(atomicMin##scope, number, false, min(old, value))                              \
    __ROCCLR_ATOMIC(atomicMax##scope, number, false, max(old, value))                              \
    __ROCCLR_ATOMIC(atomicAnd##scope, integer, true, old &value)                                   \
    __ROCCLR_ATOMIC(atomicOr##scope, integer, true, old | value)                                   \
    __ROCCLR_ATOMIC(atomicXor##scope, integer, true, old ^ value)                                  \
    template <class _T>                                                                            \
    __ROCCLR_FUNCTION __rocclr::number<_T> atomicSub##scope(_T *address,                           \
                                                            __rocclr::given<_T> value) {           \
        return atomicAdd##scope(address, _T(-value));                                              \
    }                                                                                              \
    template <class _T>                                                                            \
    __ROCCLR_FUNCTION __rocclr::number<_T> atomicCAS##scope(                                       \
        _T *address, __rocclr::given<_T> compare, __rocclr::given<_T> value) {                     \
        return __rocclr::update(                                                                   \
            address, [=](_T old) { return __rocclr::same_bits(old, compare) ? value : old; });     \
    }

__ROCCLR_ATOMICS()
__ROCCLR_ATOMICS(_block)
__ROCCLR_ATOMICS(_system)

#define __ROCCLR_ALIAS(name, meaning)                                                              \
    template <class _T> __ROCCLR_FUNCTION _T name(_T *address, __rocclr::given<_T> value) {        \
        return meaning(address, value);                                                            \
    }

__ROCCLR_ALIAS(atomicAddNoRet, atomicAdd)
__ROCCLR_ALIAS(safeAtomicAdd, atomicAdd)
__ROCCLR_ALIAS(safeAtomicMin, atomicMin)
__ROCCLR_ALIAS(safeAtomicMax, atomicMax)
__ROCCLR_ALIAS(unsafeAtomicAdd, atomicAdd)
__ROCCLR_ALIAS(unsafeAtomicMin, atomicMin)
__ROCCLR_ALIAS(unsafeAtomicMax, atomicMax)

// clang's builtins, with a memory order and a scope.
#define __ROCCLR_ORDERED(name, meaning)                                                            \
    template <class _T>                                                                            \
    __ROCCLR_FUNCTION _T __hip_atomic_##name(volatile _T *address, __rocclr::given<_T> value,      \
                                             int order, int scope) {                               \
        _T *plain = const_cast<_T *>(address);                                                     \
        return __rocclr::ordered(order, scope, [=] {                                               \
            return scope == __HIP_MEMORY_SCOPE_SYSTEM ? meaning##_system(plain, value)             \
                                                      : meaning(plain, value);                     \
        });                                                                                        \
    }

__ROCCLR_ORDERED(exchange, atomicExch)
__ROCCLR_ORDERED(fetch_add, atomicAdd)
__ROCCLR_ORDERED(fetch_sub, atomicSub)
__ROCCLR_ORDERED(fetch_min, atomicMin)
__ROCCLR_ORDERED(fetch_max, atomicMax)
__ROCCLR_ORDERED(fetch_and, atomicAnd)
__ROCCLR_ORDERED(fetch_or, atomicOr)
__ROCCLR_ORDERED(fetch_xor, atomicXor)

template <class _T>
__ROCCLR_FUNCTION _T __hip_atomic_load(const volatile _T *address, int order, int scope) {
    return __rocclr::ordered(order, scope, [=] { return _T(*address); });
}

template <class _T>
__ROCCLR_FUNCTION void __hip_atomic_store(volatile _T *address, __rocclr::given<_T> value,
                                          int order, int scope) {
    __rocclr::ordered(order, scope, [=] { return *address = value, 0; });
}

template <class _T>
__ROCCLR_FUNCTION bool __hip_atomic_compare_exchange_strong(volatile _T *address, _T *expected,
                                                            __rocclr::given<_T> value, int order,
                                                            int, int scope) {
    _T compare = *expected;
    *expected = __rocclr::ordered(
        order, scope, [=] { return atomicCAS_system(const_cast<_T *>(address), compare, value); });
    return __rocclr::same_bits(*expected, compare);
}
#define __hip_atomic_compare_exchange_weak __hip_atomic_compare_exchange_strong
