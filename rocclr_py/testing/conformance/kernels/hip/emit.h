// For kernels that test many expressions at once. Such a kernel takes `n` and `rows`, and each
// EMIT fills the next row of n results. The tests find a row by the text of its expression.
#pragma once

#define THREAD_INDEX(i)                                                                            \
    const int i = blockIdx.x * blockDim.x + threadIdx.x;                                           \
    if (i >= n)                                                                                    \
        return;                                                                                    \
    auto *next_result = rows + i

#define EMIT(...) (*next_result = (__VA_ARGS__), next_result += n)
