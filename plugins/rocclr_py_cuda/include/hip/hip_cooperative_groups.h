// CUDA's cooperative groups have all that HIP's have. Reductions and scans are slow to parse, and
// are left to the headers under cooperative_groups/, as in CUDA.
#pragma once

#include <cooperative_groups.h>
