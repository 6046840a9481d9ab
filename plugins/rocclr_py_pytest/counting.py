"""Starts the coverage file and the tuning report afresh, and shows them when the tests end."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

import pytest

from rocclr_py.backend import find_backend
from rocclr_py.backend.host import RUN_STARTED_VARIABLE
from rocclr_py_pytest.setups import Setup


class Counting:
    """A plugin for a session with --rocclr-coverage or --rocclr-analyze."""

    def __init__(self, config: pytest.Config, setups: Sequence[Setup]) -> None:
        given = {key: value for setup in setups for key, value in setup.options}
        keys = given.keys() & {"coverage", "analyze", "analyze_output"}
        options = find_backend("cpu", **{key: given[key] for key in keys}).options
        self._coverage = Path(options["coverage"]) if "coverage" in keys else None
        stem = os.path.abspath(options["analyze_output"] or "rocclr-tuning")
        self._report = Path(re.sub(r"(?i)(\.(json|html|txt))?$", ".txt", stem, count=1))
        self._started = time.time()
        if hasattr(config, "workerinput"):
            return
        # The variables reach xdist's workers, tests without our fixture, and child processes.
        environment = pytest.MonkeyPatch()
        config.add_cleanup(environment.undo)
        if self._coverage:
            _remove_earlier(self._coverage)
            environment.setenv("ROCCLR_CPU_COVERAGE", str(self._coverage))
        if "analyze" in keys:
            environment.setenv("ROCCLR_CPU_ANALYZE", "1")
            environment.setenv("ROCCLR_CPU_ANALYZE_OUTPUT", stem)
            environment.setenv(RUN_STARTED_VARIABLE, str(self._started))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        write = terminalreporter.write_line
        if self._report.exists() and self._report.stat().st_mtime >= self._started:
            terminalreporter.section("kernel tuning")
            write(self._report.read_text("utf-8"))
        if self._coverage:
            terminalreporter.section("kernel coverage")
            text = self._coverage.read_text("utf-8", "replace") if self._coverage.exists() else ""
            files = re.findall(r"(?ms)^SF:(.*?)\n.*?^LF:(\d+)\nLH:(\d+)", text)
            for path, found, hit in sorted(files):
                name = path.removeprefix(f"{terminalreporter.startpath}/")
                write(f"{100 * int(hit) // int(found):3}% {hit:>5} of {found:>5} lines  {name}")
            write(f"LCOV is in {self._coverage}" if files else "No kernel was built for the CPU.")


def _remove_earlier(path: Path) -> None:
    """Delete a coverage file of ours. Anything else may be a test that was taken for its name."""
    if not path.exists():
        return
    text = path.read_bytes() if path.is_file() else b"a folder"
    *records, rest = text.split(b"end_of_record")
    if rest.strip() or not all(b"VER:rocclr-" in record for record in records):
        raise pytest.UsageError(
            f"--rocclr-coverage would replace {path}, which is not its own; name another file"
        )
    path.unlink()
