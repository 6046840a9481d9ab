// hip_bf16.h, which hiprtc does not have built in before ROCm 7.
#include <hip/hip_bf16.h>
#include <hip/hip_runtime.h>

#include "short_floats.h"

static_assert(sizeof(__hip_bfloat16) == 2 && alignof(__hip_bfloat162) == 4);
INSTANTIATE(__hip_bfloat16, __hip_bfloat162)

extern "C" __global__ void bfloat_conversions(int n, float *rows, const float *xs) {
    THREAD_INDEX(i);
    float x = xs[i];
    EMIT(__bfloat162float(__float2bfloat16(x)));
    EMIT(__bfloat1622float2(__float22bfloat162_rn(make_float2(1, x))).y);
    EMIT(__bfloat162float(__ushort_as_bfloat16(__float_as_uint(x) >> 16)));
}
