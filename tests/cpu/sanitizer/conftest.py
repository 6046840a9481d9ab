import pytest

import rocclr_py as rc


@pytest.fixture
def sanitized():
    runtime = rc.Runtime("cpu", sanitize=True, devices=2, threads=2, warp_size=64)
    with runtime:
        yield runtime
    runtime.close()
