import pytest

import rocclr_py as rc
from rocclr_py.status import hipError_t


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("no kernel", "no kernel (hipErrorNotFound)"),
        ("a race\n  s[t] = 1;", "a race (hipErrorNotFound)\n  s[t] = 1;"),
        ("choose one:\n  a\n  b", "choose one (hipErrorNotFound):\n  a\n  b"),
    ],
)
def test_the_code_ends_the_first_line(message, shown):
    assert str(rc.HipError(hipError_t.hipErrorNotFound, message)) == shown
