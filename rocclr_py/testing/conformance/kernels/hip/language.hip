// C++17 as kernels use it.
#include <hip/hip_runtime.h>

template <class F> __device__ void for_each_index(int n, F body) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        body(i);
}

template <class... T> __device__ auto sum_of(T... values) { return (values + ...); }

struct Division {
    int quotient, rest;
};

__device__ __noinline__ Division divide(int a, int b) { return {a / b, a % b}; }

template <int N> __device__ int power(int x) {
    if constexpr (N == 0)
        return 1;
    else
        return x * power<N - 1>(x);
}

struct Squares {
    int values[16];
    constexpr Squares() : values() {
        for (int i = 0; i < 16; ++i)
            values[i] = i * i;
    }
};

extern "C" __global__ void modern(int n, const int *in, int *out) {
    static constexpr Squares squares;
    int calls = 0;
    auto counter = [count = 10]() mutable { return count++; };
    auto twice = [](auto f, auto x) { return f(f(x)); };
    for_each_index(n, [&, in](int i) {
        auto [quotient, rest] = divide(in[i], 16);
        if (int tripled = twice([](int x) { return 3 * x; }, quotient); tripled % 2)
            quotient = tripled;
        out[i] = sum_of(quotient, squares.values[rest], power<3>(rest), counter(), 100 * calls++);
    });
}

enum class Opcode : unsigned char { push, add, twice_then_negate, negate, skip_if_odd, halt = 200 };

// Each thread interprets its own program.
extern "C" __global__ void interpret(const Opcode (*programs)[24], int *results) {
    int stack[25] = {int(threadIdx.x)}, top = 0;
    for (int at = 0; at < 24; ++at) {
        switch (programs[threadIdx.x][at]) {
        case Opcode::push:
            stack[++top] = at;
            break;
        case Opcode::add:
            if (top == 0)
                continue;
            stack[top - 1] += stack[top];
            --top;
            break;
        case Opcode::twice_then_negate:
            stack[top] *= 2;
            [[fallthrough]];
        case Opcode::negate:
            stack[top] = -stack[top];
            break;
        case Opcode::skip_if_odd:
            at += stack[top] & 1;
            break;
        case Opcode::halt:
            goto done;
        default:
            ++stack[top];
        }
    }
done:
    results[threadIdx.x] = stack[top];
}

// The loop has two entries, and so does the one after it (Duff's device).
extern "C" __global__ void irreducible(const int *in, int *out) {
    int x = in[threadIdx.x], steps = 0;
    if (x % 3 == 0)
        goto second;
first:
    x = x * 3 / 4, steps += 1;
    if (x < 5)
        goto finished;
second:
    x -= in[x % 64] % 7, steps += 100;
    if (x > 10)
        goto first;
finished:
    int left = threadIdx.x + 1;
    switch (left % 3) {
        do {
        case 0:
            steps += in[--left];
        case 2:
            steps ^= in[--left];
        case 1:
            steps -= in[--left];
        } while (left);
    }
    out[threadIdx.x] = steps;
}

extern "C" __global__ void find_pair(int n, const int *values, int *first, int *second) {
    for (int i = 0; i < n; ++i) {
        if (values[i] > threadIdx.x)
            continue;
        for (int j = i + 1; j < n; ++j) {
            if (values[j] == 0)
                break;
            if (values[i] + values[j] == threadIdx.x) {
                first[threadIdx.x] = i, second[threadIdx.x] = j;
                return;
            }
        }
    }
    first[threadIdx.x] = -1;
}

struct Tally {
    int &total;
    int amount;
    __device__ ~Tally() { total = total * 10 + amount; }
};

template <class Shape> struct Measured {
    __device__ int doubled() const { return 2 * static_cast<const Shape *>(this)->area(); }
};

struct Box : Measured<Box> {
    int width = 3, height;
    __device__ explicit Box(int height) : height(height) {}
    __device__ int area() const { return width * height; }
};

union Packed {
    struct {
        unsigned low : 3;
        int middle : 9;
        unsigned high : 20;
    } fields;
    unsigned char bytes[4];
};

extern "C" __global__ void classes(int4 *out) {
    int t = threadIdx.x, order = 0;
    {
        Tally outer{order, 1};
        for (int i = 2; i < 5; ++i) {
            Tally inner{order, i};
            if (i == t % 5)
                break;
        }
    }
    Box box(t);
    int Box::*side = t % 2 ? &Box::width : &Box::height;
    box.*side += 1;
    Packed packed;
    packed.fields = {t & 7u, -t, t * 1000u};
    out[t] = make_int4(order, box.doubled(), packed.fields.middle, packed.bytes[t % 4]);
}

struct Three {
    float a, b, c;
};

extern "C" __global__ void struct_after_int(int n, Three p, float *r) {
    r[0] = n + p.a + 10 * p.b + 100 * p.c;
}

struct Padded {
    char tag;
    long long big;
    short steps[5];
    struct {
        bool flip;
        float scale;
    } inner;
};

// A parameter is the thread's own copy, so it may be changed and indexed.
extern "C" __global__ void padded_struct(signed char small, Padded p, unsigned short medium,
                                         Padded *out) {
    p.steps[threadIdx.x % 5] += small;
    p.big += medium * threadIdx.x;
    p.tag += p.steps[(threadIdx.x + 1) % 5];
    p.inner.scale *= p.inner.flip ? -1.0f : 1.0f;
    out[threadIdx.x] = p;
}

extern "C" __global__ void single_float(float *r, float x, int n) { r[0] = x * n; }

__device__ __noinline__ void bump(int *place, int by) { *place += by; }

extern "C" __global__ void choose_memory(int *global, int *out) {
    __shared__ int shared[64];
    int t = threadIdx.x, local[2] = {3000 + t, 4000 + t};
    shared[t] = 2000 + t;
    int *place = t % 3 == 0 ? global + t : t % 3 == 1 ? shared + t : local + t % 2;
    bump(place, 100);
    __syncthreads();
    // Two buffers that swap roles, one shared and one global.
    int *from = shared, *to = global;
    for (int round = 0; round < 3; ++round) {
        to[t] += from[63 - t];
        __syncthreads();
        int *held = from;
        from = to, to = held;
    }
    out[t] = *place + local[0] + local[1];
}

struct Setting {
    short id;
    float weights[2];
};

__constant__ Setting settings[3] = {{1, {0.5f, 1.5f}}, {2, {2.5f}}};
__constant__ char greeting[] = "hello";
__device__ int offset = 1000;
__device__ int zeroed[8];
template <int N> __device__ int numbered = N * 11;

extern "C" __global__ void __launch_bounds__(32, 2) variables(float *out) {
    static const int primes[] = {2, 3, 5, 7, 11};
    int t = threadIdx.x;
    const Setting &setting = settings[t % 3];
    out[t] = offset + zeroed[t % 8] + setting.id * setting.weights[t % 2] + greeting[t % 6] +
             "abc"[t % 3] + primes[t % 5] + numbered<3>;
}
