/* Plain loops that show what one core of the machine can do. */
#include <stddef.h>

void saxpy(size_t n, float a, const float *restrict x, float *restrict y) {
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

#if defined(__AVX512F__)
#define WIDTH 16
#elif defined(__AVX__)
#define WIDTH 8
#else
#define WIDTH 4
#endif
typedef float vector __attribute__((ext_vector_type(WIDTH)));

/* Runs enough independent multiply-adds to fill the pipelines, and returns how many operations. */
__attribute__((min_vector_width(512))) double multiply_add(size_t rounds, float factor) {
    enum { CHAINS = 12 };
    vector sums[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = factor * chain;
    for (size_t round = 0; round < rounds; round++)
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = __builtin_elementwise_fma(sums[chain], (vector)factor, (vector)1);
    for (int chain = 0; chain < CHAINS; chain++) {
        volatile vector kept = sums[chain];
        (void)kept;
    }
    return 2.0 * WIDTH * CHAINS * rounds;
}
