import pytest

import rocclr_py as rc


@pytest.fixture
def sanitized(monkeypatch):
    # A stream's worker may submit so late that the host seems to have ordered a race.
    monkeypatch.setenv("AMD_DIRECT_DISPATCH", "1")
    runtime = rc.Runtime("cpu", sanitize=True, devices=2, threads=2, warp_size=64)
    with runtime:
        yield runtime
    runtime.close()
