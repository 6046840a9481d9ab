import numpy as np

INDEX = "int i = blockIdx.x * blockDim.x + t;"


def test_a_call_that_blocks_repeat_is_remembered_whichever_lanes_made_it(run, kernel, c_of):
    body = "float angle = x[t]; __syncthreads(); if (t < blockIdx.x) o[i] = sinf(angle);"
    source = kernel("float* x, float* o", INDEX + body)
    assert "remembered" in c_of(source)
    x = np.linspace(0, 3, 64, dtype=np.float32)
    _, got = run(source, 80, 64, x, np.zeros((80, 64), np.float32))
    np.testing.assert_allclose(got, np.tri(80, 64, -1) * np.sin(x), rtol=1e-6)


def test_a_call_that_threads_share_follows_each_bit_of_its_arguments(run, kernel, c_of):
    source = kernel("float* x, float* o", INDEX + "o[i] = atan2f(x[blockIdx.x], -1.0f);")
    assert "remembered" in c_of(source)
    x = np.resize(np.array([0.0, 0.0, -0.0, np.nan, np.nan, 2, 0], np.float32), 200)
    _, got = run(source, 200, 64, x, np.zeros((200, 64), np.float32))
    np.testing.assert_allclose(got, np.tile(np.arctan2(x, -1)[:, None], 64), rtol=1e-6)


def test_a_call_on_each_threads_own_data_is_not(kernel, c_of):
    assert "remembered" not in c_of(kernel("float* x", INDEX + "x[i] = expf(x[i]);"))
