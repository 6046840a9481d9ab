// NVRTC and hip_runtime.h declare all that a kernel can use of this header.
