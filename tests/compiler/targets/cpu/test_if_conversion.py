import numpy as np
import pytest

COUNT = """int a = 1, b = 2, c = 3;
    for (int j = 0; j < n; ++j) {
        int y = x[j * 64 + t];
        if (y == 0) a++; else if (y == 1) b *= 3; else if (y == 2) c ^= j;
    }
    o[t] = a, o[t + 64] = b, o[t + 128] = c;"""


def test_a_chain_of_short_branches_becomes_selects(run, kernel, c_of):
    source = kernel("int n, int* x, int* o", COUNT)
    x = np.random.default_rng(0).integers(0, 4, (9, 64), np.int32)
    _, got = run(source, 1, 64, 9, x, np.zeros((3, 64), np.int32))
    flips = np.bitwise_xor.reduce((x == 2) * np.arange(9)[:, None])
    np.testing.assert_array_equal(got, [1 + (x == 0).sum(0), 2 * 3 ** (x == 1).sum(0), 3 ^ flips])
    assert "yes" not in c_of(source)


def test_a_load_stays_under_its_condition(run, kernel, c_of):
    body = "int v = 7; if (t < n) { if (x[t] > 2) v = x[x[t]]; } o[t] = v;"
    source = kernel("int n, int* x, int* o", body)
    x = np.array([3, -(2**30), 4, 1, 0], np.int32)
    _, got = run(source, 1, 64, 5, x, np.zeros(64, np.int32))
    assert got.tolist() == [1, 7, 0, *[7] * 61]
    assert "yes" in c_of(source)


@pytest.mark.parametrize("outer", ["n > 0", "t >= n - 1"])
def test_nested_branches_keep_a_value_whether_or_not_the_outer_one_diverges(run, kernel, outer):
    body = f"int v = x[t]; if ({outer}) {{ if (x[t + 64] % 2) v = x[t + 128]; }} o[t] = v;"
    x = np.arange(192, dtype=np.int32) + 5
    _, got = run(kernel("int n, int* x, int* o", body), 1, 64, 1, x, np.zeros(64, np.int32))
    np.testing.assert_array_equal(got, np.where(x[64:128] % 2, x[128:], x[:64]))
