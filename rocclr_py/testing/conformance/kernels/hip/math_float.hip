#include <hip/hip_runtime.h>

using Real = float;
#define F(name) name##f
#include "math_functions.h"

extern "C" __global__ void fast(int n, float *rows, const float *as, const float *bs) {
    THREAD_INDEX(i);
    float a = as[i], b = bs[i], sine, cosine;
    EMIT(__expf(a));
    EMIT(__exp10f(a));
    EMIT(__logf(b));
    EMIT(__log2f(b));
    EMIT(__log10f(b));
    EMIT(__sinf(a));
    EMIT(__cosf(a));
    EMIT(__tanf(a / 2));
    EMIT(__sincosf(a, &sine, &cosine), sine - cosine);
    EMIT(__powf(b, a));
    EMIT(__fdividef(a, b));
    EMIT(__saturatef(a));
    EMIT(__fadd_rn(a, __fmul_rn(a, b)));
    EMIT(__fsub_rn(a, __fdiv_rn(a, b)));
    EMIT(__fmaf_rn(a, b, __frcp_rn(b)));
    EMIT(__fsqrt_rn(b) + __frsqrt_rn(b));
    EMIT(erff(erfinvf(a / 2)));
    EMIT(erfcf(erfcinvf(b / 3)));
    EMIT(normcdff(normcdfinvf(b / 5)));
}
