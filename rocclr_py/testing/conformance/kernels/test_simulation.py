"""Whole algorithms from simulation and numerical analysis."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from .support import Array, assert_close, assert_rows, evaluate, floats, integers, run


def test_game_of_life() -> None:
    cells = integers(1, 24, 32, high=2).astype(np.uint8)
    out = np.zeros_like(cells)
    run("simulation.game_of_life", (2, 3), (16, 8), 32, 24, cells, out)
    shifts = itertools.product((-1, 0, 1), repeat=2)
    around = sum(np.roll(cells, shift, (0, 1)) for shift in shifts) - cells
    assert_array_equal(out, (around == 3) | (cells == 1) & (around == 2))


def test_lattice_boltzmann() -> None:
    steps = np.array([[0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]])
    weights = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1])[:, None, None] / 36
    before = floats(1, 9, 20, 20, low=0.5)
    after = np.zeros_like(before)
    run("simulation.lattice_boltzmann", (2, 4), (16, 5), 20, 1.2, before, after)
    f = np.stack([np.roll(before[q], steps[::-1, q], (0, 1)) for q in range(9)]).astype(float)
    velocity = np.einsum("aq,qyx->ayx", steps, f) / f.sum(0)
    along = 3 * np.einsum("aq,ayx->qyx", steps, velocity)
    rest = weights * f.sum(0) * (1 + along + along**2 / 2 - 1.5 * (velocity**2).sum(0))
    assert_close(after, f + 1.2 * (rest - f))


def test_lennard_jones_forces() -> None:
    lattice = np.array(list(itertools.product(range(5), repeat=3))) * 1.2
    positions = (lattice + floats(1, 125, 3) / 10).astype(np.float32)
    forces = np.zeros_like(positions)
    run("simulation.pair_forces", 3, 48, 125, 6.0, 2.5, positions, forces, shared_bytes=48 * 12)
    d = positions[:, None].astype(float) - positions
    d -= 6 * np.rint(d / 6)
    r2 = (d**2).sum(2, keepdims=True) + 100 * np.eye(125)[..., None]
    assert_close(forces, (d * 24 * (2 / r2**7 - 1 / r2**4) * (r2 <= 6.25)).sum(1), 1e-3)


def pcg(state: int) -> Iterator[int]:
    while True:
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        mixed, turn = ((state >> 18 ^ state) >> 27) % 2**32, state >> 59
        yield (mixed >> turn | mixed << (-turn & 31)) % 2**32


def test_random_walk() -> None:
    def steps_to_leave(seed: int) -> int:
        places = itertools.accumulate((1, -1, 1j, -1j)[number % 4] for number in pcg(seed))
        return next(count for count, at in enumerate(places, 1) if at.real**2 + at.imag**2 >= 49)

    steps = np.zeros(128, np.int32)
    run("simulation.random_walk", 2, 64, 7, steps)
    assert steps.tolist() == [steps_to_leave(seed) for seed in range(128)]


def test_fft() -> None:
    data = floats(1, 3, 256, 2)
    expected = np.fft.fft(data[..., 0] + 1j * data[..., 1])
    run("simulation.fft", 3, 128, data, shared_bytes=256 * 8)
    assert_close(data[..., 0] + 1j * data[..., 1], expected, 1e-4)


def test_tridiagonal_systems() -> None:
    rows, x = floats(1, 3, 100, 4), np.zeros((3, 100), np.float32)
    rows[..., 1] += 4
    rows[:, 0, 0] = rows[:, -1, 2] = 0
    run("simulation.tridiagonal", 3, 100, rows, x)
    for (a, b, c, d), solution in zip(rows.transpose(0, 2, 1), x, strict=True):
        matrix = np.diag(a[1:], -1) + np.diag(b) + np.diag(c[:-1], 1)
        assert_close(solution, np.linalg.solve(matrix, d))


def test_relaxation_reaches_the_harmonic_solution() -> None:
    z, y, x = np.indices((7, 7, 7)) / 6
    harmonic = x * x - y * y + x * z
    cells = harmonic.astype(np.float32)
    cells[1:-1, 1:-1, 1:-1] = 0
    run("simulation.relax_cube", 1, (7, 7, 7), 1e-5, cells)
    assert_close(cells, harmonic, 2e-4)


def test_black_scholes() -> None:
    price, strike, years = (floats(seed, 200, low=0.5, high=2) for seed in range(3))
    call = np.zeros_like(price)
    run("simulation.black_scholes", 2, 128, 200, 0.02, 0.3, price, strike, years, call)
    cdf = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)
    spread = 0.3 * np.sqrt(years)
    d = (np.log(price / strike) + 0.02 * years) / spread + spread / 2
    assert_close(call, price * cdf(d) - strike * np.exp(-0.02 * years) * cdf(d - spread))


@pytest.mark.rocclr_needs("fp64")
def test_runge_kutta() -> None:
    def lorenz(p: Array) -> Array:
        x, y, z = p.T
        return np.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], 1)

    states = floats(1, 50, 3).astype(np.float64)
    p = states.copy()
    for _ in range(40):
        k1 = lorenz(p)
        k2 = lorenz(p + 0.005 * k1)
        k3 = lorenz(p + 0.005 * k2)
        p += 0.01 / 6 * (k1 + 2 * (k2 + k3) + lorenz(p + 0.01 * k3))
    run("double_precision.runge_kutta", 1, 50, 40, 0.01, states)
    assert_close(states, p, 1e-11)


@pytest.mark.rocclr_needs("fp64")
def test_elimination_with_pivoting() -> None:
    systems, solutions = floats(1, 70, 4, 5).astype(np.float64), np.zeros((70, 4))
    run("double_precision.solve_small", 1, 70, systems, solutions)
    assert_close(solutions, np.linalg.solve(systems[..., :4], systems[..., 4:])[..., 0], 1e-10)


@pytest.mark.rocclr_needs("fp64")
def test_double_intrinsics() -> None:
    x, y = np.random.default_rng(1).uniform(-100, 100, (2, 128))
    p, q = x + 1j * y, y + 2j
    joined = (x.view(np.int64) >> 32 << 32 | y.view(np.int64) & 0xFFFFFFFF).view(np.float64)
    expected = {
        "__shfl_xor(x, 3)": x[np.arange(128) ^ 3],
        "__hiloint2double(__double2hiint(x), __double2loint(y))": joined,
        "__longlong_as_double(__double_as_longlong(x) + (1ll << 52))": 2 * x,
        "__double2int_rd(x)": np.floor(x),
        "__double2ll_ru(x)": np.ceil(x),
        "__double2uint_rn(fabs(x))": np.rint(abs(x)),
        "__double2float_rn(x)": x.astype(np.float32),
        "__dadd_rn(__dmul_rn(x, y), -1)": x * y - 1,
        "min(x, y)": np.minimum(x, y),
        "hipCimag(hipCmul(p, hipConj(q)))": (p * q.conj()).imag,
        "hipCreal(hipCdiv(p, q))": (p / q).real,
        "hipCabs(p)": abs(p),
    }
    assert_rows(evaluate("double_precision.doubles", np.float64, x, y), expected, 1e-12)
