// Atomic read-modify-write functions.
#pragma once

#include <rocclr/platform.h>

__ROCCLR_DEVICE unsigned atomicAdd(unsigned *address, unsigned value) {
    return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
