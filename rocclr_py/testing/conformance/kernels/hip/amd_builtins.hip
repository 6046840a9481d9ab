// AMD's builtins and platform macros. Blocks are whole warps.
#include <hip/hip_runtime.h>

#include "emit.h"

#if !defined(__HIP__) || !defined(__HIPCC__) || !defined(__HIP_DEVICE_COMPILE__) ||                \
    !defined(__HIP_PLATFORM_AMD__) || !defined(__AMDGCN__) || defined(__CUDA_ARCH__)
#error "not the macros of a device compile for AMD"
#endif
static_assert(HIP_VERSION_MAJOR >= 6);

#ifdef __GFX9__
constexpr int LANES = 64;
#else
constexpr int LANES = 32;
#endif

__device__ int lanes_below(unsigned long long mask) {
    return __builtin_amdgcn_mbcnt_hi(mask >> 32, __builtin_amdgcn_mbcnt_lo(mask, 0));
}

__device__ int mirror_through_shared(int value) {
    __shared__ int cells[128];
    cells[threadIdx.x] = value;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    return cells[127 - threadIdx.x];
}

extern "C" __global__ void cross_lane(int n, int *rows, const int *values) {
    THREAD_INDEX(i);
    int v = values[i], lane = __lane_id();
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_sched_barrier(0);
    EMIT(LANES);
    EMIT(lane);
    EMIT(__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x());
    EMIT(__builtin_amdgcn_workitem_id_x());
    EMIT(mirror_through_shared(v));
    EMIT(lanes_below(__ballot(v & 1)));
    EMIT(__builtin_amdgcn_readfirstlane(v));
    EMIT(lane % 8 > 2 ? __builtin_amdgcn_readfirstlane(v) : 0);
    EMIT(__builtin_amdgcn_readlane(v, 19));
    EMIT(__builtin_amdgcn_ds_bpermute(4 * (v % LANES), v));
    EMIT(__builtin_amdgcn_ds_permute(4 * ((lane + 3) % LANES), v));
    // Swap neighbouring groups of four; broadcast lane 5 of 32; reverse each group of four.
    EMIT(__builtin_amdgcn_ds_swizzle(v, 0x101f));
    EMIT(__builtin_amdgcn_ds_swizzle(v, 0x00a0));
    EMIT(__builtin_amdgcn_ds_swizzle(v, 0x801b));
    // Reverse each group of four; shift rows right by 2; mirror rows, in banks 0 and 2 only.
    EMIT(__builtin_amdgcn_mov_dpp(v, 0x1b, 15, 15, true));
    EMIT(__builtin_amdgcn_update_dpp(-1, v, 0x112, 15, 15, false));
    EMIT(__builtin_amdgcn_update_dpp(-1, v, 0x140, 15, 5, false));
}

extern "C" __global__ void arithmetic(int n, float *rows, const unsigned *words, const float *xs) {
    THREAD_INDEX(i);
    unsigned w = words[i];
    float x = xs[i];
    EMIT(__builtin_amdgcn_perm(w, ~w, 0x0c0c0306));
    EMIT(__builtin_amdgcn_ubfe(w, 5, 9));
    EMIT(int(__builtin_amdgcn_sbfe(w, 5, 9)));
    EMIT(__builtin_amdgcn_alignbit(w, 0u, 24) & 0xffff);
    EMIT(__builtin_amdgcn_udot4(w, 0x01020304, 5, false));
    EMIT(__builtin_amdgcn_fmed3f(x, 1, 2));
    EMIT(__builtin_amdgcn_rcpf(x));
    EMIT(__builtin_amdgcn_rsqf(x));
    EMIT(__builtin_amdgcn_exp2f(x));
    EMIT(__builtin_amdgcn_logf(x));
    EMIT(__builtin_amdgcn_sinf(x));
    EMIT(__builtin_nontemporal_load(xs + i));
}
