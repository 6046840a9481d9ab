// The types and operations of translated kernels, for hiprtc and for NVRTC.

#define RC_INLINE static __device__ __forceinline__
#define RC_FUNCTION static __device__ __attribute__((noinline))
#define rc_character(address) (*(const char *)(address))

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef unsigned __int128 u128;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef __int128 i128;
typedef float f32;
typedef double f64;
typedef char *ptr;

template <class To, class From> RC_INLINE To rc_as(From value) {
    return __builtin_bit_cast(To, value);
}

#ifdef __HIP_PLATFORM_NVIDIA__
// Or else taking the address of a parameter copies it.
#if __CUDA_ARCH__ >= 700
#define RC_IN_PLACE __grid_constant__
#else
#define RC_IN_PLACE
#endif
#define RC_IS_SHARED __isShared
#define RC_IS_LOCAL __isLocal
#define RC_ASSERT_FAIL(expression, file, line) __assertfail(expression, file, line, "", 1)
// All lanes that have not returned come to these together.
#define rc_ballot(vote) __ballot_sync(~0u, vote)
#define RC_SHUFFLE(value, lane) __shfl_sync(~0u, value, lane)
RC_INLINE f32 rc_half_to_float(u16 half) {
    f32 result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(half));
    return result;
}
RC_INLINE u16 rc_float_to_half(f32 value) {
    u16 result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
    return result;
}
#else
#define RC_IN_PLACE
#define RC_IS_SHARED __builtin_amdgcn_is_shared
#define RC_IS_LOCAL __builtin_amdgcn_is_private
#define RC_ASSERT_FAIL(expression, file, line) __assert_fail(expression, file, line, "")
#define rc_ballot __ballot
#define RC_SHUFFLE(value, lane) __builtin_amdgcn_ds_bpermute(4 * (lane), value)
RC_INLINE f32 rc_half_to_float(u16 half) { return rc_as<_Float16>(half); }
RC_INLINE u16 rc_float_to_half(f32 value) { return rc_as<u16>((_Float16)value); }
#endif

#define RC_THREAD (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define RC_ANY(here) (rc_ballot(here) != 0)

// As on AMD, a lane that takes no part reads as 0.
RC_INLINE u32 rc_read_lane(bool here, u32 value, u32 lane) {
    const u32 found = RC_SHUFFLE(value, lane);
    return (u64)rc_ballot(here) >> lane % warpSize & 1 ? found : 0;
}

template <class T> RC_INLINE T rc_ctpop(T x) {
    if constexpr (sizeof x == 16)
        return __popcll(u64(x)) + __popcll(u64(x >> 64));
    return sizeof x == 8 ? __popcll(u64(x)) : __popc(u32(x));
}
template <class T> RC_INLINE T rc_ctlz(T x) {
    if constexpr (sizeof x == 16)
        return x >> 64 ? __clzll(i64(x >> 64)) : 64 + __clzll(i64(x));
    return sizeof x == 8 ? __clzll(i64(x)) : __clz(i32(x)) - (32 - 8 * sizeof x);
}
template <class T> RC_INLINE T rc_cttz(T x) { return rc_ctpop(T(~x & (x - 1))); }
template <class T> RC_INLINE T rc_bitreverse(T x) {
    if constexpr (sizeof x == 16)
        return T(__brevll(u64(x))) << 64 | __brevll(u64(x >> 64));
    else if constexpr (sizeof x == 8)
        return __brevll(x);
    else
        return __brev(x) >> (32 - 8 * sizeof x);
}

template <class T, int Align> RC_INLINE T rc_load(const char *at) {
    T value;
    if constexpr (Align >= sizeof value)
        value = *(const T *)__builtin_assume_aligned(at, Align);
    else
        __builtin_memcpy(&value, __builtin_assume_aligned(at, Align), sizeof value);
    return value;
}
template <class T, int Align> RC_INLINE void rc_store(ptr at, T value) {
    if constexpr (Align >= sizeof value)
        *(T *)__builtin_assume_aligned(at, Align) = value;
    else
        __builtin_memcpy(__builtin_assume_aligned(at, Align), &value, sizeof value);
}

// A matrix builtin's operand. It takes any vector type, as those differ between releases of clang.
template <class T> struct rc_registers {
    T elements[128 / sizeof(T)];
    template <class V> __device__ operator V() const { return rc_load<V, 1>((ptr)elements); }
};
template <class V> RC_INLINE void rc_keep(void *to, V value) { rc_store<V, 1>((ptr)to, value); }

// A volatile u128 could be split in two.
#ifdef __HIP_PLATFORM_NVIDIA__
RC_INLINE u128 rc_load_whole(ptr at) {
    u64 low, high;
    asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(at) : "memory");
    return (u128)high << 64 | low;
}
RC_INLINE void rc_store_whole(ptr at, u128 value) {
    asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(at), "l"((u64)value),
                 "l"((u64)(value >> 64))
                 : "memory");
}
#else
typedef u32 four_words __attribute__((ext_vector_type(4)));
RC_INLINE u128 rc_load_whole(ptr at) { return rc_as<u128>(*(volatile four_words *)at); }
RC_INLINE void rc_store_whole(ptr at, u128 value) {
    *(volatile four_words *)at = rc_as<four_words>(value);
}
#endif

// These two give the old value.
template <class T, int Scope> RC_INLINE T rc_cas(ptr at, T expected, T wanted) {
    __hip_atomic_compare_exchange_strong((T *)at, &expected, wanted, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, Scope);
    return expected;
}
template <class T, class Bits, int Scope, class F> RC_INLINE T rc_update(ptr at, F change) {
    for (Bits seen = *(volatile Bits *)at, found;; seen = found) {
        found = rc_cas<Bits, Scope>(at, seen, rc_as<Bits>(T(change(rc_as<T>(seen)))));
        if (found == seen)
            return rc_as<T>(seen);
    }
}
