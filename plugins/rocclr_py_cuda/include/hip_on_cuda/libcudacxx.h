// NVRTC has no C++ library, but the toolkit has one in cuda::std. This lends it the name std.
#pragma once

#if !__has_include(<cuda/std/version>)
#error "CUDA's C++ library was not found; pip install 'rocclr-py[cuda]', or set CUDA_HOME"
#endif
#include <cuda/std/cstddef>

namespace std {
using namespace ::cuda::std;
}
