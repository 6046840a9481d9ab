// HIP's vector types. CUDA's have no constructors or operators, and some have another alignment,
// so macros give their names to these, in CUDA's own headers too.
#pragma once

#include <hip_on_cuda/platform.h>

template <class _T, unsigned _N> struct HIP_vector_type;

#define __ROCCLR_VECTOR(rank, alignment, ...)                                                      \
    template <class _T> struct alignas(alignment * sizeof(_T)) HIP_vector_type<_T, rank> {         \
        typedef _T value_type;                                                                     \
        _T __VA_ARGS__;                                                                            \
        HIP_vector_type() = default;                                                               \
        __ROCCLR_FUNCTION _T &operator[](size_t at) { return (&x)[at]; }                           \
        __ROCCLR_FUNCTION const _T &operator[](size_t at) const { return (&x)[at]; }               \
        __ROCCLR_CONSTRUCTORS_##rank                                                               \
    };
#define __ROCCLR_SPLAT template <class _A, class = decltype(_T(*(_A *)0))> constexpr
#define __ROCCLR_CONSTRUCTORS_1                                                                    \
    __ROCCLR_SPLAT HIP_vector_type(_A a) : x(a) {}
#define __ROCCLR_CONSTRUCTORS_2                                                                    \
    __ROCCLR_SPLAT explicit HIP_vector_type(_A a) : x(a), y(a) {}                                  \
    template <class _A, class _B> constexpr HIP_vector_type(_A a, _B b) : x(a), y(b) {}
// threadIdx and blockIdx keep CUDA's uint3.
#define __ROCCLR_CONSTRUCTORS_3                                                                    \
    __ROCCLR_SPLAT explicit HIP_vector_type(_A a) : x(a), y(a), z(a) {}                            \
    template <class _A, class _B, class _C>                                                        \
    constexpr HIP_vector_type(_A a, _B b, _C c) : x(a), y(b), z(c) {}                              \
    template <class _A, __rocclr::when<__rocclr::one_of<_A, ::uint3, ::dim3> &&                    \
                                       __rocclr::same<_T, unsigned>> = 0>                          \
    constexpr HIP_vector_type(const _A &v) : x(v.x), y(v.y), z(v.z) {}                             \
    template <class _A, __rocclr::when<__rocclr::same<_A, ::dim3>> = 0>                            \
    constexpr operator _A() const {                                                                \
        return _A(x, y, z);                                                                        \
    }
#define __ROCCLR_CONSTRUCTORS_4                                                                    \
    __ROCCLR_SPLAT explicit HIP_vector_type(_A a) : x(a), y(a), z(a), w(a) {}                      \
    template <class _A, class _B, class _C, class _D>                                              \
    constexpr HIP_vector_type(_A a, _B b, _C c, _D d) : x(a), y(b), z(c), w(d) {}

__ROCCLR_VECTOR(1, 1, x)
__ROCCLR_VECTOR(2, 2, x, y)
__ROCCLR_VECTOR(3, 1, x, y, z)
__ROCCLR_VECTOR(4, 4, x, y, z, w)

#define __ROCCLR_FAMILY(name, T)                                                                   \
    typedef HIP_vector_type<T, 1> __hip_##name##1;                                                 \
    typedef HIP_vector_type<T, 2> __hip_##name##2;                                                 \
    typedef HIP_vector_type<T, 3> __hip_##name##3;                                                 \
    typedef HIP_vector_type<T, 4> __hip_##name##4;                                                 \
    constexpr __hip_##name##1 __make_##name##1(T x) { return {x}; }                                \
    constexpr __hip_##name##2 __make_##name##2(T x, T y) { return {x, y}; }                        \
    constexpr __hip_##name##3 __make_##name##3(T x, T y, T z) { return {x, y, z}; }                \
    constexpr __hip_##name##4 __make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__ROCCLR_FAMILY(char, char)
__ROCCLR_FAMILY(uchar, unsigned char)
__ROCCLR_FAMILY(short, short)
__ROCCLR_FAMILY(ushort, unsigned short)
__ROCCLR_FAMILY(int, int)
__ROCCLR_FAMILY(uint, unsigned)
__ROCCLR_FAMILY(long, long)
__ROCCLR_FAMILY(ulong, unsigned long)
__ROCCLR_FAMILY(longlong, long long)
__ROCCLR_FAMILY(ulonglong, unsigned long long)
__ROCCLR_FAMILY(float, float)
__ROCCLR_FAMILY(double, double)

