#include <hip/hip_runtime.h>

#include "atomics.h"

INSTANTIATE(double)
