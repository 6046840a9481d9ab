// What half and bfloat16 have in common. The includer defines the types _Scalar and _Pair, and
// __ROCCLR_NAMED(before, after), which puts the type's name between two parts of a function's.
// Arithmetic goes through float, which has over twice the precision, so rounding twice is exact.
// Releases of HIP differ in which of these functions they have, so all yield to a source's own.

#define __ROCCLR_BOTH(name, name2, result)                                                         \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar name(_Scalar value) {                              \
        float x = value;                                                                           \
        return _Scalar(result);                                                                    \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair name2(_Pair v) { return _Pair(name(v.x), name(v.y)); }
#define __ROCCLR_BOTH_BINARY(name, name2, result)                                                  \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar name(_Scalar left, _Scalar right) {                \
        __ROCCLR_UNFUSED                                                                           \
        float a = left, b = right;                                                                 \
        return _Scalar(result);                                                                    \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair name2(_Pair a, _Pair b) {                            \
        return _Pair(name(a.x, b.x), name(a.y, b.y));                                              \
    }

#define __ROCCLR_ARITHMETIC(name, op)                                                              \
    __ROCCLR_BOTH_BINARY(__h##name, __h##name##2, a op b)                                          \
    __ROCCLR_BOTH_BINARY(__h##name##_rn, __h##name##2_rn, a op b)                                  \
    __ROCCLR_BOTH_BINARY(__h##name##_sat, __h##name##2_sat,                                        \
                         __builtin_fminf(__builtin_fmaxf(a op b, 0), 1))

// clang-format off
__ROCCLR_ARITHMETIC(add, +)
__ROCCLR_ARITHMETIC(sub, -)
__ROCCLR_ARITHMETIC(mul, *)
// clang-format on
__ROCCLR_BOTH_BINARY(__hdiv, __h2div, a / b)
__ROCCLR_BOTH_BINARY(__hmin, __hmin2, __builtin_fminf(a, b))
__ROCCLR_BOTH_BINARY(__hmax, __hmax2, __builtin_fmaxf(a, b))
__ROCCLR_BOTH_BINARY(__hmin_nan, __hmin2_nan, a < b || a != a ? a : b)
__ROCCLR_BOTH_BINARY(__hmax_nan, __hmax2_nan, a > b || a != a ? a : b)

#define __ROCCLR_FUSED(suffix, result)                                                             \
    __ROCCLR_YIELDING __ROCCLR_DEVICE _Scalar __hfma##suffix(_Scalar a, _Scalar b, _Scalar c) {    \
        float x = __rocclr::fused(a, b, c);                                                        \
        return _Scalar(result);                                                                    \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_DEVICE _Pair __hfma2##suffix(_Pair a, _Pair b, _Pair c) {           \
        return _Pair(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y));                \
    }

__ROCCLR_FUSED(, x)
__ROCCLR_FUSED(_sat, __saturatef(x))

__ROCCLR_BOTH(__hneg, __hneg2, -x)
__ROCCLR_BOTH(__habs, __habs2, fabsf(x))
__ROCCLR_BOTH(hrcp, h2rcp, 1 / x)
#define __ROCCLR_MATH(name) __ROCCLR_BOTH(h##name, h2##name, name##f(x))
__ROCCLR_MATH(ceil)
__ROCCLR_MATH(floor)
__ROCCLR_MATH(trunc)
__ROCCLR_MATH(rint)
__ROCCLR_MATH(sqrt)
__ROCCLR_MATH(rsqrt)
__ROCCLR_MATH(sin)
__ROCCLR_MATH(cos)
__ROCCLR_MATH(exp)
__ROCCLR_MATH(exp2)
__ROCCLR_MATH(exp10)
__ROCCLR_MATH(log)
__ROCCLR_MATH(log2)
__ROCCLR_MATH(log10)

__ROCCLR_YIELDING __ROCCLR_ANYWHERE bool __hisnan(_Scalar x) { return __builtin_isnan(float(x)); }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE int __hisinf(_Scalar x) {
    return __builtin_isinf(float(x)) ? (float(x) > 0 ? 1 : -1) : 0;
}
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __hisnan2(_Pair v) {
    return _Pair(_Scalar(__hisnan(v.x)), _Scalar(__hisnan(v.y)));
}
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __hisinf2(_Pair v) {
    return _Pair(_Scalar(__hisinf(v.x) != 0), _Scalar(__hisinf(v.y) != 0));
}

