"""Output that several commands share."""

import itertools
import sys
from collections.abc import Iterator, Sequence

import click


def show_progress(label: str, steps: Iterator[tuple[int, int]]) -> None:
    """Run work that yields (finished, total). A terminal gets a bar, and a log ten lines."""
    first = next(steps, None)
    if first is None:
        return
    tenths = 0
    with click.progressbar(length=first[1], label=label, show_pos=True, file=sys.stderr) as bar:
        for finished, total in itertools.chain([first], steps):
            bar.update(finished - bar.pos)
            if not sys.stderr.isatty() and 10 * finished // total > tenths:
                tenths = 10 * finished // total
                click.echo(f"  {finished}/{total}", err=True)


def size(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.4g} {unit}"
        count /= 1024
    return f"{count:.4g} GiB"


def columns(rows: Sequence[Sequence[object]], indent: str = "") -> str:
    """Rows as lines of aligned cells. Columns that hold numbers are aligned on the right."""
    table = list(zip(*rows, strict=True))
    widths = [max(len(str(cell)) for cell in column) for column in table]
    sides = [">" if any(type(cell) is int for cell in column) else "<" for column in table]
    lines = (
        "  ".join(
            f"{cell!s:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)
        )
        for row in rows
    )
    return "\n".join(indent + line.rstrip() for line in lines)
