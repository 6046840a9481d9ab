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

#ifndef __managed__
#define __managed__ __device__
#endif
#ifndef HIP_KERNEL_NAME
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#endif
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(name) name
#endif

#ifdef __ROCCLR_IMPLICIT_STD
#include <rocclr/implicit_std.h>
#endif
