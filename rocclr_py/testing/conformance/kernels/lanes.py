"""Oracles for what the threads of a group of ``size`` learn about each other."""

import numpy as np

from .support import Array


def per_group(operation: np.ufunc, values: Array, size: int) -> Array:
    """The reduction of each group, for each of its threads."""
    return np.repeat(operation.reduce(values.reshape(-1, size), 1), size)


def ballot(predicate: Array, size: int) -> Array:
    ranks = np.arange(len(predicate), dtype=np.uint64) % np.uint64(size)
    return per_group(np.bitwise_or, (predicate != 0).astype(np.uint64) << ranks, size)


def same_as_mask(values: Array, size: int) -> Array:
    """The ranks in each thread's group that hold its value."""
    return np.array([ballot(values == value, size)[t] for t, value in enumerate(values)])
