// hiprtc does not have this header built in. hiprtc.py names ROCm's own, if it is installed.
#ifdef __ROCCLR_INSTALLED_HIP_FP8
#include __ROCCLR_INSTALLED_HIP_FP8
#else
#error "this ROCm lacks the header hip_fp8.h; install HIP's development files, or a later ROCm"
#endif
