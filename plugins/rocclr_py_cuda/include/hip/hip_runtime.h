// HIP's kernel language on top of CUDA's. Every compile includes this first, so it needs no file
// of the CUDA toolkit.
#pragma once

#include <hip_on_cuda/platform.h>

#include <hip_on_cuda/atomics.h>
#include <hip_on_cuda/builtins.h>
#include <hip_on_cuda/math.h>
#include <hip_on_cuda/vectors.h>
#include <hip_on_cuda/warp.h>

// Sources written for hiprtc declare these types themselves.
#ifndef __ROCCLR_NO_STDINT
#include <float.h>
#include <limits.h>
#include <stdint.h>
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long ullong;
#endif

// What hipcc's header brings along. It is slow to parse, so only a source that needs it gets it.
#ifdef __ROCCLR_IMPLICIT_STD
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#endif
