"""The loop over a block's threads stops early only where no later thread has work."""

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler.targets.cpu import generate_c

#: Each has the test in C and in NumPy, and whether the first threads alone can pass it.
GUARDS = {
    "t < step": (lambda t, step: t < step, True),
    "2 * t + 3 <= step": (lambda t, step: 2 * t + 3 <= step, True),
    "t / 64 == 0": (lambda t, step: t < 64, True),
    "t < step && t % 40 > 35": (lambda t, step: (t < step) & (t % 40 > 35), True),
    "t >= step": (lambda t, step: t >= step, False),
    "t == 77": (lambda t, step: t == 77, False),
    "t < step || t == 150": (lambda t, step: (t < step) | (t == 150), False),
    "t << 25 < step": (lambda t, step: (t << 25).astype(np.int32) < step, False),
}


def source_of(guard, otherwise=""):
    return f"""extern "C" __global__ void k(int first, int* o) {{
        int t = threadIdx.x;
        for (int step = first; step; step /= 2) {{
            __syncthreads();
            if ({guard}) o[t] = 2 * o[t] + step; {otherwise}
        }}
    }}"""


def stops_early(source):
    return "break;" in generate_c(rc.Program(source)._code, "k", (200, 1, 1))


@pytest.mark.parametrize("guard", GUARDS)
def test_every_thread_that_passes_a_guard_runs(dialect, run, guard):
    passes, is_prefix = GUARDS[guard]
    t, expected = np.arange(200), np.zeros(200, np.int32)
    for step in 128 >> np.arange(8):
        expected = np.where(passes(t, step), 2 * expected + step, expected)
    (got,) = run(source_of(guard), 1, 200, 128, np.zeros(200, np.int32))
    assert got.tolist() == expected.tolist()
    assert stops_early(source_of(guard)) == is_prefix


def test_work_after_a_guard_reaches_the_last_thread(dialect, run):
    source = source_of("t < step", "if (step == 4) o[t] += 1000;")
    (got,) = run(source, 1, 200, 4, np.zeros(200, np.int32))
    assert got.tolist() == [4021, 2010, 1004, 1004] + [1000] * 196
