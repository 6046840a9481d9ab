#include <hip/hip_runtime.h>

extern "C" __global__ void copy_and_fill(const unsigned char *in, unsigned char *out) {
    int t = threadIdx.x;
    unsigned char buffer[32];
    memset(buffer, t, sizeof buffer);
    memcpy(buffer + 3, in + t, t % 20);
    memcpy(out + 32 * t, buffer, 32);
    memset(out + 32 * t + 25, 0xee, t % 7);
}

// Waits until the clock has moved on.
extern "C" __global__ void wait_for_ticks(long long ticks, long long *elapsed) {
    long long start = clock64(), now;
    do {
        now = clock64();
    } while (now - start < ticks);
    elapsed[threadIdx.x] = now - start;
    clock_t before = clock();
    while (clock() == before) {
    }
}
