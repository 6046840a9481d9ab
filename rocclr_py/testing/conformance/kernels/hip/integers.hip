#include <hip/hip_runtime.h>

#include "emit.h"

using i64 = long long;
using u64 = unsigned long long;

extern "C" __global__ void intrinsics_32(int n, unsigned *rows, const unsigned *as,
                                         const unsigned *bs, const unsigned *cs) {
    THREAD_INDEX(i);
    unsigned a = as[i], b = bs[i], c = cs[i];
    int x = a, y = b;
    EMIT(__popc(a));
    EMIT(__clz(x));
    EMIT(__ffs(x));
    EMIT(__brev(a));
    EMIT(__byte_perm(a, b, c & 0x7777));
    EMIT(__funnelshift_l(a, b, c));
    EMIT(__funnelshift_r(a, b, c));
    EMIT(__funnelshift_lc(a, b, c % 40));
    EMIT(__funnelshift_rc(a, b, c % 40));
    EMIT(__mulhi(x, y));
    EMIT(__umulhi(a, b));
    EMIT(__mul24(x >> 8, y >> 8));
    EMIT(__umul24(a, b));
    EMIT(__uhadd(a >> 1, b >> 1));
    EMIT(__urhadd(a >> 1, b >> 1));
    EMIT(__sad(x / 2, y / 2, c));
    EMIT(__usad(a, b, c));
    EMIT(min(x, y));
    EMIT(max(a, b));
    EMIT(abs(x | 1));
}

extern "C" __global__ void intrinsics_64(int n, u64 *rows, const u64 *as, const u64 *bs) {
    THREAD_INDEX(i);
    u64 a = as[i], b = bs[i];
    i64 x = a, y = b;
    EMIT(__popcll(a));
    EMIT(__clzll(x));
    EMIT(__ffsll(x));
    EMIT(__brevll(a));
    EMIT(__mul64hi(x, y));
    EMIT(__umul64hi(a, b));
    EMIT(max(x, y));
    EMIT(min(a, b));
    EMIT(llabs(x | 1));
}

// Plain C++ at every width. No divisor is 0 or -1.
extern "C" __global__ void operators(int n, i64 *rows, const u64 *as, const u64 *bs) {
    THREAD_INDEX(i);
    u64 a = as[i], b = bs[i];
    i64 divisor = (b & ~1ull) | 2;
    EMIT(a * b);
    EMIT(a / divisor);
    EMIT(i64(a) / divisor);
    EMIT(i64(a) % divisor);
    EMIT(int(a) / int(divisor));
    EMIT(int(a) % int(divisor));
    EMIT(unsigned(a) % unsigned(divisor));
    EMIT(int(a) / 7);
    EMIT(short(a) / (signed char)divisor);
    EMIT((unsigned char)(a + b));
    EMIT(short(a * b));
    EMIT(i64(a) >> b % 64);
    EMIT(a << b % 64);
    EMIT((signed char)a >> b % 8);
    EMIT(int(a) < unsigned(b));
    EMIT(unsigned(a) > unsigned(b) ? unsigned(a) - unsigned(b) : 0);
    EMIT(b ? a / b : a);
}
