import numpy as np
import pytest

import rocclr_py as rc


def test_the_fields_of_a_struct_move_as_whole_vectors(run, kernel, c_of):
    body = "if (t < n) { float3 p = x[t]; o[t] = make_float3(p.z, p.x + p.y, 7); }"
    source = kernel("int n, float3* x, float3* o", body)
    x = np.arange(64 * 3, dtype=np.float32).reshape(64, 3)
    _, got = run(source, 1, 64, 53, x, np.zeros_like(x))
    assert got.tolist() == [[c, a + b, 7] for a, b, c in x[:53]] + [[0, 0, 0]] * 11
    # Three parts, in the code for full vectors and in that for any mask.
    assert c_of(source).count("rc_part_to_load") == c_of(source).count("rc_part_of") == 6


@pytest.mark.parametrize("threads", [64, 59])
def test_the_last_record_may_end_at_its_last_field(run, kernel, before_a_guard_page, threads):
    source = kernel("int n, int* x, int* o", "if (t < n) o[t] = x[4 * t] + x[4 * t + 1];")
    x = before_a_guard_page(np.arange(4 * threads - 2, dtype=np.int32))
    (got,) = run(source, 1, 64, threads, x.ctypes.data, np.zeros(threads, np.int32))
    assert got.tolist() == list(range(1, 8 * threads, 8))


def test_a_field_is_not_read_early_past_a_store_that_may_reach_it(run, kernel):
    source = kernel("int* x, int* y", "y[2 * t + 1] = x[2 * t] + 1; x[2 * t] = 10 * x[2 * t + 1];")
    x = rc.zeros((64, 2), np.int32)
    (got, _) = run(source, 1, 64, x, x)
    assert got.tolist() == [[10, 1]] * 64


@pytest.mark.parametrize("words", [4, 8])
@pytest.mark.parametrize("threads", [64, 41])
def test_whole_records_of_words_are_transposed(run, kernel, c_of, words, threads):
    body = f"""struct S {{ float v[{words}]; }};
        if (t >= n) return;
        S in = ((S*)x)[t];
        for (int j = {words}; j--;) ((S*)o)[t].v[j] = in.v[(j + 1) % {words}] * (j + 2);"""
    source = kernel("int n, float* x, float* o", body)
    x = np.arange(64 * words, dtype=np.float32).reshape(64, words)
    _, got = run(source, 1, 64, threads, x, np.zeros_like(x))
    want = np.roll(x, -1, 1) * np.arange(2, words + 2) * (np.arange(64) < threads)[:, None]
    np.testing.assert_array_equal(got, want)
    assert "RC_UNPACK" in c_of(source)
    assert "RC_PACK" in c_of(source)
