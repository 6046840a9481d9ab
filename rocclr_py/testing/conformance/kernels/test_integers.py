"""Integer operators and intrinsics, against Python's unbounded integers."""

import numpy as np

from .support import Array, assert_rows, evaluate, words

COUNT = 400


def signed(values: Array, bits: int) -> Array:
    return (values + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def quotient(a: Array, b: Array) -> Array:
    """Rounded towards zero, as in C."""
    return np.where((a < 0) != (b < 0), -(abs(a) // abs(b)), abs(a) // abs(b))


def bit_oracles(values: Array, bits: int) -> list[list[int]]:
    """Population count, leading zeros, first set bit and reversal."""
    return [
        [v.bit_count() for v in values],
        [bits - v.bit_length() for v in values],
        [(v & -v).bit_length() for v in values],
        np.array([int(f"{v:0{bits}b}"[::-1], 2) for v in values], object),
    ]


def test_32_bit_intrinsics() -> None:
    inputs = [words(seed, COUNT) for seed in range(3)]
    a, b, c = (values.astype(object) for values in inputs)
    x, y, both = signed(a, 32), signed(b, 32), b << 32 | a
    names = ("__popc(a)", "__clz(x)", "__ffs(x)", "__brev(a)")
    expected = dict(zip(names, bit_oracles(a, 32), strict=True)) | {
        "__byte_perm(a, b, c & 0x7777)": sum(
            (both >> 8 * (c >> 4 * k & 7) & 255) << 8 * k for k in range(4)
        ),
        "__funnelshift_l(a, b, c)": both << c % 32 >> 32,
        "__funnelshift_r(a, b, c)": both >> c % 32,
        "__funnelshift_lc(a, b, c % 40)": both << np.minimum(c % 40, 32) >> 32,
        "__funnelshift_rc(a, b, c % 40)": both >> np.minimum(c % 40, 32),
        "__mulhi(x, y)": x * y >> 32,
        "__umulhi(a, b)": a * b >> 32,
        "__mul24(x >> 8, y >> 8)": (x >> 8) * (y >> 8),
        "__umul24(a, b)": (a % 2**24) * (b % 2**24),
        "__uhadd(a >> 1, b >> 1)": (a // 2 + b // 2) // 2,
        "__urhadd(a >> 1, b >> 1)": (a // 2 + b // 2 + 1) // 2,
        "__sad(x / 2, y / 2, c)": abs(quotient(x, 2) - quotient(y, 2)) + c,
        "__usad(a, b, c)": abs(a - b) + c,
        "min(x, y)": np.minimum(x, y),
        "max(a, b)": np.maximum(a, b),
        "abs(x | 1)": abs(x | 1),
    }
    assert_rows(evaluate("integers.intrinsics_32", np.uint32, *inputs), expected)


def test_64_bit_intrinsics() -> None:
    inputs = [words(seed, COUNT, np.uint64) for seed in range(2)]
    a, b = (values.astype(object) for values in inputs)
    x, y = signed(a, 64), signed(b, 64)
    names = ("__popcll(a)", "__clzll(x)", "__ffsll(x)", "__brevll(a)")
    expected = dict(zip(names, bit_oracles(a, 64), strict=True)) | {
        "__mul64hi(x, y)": x * y >> 64,
        "__umul64hi(a, b)": a * b >> 64,
        "max(x, y)": np.maximum(x, y),
        "min(a, b)": np.minimum(a, b),
        "llabs(x | 1)": abs(x | 1),
    }
    assert_rows(evaluate("integers.intrinsics_64", np.uint64, *inputs), expected)


def test_operators_at_every_width() -> None:
    inputs = [words(seed, COUNT, np.uint64) for seed in range(2)]
    a, b = (values.astype(object) for values in inputs)
    divisor = b & ~1 | 2
    a64, d64, a32, d32 = (signed(v, bits) for bits in (64, 32) for v in (a, divisor))
    expected = {
        "a * b": a * b,
        "a / divisor": a // divisor,
        "i64(a) / divisor": quotient(a64, d64),
        "i64(a) % divisor": a64 - quotient(a64, d64) * d64,
        "int(a) / int(divisor)": quotient(a32, d32),
        "int(a) % int(divisor)": a32 - quotient(a32, d32) * d32,
        "unsigned(a) % unsigned(divisor)": a % 2**32 % (divisor % 2**32),
        "int(a) / 7": quotient(a32, 7),
        "short(a) / (signed char)divisor": quotient(signed(a, 16), signed(divisor, 8)),
        "(unsigned char)(a + b)": (a + b) % 256,
        "short(a * b)": signed(a * b, 16),
        "i64(a) >> b % 64": a64 >> b % 64,
        "a << b % 64": a << b % 64,
        "(signed char)a >> b % 8": signed(a, 8) >> b % 8,
        "int(a) < unsigned(b)": a % 2**32 < b % 2**32,
        "unsigned(a) > unsigned(b) ? unsigned(a) - unsigned(b) : 0": np.maximum(
            a % 2**32 - b % 2**32, 0
        ),
        "b ? a / b : a": a // np.maximum(b, 1),
    }
    assert_rows(evaluate("integers.operators", np.int64, *inputs), expected)
