/* Time, spinning and sleeping on Linux. */
#ifndef ROCCLR_DEVICE_PLATFORM_H
#define ROCCLR_DEVICE_PLATFORM_H

#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000ull
#define SECOND 1000000000ull
#define FOREVER UINT64_MAX
#define KIB 1024ull
#define MIB (1024 * KIB)

#define RELAXED(variable) __c11_atomic_load(&(variable), __ATOMIC_RELAXED)
#define PUBLISH(variable, value) __c11_atomic_store(&(variable), (value), __ATOMIC_RELEASE)
#define SWAP(variable, value) __c11_atomic_exchange(&(variable), (value), __ATOMIC_SEQ_CST)
#define SWAP_IF(variable, expected, value)                                                         \
    __c11_atomic_compare_exchange_strong(&(variable), (expected), (value), __ATOMIC_SEQ_CST,       \
                                         __ATOMIC_SEQ_CST)

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t round_up(uint64_t n, uint64_t unit) { return (n + unit - 1) / unit * unit; }

static inline uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static inline void nap(uint64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / SECOND, nanoseconds % SECOND}, 0);
}

/* Sleeps while the 32-bit word holds `value`. May return early, as on a signal. */
static inline void sleep_on(void *word, uint32_t value, uint64_t nanoseconds) {
    struct timespec limit = {nanoseconds / SECOND, nanoseconds % SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, nanoseconds == FOREVER ? 0 : &limit);
}

static inline void wake_sleepers(void *word, uint32_t count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, (int)smaller(count, INT_MAX));
}

#endif
