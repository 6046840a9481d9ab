/* The types and operations of every translated kernel. OpenCL C 1.2. */

/* The portable form has already fused what is to be fused. */
#pragma OPENCL FP_CONTRACT OFF

#define RC_INLINE static inline __attribute__((always_inline, unused))
#define RC_FUNCTION static __attribute__((noinline, unused))

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef float f32;
#define rc_as_u8(x) (x)
#define rc_as_u16(x) (x)
#define rc_as_u32 as_uint
#define rc_as_u64 as_ulong
#define rc_as_f32 as_float

#if RC_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#define rc_as_f64 as_double
#define rc_widen(x) ((f64)(x))
#else
/* Only the bits of a double, which are all that printf needs. */
typedef u64 f64;
#define rc_as_f64 as_ulong
RC_INLINE f64 rc_widen(f32 x) {
    const u64 sign = (u64)(as_uint(x) >> 31) << 63;
    const u32 size = as_uint(x) & 0x7fffffff;
    if (size == 0 || size >= 0x7f800000)
        return sign | (size ? 0x7fful << 52 | (u64)size << 29 : 0);
    const u32 shift = size < 0x800000 ? clz(size) - 8 : 0;
    return sign | (((u64)size << shift << 29) + ((u64)(1023 - 127 - shift) << 52));
}
#endif

/* Memory has no types in the portable form, and an access may be unaligned. */
#define RC_MEMORY_TYPE(T, bytes)                                                                   \
    typedef T __attribute__((may_alias, aligned(bytes))) T##_aligned##bytes

/* A tagged pointer names its space in its top two bits. */
enum { rc_global, rc_local, rc_private };
#define rc_space_of(tagged) ((u32)((tagged) >> 62))
#define RC_SPACE(space)                                                                            \
    typedef __##space char *space##_ptr;                                                           \
    RC_INLINE u64 rc_tag_##space(space##_ptr at) { return (size_t)at + ((u64)rc_##space << 62); }  \
    RC_INLINE space##_ptr rc_to_##space(u64 tagged) {                                              \
        return (space##_ptr)(size_t)(tagged - ((u64)rc_##space << 62));                            \
    }
RC_SPACE(global)
RC_SPACE(local)
RC_SPACE(private)

#define THREADS (WIDTH * HEIGHT * DEPTH)
#define RC_THREAD                                                                                  \
    ((u32)get_local_id(0) + (HEIGHT > 1 ? WIDTH * (u32)get_local_id(1) : 0) +                      \
     (DEPTH > 1 ? WIDTH * HEIGHT * (u32)get_local_id(2) : 0))

#define RC_BLOCK_ID get_group_id
#define RC_COMPUTED_GLOBAL_ID(axis)                                                                \
    (RC_BLOCK_ID(axis) * ((axis) == 0 ? WIDTH : (axis) == 1 ? HEIGHT : DEPTH) + get_local_id(axis))

/* PoCL runs the code between two barriers in a loop over the work-items. These macros avoid its
 * faults in doing so. RC_ZERO is a zero that it takes to differ between work-items. */
#if RC_POCL
#define RC_ZERO (get_local_id(0) >> 16)
/* It puts barriers into a loop whose length all work-items agree on, even if some skip the loop. */
#define RC_VARYING(condition) ((condition) != RC_ZERO)
/* PoCL 7 gives the first work-item a wrong global id after a barrier in a branch. */
#define RC_GLOBAL_ID RC_COMPUTED_GLOBAL_ID
/* If its optimiser follows `place` from one region into the next, it aborts or miscompiles. */
#define RC_OPAQUE volatile
/* In a block of several rows, its vectoriser may also reorder the accesses to `place`. */
#define RC_END_REGION() (THREADS > WIDTH ? RC_BLOCK_FENCE() : (void)0)
#else
#define RC_ZERO 0
#define RC_VARYING(condition) (condition)
#define RC_GLOBAL_ID get_global_id
#define RC_OPAQUE
#define RC_END_REGION()
#endif
/* PoCL 3 lets all work-items share a private array that is only cast, across a barrier. */
#define RC_PRIVATE(bytes) (private_ptr)(bytes + RC_HAS_BARRIERS * RC_ZERO)
#define RC_REGION_VARIABLES                                                                        \
    RC_OPAQUE u32 place = RC_ZERO;                                                                 \
    bool active

/* Intel's CPU compiler keeps one copy of a negated float across a barrier, for all work-items. So
 * the sign is flipped by a mask that it does not know. */
#if RC_CPU && !RC_POCL && RC_HAS_BARRIERS
#define RC_NEGATE(bits, x)                                                                         \
    rc_as_f##bits(rc_as_u##bits(x) ^ ((u##bits)1 << (bits - 1) | get_work_dim() >> 8))
#else
#define RC_NEGATE(bits, x) -x
#endif

/* On a CPU, shared memory would often start as zeros, which hides a missing initialisation. */
#define RC_POISON(array, bytes)                                                                    \
    for (u32 at = 0; RC_THREAD == 0 && at < (bytes); at++)                                         \
    ((local_ptr)array)[at] = 0xcd

/* __syncthreads() orders global memory too. */
#define RC_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* mem_fence promises nothing to other work-groups, so a stronger one is used where one is known. */
#if RC_PTX
#define RC_BLOCK_FENCE() __asm__ volatile("membar.cta;" ::: "memory")
#define RC_DEVICE_FENCE() __asm__ volatile("membar.gl;" ::: "memory")
#elif RC_POCL || defined(__x86_64__) || defined(__aarch64__)
#define RC_BLOCK_FENCE() __c11_atomic_signal_fence(__ATOMIC_SEQ_CST)
#define RC_DEVICE_FENCE() __c11_atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define RC_BLOCK_FENCE() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define RC_DEVICE_FENCE() RC_BLOCK_FENCE()
#endif

#if RC_PTX
RC_INLINE u64 rc_clock(void) {
    u64 now;
    __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(now));
    return now;
}
#else
#define rc_clock __builtin_readcyclecounter
#endif

/* HIP gives INT_MAX for NaN, and INT_MIN for zero. OpenCL leaves both to the driver. */
#define RC_ILOGB(x) ((x) != (x) ? INT_MAX : (x) == 0 ? INT_MIN : ilogb(x))

typedef u16 __attribute__((may_alias)) rc_half_bits;
RC_INLINE f32 rc_half_to_float(rc_half_bits x) { return vload_half(0, (__private half *)&x); }
RC_INLINE u16 rc_float_to_half(f32 x) {
    rc_half_bits bits;
    vstore_half_rte(x, 0, (__private half *)&bits);
    return bits;
}

RC_INLINE u32 rc_bitreverse_u32(u32 x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
    return x << 16 | x >> 16;
}
RC_INLINE u64 rc_bitreverse_u64(u64 x) {
    return (u64)rc_bitreverse_u32(x) << 32 | rc_bitreverse_u32(x >> 32);
}
