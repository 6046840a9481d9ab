"""Whole algorithms from graphics and image processing."""

import numpy as np
from numpy.testing import assert_array_equal

from .support import Array, assert_close, floats, integers, program, run


def trace(direction: Array, spheres: Array) -> float:
    origin, carried = np.zeros(3), 1.0
    direction = direction / np.linalg.norm(direction)
    for _ in range(3):
        offsets = origin - spheres[:, :3]
        b = offsets @ direction
        squares = b * b - (offsets**2).sum(1) + spheres[:, 3] ** 2
        t = -b - np.sqrt(abs(squares))
        t[(squares < 0) | (t < 1e-3)] = np.inf
        if np.isinf(t.min()):
            break
        sphere = spheres[t.argmin()]
        origin = origin + t.min() * direction
        normal = (origin - sphere[:3]) / sphere[3]
        direction, carried = direction - 2 * (direction @ normal) * normal, carried * sphere[4]
    return float(carried * (1 + direction[1]) / 2)


def test_ray_tracer() -> None:
    spheres = np.array(
        [[-1, 0, 5, 0.9, 0.8], [1.1, 0.2, 5, 1, 0.6], [0, -3, 6, 2, 0.5], [0, 1.7, 6, 0.7, 0.9]]
    )
    program("graphics").symbol("scene", np.float32).copy_from(spheres.astype(np.float32).ravel())
    image = np.zeros((32, 32), np.float32)
    run("graphics.trace_rays", (4, 4), (8, 8), 32, image)
    expected = [trace(np.array([x - 16, y - 16, 32]), spheres) for y, x in np.ndindex(32, 32)]
    assert_close(image.ravel(), expected, 1e-2)


def test_rasteriser() -> None:
    corners, depths = integers(1, 30, 3, 2, low=-10, high=50), integers(2, 30)
    buffer = np.full((40, 40), 2**30, np.int32)
    expected, (y, x) = buffer.copy(), np.indices(buffer.shape)
    for triangle, (a, b, c) in enumerate(corners):
        edges = [
            (q - p)[0] * (y - p[1]) - (q - p)[1] * (x - p[0]) for p, q in ((a, b), (b, c), (c, a))
        ]
        inside = np.min(edges, 0) >= 0
        expected[inside] = expected[inside].clip(max=depths[triangle] * 256 + triangle)
    run("graphics.rasterise", 30, (8, 4), 40, corners, depths, buffer)
    assert_array_equal(buffer, expected)


def test_bilinear_resize() -> None:
    def weights(old: int, new: int) -> Array:
        places = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
        return np.clip(1 - abs(places[:, None] - np.arange(old)), 0, 1)

    image, out = integers(1, 13, 17, 4, high=256).astype(np.uint8), np.zeros((20, 30, 4), np.uint8)
    sizes = np.array([(17, 13), (30, 20)], "i4,i4")
    run("graphics.resize_bilinear", (2, 2), (16, 16), sizes[0], sizes[1], image, out)
    expected = np.einsum("yi,xj,ijc->yxc", weights(13, 20), weights(17, 30), image)
    expected[..., 3] = 255
    assert abs(out - expected).max() <= 0.501


def test_median_filter() -> None:
    image = integers(1, 19, 35, high=256).astype(np.uint8)
    out = np.zeros_like(image)
    run("graphics.median_filter", (2, 5), (32, 4), 35, 19, image, out)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    assert_array_equal(out, np.median(windows, (2, 3)))


def test_volume_rendering() -> None:
    density, image = floats(1, 16, 9, 10), np.zeros((9, 10), np.float32)
    run("graphics.render_volume", 1, (10, 9), 16, density, image)
    passed = np.exp(-density.clip(0).astype(float))
    clear = passed.cumprod(0) / passed
    light = (clear >= 0.05) * clear * (1 - passed) * np.arange(16)[:, None, None]
    assert_close(image, light.sum(0), 1e-4)


def test_morton_codes() -> None:
    points, codes = floats(1, 100, 3, low=-0.1, high=1.1), np.zeros(100, np.uint32)
    run("graphics.morton_codes", 1, 100, points, codes)
    cells = (points * 1024).clip(0, 1023).astype(int)
    bits = [(cells[:, axis] >> bit & 1) << 3 * bit + 2 - axis for axis, bit in np.ndindex(3, 10)]
    assert_array_equal(codes, sum(bits))
