"""Formatting that several commands share."""

from collections.abc import Sequence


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
