// hiprtc does not have this header built in, so it comes from ROCm's development files.
#pragma once

#if __has_include(<hip/amd_detail/amd_hip_bf16.h>)
#include <hip/amd_detail/amd_hip_bf16.h>
#else
#error "this ROCm lacks HIP's headers, and hip_bf16.h is not built into hiprtc; install hip-dev"
#endif
