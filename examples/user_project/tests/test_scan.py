import numpy as np
import pytest
from tiny_kernels import scan_rows

import rocclr_py as rc


def check_scan(columns, dtype):
    values = np.random.default_rng(0).integers(-99, 99, (5, columns)).astype(dtype)
    matrix = rc.to_device(values)
    scan_rows(matrix)
    np.testing.assert_array_equal(matrix.numpy(), values.cumsum(axis=1))


@pytest.mark.parametrize("columns", [1, 100, 256])
def test_rows_of_any_length(rocclr_runtime, columns):
    check_scan(columns, np.int32)


@pytest.mark.rocclr_needs("fp64")
def test_doubles():
    check_scan(256, np.float64)


@pytest.mark.rocclr_devices(2)
def test_on_the_second_device():
    with rc.device(1):
        check_scan(256, np.int32)
