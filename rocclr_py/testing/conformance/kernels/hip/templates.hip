// Instantiated by name expressions.
#include <hip/hip_runtime.h>

namespace scans {

template <class T> struct Add {
    __device__ T operator()(T a, T b) const { return a + b; }
};

struct Larger {
    template <class T> __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

template <class T, int ITEMS, class Op = Add<T>> __global__ void scan(T *data) {
    T *mine = data + ITEMS * threadIdx.x;
#pragma unroll
    for (int i = 1; i < ITEMS; ++i)
        mine[i] = Op()(mine[i - 1], mine[i]);
}

} // namespace scans
