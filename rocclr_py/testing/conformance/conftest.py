import gc

import pytest


def pytest_collection_finish() -> None:
    """Spare the garbage collector the modules and tests, which last until the end."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _on_every_backend(rocclr_runtime: object) -> None:
    """Run each test once for each ``--rocclr-backend``, with that runtime current."""
