// char1 to double4. They are plain structs, so the optimiser splits them into scalars.
#pragma once

#include <rocclr/platform.h>

// The template has AMD's name and parameters, so that kernels get the same mangled names.
template <class _T, unsigned _N> struct HIP_vector_type;

#define __ROCCLR_VECTOR_MEMBERS                                                                    \
    using value_type = _T;                                                                         \
    __declspec(property(get = __get, put = __put)) _T data[];                                      \
    __ROCCLR_ANYWHERE _T __get(size_t i) const { return (*this)[i]; }                              \
    __ROCCLR_ANYWHERE _T __put(size_t i, _T value) { return (*this)[i] = value; }                  \
    HIP_vector_type() = default;                                                                   \
    __ROCCLR_ANYWHERE _T &operator[](size_t i) { return (&x)[i]; }                                 \
    __ROCCLR_ANYWHERE const _T &operator[](size_t i) const { return (&x)[i]; }
#define __ROCCLR_FROM_SCALAR                                                                       \
    template <class _A, __rocclr::only_if<__is_convertible(_A, _T)> = 0> __ROCCLR_ANYWHERE constexpr

template <class _T> struct HIP_vector_type<_T, 1> {
    _T x;
    __ROCCLR_VECTOR_MEMBERS
    __ROCCLR_FROM_SCALAR HIP_vector_type(_A a) : x(a) {}
};

template <class _T> struct alignas(2 * sizeof(_T)) HIP_vector_type<_T, 2> {
    _T x, y;
    __ROCCLR_VECTOR_MEMBERS
    __ROCCLR_FROM_SCALAR explicit HIP_vector_type(_A a) : x(a), y(a) {}
    template <class _A, class _B>
    __ROCCLR_ANYWHERE constexpr HIP_vector_type(_A a, _B b) : x(a), y(b) {}
};

template <class _T> struct HIP_vector_type<_T, 3> {
    _T x, y, z;
    __ROCCLR_VECTOR_MEMBERS
    __ROCCLR_FROM_SCALAR explicit HIP_vector_type(_A a) : x(a), y(a), z(a) {}
    template <class _A, class _B, class _C>
    __ROCCLR_ANYWHERE constexpr HIP_vector_type(_A a, _B b, _C c) : x(a), y(b), z(c) {}
};

template <class _T> struct alignas(4 * sizeof(_T)) HIP_vector_type<_T, 4> {
    _T x, y, z, w;
    __ROCCLR_VECTOR_MEMBERS
    __ROCCLR_FROM_SCALAR explicit HIP_vector_type(_A a) : x(a), y(a), z(a), w(a) {}
    template <class _A, class _B, class _C, class _D>
    __ROCCLR_ANYWHERE constexpr HIP_vector_type(_A a, _B b, _C c, _D d) : x(a), y(b), z(c), w(d) {}
};
#undef __ROCCLR_VECTOR_MEMBERS
#undef __ROCCLR_FROM_SCALAR

#define __ROCCLR_VECTORS(name, T)                                                                  \
    using name##1 = HIP_vector_type<T, 1>;                                                         \
    using name##2 = HIP_vector_type<T, 2>;                                                         \
    using name##3 = HIP_vector_type<T, 3>;                                                         \
    using name##4 = HIP_vector_type<T, 4>;                                                         \
    __ROCCLR_ANYWHERE constexpr name##1 make_##name##1(T x) { return {x}; }                        \
    __ROCCLR_ANYWHERE constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                \
    __ROCCLR_ANYWHERE constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }        \
    __ROCCLR_ANYWHERE constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__ROCCLR_VECTORS(char, char)
__ROCCLR_VECTORS(uchar, unsigned char)
__ROCCLR_VECTORS(short, short)
__ROCCLR_VECTORS(ushort, unsigned short)
__ROCCLR_VECTORS(int, int)
__ROCCLR_VECTORS(uint, unsigned)
__ROCCLR_VECTORS(long, long)
__ROCCLR_VECTORS(ulong, unsigned long)
__ROCCLR_VECTORS(longlong, long long)
__ROCCLR_VECTORS(ulonglong, unsigned long long)
__ROCCLR_VECTORS(float, float)
__ROCCLR_VECTORS(double, double)
#undef __ROCCLR_VECTORS
