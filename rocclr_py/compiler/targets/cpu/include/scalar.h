/* The types and operations of generated kernels, for one thread. */
#ifndef ROCCLR_SCALAR_H
#define ROCCLR_SCALAR_H

#include "kernel_abi.h"

#define RC_INLINE static inline __attribute__((always_inline, unused))
/* The optimiser inlines these where a kernel has few calls. */
#define RC_FUNCTION static inline __attribute__((unused))

typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef unsigned __int128 u128;
typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef __int128 i128;
typedef float f32;
typedef double f64;
typedef char *ptr;

/* One bit for each lane of a chunk. */
#if LANES <= 8
typedef u8 mask;
#elif LANES == 16
typedef u16 mask;
#else
typedef u32 mask;
#endif
#define ALL ((mask)((1ull << LANES) - 1))

#define RC_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define RC_KEEP_ORDER() __asm__ volatile("" ::: "memory")

/* How other host threads see a volatile or atomic access. Even a relaxed one acquires or releases,
 * since a GPU issues accesses in order and programs poll flags with no fence. On x86 only the full
 * fence is an instruction. */
enum rc_order { RC_WITHIN_BLOCK, RC_ACQUIRE_RELEASE, RC_SEQUENTIAL };
#define RC_FENCE_FROM(name, least, kind)                                                           \
    RC_INLINE void name(enum rc_order order) {                                                     \
        if (order >= least)                                                                        \
            __atomic_thread_fence(kind);                                                           \
    }
RC_FENCE_FROM(rc_before_load, RC_SEQUENTIAL, __ATOMIC_ACQ_REL)
RC_FENCE_FROM(rc_after_load, RC_ACQUIRE_RELEASE, __ATOMIC_ACQUIRE)
RC_FENCE_FROM(rc_before_store, RC_ACQUIRE_RELEASE, __ATOMIC_RELEASE)
RC_FENCE_FROM(rc_after_store, RC_SEQUENTIAL, __ATOMIC_SEQ_CST)

/* Ends a basic block, at no cost when it runs. With only one way to `rest`, LLVM would sink a long
 * chain of instructions from each block to the next. */
#define RC_SPLIT_BLOCK                                                                             \
    {                                                                                              \
        __label__ rest;                                                                            \
        __asm__ goto("" : : : : rest);                                                             \
        __asm__ volatile("");                                                                      \
    rest:;                                                                                         \
    }

#define RC_ACCESSES(T)                                                                             \
    typedef T __attribute__((aligned(1))) rc_unaligned_##T;                                        \
    RC_INLINE T rc_load_##T(ptr at) { return *(rc_unaligned_##T *)at; }                            \
    RC_INLINE void rc_store_##T(ptr at, T value) { *(rc_unaligned_##T *)at = value; }              \
    RC_INLINE T rc_load_volatile_##T(ptr at, enum rc_order order) {                                \
        rc_before_load(order);                                                                     \
        T value = *(volatile rc_unaligned_##T *)at;                                                \
        rc_after_load(order);                                                                      \
        return value;                                                                              \
    }                                                                                              \
    RC_INLINE void rc_store_volatile_##T(ptr at, T value, enum rc_order order) {                   \
        rc_before_store(order);                                                                    \
        *(volatile rc_unaligned_##T *)at = value;                                                  \
        rc_after_store(order);                                                                     \
    }
RC_ACCESSES(u8)
RC_ACCESSES(u16)
RC_ACCESSES(u32)
RC_ACCESSES(u64)
RC_ACCESSES(f32)
RC_ACCESSES(f64)
RC_ACCESSES(ptr)

/* Only relaxed atomics move 128 bits at once, and only at aligned addresses. */
#define rc_load_volatile_u128(at, order) __atomic_load_n((u128 *)(at), __ATOMIC_ACQUIRE)
#define rc_store_volatile_u128(at, value, order)                                                   \
    __atomic_store_n((u128 *)(at), value, __ATOMIC_RELEASE)
RC_INLINE bool rc_load_bool(ptr at) { return *at & 1; }

#include "../../../emit/updates.h"

/* On memory that no other host thread touches. */
#define RC_OWN(operation, T, address, operand)                                                     \
    ({                                                                                             \
        T *const at = (T *)(address), old = *at, given = operand;                                  \
        *at = RC_UPDATE_##operation(old, given);                                                   \
        old;                                                                                       \
    })
#define RC_OWN_CAS(T, address, expected, new)                                                      \
    ({                                                                                             \
        T *const at = (T *)(address), old = *at;                                                   \
        *at = old == (expected) ? (new) : old;                                                     \
        old;                                                                                       \
    })

/* Stores `new` over `old`, or loads `old` again. Writing what is already there would only take the
 * cache line from the other cores. */
#define RC_REPLACE(at, old, new)                                                                   \
    (!__builtin_memcmp(&old, &new, sizeof old) ||                                                  \
     __atomic_compare_exchange(at, &old, &new, 1, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
#define RC_ATOMIC(operation, T, address, operand)                                                  \
    ({                                                                                             \
        T *const at = (T *)(address), given = operand, old, new;                                   \
        __atomic_load(at, &old, __ATOMIC_SEQ_CST);                                                 \
        do                                                                                         \
            new = RC_UPDATE_##operation(old, given);                                               \
        while (!RC_REPLACE(at, old, new));                                                         \
        old;                                                                                       \
    })
#define RC_ATOMIC_ADD(T, address, operand)                                                         \
    __atomic_fetch_add((T *)(address), operand, __ATOMIC_SEQ_CST)
#define RC_ATOMIC_CAS(T, address, expected, new)                                                   \
    __sync_val_compare_and_swap((T *)(address), expected, new)

#ifdef RC_CALLS_OUT
#define rc_character(address) (*(const char *)(address))
#include "../../../emit/printed_length.h"
#endif

/* In nanoseconds, as the device reports a rate of 1 GHz. 1 is Linux's CLOCK_MONOTONIC. */
int clock_gettime(int clock, void *time);
RC_INLINE u64 rc_clock(void) {
    i64 time[2];
    clock_gettime(1, time);
    return time[0] * 1000000000 + time[1];
}

static __attribute__((cold, noinline, unused)) void rc_stop(struct rc_context *context, u32 status,
                                                            u32 thread, const char *expression,
                                                            const char *file, u32 line) {
    context->status = status;
    context->fault = (struct rc_fault){file, expression, line, thread};
}

#include "scalar_math.h"

#endif
