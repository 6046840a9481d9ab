// Every atomic function of one type, on global or on shared memory.
#pragma once

enum { ADD, SUB, MIN, MAX, EXCH, CAS, SYSTEM_ADD, AND, OR, XOR, CELLS };

// `seen` gets what the addition and the exchange returned.
template <class T> __device__ void apply_all(T *cells, T value, T *seen) {
    seen[0] = atomicAdd(&cells[ADD], value);
    atomicSub(&cells[SUB], value);
    atomicMin(&cells[MIN], value);
    atomicMax(&cells[MAX], value);
    seen[1] = atomicExch(&cells[EXCH], value);
    for (T old = 0, assumed = 1; old != assumed;) {
        assumed = old;
        old = atomicCAS(&cells[CAS], assumed, T(assumed + value));
    }
    atomicAdd_system(&cells[SYSTEM_ADD], value);
    if constexpr (T(0.5f) == 0) {
        atomicAnd(&cells[AND], T(value | T(0x5555555555555555)));
        atomicOr(&cells[OR], T(value & T(0x3333333333333333)));
        atomicXor(&cells[XOR], value);
    }
}

// All blocks share the first row of `cells`. Each also works on a row of its own, in shared memory.
template <class T> __global__ void every_atomic(const T *values, T *cells, T *seen) {
    __shared__ T shared[CELLS];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    T *own = cells + (1 + blockIdx.x) * CELLS;
    if (t < CELLS)
        shared[t] = own[t];
    __syncthreads();
    apply_all(cells, values[i], seen + 4 * i);
    apply_all(shared, values[i], seen + 4 * i + 2);
    __syncthreads();
    if (t < CELLS)
        own[t] = shared[t];
}

#define INSTANTIATE(T) template __global__ void every_atomic<T>(const T *, T *, T *);
