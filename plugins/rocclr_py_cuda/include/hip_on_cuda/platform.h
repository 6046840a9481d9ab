// The macros that portable code tests, and the type traits that these headers need.
#pragma once

#include <rocclr_hip_macros.h>

#define __HIPCC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#ifndef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 70000000

#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ 1
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ 1

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

// An unknown attribute is an error. These only tune AMD's code, so they become a harmless one.
#define amdgpu_flat_work_group_size(...) unused
#define amdgpu_num_sgpr(...) unused
#define amdgpu_num_vgpr(...) unused
#define amdgpu_waves_per_eu(...) unused

// Everything is compiled for the device anyway, and NVRTC refuses these two on a lambda.
#undef __device__
#undef __host__
#define __device__
#define __host__

#define __ROCCLR_FUNCTION __forceinline__

namespace __rocclr {

template <bool, class _T> struct result_if {};
template <class _T> struct result_if<true, _T> {
    typedef _T type;
};
template <bool _Holds, class _T = int> using when = typename result_if<_Holds, _T>::type;
// A parameter of this type converts its argument, and takes no part in deduction.
template <class _T> using given = when<true, _T>;

template <class, class> static constexpr bool same = false;
template <class _T> static constexpr bool same<_T, _T> = true;
template <class _T, class... _Any> static constexpr bool one_of = (same<_T, _Any> || ...);
template <class _T>
static constexpr bool is_integer =
    one_of<_T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
           unsigned long, long long, unsigned long long>;
template <class _T> static constexpr bool is_number = is_integer<_T> || one_of<_T, float, double>;

template <class _To, class _From> __ROCCLR_FUNCTION _To recast(const _From &from) {
    _To to{};
    ::memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

} // namespace __rocclr
