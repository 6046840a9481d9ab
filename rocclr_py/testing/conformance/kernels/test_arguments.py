"""How arguments reach a kernel, and which are refused."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .support import program, run

INNER = np.dtype([("flip", "?"), ("scale", "f4")], align=True)
PADDED = np.dtype([("tag", "i1"), ("big", "i8"), ("steps", "i2", 5), ("inner", INNER)], align=True)


class Three(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_float) for name in "abc")


@pytest.mark.parametrize(
    "three", [Three(2, 3, 4), np.array((2, 3, 4), "f4,f4,f4")[()]], ids=["ctypes", "numpy"]
)
def test_a_struct_is_aligned_as_its_members_are(three: object) -> None:
    result = np.zeros(1, np.float32)
    run("language.struct_after_int", 1, 1, 1, three, result)
    assert result[0] == 433


def test_a_padded_struct_is_each_threads_own_copy() -> None:
    given, t = np.array((7, -(2**40), [1, 2, 3, 4, 5], (True, 1.5)), PADDED), np.arange(20)
    out = np.zeros(20, PADDED)
    run("language.padded_struct", 1, 20, -100, given[()], 60000, out)
    assert_array_equal(out["tag"], 8 + (t + 1) % 5)
    assert_array_equal(out["big"], 60000 * t - 2**40)
    assert_array_equal(out["steps"], given["steps"] - 100 * np.eye(5)[t % 5])
    assert out["inner"].tolist() == [(True, -1.5)] * 20


def test_python_numbers_take_the_parameters_type() -> None:
    result = np.zeros(1, np.float32)
    run("language.single_float", 1, 1, result, 1.5, 4)
    assert result[0] == 6


def test_a_double_for_a_float_is_refused_by_name() -> None:
    with pytest.raises(TypeError, match="'x'"):
        run("language.single_float", 1, 1, np.zeros(1, np.float32), ctypes.c_double(1.5), 4)


@pytest.mark.parametrize(
    ("dtype", "rest"),
    [(np.float32, (1.5,)), (np.float32, (1.5, 4, 5)), (np.float64, (1.5, 4))],
    ids=["too few", "too many", "wrong array"],
)
def test_a_mismatch_is_refused_before_anything_runs(dtype: type, rest: tuple[float, ...]) -> None:
    result = rc.zeros(1, dtype)
    with pytest.raises(TypeError):
        program("language").kernel("single_float")[1, 1](result, *rest)
    assert result.numpy()[0] == 0
