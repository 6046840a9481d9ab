"""The kernel language and device library. The kernels are the ``.hip`` files in ``hip/``."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.support")
