// The macros of hipcc's header that a run-time compiler may lack, whichever vendor's it is.
#pragma once

#define __ROCCLR_PY__ 1

// These attributes are taken only on OpenCL kernels. Signatures get them from our own clang.
#define reqd_work_group_size(...) unused
#define vec_type_hint(...) unused
#define work_group_size_hint(...) unused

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
