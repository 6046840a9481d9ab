import itertools
import math

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler.emit.vector import VECTOR_MATH

EXACT = {
    "exp": np.exp,
    "exp2": np.exp2,
    "exp10": lambda x: 10**x,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "pow": np.power,
}
EDGES = [0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1e-40, 1e30, -1e30, np.inf, -np.inf, np.nan]


@pytest.mark.parametrize(("dtype", "spelling"), [(np.float32, "float"), (np.float64, "double")])
def test_each_function_is_within_one_place_of_the_rounded_result(dtype, spelling, run):
    single = dtype is np.float32
    names = sorted(name for name in VECTOR_MATH if (name not in EXACT) == single)
    rng, count = np.random.default_rng(0), 2**14
    any_bits = rng.integers(0, 256, count * dtype().itemsize, np.uint8).view(dtype)
    edges = np.array(list(itertools.product(EDGES, EDGES))).T
    with np.errstate(all="ignore"):
        x = [edges[0], any_bits, rng.uniform(-4, 4, count), rng.uniform(-800, 800, count)]
        y = [edges[1], rng.uniform(-2, 2, count), rng.uniform(-60, 60, count)]
        x, y = (
            np.concatenate(each).astype(dtype) for each in (x, [*y, rng.integers(-9, 9, count)])
        )
        calls = "".join(
            f"o[i + {row * len(x)}] = {name}(x[i]{', y[i]' * (name == 'powf')});"
            for row, name in enumerate(names)
        )
        source = f"""__global__ void k({spelling}* x, {spelling}* y, {spelling}* o) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x; {calls} }}"""
        with rc.Runtime("cpu", dialect="vector"):
            *_, results = run(source, len(x) // 16, 16, x, y, np.zeros((len(names), len(x)), dtype))
        wide = [each.astype(np.float64 if single else np.longdouble) for each in (x, y)]
        for name, got in zip(names, results, strict=True):
            want = EXACT[name[:-1] if single else name](*wide[: 1 + (name == "powf")]).astype(dtype)
            close = (abs(got - want) <= np.spacing(abs(want))) | (got == want)
            good = (close & (np.signbit(got) == np.signbit(want))) | (
                np.isnan(got) & np.isnan(want)
            )
            assert good.all(), (name, x[~good][:3], got[~good][:3], want[~good][:3])
