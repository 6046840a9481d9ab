// Some projects include AMD's inner header directly.
#include <hip/hip_bfloat16.h>
