#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include "short_floats.h"

static_assert(sizeof(half) == 2 && sizeof(half2) == 4 && alignof(half2) == 4);
INSTANTIATE(half, half2)

extern "C" __global__ void half_conversions(int n, float *rows, const float *xs) {
    THREAD_INDEX(i);
    float x = xs[i];
    half h = __float2half(x), small = __float2half(fminf(fmaxf(x, -99.0f), 99.0f));
    EMIT(__half2float(h));
    EMIT(__half2float(__float2half_rz(x)));
    EMIT(__half2float(__float2half_ru(x)));
    EMIT(__half2float(__float2half_rd(x)));
    EMIT(__half22float2(__floats2half2_rn(1, x)).y);
    EMIT(__half_as_ushort(small));
    EMIT(__half2int_rz(small));
    EMIT(__half2float(__int2half_rn(i * 37)));
    EMIT(__half2float(__shfl_xor(h, 1)));
}
