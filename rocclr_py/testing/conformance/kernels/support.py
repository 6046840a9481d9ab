"""Loads the suite's kernels, and runs them on NumPy arrays."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

import rocclr_py as rc

Array = npt.NDArray[Any]
Shape = int | tuple[int, ...]

FOLDER = Path(__file__).parent / "hip"


def sources() -> list[Path]:
    """Every source of the suite. Each compiles alone, with no options."""
    return sorted(FOLDER.glob("*.hip"))


@functools.cache
def program(name: str) -> rc.Program:
    return rc.Program.from_file(FOLDER / f"{name}.hip")


def launch(kernel: Any, grid: Shape, block: Shape, *arguments: Any, shared_bytes: int = 0) -> None:
    """Launch and wait. NumPy arrays are copied to the device first, and back afterwards."""
    staged = [rc.to_device(a) if isinstance(a, np.ndarray) else a for a in arguments]
    kernel[grid, block, shared_bytes](*staged)
    rc.synchronize()
    for argument, copy in zip(arguments, staged, strict=True):
        if isinstance(argument, np.ndarray):
            argument[...] = copy.numpy()


def run(name: str, grid: Shape, block: Shape, *arguments: Any, shared_bytes: int = 0) -> None:
    """`launch` the kernel that ``file.kernel`` names."""
    file, kernel = name.split(".", 1)
    launch(program(file).kernel(kernel), grid, block, *arguments, shared_bytes=shared_bytes)


def blocks_for(count: int, block: int) -> int:
    return -(-count // block)


def expressions(name: str) -> list[str]:
    """What ``file.kernel`` passes to ``EMIT`` (see ``emit.h``), in the order of its rows."""
    file, kernel = name.partition("<")[0].split(".")
    text = (FOLDER / f"{file}.hip").read_text(encoding="utf-8")
    for header in re.findall(r'#include "(.*)"', text):
        text += (FOLDER / header).read_text(encoding="utf-8")
    body = text.split(f"void {kernel}(")[1].split("\n}\n")[0]
    return [" ".join(found.split()) for found in re.findall(r"EMIT\((.*?)\);", body, re.DOTALL)]


def evaluate(name: str, dtype: npt.DTypeLike, *inputs: Array, block: int = 64) -> dict[str, Array]:
    """Run a kernel of ``EMIT`` lines with one thread for each input. Results are by expression."""
    names, count = expressions(name), len(inputs[0])
    rows = np.zeros((len(names), count), dtype)
    run(name, blocks_for(count, block), block, count, rows, *inputs)
    return dict(zip(names, rows, strict=True))


def assert_rows(
    actual: Mapping[str, Array], expected: Mapping[str, Any], tolerance: float = 0
) -> None:
    """Compare every expression with its oracle, and report all that differ."""
    assert actual.keys() == expected.keys()
    failures = []
    for name, row in actual.items():
        wanted = np.broadcast_to(as_type(expected[name], row.dtype), row.shape)
        if row.dtype.kind in "fc":
            wrong = ~np.isclose(row, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
        else:
            wrong = row != wanted
        if wrong.any():
            at = np.argwhere(wrong)[0, 0]
            failures.append(f"{name}: {row[at]} and not {wanted[at]} at {at}, {wrong.sum()} in all")
    assert not failures, "\n".join(failures)


def as_type(values: Any, dtype: npt.DTypeLike) -> Array:
    """Convert as C does. Python integers of any size wrap around."""
    array = np.asarray(values)
    if array.dtype == object and np.dtype(dtype).kind in "iu":
        array = (array % 2**64).astype(np.uint64)
    with np.errstate(over="ignore"):
        return array.astype(dtype)


def floats(seed: int, *shape: int, low: float = -1, high: float = 1) -> Array:
    return np.random.default_rng(seed).uniform(low, high, shape).astype(np.float32)


def integers(seed: int, *shape: int, low: int = 0, high: int = 1000) -> Array:
    return np.random.default_rng(seed).integers(low, high, shape).astype(np.int32)


def words(seed: int, count: int, dtype: npt.DTypeLike = np.uint32) -> Array:
    """Random bits of every length, with the extreme values among them."""
    generator = np.random.default_rng(seed)
    width = 8 * np.dtype(dtype).itemsize
    edges = [0, 1, 2 ** (width - 1) - 1, 2 ** (width - 1), 2**width - 1]
    bits = generator.integers(0, 2**width, count, np.uint64)
    bits >>= generator.choice([0, *range(width)], count).astype(np.uint64) * (bits % 2)
    chosen = generator.random(count) < 0.3
    bits[chosen] = generator.choice(np.array(edges, np.uint64), chosen.sum())
    return bits.astype(dtype)


def assert_close(actual: Array, expected: Any, tolerance: float = 1e-5) -> None:
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
