// hiprtc has HIP's kernel language built in. This adds what hipcc's header has besides.
#pragma once

// hiprtc.py hid these names from the built-in header.
#undef std
#undef int64_t
#undef uint64_t
// The C++ library uses this name, which HIP reserves and does not need.
#undef __local

#define __ROCCLR_PY__ 1
#define __ROCCLR_DEVICE __device__ inline __attribute__((always_inline))

#include <assert.h>
#include <rocclr/c_names.h>

// clang takes these attributes only on OpenCL kernels. Signatures get them from our own clang.
#define reqd_work_group_size(...) unused
#define vec_type_hint(...) unused
#define work_group_size_hint(...) unused

#ifndef __managed__
#define __managed__ __device__
#endif
#ifndef HIP_KERNEL_NAME
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#endif
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(name) name
#endif

#ifndef hipThreadIdx_x
#define hipThreadIdx_x (::threadIdx.x)
#define hipThreadIdx_y (::threadIdx.y)
#define hipThreadIdx_z (::threadIdx.z)
#define hipBlockIdx_x (::blockIdx.x)
#define hipBlockIdx_y (::blockIdx.y)
#define hipBlockIdx_z (::blockIdx.z)
#define hipBlockDim_x (::blockDim.x)
#define hipBlockDim_y (::blockDim.y)
#define hipBlockDim_z (::blockDim.z)
#define hipGridDim_x (::gridDim.x)
#define hipGridDim_y (::gridDim.y)
#define hipGridDim_z (::gridDim.z)
#endif

#ifndef __HIP_ARCH_HAS_DOUBLES__
#define __HIP_ARCH_HAS_3DGRID__ 1
#define __HIP_ARCH_HAS_DOUBLES__ 1
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ 1
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ 1
#define __HIP_ARCH_HAS_WARP_BALLOT__ 1
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ 1
#define __HIP_ARCH_HAS_WARP_VOTE__ 1
#endif

#if HIP_VERSION_MAJOR < 7
__ROCCLR_DEVICE void *operator new(size_t size) { return malloc(size); }
__ROCCLR_DEVICE void *operator new[](size_t size) { return malloc(size); }
__ROCCLR_DEVICE void *operator new(size_t, void *address) noexcept { return address; }
__ROCCLR_DEVICE void *operator new[](size_t, void *address) noexcept { return address; }
__ROCCLR_DEVICE void operator delete(void *, void *) noexcept {}
__ROCCLR_DEVICE void operator delete[](void *, void *) noexcept {}
__ROCCLR_DEVICE void operator delete(void *address) noexcept { free(address); }
__ROCCLR_DEVICE void operator delete[](void *address) noexcept { free(address); }
__ROCCLR_DEVICE void operator delete(void *address, size_t) noexcept { free(address); }
__ROCCLR_DEVICE void operator delete[](void *address, size_t) noexcept { free(address); }
#endif

#include "../cuda_spellings.h"
#include "../warp.h"

#ifdef __ROCCLR_IMPLICIT_STD
#include <rocclr/implicit_std.h>
#endif
