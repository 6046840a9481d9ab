#include <hip/hip_complex.h>
#include <hip/hip_runtime.h>

#include "emit.h"

__device__ double3 lorenz(const double3 &p) {
    return make_double3(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z);
}

extern "C" __global__ void runge_kutta(int steps, double h, double3 *states) {
    double3 p = states[threadIdx.x];
    while (steps--) {
        double3 k1 = lorenz(p), k2 = lorenz(p + h / 2 * k1), k3 = lorenz(p + h / 2 * k2);
        p += h / 6 * (k1 + 2.0 * (k2 + k3) + lorenz(p + h * k3));
    }
    states[threadIdx.x] = p;
}

// Gaussian elimination with partial pivoting, one 4 x 4 system for each thread.
extern "C" __global__ void solve_small(const double *systems, double *solutions) {
    double m[4][5];
    memcpy(m, systems + 20 * threadIdx.x, sizeof m);
    for (int c = 0; c < 4; ++c) {
        int pivot = c;
        for (int r = c + 1; r < 4; ++r)
            if (fabs(m[r][c]) > fabs(m[pivot][c]))
                pivot = r;
        for (int j = 0; j < 5; ++j) {
            double held = m[c][j];
            m[c][j] = m[pivot][j], m[pivot][j] = held;
        }
        for (int r = 0; r < 4; ++r)
            for (int j = 4; j >= c && r != c; --j)
                m[r][j] -= m[r][c] / m[c][c] * m[c][j];
    }
    for (int r = 0; r < 4; ++r)
        solutions[4 * threadIdx.x + r] = m[r][4] / m[r][r];
}

extern "C" __global__ void doubles(int n, double *rows, const double *xs, const double *ys) {
    THREAD_INDEX(i);
    double x = xs[i], y = ys[i];
    hipDoubleComplex p = make_hipDoubleComplex(x, y), q = make_hipDoubleComplex(y, 2);
    EMIT(__shfl_xor(x, 3));
    EMIT(__hiloint2double(__double2hiint(x), __double2loint(y)));
    EMIT(__longlong_as_double(__double_as_longlong(x) + (1ll << 52)));
    EMIT(__double2int_rd(x));
    EMIT(__double2ll_ru(x));
    EMIT(__double2uint_rn(fabs(x)));
    EMIT(__double2float_rn(x));
    EMIT(__dadd_rn(__dmul_rn(x, y), -1));
    EMIT(min(x, y));
    EMIT(hipCimag(hipCmul(p, hipConj(q))));
    EMIT(hipCreal(hipCdiv(p, q)));
    EMIT(hipCabs(p));
}
