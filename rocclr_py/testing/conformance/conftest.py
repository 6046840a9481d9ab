import pytest


@pytest.fixture(autouse=True)
def _on_every_backend(rocclr_runtime: object) -> None:
    """Run each test once for each ``--rocclr-backend``, with that runtime current."""
