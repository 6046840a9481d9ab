"""The maths functions against higher precision, edge values included."""

import numpy as np
import pytest

from .math_references import FUNCTIONS, KERNELS, assert_accurate, compute
from .support import assert_rows, evaluate, floats

#: The widest error that HIP, CUDA or OpenCL allows any of these functions.
PORTABLE_ULPS = 16


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "dtype", [np.float32, pytest.param(np.float64, marks=pytest.mark.rocclr_needs("fp64"))]
)
def test_accuracy(kernel: str, dtype: type) -> None:
    outcomes = compute(kernel, dtype)
    assert_accurate(
        outcomes, {name: PORTABLE_ULPS * any(FUNCTIONS[name].ulps) for name in outcomes}
    )


def test_fast_intrinsics_and_inverses() -> None:
    given = floats(1, 200, low=-1.9, high=1.9), floats(2, 200, low=0.1, high=4)
    a, b = (values.astype(float) for values in given)
    expected = {
        "__expf(a)": np.exp(a),
        "__exp10f(a)": 10**a,
        "__logf(b)": np.log(b),
        "__log2f(b)": np.log2(b),
        "__log10f(b)": np.log10(b),
        "__sinf(a)": np.sin(a),
        "__cosf(a)": np.cos(a),
        "__tanf(a / 2)": np.tan(a / 2),
        "__sincosf(a, &sine, &cosine), sine - cosine": np.sin(a) - np.cos(a),
        "__powf(b, a)": b**a,
        "__fdividef(a, b)": a / b,
        "__saturatef(a)": a.clip(0, 1),
        "__fadd_rn(a, __fmul_rn(a, b))": a + a * b,
        "__fsub_rn(a, __fdiv_rn(a, b))": a - a / b,
        "__fmaf_rn(a, b, __frcp_rn(b))": a * b + 1 / b,
        "__fsqrt_rn(b) + __frsqrt_rn(b)": b**0.5 + b**-0.5,
        "erff(erfinvf(a / 2))": a / 2,
        "erfcf(erfcinvf(b / 3))": b / 3,
        "normcdff(normcdfinvf(b / 5))": b / 5,
    }
    assert_rows(evaluate("math_float.fast", np.float32, *given), expected, 3e-6)
