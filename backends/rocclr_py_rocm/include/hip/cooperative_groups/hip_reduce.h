// hiprtc does not have this header built in. hiprtc.py names ROCm's own, if it is installed.
#ifdef __ROCCLR_INSTALLED_HIP_REDUCE
#include __ROCCLR_INSTALLED_HIP_REDUCE
#else
#error "this ROCm lacks the header hip_reduce.h; install HIP's development files, or a later ROCm"
#endif
