"""malloc and new in kernels."""

import numpy as np
import pytest

import rocclr_py as rc

SOURCE = """
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
__global__ void create(Shape** world) { world[ID] = new Square(ID); }
__global__ void consume(Shape** world, int* areas) {
    areas[ID] = world[ID]->area();
    delete world[ID];
}
__global__ void churn(int* intact) {
    for (int round = 0; round < 100; round++) {
        int n = 1 + (ID + round) % 40, *mine = (int*)malloc(n * sizeof(int));
        for (int i = 0; i < n; i++) mine[i] = ID;
        __syncthreads();
        intact[ID] += mine[0] == ID && mine[n - 1] == ID && size_t(mine) % 16 == 0;
        free(mine);
    }
}
__global__ void hoard(void** blocks) { blocks[ID] = malloc(1 << 16); }
__global__ void overdraw(char** block) { *block = new char[1 << 20]; }
"""


@pytest.fixture(params=[False, True], ids=["plain", "sanitized"])
def program(request):
    with rc.Runtime("cpu", sanitize=request.param):
        yield rc.Program(SOURCE, ["-DROCCLR_HEAP_BYTES=(1<<18)"])


def test_objects_outlive_their_kernel(program):
    world, areas = rc.zeros(256, np.uint64), rc.zeros(256, np.int32)
    program.kernel("create")[4, 64](world)
    program.kernel("consume")[4, 64](world, areas)
    assert areas.numpy().tolist() == [side * side for side in range(256)]


def test_freed_blocks_are_used_again_and_never_shared(program):
    intact = rc.zeros(256, np.int32)
    program.kernel("churn")[4, 64](intact)
    assert intact.numpy().tolist() == [100] * 256


def test_a_full_heap_gives_null_to_malloc_and_stops_new(program):
    blocks = rc.zeros(8, np.uint64)
    program.kernel("hoard")[1, 8](blocks)
    assert np.count_nonzero(blocks.numpy()) == 3
    program.kernel("overdraw")[1, 1](blocks)
    with pytest.raises(rc.KernelFault, match="ROCCLR_HEAP_BYTES"):
        rc.synchronize()
