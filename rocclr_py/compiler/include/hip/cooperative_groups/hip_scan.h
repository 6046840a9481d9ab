// All that this header declares is part of hip_cooperative_groups.h.
#include <hip/hip_cooperative_groups.h>
