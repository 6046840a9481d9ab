// CUDA's functions that kernels have on the CPU, and that HIP lacks. A parameter pack makes each
// yield to HIP's own, or to the source's.
#pragma once

// A wider scope than was asked for is always right.
#define __ROCCLR_BLOCK_ATOMIC(name)                                                                \
    template <class... _A> __ROCCLR_DEVICE auto name##_block(_A... arguments) {                    \
        return name(arguments...);                                                                 \
    }

__ROCCLR_BLOCK_ATOMIC(atomicAdd);
__ROCCLR_BLOCK_ATOMIC(atomicAnd);
__ROCCLR_BLOCK_ATOMIC(atomicCAS);
__ROCCLR_BLOCK_ATOMIC(atomicDec);
__ROCCLR_BLOCK_ATOMIC(atomicExch);
__ROCCLR_BLOCK_ATOMIC(atomicInc);
__ROCCLR_BLOCK_ATOMIC(atomicMax);
__ROCCLR_BLOCK_ATOMIC(atomicMin);
__ROCCLR_BLOCK_ATOMIC(atomicOr);
__ROCCLR_BLOCK_ATOMIC(atomicSub);
__ROCCLR_BLOCK_ATOMIC(atomicXor);

template <class... _None> __ROCCLR_DEVICE void __trap(_None...) { __builtin_trap(); }
template <class... _None> __ROCCLR_DEVICE void __nanosleep(unsigned, _None...) {
    __builtin_amdgcn_s_sleep(1);
}
template <class... _None> __ROCCLR_DEVICE float __exp2f(float x, _None...) { return exp2f(x); }
