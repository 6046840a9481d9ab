"""Every atomic function at every width, on global and on shared memory."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from .support import Array, as_type, integers, launch, program, run, words

needs = pytest.mark.rocclr_needs
START = 5


def check_cells(cells: Array, values: Array, sums_seen: Array, swaps_seen: Array) -> None:
    """Check the results of ``apply_all`` in ``atomics.h``, whatever order the threads took."""
    every = np.r_[as_type([START], values.dtype), values]
    total = every.sum(dtype=values.dtype)
    difference = np.subtract.reduce(every, dtype=values.dtype)
    expected = [total, difference, every.min(), every.max(), cells[4], total, total]
    assert_array_equal(cells[:7], expected)
    # Each thread saw what another left behind, and the last value left is in the cell.
    left = np.r_[every[:1], sums_seen + values]
    assert_array_equal(np.sort(np.r_[sums_seen, cells[:1]]), np.sort(left))
    assert_array_equal(np.sort(np.r_[swaps_seen, cells[4:5]]), np.sort(every))
    if values.dtype.kind != "f":
        fives, threes = as_type([0x5555555555555555, 0x3333333333333333], values.dtype)
        assert cells[7] == np.bitwise_and.reduce(values | fives) & every[0]
        assert cells[8] == np.bitwise_or.reduce(values & threes) | every[0]
        assert cells[9] == np.bitwise_xor.reduce(every)


def check_every_atomic(kernel, dtype: type) -> None:
    kind = np.dtype(dtype).kind
    # Small whole numbers add up exactly in any order, and do not overflow.
    values = words(1, 210, dtype) if kind == "u" else as_type(integers(1, 210, low=-999), dtype)
    cells, seen = np.full((4, 10), START, dtype), np.zeros((210, 4), dtype)
    launch(kernel, 3, 70, values, cells, seen)
    check_cells(cells[0], values, *seen.T[:2])
    for block in range(3):
        own = slice(70 * block, 70 * block + 70)
        check_cells(cells[1 + block], values[own], *seen[own].T[2:])


@pytest.mark.parametrize(
    ("file", "name", "dtype"),
    [
        ("atomics", "int", np.int32),
        ("atomics", "unsigned", np.uint32),
        ("atomics", "float", np.float32),
        pytest.param("atomics_64", "unsigned long long", np.uint64, marks=needs("atomics_64")),
        pytest.param("atomics_double", "double", np.float64, marks=needs("atomics_64", "fp64")),
    ],
)
def test_every_atomic(file: str, name: str, dtype: type) -> None:
    check_every_atomic(program(file).kernel(f"every_atomic<{name}>"), dtype)


@needs("atomics_64")
def test_signed_64_bit_extremes() -> None:
    values, extremes = words(1, 100, np.int64) // 3, np.zeros(2, np.int64)
    run("atomics_64.signed_extremes", 1, 100, values, extremes)
    assert extremes.tolist() == [values.min(), values.max()]


def test_wrapping_counters_and_safe_and_unsafe_sums() -> None:
    counters, seen = np.array([0, 100], np.uint32), np.zeros(100, np.uint32)
    sums = np.zeros(2, np.float32)
    run("atomics.wrapping_counters", 1, 100, counters, seen, sums)
    assert counters.tolist() == [100 % 7, -100 % 7]
    assert_array_equal(np.sort(seen), np.sort(np.arange(100) % 7))
    assert sums.tolist() == [75, 75]
