// HIP's __half and __half2 are CUDA's, with the same functions.
#pragma once

#if !__has_include(<cuda_fp16.h>)
#error "CUDA's headers were not found; pip install 'rocclr-py[cuda]', or set CUDA_HOME"
#endif
#include <cuda_fp16.h>

#define HIPRT_INF_FP16 CUDART_INF_FP16
#define HIPRT_MAX_NORMAL_FP16 CUDART_MAX_NORMAL_FP16
#define HIPRT_MIN_DENORM_FP16 CUDART_MIN_DENORM_FP16
#define HIPRT_NAN_FP16 CUDART_NAN_FP16
#define HIPRT_NEG_ZERO_FP16 CUDART_NEG_ZERO_FP16
#define HIPRT_ONE_FP16 CUDART_ONE_FP16
#define HIPRT_ZERO_FP16 CUDART_ZERO_FP16
