import itertools
import math
import os
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler import toolchain
from rocclr_py.compiler.emit.vector import VECTOR_MATH
from rocclr_py.compiler.targets import cpu
from rocclr_py.testing.conformance.kernels.math_references import FUNCTIONS

NAMES = sorted(name for name in VECTOR_MATH if name + "f" in VECTOR_MATH)
EXACT = {"ldexp", "logb", "ilogb", "nextafter", "fmod", "remainder"}
BINARY = {"pow", "hypot", "atan2", "fmod", "remainder", "nextafter"}
COUNT = 2**11
each_precision = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def source(dtype, names=NAMES):
    """Calls the compiler's own functions, since the headers wrap or replace some of them."""
    real, suffix = ("float", "f") if dtype is np.float32 else ("double", "")
    declarations, calls = "", ""
    for row, name in enumerate(names):
        function = f"__rocclr_math_{name}{suffix}"
        if name in ("exp10", "tanh"):
            declarations += f"__ROCCLR_PURE {real} {function}({real});"
        second = ", y[i]" if name in BINARY else ", n[i]" if name == "ldexp" else ""
        calls += f"out[i + {row} * count] = {function}(x[i]{second});"
    return f"""{declarations}
    extern "C" __global__ void k({real}* x, {real}* y, int* n, {real}* out) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x; {calls} }}"""


def operands(dtype):
    rng, info = np.random.default_rng(0), np.finfo(dtype)

    def between(low, high):
        return rng.uniform(low, high, COUNT)

    def any_bits():
        return rng.integers(0, 256, COUNT * info.bits // 8, np.uint8).view(dtype)

    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1 - info.epsneg, 1, 2, 3, 1e30, info.max]
    edges = [*sizes, np.inf, *np.negative(sizes), -np.inf, np.nan]
    signs, reach = rng.choice([-1, 1], COUNT), 1.2 * np.log(info.max)
    bases, divisors = between(0.6, 1.5), between(-9, 9).astype(dtype)
    x, y = zip(
        np.resize(list(itertools.product(edges, edges)), (1024, 2)).T,
        (any_bits(), any_bits()),
        (between(-1, 1), between(-1, 1)),
        (between(-4, 4), between(-60, 60)),
        (between(-30, 30), between(-9, 9).round()),
        (between(-reach, reach), between(-4, 4)),
        (signs * 2 ** between(-60, 45), 2 ** between(-60, 45)),
        (signs + 2 ** between(-info.nmant, 0) * signs[::-1], between(-1, 1)),
        (info.tiny * 2 ** between(-20, 40), info.tiny * 2 ** between(-20, 40)),
        # Angles near the axes, powers across the whole range, and quotients near a half or a whole.
        ((2 ** between(0, 42)).round() * np.pi / 2, between(0, 9)),
        (bases, between(-reach, reach) / np.log(bases)),
        ((2 ** between(0, info.nmant + 3)).round() / 2 * divisors, divisors),
        strict=True,
    )
    x, y = (np.concatenate([part.astype(dtype) for part in each]) for each in (x, y))
    powers = [*range(-30, 30), *rng.integers(-3, 3, 60) * info.maxexp // 2, 2**31 - 1, -(2**31)]
    return x, y, rng.choice(powers, len(x)).astype(np.int32)


def error_function(name, x):
    """NumPy has neither in long double. The C library's doubles are enough to judge floats."""
    result = np.vectorize(getattr(math, name))(x)
    if x.dtype == np.float64:
        with mpmath.workprec(70):
            for i in np.flatnonzero((abs(x) < 28) & (x != 0)):
                man, exponent = abs(getattr(mpmath, name)(x[i])).man_exp
                result[i] = math.copysign(int(man) * Fraction(2) ** exponent, result[i])
    return result


def reference(name, x, y, n):
    finite = np.isfinite(x) & (x != 0)
    match name:
        case "ldexp":
            return np.ldexp(x, n)
        case "logb":
            return np.where(finite, np.frexp(x)[1] - 1, np.log2(abs(x)))
        case "ilogb":
            return np.where(finite, np.frexp(x)[1] - 1, np.where(x == 0, -(2**31), 2**31 - 1))
        case "nextafter":
            return np.nextafter(x, y)
        case "erf" | "erfc":
            return error_function(name, x)
    wide = [each.astype(np.longdouble) for each in (x, y)]
    return FUNCTIONS[name].reference(*wide[: 1 + (name in BINARY)])


@pytest.fixture(scope="module", params=[np.float32, np.float64])
def cases(request):
    with np.errstate(all="ignore"):
        x, y, n = operands(request.param)
        return x, y, n, [reference(name, x, y, n).astype(x.dtype) for name in NAMES]


@pytest.mark.parametrize(
    ("level", "block"), [("native", 32), ("native", (8, 2)), ("x86-64-v3", 16), ("x86-64", 16)]
)
def test_each_function_is_within_one_place_of_the_rounded_result(
    cases, level, block, run, build_for
):
    if level != "native":
        if "avx2" not in toolchain.host_features():
            pytest.skip("this CPU lacks avx2")
        build_for(level)
    x, y, n, wanted = cases
    grid, out = len(x) // np.ravel(block)[0], np.zeros_like(wanted)
    with rc.Runtime("cpu", dialect="vector"):
        *_, results = run(source(x.dtype.type), int(grid), block, x, y, n, out)
    for name, got, want in zip(NAMES, results, wanted, strict=True):
        # Without FMA these are the C library's, whose errors are a few places.
        places = 0 if name in EXACT else 5 if level == "x86-64" else 1
        with np.errstate(all="ignore"):
            close = (abs(got - want) <= places * np.spacing(abs(want))) | (got == want)
        good = (close & (np.signbit(got) == np.signbit(want))) | (np.isnan(got) & np.isnan(want))
        assert good.all(), (name, x[~good][:3], y[~good][:3], got[~good][:3], want[~good][:3])


@each_precision
def test_results_that_need_no_rounding_are_exact(dtype, run):
    cases = [("pow", x, y, x**y) for x in range(-12, 13) for y in range(7)]
    cases += [("pow", x * x, 0.5, x) for x in range(99)] + [("pow", 2, -9, 1 / 512)]
    cases += [("cbrt", x**3, 0, x) for x in range(-99, 99)]
    cases += [("hypot", 3 * x, 4 * x, 5 * x) for x in range(99)]
    for base in (2, 10):
        cases += [(f"exp{base}", x, 0, base**x) for x in range(11)]
        cases += [(f"log{base}", base**x, 0, x) for x in range(11)]
    names = sorted({case[0] for case in cases})
    x, y, want = np.array([case[1:] for case in cases], dtype).T.copy()
    out = np.zeros((len(names), len(x)), dtype)
    with rc.Runtime("cpu", dialect="vector"):
        *_, out = run(source(dtype, names), 1, len(x), x, y, np.zeros(1, np.int32), out)
    assert [out[names.index(case[0]), i] for i, case in enumerate(cases)] == want.tolist()


@each_precision
def test_each_function_compiles_for_arm(dtype, tmp_path):
    with rc.Runtime("cpu"):
        text = cpu.generate_c(rc.Program(source(dtype))._code, "k", (64, 1, 1))
    (tmp_path / "k.c").write_text(text)
    flags = ["--target=aarch64-linux-gnu", "-std=gnu23", "-w", f"-I{cpu.INCLUDE_DIRECTORY}"]
    result = toolchain.run([*toolchain.clang(), *flags, "-c", "k.c", "-o", os.devnull], tmp_path)
    assert result.returncode == 0, result.stderr
