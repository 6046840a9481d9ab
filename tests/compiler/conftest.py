import numpy as np
import pytest

import rocclr_py as rc


@pytest.fixture(params=["vector", "scalar"])
def dialect(request):
    with rc.Runtime("cpu", dialect=request.param):
        yield request.param


@pytest.fixture
def run():
    """Launches the kernel ``k`` of a source, and returns what its arrays then hold."""

    def launch(source, grid, block, *args):
        args = [rc.to_device(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
        rc.Program(source).kernel("k")[grid, block](*args)
        return [arg.numpy() for arg in args if isinstance(arg, rc.DeviceArray)]

    return launch
