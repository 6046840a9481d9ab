import pytest

pytest.register_assert_rewrite("rocclr_py.testing.conformance.kernels.support")
