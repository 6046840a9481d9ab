#include <hip/hip_runtime.h>

#include "atomics.h"

INSTANTIATE(int)
INSTANTIATE(unsigned)
INSTANTIATE(float)

extern "C" __global__ void wrapping_counters(unsigned *counters, unsigned *seen, float *sums) {
    seen[threadIdx.x] = atomicInc(&counters[0], 6);
    atomicDec(&counters[1], 6);
    unsafeAtomicAdd(&sums[threadIdx.x % 2], 0.5f);
    safeAtomicAdd(&sums[threadIdx.x % 2], 1.0f);
}
