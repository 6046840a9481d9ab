"""Whole algorithms from machine learning."""

import numpy as np
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .support import Array, assert_close, blocks_for, floats, integers, run, words


def softmax(scores: Array) -> Array:
    powers: Array = np.exp(scores - scores.max(-1, keepdims=True), dtype=np.float64)
    return np.divide(powers, powers.sum(-1, keepdims=True))


def test_layer_norm() -> None:
    x, gamma, beta = floats(1, 5, 300), floats(2, 300), floats(3, 300)
    out = np.zeros_like(x)
    run("machine_learning.layer_norm", 5, 128, 300, x, gamma, beta, out)
    centred = x - x.mean(1, keepdims=True)
    assert_close(out, centred / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gamma + beta)


def test_rms_norm_of_halves() -> None:
    x = floats(1, 7, 200).astype(np.float16)
    out = np.zeros_like(x)
    grid = blocks_for(7 * rc.device().warp_size, 128)
    run("machine_learning.rms_norm_half", grid, 128, 7, 100, x, out)
    assert_close(out, x / np.sqrt((x.astype(float) ** 2).mean(1, keepdims=True)), 2e-3)


def test_cross_entropy() -> None:
    logits, labels = floats(1, 6, 500, low=90, high=100), integers(2, 6, high=500)
    gradient, loss = np.zeros_like(logits), np.zeros(1, np.float32)
    run("machine_learning.cross_entropy", 6, 192, 500, logits, labels, gradient, loss)
    probabilities = softmax(logits)
    assert_close(gradient, probabilities - np.eye(500)[labels])
    assert_close(loss, -np.log(probabilities[np.arange(6), labels]).sum())


def test_causal_attention() -> None:
    q, k, v = (floats(seed, 2, 70, 8) for seed in range(3))
    out = np.zeros_like(q)
    run("machine_learning.attention<8, 16>", (3, 2), 32, 70, q, k, v, out)
    scores = np.where(np.tri(70), q @ k.transpose(0, 2, 1) / np.sqrt(8), -np.inf)
    assert_close(out, softmax(scores) @ v)


def test_register_tiled_gemm() -> None:
    a, b, c = floats(1, 64, 32), floats(2, 32, 96), np.zeros((64, 96), np.float32)
    run("machine_learning.register_tiled_gemm", (3, 2), (8, 8), 96, 32, a, b, c)
    assert_close(c, a.astype(float) @ b)


def test_convolution_with_pooling() -> None:
    image, filters = floats(1, 3, 22, 22), floats(2, 4, 3, 3, 3)
    out = np.zeros((4, 11, 11), np.float32)
    run("machine_learning.conv_relu_pool", (2, 2, 4), (8, 8), 3, 22, image, filters, out)
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    convolved = np.einsum("cyxij,fcij->fyx", windows, filters)
    assert_close(out, convolved.clip(0).reshape(4, 11, 2, 11, 2).max((2, 4)))


def test_quantised_gemv() -> None:
    packed, scales = words(1, 6 * 80), floats(2, 6, 20).astype(np.float16)
    x, y = floats(3, 640), np.zeros(6, np.float32)
    run("machine_learning.quantised_gemv", 3, (rc.device().warp_size, 2), 80, packed, scales, x, y)
    weights = (packed[:, None] >> np.arange(0, 32, 4) & 15).reshape(6, 640) - 8.0
    assert_close(y, weights * scales.repeat(32, 1) @ x, 1e-4)


def test_rotary_embedding_with_gelu() -> None:
    x = floats(1, 9, 24, 2)
    angles = np.arange(9)[:, None] * 10000.0 ** (-np.arange(24) / 24)
    turned = ((x[..., 0] + 1j * x[..., 1]) * np.exp(1j * angles)).view(float).reshape(x.shape)
    run("machine_learning.rotary_gelu", 9, 24, 48, x)
    assert_close(x, turned / 2 * (1 + np.tanh(0.7978845608 * (turned + 0.044715 * turned**3))))


def test_adam() -> None:
    layout = np.dtype("f4,f4,f4,f4,i4,?", align=True)
    settings = np.array((0.1, 0.9, 0.99, 1e-6, 3, True), layout)[()]
    gradient, m, v, weights = floats(1, 999), floats(2, 999), floats(3, 999, low=0), floats(4, 999)
    g = gradient + 0.01 * weights.astype(float)
    new_m, new_v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
    expected = weights - 0.1 * new_m / (1 - 0.9**3) / (np.sqrt(new_v / (1 - 0.99**3)) + 1e-6)
    run("machine_learning.adam", 2, 128, 999, settings, gradient, m, v, weights)
    assert_close(np.stack([m, v, weights]), [new_m, new_v, expected])


def test_kmeans_step() -> None:
    points, centres = floats(1, 700, 2), floats(2, 6, 2)
    labels, sums = np.zeros(700, np.int32), np.zeros((6, 3), np.float32)
    arguments = (700, 6, points, centres, labels, sums)
    run("machine_learning.kmeans_step", 3, 256, *arguments, shared_bytes=72)
    assert_array_equal(labels, np.linalg.norm(points[:, None] - centres, axis=2).argmin(1))
    assert_close(sums, np.eye(6)[labels].T @ np.c_[points, np.ones(700)], 1e-4)


def test_nearest_neighbours() -> None:
    wanted, points, found = integers(1, 90), integers(2, 200), np.zeros((90, 5), np.int32)
    run("machine_learning.nearest_neighbours", 2, 64, 90, 200, wanted, points, found)
    assert_array_equal(found, np.argsort(abs(points - wanted[:, None]), kind="stable")[:, :5])
