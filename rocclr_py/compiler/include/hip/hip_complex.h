// Complex numbers. They are float2 and double2, so * and / work by component: use hipCmul.
#pragma once

#include <hip/hip_runtime.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

#define __ROCCLR_COMPLEX(f, Float, Complex)                                                        \
    __ROCCLR_ANYWHERE Complex make_##Complex(Float real, Float imaginary) {                        \
        return {real, imaginary};                                                                  \
    }                                                                                              \
    __ROCCLR_ANYWHERE Float hipCreal##f(Complex z) { return z.x; }                                 \
    __ROCCLR_ANYWHERE Float hipCimag##f(Complex z) { return z.y; }                                 \
    __ROCCLR_ANYWHERE Float hipCsqabs##f(Complex z) { return z.x * z.x + z.y * z.y; }              \
    __ROCCLR_ANYWHERE Float hipCabs##f(Complex z) { return sqrt##f(hipCsqabs##f(z)); }             \
    __ROCCLR_ANYWHERE Complex hipConj##f(Complex z) { return {z.x, -z.y}; }                        \
    __ROCCLR_ANYWHERE Complex hipCadd##f(Complex p, Complex q) { return {p.x + q.x, p.y + q.y}; }  \
    __ROCCLR_ANYWHERE Complex hipCsub##f(Complex p, Complex q) { return {p.x - q.x, p.y - q.y}; }  \
    __ROCCLR_ANYWHERE Complex hipCmul##f(Complex p, Complex q) {                                   \
        return {p.x * q.x - p.y * q.y, p.x * q.y + p.y * q.x};                                     \
    }                                                                                              \
    __ROCCLR_ANYWHERE Complex hipCfma##f(Complex p, Complex q, Complex r) {                        \
        return hipCadd##f(hipCmul##f(p, q), r);                                                    \
    }                                                                                              \
    __ROCCLR_ANYWHERE Complex hipCdiv##f(Complex p, Complex q) {                                   \
        Complex product = hipCmul##f(p, hipConj##f(q));                                            \
        return {product.x / hipCsqabs##f(q), product.y / hipCsqabs##f(q)};                         \
    }

__ROCCLR_COMPLEX(f, float, hipFloatComplex)
__ROCCLR_COMPLEX(, double, hipDoubleComplex)
#undef __ROCCLR_COMPLEX

__ROCCLR_ANYWHERE hipComplex make_hipComplex(float real, float imaginary) {
    return {real, imaginary};
}
__ROCCLR_ANYWHERE hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {z.x, z.y}; }
__ROCCLR_ANYWHERE hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
