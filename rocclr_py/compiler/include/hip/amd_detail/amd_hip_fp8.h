// Some projects include AMD's inner header directly.
#include <hip/hip_fp8.h>
