#include <hip/hip_runtime.h>

using Operation = int (*)(int, int);

__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b) { return a * b; }
__device__ int common_divisor(int a, int b) {
    while (b) {
        int rest = a % b;
        a = b, b = rest;
    }
    return a;
}

__device__ Operation operations[] = {add, multiply, common_divisor};

extern "C" __global__ void function_pointers(const int *in, int *out) {
    int t = threadIdx.x;
    Operation second = t % 2 ? operations[0] : [](int a, int b) { return a - b; };
    out[t] = second(operations[in[t] % 3](in[t], t), 7);
}

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual int corners() const { return 0; }
};

struct Square : Shape {
    int side;
    __device__ explicit Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
    __device__ int corners() const override { return 4; }
};

struct Disc : Shape {
    int radius;
    __device__ explicit Disc(int radius) : radius(radius) {}
    __device__ int area() const override { return 3 * radius * radius; }
};

extern "C" __global__ void virtual_calls(const int *in, int *out) {
    Square square(threadIdx.x);
    Disc disc(threadIdx.x + 1);
    const Shape *shapes[] = {&square, &disc};
    const Shape *shape = shapes[in[threadIdx.x] % 2];
    out[threadIdx.x] = shape->area() + shape->corners();
}
