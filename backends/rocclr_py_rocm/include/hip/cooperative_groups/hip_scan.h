// hiprtc does not have this header built in. hiprtc.py names ROCm's own, if it is installed.
#ifdef __ROCCLR_INSTALLED_HIP_SCAN
#include __ROCCLR_INSTALLED_HIP_SCAN
#else
#error "this ROCm lacks the header hip_scan.h; install HIP's development files, or a later ROCm"
#endif
