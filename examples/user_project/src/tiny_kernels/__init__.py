"""Running sums on the GPU."""

import functools
from pathlib import Path

import rocclr_py as rc

_C_TYPES = {"int32": "int", "float32": "float", "float64": "double"}


@functools.cache
def _scan_rows(dtype_name: str) -> rc.Kernel:
    name = f"scan_rows<{_C_TYPES[dtype_name]}>"
    path = Path(__file__).with_name("kernels.hip")
    return rc.Program.from_file(path, name_expressions=[name]).kernel(name)


def scan_rows(matrix: rc.DeviceArray) -> None:
    """Replace each row, of up to 1024 values, with its running sums."""
    rows, columns = matrix.shape
    with matrix.device:
        _scan_rows(matrix.dtype.name)[rows, columns](matrix)