namespace __rocclr {

// Applies a function to each pair of components.
template <class _T, unsigned _N, class _F>
constexpr HIP_vector_type<_T, _N> zip(const HIP_vector_type<_T, _N> &a,
                                      const HIP_vector_type<_T, _N> &b, _F f) {
    if constexpr (_N == 1)
        return {f(a.x, b.x)};
    else if constexpr (_N == 2)
        return {f(a.x, b.x), f(a.y, b.y)};
    else if constexpr (_N == 3)
        return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z)};
    else
        return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w)};
}

template <class _T, unsigned _N>
constexpr bool equal(const HIP_vector_type<_T, _N> &a, const HIP_vector_type<_T, _N> &b) {
    bool all = true;
    zip(a, b, [&](_T p, _T q) { return all &= p == q; });
    return all;
}

} // namespace __rocclr

// The operators are templates, so that a source's own take precedence.
#define _V HIP_vector_type<_T, _N>
#define __ROCCLR_VECTORS template <class _T, unsigned _N> constexpr
#define __ROCCLR_MIXED                                                                             \
    template <class _T, unsigned _N, class _S, class = decltype(_T(*(_S *)0))> constexpr
#define __ROCCLR_ZIP(a, b, result) __rocclr::zip(a, b, [](_T p, _T q) { return result; })

#define __ROCCLR_ARITHMETIC(op)                                                                    \
    __ROCCLR_VECTORS _V operator op(const _V &a, const _V &b) {                                    \
        return __ROCCLR_ZIP(a, b, p op q);                                                         \
    }                                                                                              \
    __ROCCLR_MIXED _V operator op(const _V &a, _S b) { return __ROCCLR_ZIP(a, _V(b), p op q); }    \
    __ROCCLR_MIXED _V operator op(_S a, const _V &b) { return __ROCCLR_ZIP(_V(a), b, p op q); }    \
    __ROCCLR_VECTORS _V &operator op## = (_V & a, const _V &b) {                                   \
        return a = __ROCCLR_ZIP(a, b, p op q);                                                     \
    }                                                                                              \
    __ROCCLR_MIXED _V &operator op## = (_V & a, _S b) { return a = __ROCCLR_ZIP(a, _V(b), p op q); }
#define __ROCCLR_PREFIX(op)                                                                        \
    __ROCCLR_VECTORS _V operator op(const _V &a) { return __ROCCLR_ZIP(a, a, op p); }
#define __ROCCLR_COUNT(op)                                                                         \
    __ROCCLR_VECTORS _V &operator op(_V &a) { return a = __ROCCLR_ZIP(a, a, op p); }               \
    __ROCCLR_VECTORS _V operator op(_V &a, int) {                                                  \
        _V old = a;                                                                                \
        op a;                                                                                      \
        return old;                                                                                \
    }
#define __ROCCLR_COMPARE(op)                                                                       \
    __ROCCLR_VECTORS bool operator op(const _V &a, const _V &b) {                                  \
        return __rocclr::equal(a, b) op true;                                                      \
    }                                                                                              \
    __ROCCLR_MIXED bool operator op(const _V &a, _S b) {                                           \
        return __rocclr::equal(a, _V(b)) op true;                                                  \
    }                                                                                              \
    __ROCCLR_MIXED bool operator op(_S a, const _V &b) { return __rocclr::equal(_V(a), b) op true; }

__ROCCLR_ARITHMETIC(+)
__ROCCLR_ARITHMETIC(-)
__ROCCLR_ARITHMETIC(*)
__ROCCLR_ARITHMETIC(/)
__ROCCLR_ARITHMETIC(%)
__ROCCLR_ARITHMETIC(&)
__ROCCLR_ARITHMETIC(|)
__ROCCLR_ARITHMETIC(^)
__ROCCLR_ARITHMETIC(<<)
__ROCCLR_ARITHMETIC(>>)
__ROCCLR_PREFIX(+)
__ROCCLR_PREFIX(-)
__ROCCLR_PREFIX(~)
__ROCCLR_COUNT(++)
__ROCCLR_COUNT(--)
__ROCCLR_COMPARE(==)
__ROCCLR_COMPARE(!=)
#undef _V

#include <hip_on_cuda/vector_names.h>
