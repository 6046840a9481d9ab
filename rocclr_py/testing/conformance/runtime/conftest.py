from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("rocclr_py.testing.conformance.runtime.support")

from rocclr_py.testing.conformance.runtime.support import Bench  # noqa: E402


@pytest.fixture
def bench(rocclr_runtime: object) -> Iterator[Bench]:
    bench = Bench()
    yield bench
    bench.close()