// __heq, __heq2 (1.0 or 0.0 for each component) and __hbeq2 (true if both hold).
#define __ROCCLR_COMPARISON(name, result)                                                          \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE bool __h##name(_Scalar left, _Scalar right) {              \
        float a = left, b = right;                                                                 \
        return result;                                                                             \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __h##name##2(_Pair a, _Pair b) {                     \
        return _Pair(_Scalar(__h##name(a.x, b.x)), _Scalar(__h##name(a.y, b.y)));                  \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE bool __hb##name##2(_Pair a, _Pair b) {                     \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                         \
    }

__ROCCLR_COMPARISON(eq, a == b)
__ROCCLR_COMPARISON(ne, (a < b) || (a > b))
__ROCCLR_COMPARISON(lt, a < b)
__ROCCLR_COMPARISON(le, a <= b)
__ROCCLR_COMPARISON(gt, a > b)
__ROCCLR_COMPARISON(ge, a >= b)
// The unordered forms are true when either side is NaN.
__ROCCLR_COMPARISON(equ, !(a < b) && !(a > b))
__ROCCLR_COMPARISON(neu, a != b)
__ROCCLR_COMPARISON(ltu, !(a >= b))
__ROCCLR_COMPARISON(leu, !(a > b))
__ROCCLR_COMPARISON(gtu, !(a <= b))
__ROCCLR_COMPARISON(geu, !(a < b))

#define __ROCCLR_OPERATOR(Type, op, function)                                                      \
    __ROCCLR_ANYWHERE Type operator op(const Type &a, const Type &b) { return function(a, b); }    \
    __ROCCLR_ANYWHERE Type &operator op## = (Type & a, const Type &b) { return a = function(a, b); }
#define __ROCCLR_RELATION(Type, op, function)                                                      \
    __ROCCLR_ANYWHERE bool operator op(const Type &a, const Type &b) { return function(a, b); }
#define __ROCCLR_STEP(Type, op, one)                                                               \
    __ROCCLR_ANYWHERE Type &operator op##op(Type &a) { return a op## = one; }                      \
    __ROCCLR_ANYWHERE Type operator op##op(Type &a, int) {                                         \
        Type before = a;                                                                           \
        op##op a;                                                                                  \
        return before;                                                                             \
    }

// clang-format off
#ifndef __ROCCLR_NO_SCALAR_OPERATORS
__ROCCLR_OPERATOR(_Scalar, +, __hadd)
__ROCCLR_OPERATOR(_Scalar, -, __hsub)
__ROCCLR_OPERATOR(_Scalar, *, __hmul)
__ROCCLR_OPERATOR(_Scalar, /, __hdiv)
__ROCCLR_RELATION(_Scalar, ==, __heq)
__ROCCLR_RELATION(_Scalar, !=, __hneu)
__ROCCLR_RELATION(_Scalar, <, __hlt)
__ROCCLR_RELATION(_Scalar, <=, __hle)
__ROCCLR_RELATION(_Scalar, >, __hgt)
__ROCCLR_RELATION(_Scalar, >=, __hge)
__ROCCLR_STEP(_Scalar, +, _Scalar(1))
__ROCCLR_STEP(_Scalar, -, _Scalar(1))
__ROCCLR_ANYWHERE _Scalar operator+(const _Scalar &a) { return a; }
__ROCCLR_ANYWHERE _Scalar operator-(const _Scalar &a) { return _Scalar(-float(a)); }
#endif

#ifndef __ROCCLR_NO_PAIR_OPERATORS
__ROCCLR_OPERATOR(_Pair, +, __hadd2)
__ROCCLR_OPERATOR(_Pair, -, __hsub2)
__ROCCLR_OPERATOR(_Pair, *, __hmul2)
__ROCCLR_OPERATOR(_Pair, /, __h2div)
__ROCCLR_RELATION(_Pair, ==, __hbeq2)
__ROCCLR_RELATION(_Pair, !=, !__hbeq2)
__ROCCLR_RELATION(_Pair, <, __hblt2)
__ROCCLR_RELATION(_Pair, <=, __hble2)
__ROCCLR_RELATION(_Pair, >, __hbgt2)
__ROCCLR_RELATION(_Pair, >=, __hbge2)
__ROCCLR_STEP(_Pair, +, _Pair(1, 1))
__ROCCLR_STEP(_Pair, -, _Pair(1, 1))
__ROCCLR_ANYWHERE _Pair operator+(const _Pair &a) { return a; }
__ROCCLR_ANYWHERE _Pair operator-(const _Pair &a) { return _Pair(-float(a.x), -float(a.y)); }
#endif
// clang-format on

