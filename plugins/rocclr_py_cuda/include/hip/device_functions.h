// All that a kernel uses of this header is part of hip_runtime.h.
