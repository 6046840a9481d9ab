// Conversions, vector types and complex numbers.
#include <hip/hip_complex.h>
#include <hip/hip_runtime.h>

#include "emit.h"

extern "C" __global__ void to_integers(int n, long long *rows, const float *xs) {
    THREAD_INDEX(i);
    float x = xs[i], bounded = fminf(fmaxf(x, -1e18f), 1e18f);
    EMIT(__float2int_rn(x));
    EMIT(__float2int_rz(x));
    EMIT(__float2int_ru(x));
    EMIT(__float2int_rd(x));
    EMIT(__float2uint_rn(x));
    EMIT(__float2uint_ru(x));
    EMIT(__float2ll_rn(bounded));
    EMIT(__float2ll_rd(bounded));
    EMIT(__float2ull_rz(fabsf(bounded)));
    EMIT(lrintf(bounded));
    EMIT(llroundf(bounded));
    EMIT(__float_as_int(x));
    EMIT(__float_as_uint(x));
    EMIT(isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * !!signbit(x));
}

extern "C" __global__ void to_floats(int n, float *rows, const long long *values) {
    THREAD_INDEX(i);
    long long v = values[i];
    EMIT(__int2float_rn(v));
    EMIT(__int2float_rz(v));
    EMIT(__int2float_ru(v));
    EMIT(__int2float_rd(v));
    EMIT(__uint2float_rn(v));
    EMIT(__uint2float_rd(v));
    EMIT(__ll2float_rn(v));
    EMIT(__ll2float_ru(v));
    EMIT(__ull2float_rz(v));
    EMIT(__int_as_float(v));
    EMIT(__uint_as_float(v >> 32));
}

template <class V, int SIZE, int ALIGNMENT>
constexpr bool laid_out = sizeof(V) == SIZE && alignof(V) == ALIGNMENT;
static_assert(laid_out<char1, 1, 1> && laid_out<char2, 2, 2> && laid_out<uchar3, 3, 1> &&
              laid_out<uchar4, 4, 4>);
static_assert(laid_out<short2, 4, 4> && laid_out<ushort3, 6, 2> && laid_out<short4, 8, 8>);
static_assert(laid_out<int2, 8, 8> && laid_out<uint3, 12, 4> && laid_out<int4, 16, 16> &&
              laid_out<dim3, 12, 4>);
static_assert(laid_out<float2, 8, 8> && laid_out<float3, 12, 4> && laid_out<float4, 16, 16>);
static_assert(laid_out<longlong2, 16, 16> && laid_out<ulong3, 24, 8> && laid_out<double2, 16, 16> &&
              sizeof(double4) == 32);

extern "C" __global__ void integer_vectors(int n, int4 *rows, const int4 *as, const int4 *bs) {
    THREAD_INDEX(i);
    int4 a = as[i], b = __ldg(bs + i), c = a;
    uchar4 bytes = make_uchar4(a.x, a.y, a.z, a.w) + make_uchar4(200, 200, 200, 200);
    dim3 size = blockDim;
    EMIT(a + b);
    EMIT(a - 3);
    EMIT(2 * a * b);
    EMIT(a / b);
    EMIT(a % b);
    EMIT((a & b) | (a ^ 5));
    EMIT(a << 2 >> 1);
    EMIT(-a);
    EMIT(~a);
    EMIT(c += b);
    EMIT(c *= 2);
    EMIT(++c);
    EMIT(make_int4(a == a, a == b, a != b, size.x));
    EMIT(make_int4(bytes.x, bytes.y, bytes.z, bytes.w));
}

extern "C" __global__ void float_pairs(int n, float2 *rows, const float2 *ps, const float2 *qs) {
    THREAD_INDEX(i);
    hipFloatComplex p = ps[i], q = qs[i];
    float2 a = {p.x, p.y}, b = make_float2(q.x, q.y);
    EMIT(a * 0.5f + b);
    EMIT(1.0f - a / 4.0f);
    EMIT(b -= a);
    EMIT(hipCaddf(p, q));
    EMIT(hipCsubf(p, hipConjf(q)));
    EMIT(hipCmulf(p, q));
    EMIT(hipCdivf(p, q));
    EMIT(make_hipFloatComplex(hipCabsf(p), hipCrealf(p) * hipCimagf(q)));
}
