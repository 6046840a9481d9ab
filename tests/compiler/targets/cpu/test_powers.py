import numpy as np
import pytest


@pytest.mark.parametrize(
    ("real", "dtype", "exponents"),
    [("float", np.float32, [0.5, -6, -2, -1, 1, 3, 6]), ("double", np.float64, [0.5, -1, 1, 3, 4])],
)
def test_small_constant_powers_need_no_call(run, kernel, c_of, real, dtype, exponents):
    calls = (f"o[{row} * 4096 + t] = pow(x[t], {real}({y}));" for row, y in enumerate(exponents))
    source = kernel(f"{real}* x, {real}* o", f"t += 64 * blockIdx.x; {''.join(calls)}")
    assert "RC_MATH" not in c_of(source)
    x = np.random.default_rng(0).integers(0, 256, 4096 * dtype().nbytes, np.uint8).view(dtype)
    x[:6] = 0.0, -0.0, np.inf, -np.inf, np.nan, -1
    _, got = run(source, 64, 64, x, np.zeros((len(exponents), 4096), dtype))
    with np.errstate(all="ignore"):
        powers = np.array(exponents, np.longdouble)[:, None] + np.zeros(4096)
        want = np.power(x.astype(np.longdouble), powers).astype(dtype)
        close = (got == want) | (abs(got - want) <= np.spacing(abs(want)))
    assert ((close & (np.signbit(got) == np.signbit(want))) | np.isnan(got) & np.isnan(want)).all()
