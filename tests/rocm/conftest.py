import os
from pathlib import Path

import pytest

from rocclr_py_rocm.hiprtc import open_compiler


@pytest.fixture(scope="session")
def hiprtc():
    """AMD's compiler, which needs no GPU."""
    if "ROCM_PATH" not in os.environ:
        pytest.skip("ROCM_PATH is not set")
    return open_compiler(next(Path(os.environ["ROCM_PATH"]).glob("lib/libamdhip64.so.?")))