#define __ROCCLR_INTEGER_CONVERSION(suffix, mode, integer, Integer)                                \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE Integer __ROCCLR_NAMED(__,                                 \
                                                               2##integer##suffix)(_Scalar x) {    \
        return __rocclr::to_integer<mode, Integer>(float(x));                                      \
    }                                                                                              \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__##integer##2,                     \
                                                               suffix)(Integer x) {                \
        return __rocclr::from_integer<mode, _Scalar>(x);                                           \
    }
#define __ROCCLR_CONVERSIONS(suffix, mode, ...)                                                    \
    __ROCCLR_INTEGER_CONVERSION(suffix, mode, short, short)                                        \
    __ROCCLR_INTEGER_CONVERSION(suffix, mode, ushort, unsigned short)                              \
    __ROCCLR_INTEGER_CONVERSION(suffix, mode, int, int)                                            \
    __ROCCLR_INTEGER_CONVERSION(suffix, mode, uint, unsigned)                                      \
    __ROCCLR_INTEGER_CONVERSION(suffix, mode, ll, long long)                                       \
    __ROCCLR_INTEGER_CONVERSION(suffix, mode, ull, unsigned long long)                             \
    __ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__float2, suffix)(float x) {        \
        return __rocclr::narrow<mode, _Scalar>(x);                                                 \
    }

__ROCCLR_EACH_ROUNDING(__ROCCLR_CONVERSIONS, )

// clang-format off
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__float2, )(float x) { return x; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__double2, )(double x) { return x; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE float __ROCCLR_NAMED(__, 2float)(_Scalar x) { return x; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE short __ROCCLR_NAMED(__, _as_short)(_Scalar x) { return __rocclr::to_bits(x); }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE unsigned short __ROCCLR_NAMED(__, _as_ushort)(_Scalar x) {
    return __rocclr::to_bits(x);
}
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__short_as_, )(short x) {
    return __rocclr::from_bits<_Scalar>(x);
}
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__ushort_as_, )(unsigned short x) {
    return __rocclr::from_bits<_Scalar>(x);
}

__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(make_, 2)(_Scalar x, _Scalar y) { return {x, y}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__halves2, 2)(_Scalar x, _Scalar y) { return {x, y}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__float2, 2_rn)(float x) { return {x, x}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE float2 __ROCCLR_NAMED(__, 22float2)(_Pair v) { return {v.x, v.y}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__low2, )(_Pair v) { return v.x; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Scalar __ROCCLR_NAMED(__high2, )(_Pair v) { return v.y; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__low2, 2)(_Pair v) { return {v.x, v.x}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__high2, 2)(_Pair v) { return {v.y, v.y}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__lows2, 2)(_Pair a, _Pair b) { return {a.x, b.x}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __ROCCLR_NAMED(__highs2, 2)(_Pair a, _Pair b) { return {a.y, b.y}; }
// clang-format on
__ROCCLR_YIELDING __ROCCLR_ANYWHERE _Pair __lowhigh2highlow(_Pair v) { return {v.y, v.x}; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE float __low2float(_Pair v) { return v.x; }
__ROCCLR_YIELDING __ROCCLR_ANYWHERE float __high2float(_Pair v) { return v.y; }

#define __ROCCLR_ATOMIC_ADD(name, Type, add)                                                       \
    __ROCCLR_YIELDING __ROCCLR_DEVICE Type name(Type *address, Type value) {                       \
        return __rocclr::update_by_swapping(                                                       \
            address, [value](Type old)                                                             \
                         __attribute__((always_inline, nodebug)) { return add(old, value); });     \
    }

__ROCCLR_ATOMIC_ADD(atomicAdd, _Scalar, __hadd)
__ROCCLR_ATOMIC_ADD(atomicAdd, _Pair, __hadd2)
__ROCCLR_ATOMIC_ADD(unsafeAtomicAdd, _Scalar, __hadd)
__ROCCLR_ATOMIC_ADD(unsafeAtomicAdd, _Pair, __hadd2)

#undef __ROCCLR_BOTH
#undef __ROCCLR_BOTH_BINARY
#undef __ROCCLR_ARITHMETIC
#undef __ROCCLR_FUSED
#undef __ROCCLR_MATH
#undef __ROCCLR_COMPARISON
#undef __ROCCLR_OPERATOR
#undef __ROCCLR_RELATION
#undef __ROCCLR_STEP
#undef __ROCCLR_INTEGER_CONVERSION
#undef __ROCCLR_CONVERSIONS
#undef __ROCCLR_ATOMIC_ADD
#undef __ROCCLR_NAMED
#undef __ROCCLR_NO_SCALAR_OPERATORS
#undef __ROCCLR_NO_PAIR_OPERATORS
#undef _Scalar
#undef _Pair
