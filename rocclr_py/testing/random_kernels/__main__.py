"""The command that runs any number of random kernels."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

import click

import rocclr_py as rc
from rocclr_py.testing.random_kernels import tree as t
from rocclr_py.testing.random_kernels.generator import generate
from rocclr_py.testing.random_kernels.printer import source
from rocclr_py.testing.random_kernels.runner import difference
from rocclr_py.testing.random_kernels.shrink import shrink

_DIALECTS = ("scalar", "vector")


@click.command()
@click.option("--seed", default=0, type=click.IntRange(0), help="The first kernel's seed.")
@click.option("--count", default=100, type=click.IntRange(1), help="How many kernels to run.")
@click.option("--backend", default="cpu", help="On cpu, both dialects and warp sizes run.")
@click.option("--option", "pairs", multiple=True, metavar="KEY=VALUE", help="For the backend.")
@click.option("--lockstep/--no-lockstep", default=True, help="Warp operations under divergence.")
@click.option("--shrink", "seconds", default=120.0, help="Seconds to shrink each failure for.")
@click.option("--show", is_flag=True, help="Print the kernels, and run nothing.")
def main(
    seed: int,
    count: int,
    backend: str,
    pairs: tuple[str, ...],
    lockstep: bool,
    seconds: float,
    show: bool,
) -> None:
    """Run random kernels, and compare each with an independent oracle."""
    options: dict[str, Any] = dict(pair.partition("=")[::2] for pair in pairs)
    failed = []
    with tempfile.TemporaryDirectory(prefix="rocclr-random-") as folder:
        # These kernels run once, and would only fill the user's cache.
        os.environ.setdefault("ROCCLR_CACHE_DIR", folder)
        try:
            with contextlib.closing(rc.Runtime(backend, **options)) as runtime:
                warp_size = runtime.devices[0].warp_size
        except rc.HipError as error:
            raise click.ClickException(str(error)) from None
        both_sizes = backend == "cpu" and "warp_size" not in options
        for number in range(seed, seed + count):
            kernel = generate(number, None if both_sizes else warp_size, lockstep)
            if show:
                click.echo(source(kernel))
                continue
            # First, so that a kernel that hangs has been named.
            click.echo(f"seed {number}", err=True)
            variants = [options]
            if backend == "cpu":
                variants = [
                    {"dialect": dialect, "warp_size": kernel.warp_size} | options
                    for dialect in ([options.get("dialect")] if "dialect" in options else _DIALECTS)
                ]
            if not all(_passes(kernel, backend, variant, seconds) for variant in variants):
                failed.append(number)
    if not show:
        click.echo(f"{count - len(failed)} of {count} kernels agree with the oracle")
    if failed:
        click.echo(f"failing seeds: {' '.join(map(str, failed))}")
        sys.exit(1)


def _passes(kernel: t.Kernel, backend: str, options: Mapping[str, Any], seconds: float) -> bool:
    problem = difference(kernel, backend, options)
    if problem is None:
        return True

    def fails_alike(candidate: t.Kernel) -> bool:
        found = difference(candidate, backend, options) or ""
        return found.partition(":")[0] == problem.partition(":")[0]

    small = shrink(kernel, fails_alike, seconds)
    click.echo(f"FAILED with {dict(options)}: {difference(small, backend, options) or problem}")
    click.echo(source(small))
    return False


if __name__ == "__main__":
    main()
