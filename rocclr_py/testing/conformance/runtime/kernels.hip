// The one program that the runtime tests share.

__device__ int table[16];

extern "C" __global__ void add(int* data, int value, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] += value;
}

// The digits of *number record the order in which launches ran.
extern "C" __global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

extern "C" __global__ void sum_table(int* total) {
  for (int i = 0; i < 16; ++i) *total += table[i];
}

extern "C" __global__ void __launch_bounds__(128) bounded() {}

extern "C" __global__ void churn(unsigned* state, int rounds) {
  unsigned x = *state + 1;
  for (int i = 0; i < rounds; ++i) x = (x ^ (x >> 7)) * 2654435761u + i;
  *state = x;
}

// The block that finishes last adds up what all the blocks wrote.
extern "C" __global__ void gather(volatile int* cells, int* arrivals, int* total) {
  int first = blockIdx.x * blockDim.x;
  cells[first + threadIdx.x] = first + threadIdx.x;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(arrivals, 1) == gridDim.x - 1) {
    __threadfence_system();
    for (int i = 0; i < gridDim.x * blockDim.x; ++i) *total += cells[i];
  }
}
