"""Draws what ``peers.py --save`` wrote: ``plot.py results.json picture.svg``."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from peers import OURS

COLOURS = ["#0b6bcb", "#b9bec6", "#6b7280", "#d4a72c"]


def main(results_file: str, picture: str) -> None:
    results = json.loads(Path(results_file).read_text(encoding="utf-8"))
    runtimes = list(next(iter(results.values())))
    best_peer = [min(t for who, t in row.items() if who != OURS) for row in results.values()]
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(9, 3.2), layout="constrained")
    places, width = np.arange(len(results)), 0.8 / len(runtimes)
    for index, runtime in enumerate(runtimes):
        speeds = np.divide(best_peer, [row[runtime] for row in results.values()])
        bars = axes.bar(
            places + index * width, speeds, width, label=runtime, color=COLOURS[index % 4]
        )
        if runtime == OURS:
            axes.bar_label(bars, fmt="%.1f", fontsize=8)
    axes.axhline(1, color="black", linewidth=0.6)
    axes.set_xticks(places + 0.4 - width / 2, list(results), rotation=35, ha="right")
    axes.set_ylabel("speed, with the better peer as 1")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=len(runtimes), loc="lower left", bbox_to_anchor=(0, 1))
    figure.savefig(picture, metadata={"Date": None} if picture.endswith(".svg") else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
