// Counts the primes among the `n` numbers from `first` on.
__global__ void count_primes(unsigned first, unsigned n, unsigned* count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned number = first + i;
    bool prime = i < n && number > 1;
    for (unsigned divisor = 2; prime && divisor * divisor <= number; ++divisor)
        prime = number % divisor != 0;

    int in_block = __syncthreads_count(prime);
    if (threadIdx.x == 0) atomicAdd(count, in_block);
}
