import random

import numpy as np


def test_wide_divisions_are_exact_for_small_and_large_numbers(run, kernel):
    body = """long a = x[t], b = y[t];
              o[t] = a / b, o[64 + t] = a % b, o[128 + t] = size_t(b) / (a | 1);"""
    x = np.arange(64) * 33_000_000 + 7
    x[20], x[40] = 2**31, -(2**62) - 1
    y = np.arange(1, 65) ** 5
    *_, got = run(kernel("long* x, long* y, long* o", body), 1, 64, x, y, np.zeros(192, np.int64))
    assert got[:64].tolist() == (np.sign(x) * (abs(x) // y)).tolist()
    assert got[64:128].tolist() == np.fmod(x, y).tolist()
    assert got[128:].tolist() == (y.astype(np.uint64) // (x | 1).astype(np.uint64)).tolist()


def test_whole_quotients_are_not_rounded_down(run, kernel):
    body = "t += 64 * blockIdx.x; o[2 * t] = x[t] / y[t], o[2 * t + 1] = int(x[t]) / int(y[t]);"
    rng = np.random.default_rng(0)
    y = (rng.integers(2, 2**32 - 1, 4096) >> rng.integers(0, 30, 4096)).clip(2)
    x = rng.integers(y, 2**32) // y * y - rng.integers(0, 2, 4096)
    source = kernel("unsigned* x, unsigned* y, unsigned* o", body)
    *_, got = run(source, 64, 64, x.astype("u4"), y.astype("u4"), np.zeros((4096, 2), "u4"))
    assert got[:, 0].tolist() == (x // y).tolist()
    signed = np.trunc(x.astype("i4") / y.astype("i4"))
    assert got[:, 1].astype("i4").tolist() == signed.tolist()


def test_large_dividends_are_exact_next_to_a_multiple(run, kernel):
    body = """t += 64 * blockIdx.x; size_t a = x[t], b = y[t], *p = o + 4 * t;
              p[0] = a / b, p[1] = x[t ^ 1] % y[t ^ 1], p[2] = long(a) / long(b);
              p[3] = long(x[t ^ 1]) % long(y[t ^ 1]);"""
    rng, x, y = random.Random(0), [], []
    # A block for each size of quotient, since one large quotient decides for its whole vector.
    for bits in range(64):
        for _ in range(64):
            quotient = 2**bits + rng.getrandbits(bits)
            y.append(rng.randint(1, max(1, (2**64 - 1) // quotient >> bits % 2)))
            x.append(min(quotient * y[-1] + rng.choice((-1, 0, 1, y[-1] // 2)), 2**64 - 1))
    x, y = np.array(x, np.uint64), np.array(y, np.uint64)
    source = kernel("size_t* x, size_t* y, size_t* o", body)
    *_, got = run(source, 64, 64, x, y, np.zeros((len(x), 4), np.uint64))
    a, b, other = x.view(np.int64), y.view(np.int64), np.arange(len(x)) ^ 1
    np.testing.assert_array_equal(got[:, :2].T, [x // y, (x % y)[other]])
    wanted = [(a - np.fmod(a, b)) // b, np.fmod(a, b)[other]]
    np.testing.assert_array_equal(got[:, 2:].T.view(np.int64), wanted)
