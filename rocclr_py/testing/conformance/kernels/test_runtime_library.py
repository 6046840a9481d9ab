"""printf, clocks, memcpy and memset in kernels."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from .support import integers, run


def printed(capfd: pytest.CaptureFixture[str]) -> list[str]:
    # A GPU's driver prints through C's buffer.
    ctypes.CDLL(None).fflush(None)
    return capfd.readouterr().out.splitlines()


@pytest.mark.rocclr_needs("printf")
def test_each_thread_prints_a_whole_line(capfd: pytest.CaptureFixture[str]) -> None:
    run("printing.print_lanes", 1, 4)
    assert sorted(printed(capfd)) == [f"lane {t} 0.5" for t in range(4)]


@pytest.mark.rocclr_needs("printf")
def test_printf_formats(capfd: pytest.CaptureFixture[str]) -> None:
    run("printing.print_formats", 1, 4, -11, 2.625)
    assert printed(capfd) == [
        "plain 100%",
        "[  -11|-11  |-0011|+11|4294967285|b|0XB|13|l]",
        "[-12094627905536|18446744073709551615|-1|-11]",
        "[2.625000|   2.625|2.625000e+00|2.625|below|   end]",
    ]


def test_memcpy_and_memset_of_any_length() -> None:
    source, out = integers(1, 80, high=256).astype(np.uint8), np.zeros((50, 32), np.uint8)
    run("runtime_library.copy_and_fill", 1, 50, source, out)
    for t, row in enumerate(out):
        expected = np.full(32, t)
        expected[3 : 3 + t % 20], expected[25 : 25 + t % 7] = source[t : t + t % 20], 0xEE
        assert_array_equal(row, expected)


def test_clocks_advance() -> None:
    elapsed = np.zeros(4, np.int64)
    run("runtime_library.wait_for_ticks", 1, 4, 1000, elapsed)
    assert elapsed.min() >= 1000
