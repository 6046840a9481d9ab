#include <hip/hip_runtime.h>

#include "atomics.h"

INSTANTIATE(unsigned long long)

extern "C" __global__ void signed_extremes(const long long *values, long long *extremes) {
    atomicMin(&extremes[0], values[threadIdx.x]);
    atomicMax(&extremes[1], values[threadIdx.x]);
}
