// Each kernel runs two warps of 64 lanes.
#define KERNEL(name) extern "C" __global__ void name(int *out, int n)

// The accesses follow the call, so LLVM cannot make a loop of the recursion.
template <typename T> __device__ __noinline__ void fold(T *s, int lane, int step, int end) {
    if (2 * step < end)
        fold(s, lane, 2 * step, end);
    if (lane < step)
        s[lane] += s[lane + step];
}

template <typename T> __device__ void sum_in(T *s, int *out, int n) {
    int t = threadIdx.x;
    s[t] = t * t;
    fold(s + t / 64 * 64, t % 64, 1, n);
    __builtin_amdgcn_wave_barrier();
    out[t] = s[t / 64 * 64];
}

KERNEL(volatile_shared) {
    __shared__ int s[128];
    sum_in<volatile int>(s, out, n);
}

KERNEL(plain_shared) {
    __shared__ int s[128];
    sum_in(s, out, n);
}

KERNEL(volatile_global) { sum_in<volatile int>(out + 128, out, n); }

__device__ int total(const int *s, int n) {
    return n < 2 ? *s : total(s, n / 2) + total(s + n / 2, n - n / 2);
}

KERNEL(only_reads) {
    __shared__ int s[128];
    int t = threadIdx.x;
    s[t] = t * t;
    out[t] = total(s + t / 64 * 64, n);
    s[t] = 0;
}

struct Votes {
    short count;
    bool odd;
    double weight;
};

// Lanes leave at different depths, and after different numbers of iterations.
__device__ Votes descend(int depth, const int *path);
__device__ __noinline__ Votes ascend(int depth, const int *path) {
    Votes votes = descend(depth, path);
    votes.weight += __shfl_xor(votes.count, 4);
    return votes;
}
__device__ Votes descend(int depth, const int *path) {
    Votes sum = {(short)__popcll(__activemask()), false, path[depth % 2] * 0.5};
    int own[2] = {path[1] + 1, depth};
    for (int next = depth - 1; next >= 0; next -= 2) {
        Votes votes = next % 2 ? ascend(next, own) : descend(next, own);
        sum = {short(sum.count + votes.count + __popcll(__activemask())), sum.odd == votes.odd,
               sum.weight + votes.weight};
    }
    return sum;
}

KERNEL(votes) {
    int t = threadIdx.x, path[2] = {t, 1};
    if (t % 7) {
        Votes votes = descend((t + t / 64) % 5, path);
        out[t] = votes.count;
        out[128 + t] = 4 * votes.weight + votes.odd;
    }
}

// The warps make different numbers of calls between the barriers.
__device__ int rotate(int *s, int rounds, int detours) {
    int t = threadIdx.x;
    if (detours)
        return rotate(s, rounds, detours - 1) ^ 1024;
    if (!rounds)
        return t;
    int value = rotate(s, rounds - 1, t / 64 * 2);
    __syncthreads();
    s[t] = value;
    __syncthreads();
    return s[(t + 1) % 128];
}

KERNEL(barriers) {
    __shared__ int s[128];
    out[threadIdx.x] = rotate(s, n, 0);
}

__device__ int bottomless(__int128 n) {
    return n ? __shfl_xor(bottomless(n - 1), 1) + 1 : 0; // overflows
}

KERNEL(deep) { out[threadIdx.x] = bottomless(n); }

// In a block of 16 by 4, four threads update each word at once.
__device__ __noinline__ void add_one(int *word) { *word += 1; }
__device__ void add_many(int *word, int n) {
    *word += 1;
    if (n > 1)
        add_many(word, n / 2), add_many(word + 16, n / 2);
}

KERNEL(duplicates) { add_many(out + threadIdx.x, n); }
KERNEL(duplicates_in_subroutine) {
    add_one(out + threadIdx.x);
    add_one(out + threadIdx.x + n);
}

// Neighbouring lanes spin while one makes a call.
__device__ int hold(int *words, int n) {
    if (!n)
        return 1;
    while (atomicCAS(words + n, 0, 1)) {
    }
    int added = hold(words, n - 1) * 2 % 7;
    *(volatile int *)words += added;
    atomicExch(words + n, 0);
    return added;
}

KERNEL(locks) { hold(out, n); }
