"""Runs a random kernel through the public API, and compares it with the oracle."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

import rocclr_py as rc
from rocclr_py.testing.random_kernels import tree as t
from rocclr_py.testing.random_kernels.oracle import expected
from rocclr_py.testing.random_kernels.printer import source


def difference(kernel: t.Kernel, backend: str, options: Mapping[str, Any]) -> str | None:
    """How a backend's result differs from the right one; None if it does not."""
    wanted = expected(kernel)
    # A runtime of its own keeps one kernel's fault from failing the next.
    with contextlib.closing(rc.Runtime(backend, **options)) as runtime, runtime:
        try:
            got = _launch(kernel)
        except Exception as error:  # A crash inside the compiler is a finding like any other.
            return f"{type(error).__name__}: {error}"
    for name, values in wanted.items():
        if (wrong := np.flatnonzero(got[name] != values)).size:
            first = wrong[0]
            return (
                f"wrong result: {name}[{first}] is {got[name][first]}, not {values[first]} "
                f"({wrong.size} of {values.size} differ)"
            )
    return None


def _launch(kernel: t.Kernel) -> dict[str, np.ndarray[Any, Any]]:
    function = rc.Program(source(kernel), options=["-w"]).kernel("k")
    buffers = {array.name: rc.to_device(kernel.initial_values(array)) for array in kernel.buffers}
    dynamic = sum(a.length * a.type.itemsize for a in kernel.arrays if a.space == "dynamic")
    function[kernel.grid, kernel.block, dynamic](*buffers.values(), kernel.salt, 1)
    rc.synchronize()
    return {name: buffer.numpy() for name, buffer in buffers.items()}
