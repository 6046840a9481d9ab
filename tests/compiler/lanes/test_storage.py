"""Vectors that wait between regions share storage, and keep their values."""

import re

import numpy as np

import rocclr_py as rc
from rocclr_py.compiler.targets.cpu import generate_c

#: Some threads rotate their three values in each step, and the others keep them.
SOURCE = """extern "C" __global__ void k(int* x) {
    __shared__ int s[96];
    int t = threadIdx.x, a = x[t], b = x[96 + t], c = x[192 + t];
    #pragma unroll
    for (int i = 0; i < STEPS; ++i) {
        s[t] = a;
        __syncthreads();
        if ((t + i) % 3) { int old = a; a = b + s[95 - t]; b = c; c = old; x[288 + t] = i; }
        __syncthreads();
    }
    x[t] = a, x[96 + t] = b, x[192 + t] = c;
}"""


def test_values_survive_an_unrolled_loop(dialect, run):
    start = np.arange(4 * 96, dtype=np.int32).reshape(4, 96)
    values = start[:3]
    for i in range(7):
        a, b, c = values
        values = np.where((np.arange(96) + i) % 3, [b + a[::-1], c, a], values)
    (got,) = run(SOURCE.replace("STEPS", "7"), 1, 96, start)
    assert got[:3].tolist() == values.tolist()


def test_more_iterations_need_no_more_storage():
    def arrays(steps):
        with rc.Runtime("cpu"):
            code = rc.Program(SOURCE.replace("STEPS", str(steps)))._code
        return len(set(re.findall(r"kept_v\d+", generate_c(code, "k", (96, 1, 1)))))

    assert 3 <= arrays(24) <= arrays(6)
