// The warp functions that kernels have on the CPU, and that some releases of HIP lack.
#pragma once

#if HIP_VERSION_MAJOR < 7
// A parameter pack makes each of these yield to HIP's own, in a release that has one.
template <class... _Mask> __ROCCLR_DEVICE void __syncwarp(_Mask...) {
    // Lanes run in step, so only the compiler and the memory system need holding back.
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
}

#define __ROCCLR_REDUCE(name, combined)                                                            \
    template <class _T, class... _None>                                                            \
    __ROCCLR_DEVICE _T __reduce_##name##_sync(unsigned long long mask, _T value, _None...) {       \
        mask &= __ballot(1);                                                                       \
        _T a = __shfl(value, __builtin_ctzll(mask));                                               \
        while (mask &= mask - 1) {                                                                 \
            _T b = __shfl(value, __builtin_ctzll(mask));                                           \
            a = combined;                                                                          \
        }                                                                                          \
        return a;                                                                                  \
    }

__ROCCLR_REDUCE(add, a + b);
__ROCCLR_REDUCE(min, min(a, b));
__ROCCLR_REDUCE(max, max(a, b));
__ROCCLR_REDUCE(and, (a & b));
__ROCCLR_REDUCE(or, a | b);
__ROCCLR_REDUCE(xor, a ^ b);
#endif

// HIP insists on a 64-bit mask even where a warp has 32 lanes.
#if !defined(__GFX8__) && !defined(__GFX9__)
#define __ROCCLR_NARROW_MASK(name)                                                                 \
    template <class _T, class... _More>                                                            \
    __ROCCLR_DEVICE auto __narrow##name(unsigned long long mask, _T value, _More... more) {        \
        return name(mask, value, more...);                                                         \
    }

__ROCCLR_NARROW_MASK(__all_sync);
__ROCCLR_NARROW_MASK(__any_sync);
__ROCCLR_NARROW_MASK(__ballot_sync);
__ROCCLR_NARROW_MASK(__match_all_sync);
__ROCCLR_NARROW_MASK(__match_any_sync);
__ROCCLR_NARROW_MASK(__shfl_down_sync);
__ROCCLR_NARROW_MASK(__shfl_sync);
__ROCCLR_NARROW_MASK(__shfl_up_sync);
__ROCCLR_NARROW_MASK(__shfl_xor_sync);
#define __all_sync __narrow__all_sync
#define __any_sync __narrow__any_sync
#define __ballot_sync __narrow__ballot_sync
#define __match_all_sync __narrow__match_all_sync
#define __match_any_sync __narrow__match_any_sync
#define __shfl_down_sync __narrow__shfl_down_sync
#define __shfl_sync __narrow__shfl_sync
#define __shfl_up_sync __narrow__shfl_up_sync
#define __shfl_xor_sync __narrow__shfl_xor_sync
#endif
