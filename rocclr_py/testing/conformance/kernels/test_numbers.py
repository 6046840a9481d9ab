"""Conversions, vector types and complex numbers."""

import numpy as np

from .support import Array, assert_rows, evaluate, floats, integers, words


def test_floats_to_integers_round_and_saturate() -> None:
    edges = np.array([0, 0.5, 1.5, 2.5, 2**31 - 128, 2**31, 2**32, 1e30, 1e-40, np.inf])
    given = np.r_[edges, -edges, np.nan, floats(1, 100) * 10.0 ** (np.arange(100) % 12)].astype(
        np.float32
    )
    x = np.nan_to_num(given.astype(float), posinf=1e30, neginf=-1e30)
    bounded = np.fmin(np.fmax(given, np.float32(-1e18)), np.float32(1e18)).astype(float)
    classes = np.isnan(given) + 2 * np.isinf(given) + 4 * np.isfinite(given) + 8 * np.signbit(given)
    expected = {
        "__float2int_rn(x)": np.rint(x).clip(-(2**31), 2**31 - 1),
        "__float2int_rz(x)": np.trunc(x).clip(-(2**31), 2**31 - 1),
        "__float2int_ru(x)": np.ceil(x).clip(-(2**31), 2**31 - 1),
        "__float2int_rd(x)": np.floor(x).clip(-(2**31), 2**31 - 1),
        "__float2uint_rn(x)": np.rint(x).clip(0, 2**32 - 1),
        "__float2uint_ru(x)": np.ceil(x).clip(0, 2**32 - 1),
        "__float2ll_rn(bounded)": np.rint(bounded),
        "__float2ll_rd(bounded)": np.floor(bounded),
        "__float2ull_rz(fabsf(bounded))": np.trunc(abs(bounded)),
        "lrintf(bounded)": np.rint(bounded),
        "llroundf(bounded)": np.trunc(bounded + np.copysign(0.5, bounded)),
        "__float_as_int(x)": given.view(np.int32),
        "__float_as_uint(x)": given.view(np.uint32),
        "isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * !!signbit(x)": classes,
    }
    assert_rows(evaluate("numbers.to_integers", np.int64, given), expected)


def test_integers_to_floats_in_every_rounding_mode() -> None:
    def down(values: Array) -> Array:
        """The greatest floats that are not above these integers."""
        spare = [max(abs(v).bit_length() - 24, 0) for v in values.tolist()]
        return np.array(
            [float(v >> bits << bits) for v, bits in zip(values.tolist(), spare, strict=True)]
        )

    v = words(1, 300, np.int64)
    low = v.astype(np.int32)
    expected = {
        "__int2float_rn(v)": low,
        "__int2float_rz(v)": np.sign(low) * down(abs(low.astype(object))),
        "__int2float_ru(v)": -down(-low.astype(object)),
        "__int2float_rd(v)": down(low),
        "__uint2float_rn(v)": low.view(np.uint32),
        "__uint2float_rd(v)": down(low.view(np.uint32)),
        "__ll2float_rn(v)": v,
        "__ll2float_ru(v)": -down(-v.astype(object)),
        "__ull2float_rz(v)": down(v.view(np.uint64)),
        "__int_as_float(v)": low.view(np.float32),
        "__uint_as_float(v >> 32)": (v >> 32).astype(np.int32).view(np.float32),
    }
    assert_rows(evaluate("numbers.to_floats", np.float32, v), expected)


def test_integer_vectors() -> None:
    a, b = integers(1, 100, 4), integers(2, 100, 4, low=1, high=20)
    b[::3, :3] = a[::3, :3] = 7
    b[::6, 3] = a[::6, 3] = 7
    same = (a == b).all(1)
    expected = {
        "a + b": a + b,
        "a - 3": a - 3,
        "2 * a * b": 2 * a * b,
        "a / b": a // b,
        "a % b": a % b,
        "(a & b) | (a ^ 5)": a & b | a ^ 5,
        "a << 2 >> 1": 2 * a,
        "-a": -a,
        "~a": ~a,
        "c += b": a + b,
        "c *= 2": 2 * (a + b),
        "++c": 2 * (a + b) + 1,
        "make_int4(a == a, a == b, a != b, size.x)": np.c_[[1] * 100, same, ~same, [64] * 100],
        "make_int4(bytes.x, bytes.y, bytes.z, bytes.w)": (a + 200) % 256,
    }
    assert_rows(evaluate("numbers.integer_vectors", (np.int32, 4), a, b), expected)


def test_float_vectors_and_complex_numbers() -> None:
    p, q = floats(1, 2, 200).view(np.complex64)
    expected = {
        "a * 0.5f + b": p / 2 + q,
        "1.0f - a / 4.0f": 1 + 1j - p / 4,
        "b -= a": q - p,
        "hipCaddf(p, q)": p + q,
        "hipCsubf(p, hipConjf(q))": p - q.conj(),
        "hipCmulf(p, q)": p * q,
        "hipCdivf(p, q)": p / q,
        "make_hipFloatComplex(hipCabsf(p), hipCrealf(p) * hipCimagf(q))": abs(p)
        + 1j * p.real * q.imag,
    }
    assert_rows(evaluate("numbers.float_pairs", np.complex64, p, q), expected, 1e-5)
