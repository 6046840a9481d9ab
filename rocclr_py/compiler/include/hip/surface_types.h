// All that this header declares is part of hip_runtime.h.
#include <hip/hip_runtime.h>
