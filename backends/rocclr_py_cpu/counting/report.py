"""Keeps the tuning report's files, to which all processes of one run add."""

from __future__ import annotations

import json
import multiprocessing
import os
import time
from collections import Counter
from pathlib import Path
from typing import Any

import attrs

from rocclr_py.backend import ConfigError
from rocclr_py.backend.host import RUN_STARTED_VARIABLE, MemoryRules, write_whole
from rocclr_py_cpu.counting.files import check_writable, locked
from rocclr_py_cpu.counting.findings import DISCLAIMER, Kernel, judge
from rocclr_py_cpu.counting.page import page
from rocclr_py_cpu.counting.text import describe
from rocclr_py_cpu.counting.tuning import Build, KernelCounts, Tuning

_TITLE = "rocclr tuning report"
_FORMAT = 1
_SUFFIXES = ("json", "html", "txt")


class ReportFiles:
    """The report as JSON, HTML and text. One from before this run is replaced."""

    def __init__(self, stem: Path) -> None:
        if stem.suffix[1:].lower() in _SUFFIXES:
            stem = stem.with_suffix("")
        self.paths = {suffix: Path(f"{stem}.{suffix}") for suffix in _SUFFIXES}
        for path in self.paths.values():
            check_writable("analyze_output", path)
            if path.exists() and path.stat().st_size and _TITLE.encode() not in _start_of(path):
                raise ConfigError(
                    f"cpu.analyze_output: {path} is not a tuning report; move it, or choose "
                    "another name"
                )
        self._run_started = _run_started()

    def add(self, added: Tuning) -> None:
        with locked(self.paths["json"]):
            total = self._of_this_run()
            for kernel in added.kernels.values():
                total.add(kernel)
            kernels = judge(total)
            texts = {
                "json": json.dumps(_to_json(kernels), indent=1),
                "html": page(_TITLE, kernels),
                "txt": describe(total, self.paths) + "\n",
            }
            for suffix, text in texts.items():
                write_whole(self.paths[suffix], text.encode(errors="replace"))

    def _of_this_run(self) -> Tuning:
        try:
            document = json.loads(self.paths["json"].read_bytes())
        except (FileNotFoundError, ValueError):
            return Tuning()
        is_current = document["format"] == _FORMAT and document["written"] >= self._run_started
        return _from_json(document) if is_current else Tuning()


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _run_started() -> float:
    """When the command began that this process is part of. Its children will get the same time."""
    if RUN_STARTED_VARIABLE not in os.environ:
        parent = multiprocessing.parent_process()
        status = Path(f"/proc/{parent.pid if parent else 'self'}/stat").read_bytes()
        # The 22nd field, in ticks since the machine started, follows a name that may hold spaces.
        ticks = int(status.rpartition(b")")[2].split()[19]) + 1
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
        os.environ[RUN_STARTED_VARIABLE] = str(time.time() - age)
    return float(os.environ[RUN_STARTED_VARIABLE])


def _to_json(kernels: list[Kernel]) -> dict[str, Any]:
    sources = list(dict.fromkeys(each for k in kernels for each in k.counts.build.sources))
    numbers = {source: number for number, source in enumerate(sources)}
    return {
        "title": _TITLE,
        "format": _FORMAT,
        "note": DISCLAIMER,
        "written": time.time(),
        "kernels": [
            {
                **attrs.asdict(kernel.counts.build),
                "sources": [numbers[each] for each in kernel.counts.build.sources],
                **{name: kernel.counts.sizes[name] for name in ("launches", "warps", "threads")},
                "complete": kernel.counts.is_complete,
                "notes": kernel.notes,
                **attrs.asdict(kernel.shares),
                "waste": kernel.waste,
                "counts": kernel.counts.totals,
                "lines": [
                    {
                        "file": line.place[0],
                        "line": line.place[1],
                        "source": line.source,
                        **attrs.asdict(line.shares),
                        "waste": line.waste,
                        "counts": line.counts,
                        "findings": list(map(attrs.asdict, line.findings)),
                    }
                    for line in kernel.lines
                ],
            }
            for kernel in kernels
        ],
        "sources": [{"file": file, "text": text} for file, text in sources],
    }


def _from_json(document: dict[str, Any]) -> Tuning:
    tuning, sources = Tuning(), [(each["file"], each["text"]) for each in document["sources"]]
    for each in document["kernels"]:
        build = Build(
            each["name"],
            each["symbol"],
            tuple(each["options"]),
            each["arch"],
            each["warp_size"],
            MemoryRules(**each["rules"]),
            tuple(sources[number] for number in each["sources"]),
        )
        sizes = Counter({name: each[name] for name in ("launches", "warps", "threads")})
        kernel = KernelCounts(build, sizes, is_complete=each["complete"])
        for line in each["lines"]:
            kernel.lines[line["file"], line["line"]].update(line["counts"])
        tuning.add(kernel)
    return tuning
