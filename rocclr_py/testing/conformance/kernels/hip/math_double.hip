#include <hip/hip_runtime.h>

using Real = double;
#define F(name) name
#include "math_functions.h"
