import pytest

pytest.register_assert_rewrite("rocclr_py.testing.conformance.runtime.support")

from rocclr_py.testing.conformance.runtime.support import Bench  # noqa: E402


@pytest.fixture
def bench(rocclr_runtime):
    return Bench()


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    # Not a teardown: the plugin waits for the devices before those, and a closed gate holds them.
    try:
        return (yield)
    finally:
        if "bench" in pyfuncitem.funcargs:
            pyfuncitem.funcargs["bench"].close()
