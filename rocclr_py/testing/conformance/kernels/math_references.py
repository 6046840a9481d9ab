"""Higher-precision references for the functions of ``hip/math_functions.h``, and their bounds."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .support import Array, blocks_for, expressions, run

KERNELS = ("exact", "elementary", "derived")
#: Random operands for each function, after the edge values.
SAMPLES = 512
PI = 4 * np.arctan(np.longdouble(1))


class Function(NamedTuple):
    #: Takes NumPy long doubles.
    reference: Callable[..., Array]
    #: The error that HIP's "math API" page gives for float and for double, in ulps.
    ulps: tuple[int, int] = (0, 0)
    #: The range over which HIP measured it.
    low: float = -10
    high: float = 10


def _each(function: Callable[..., float]) -> Callable[..., Array]:
    """A function of the `math` module, which raises where C returns a special value."""

    def guarded(*operands: float) -> float:
        try:
            return function(*operands)
        except ValueError:
            return math.nan

    return np.vectorize(guarded, [np.longdouble])


def _fma(x: float, y: float, z: float) -> np.longdouble:
    if not np.isfinite([x, y, z]).all() or not x * y * z:
        return np.longdouble(x) * y + z
    product = math.prod(Fraction(*v.as_integer_ratio()) for v in (x, y))
    exact = product + Fraction(*z.as_integer_ratio())
    # Rounding to odd at 60 bits keeps the rounding to the result's precision right.
    shift = abs(exact.numerator).bit_length() - 60
    scaled = exact.numerator / Fraction(2) ** shift
    odd = math.floor(scaled) | (scaled.denominator > 1)
    return np.ldexp(np.longdouble(odd), shift + 1 - exact.denominator.bit_length())


def _gamma(x: float) -> float:
    if x == 0:
        return math.copysign(math.inf, x)
    return (
        math.inf if x > 172 or 0 < x < 1e-308 else -math.inf if -1e-308 < x < 0 else math.gamma(x)
    )


def _log_gamma(x: float) -> float:
    if x > 1e306 or (x <= 0 and x == np.floor(x)):
        return math.inf
    # Near the zeros at 1 and 2, `math.lgamma` is only accurate in absolute terms.
    return math.log(math.gamma(x)) if 0.1 < x < 100 else math.lgamma(x)


def _sinpi(x: Array) -> Array:
    whole = np.rint(x)
    sine = np.sin(PI * (x - whole)) * (1 - 2 * abs(np.fmod(whole, 2)))
    return np.where(sine == 0, np.copysign(0, x), sine)


def _cospi(x: Array) -> Array:
    return _sinpi(0.5 - abs(np.fmod(x, 2))) + 0


def _erfcx(x: Array) -> Array:
    far = (1 - 0.5 / x**2) / x / np.sqrt(PI)
    return np.where(x > 1e3, far, np.exp(x * x) * _each(math.erfc)(x))


def _length(*parts: Array) -> Array:
    return np.hypot.reduce(parts)


_remainder = _each(math.remainder)

#: By the name in ``F(name)``; a second result of the same call has its variable's name added.
FUNCTIONS = {
    "fabs": Function(np.abs),
    "floor": Function(np.floor),
    "ceil": Function(np.ceil),
    "trunc": Function(np.trunc),
    "rint": Function(np.rint),
    "nearbyint": Function(np.rint),
    "round": Function(lambda x: np.trunc(x) + np.copysign(abs(np.modf(x)[0]) >= 0.5, x)),
    "logb": Function(
        lambda x: np.floor(np.log2(abs(x))) - (abs(x) < np.exp2(np.floor(np.log2(abs(x)))))
    ),
    "copysign": Function(np.copysign),
    "fmin": Function(np.fmin),
    "fmax": Function(np.fmax),
    "fdim": Function(lambda x, y: np.where(x <= y, 0, x - y), (0, 1)),
    "fmod": Function(np.fmod),
    "remainder": Function(_remainder),
    "nextafter": Function(np.nextafter),
    "fma": Function(np.vectorize(_fma, [np.longdouble])),
    "ldexp": Function(lambda x, y: np.ldexp(x, np.fmin(abs(y), 20).astype(int) - 10)),
    "scalbn": Function(lambda x: x / 8),
    "scalbln": Function(lambda x: x * 16),
    "frexp": Function(lambda x: np.frexp(x)[0]),
    "frexp number": Function(lambda x: np.frexp(x)[1] * np.isfinite(x)),
    "modf": Function(lambda x: np.modf(x)[0]),
    "modf other": Function(np.trunc),
    "remquo": Function(_remainder),
    "X / Y": Function(np.divide, (1, 1)),
    "sqrt": Function(np.sqrt, (1, 1), 0, 100),
    "rsqrt": Function(lambda x: 1 / np.sqrt(x), (1, 1), 0.01, 100),
    "cbrt": Function(np.cbrt, (2, 1), -100, 100),
    "exp": Function(np.exp, (1, 1)),
    "exp2": Function(np.exp2, (1, 1)),
    "exp10": Function(lambda x: 10**x, (1, 1), -4, 4),
    "expm1": Function(np.expm1, (1, 1)),
    "log": Function(np.log, (2, 1), 1e-6, 1e6),
    "log2": Function(np.log2, (1, 1), 1e-6, 1e6),
    "log10": Function(np.log10, (2, 1), 1e-6, 1e6),
    "log1p": Function(np.log1p, (1, 1), -0.9, 10),
    "sin": Function(np.sin, (1, 1), -math.pi, math.pi),
    "cos": Function(np.cos, (1, 1), -math.pi, math.pi),
    "tan": Function(np.tan, (1, 1), -4.6, 4.6),
    "asin": Function(np.arcsin, (2, 1), -1, 1),
    "acos": Function(np.arccos, (1, 1), -1, 1),
    "atan": Function(np.arctan, (2, 1)),
    "sinh": Function(np.sinh, (1, 1), -5, 5),
    "cosh": Function(np.cosh, (1, 1), -5, 5),
    "tanh": Function(np.tanh, (2, 1), -5, 5),
    "asinh": Function(np.arcsinh, (1, 1)),
    "acosh": Function(np.arccosh, (1, 1), 1, 100),
    "atanh": Function(np.arctanh, (1, 1), -0.9, 0.9),
    "erf": Function(_each(math.erf), (4, 4), -4, 4),
    "erfc": Function(_each(math.erfc), (2, 2), -4, 4),
    "tgamma": Function(_each(_gamma), (6, 6), 0.5, 15),
    "lgamma": Function(_each(_log_gamma), (4, 2), 2.5, 20),
    "pow": Function(np.power, (1, 1), -2, 4),
    "atan2": Function(np.arctan2, (1, 1), -4, 4),
    "hypot": Function(np.hypot, (1, 1)),
    "rcbrt": Function(lambda x: 1 / np.cbrt(x), (1, 1), -100, 100),
    "sinpi": Function(_sinpi, (2, 2), -0.625, 0.625),
    "cospi": Function(_cospi, (1, 2), -0.3, 0.3),
    "erfcx": Function(_erfcx, (5, 5), -2, 2),
    # HIP gives no bound for this one; these are CUDA's.
    "normcdf": Function(lambda x: _each(math.erfc)(-x / math.sqrt(2)) / 2, (5, 5), -2, 4),
    "rhypot": Function(lambda x, y: 1 / np.hypot(x, y), (1, 1), -100, 100),
    "norm3d": Function(_length, (1, 1)),
    "rnorm3d": Function(lambda *parts: 1 / _length(*parts), (1, 1)),
    "norm4d": Function(lambda x, y, z: _length(x, y, z, x), (2, 2)),
    "rnorm4d": Function(lambda x, y, z: 1 / _length(x, y, z, x), (2, 1)),
    "sincos second": Function(np.cos, (1, 1), -3, 3),
    "sincospi other": Function(_sinpi, (2, 2), -0.3, 0.3),
    "sincos other": Function(np.sin, (1, 1), -3, 3),
    "sincospi second": Function(_cospi, (1, 2), -0.3, 0.3),
}


class Outcome(NamedTuple):
    operands: Array
    result: Array


def _key(expression: str) -> str:
    if not expression.startswith("F("):
        return expression
    name, second = expression[2:].split(")")[0], expression.rpartition("), ")[2]
    return f"{name} {second}" if second.isidentifier() else name


def _edges(dtype: type) -> Array:
    """Every pair of edge values, with a third that varies."""
    info = np.finfo(dtype)
    sizes = np.array([0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3, 1e10, info.max, np.inf])
    values = np.r_[sizes, -sizes, np.nan]
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    return np.stack([x, y, np.random.default_rng(0).choice(values, len(x))])


def compute(kernel: str, dtype: type) -> dict[str, Outcome]:
    """Run each function of a kernel on the edge values, and then across its range."""
    name = f"math_{'float' if dtype is np.float32 else 'double'}.{kernel}"
    texts = expressions(name)
    generator = np.random.default_rng(1)
    functions = [FUNCTIONS[_key(text)] for text in texts]
    operands = np.stack(
        [np.c_[_edges(dtype), generator.uniform(f.low, f.high, (3, SAMPLES))] for f in functions], 1
    ).astype(dtype)
    rows = np.zeros_like(operands[0])
    count = rows.shape[1]
    run(name, blocks_for(count, 64), 64, count, rows, *operands)
    arities = [len(set(re.findall(r"\b[XYZ]\b", text))) for text in texts]
    return {
        _key(text): Outcome(operands[:arity, row], rows[row])
        for row, (text, arity) in enumerate(zip(texts, arities, strict=True))
    }


def ulps_between(actual: Array, wanted: Array) -> Array:
    """How many values apart they are. A wrong NaN or a missing infinity is infinitely far."""
    integer = f"i{actual.itemsize}"
    a, b = (
        np.sign(v.view(integer)) * abs(v).view(integer).astype(object) for v in (actual, wanted)
    )
    special = np.isnan(actual) | ~np.isfinite(wanted)
    agree = (actual == wanted) | np.isnan(actual) & np.isnan(wanted)
    return np.where(special, np.where(agree, 0, np.inf), abs(a - b).astype(float))


def assert_accurate(
    outcomes: Mapping[str, Outcome],
    bounds: Mapping[str, float],
    references: Mapping[str, Callable[..., Array]] | None = None,
) -> None:
    """Check distances from the correctly rounded results, and the signs of exact zeros."""
    failures = []
    for name, (operands, result) in outcomes.items():
        reference = (references or {}).get(name) or FUNCTIONS[name].reference
        wide = operands if name == "nextafter" else operands.astype(np.longdouble)
        with np.errstate(all="ignore"):
            exact = np.asarray(reference(*wide))
            wanted = exact.astype(result.dtype)
        errors = ulps_between(result, wanted)
        if name not in ("fmin", "fmax"):  # Either zero is the lesser of the two.
            errors[(exact == 0) & (np.signbit(result) != np.signbit(wanted))] = np.inf
        at = int(errors.argmax())
        if errors[at] > bounds[name]:
            failures.append(
                f"{name}{tuple(operands[:, at].tolist())} = {result[at]!r}, not {wanted[at]!r}: "
                f"{errors[at]} ulps, and {np.sum(errors > bounds[name])} over {bounds[name]}"
            )
    assert not failures, "\n".join(failures)
