"""Runs the conformance suite in a child process, so that a crash or a hang is a result too.

This module is also the child's pytest plugin, which sends a line of JSON for each step.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import pytest

from rocclr_py.testing.results import Outcome, Result, Results

_SUITE = Path(__file__).with_name("conformance")
_LOG_LINES_SHOWN = 30
_PR_SET_PDEATHSIG = 1


def run(results: Results, arguments: Sequence[str], timeout: float) -> Iterator[tuple[int, int]]:
    """Fill in ``results``, yielding (finished, total) on the way."""
    reading, writing = os.pipe()
    # The user's own pytest settings and conftest files have no say here.
    command = [sys.executable, "-P", "-m", "pytest", "-c", os.devnull, "-p", "no:cacheprovider"]
    command += ["-p", __name__, f"--rootdir={_SUITE}", f"--confcutdir={_SUITE}", str(_SUITE)]
    command += [f"--rocclr-backend={results.backend}", f"--rocclr-report-fd={writing}", *arguments]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with open(writing, "wb"):
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[writing]
            )
        running: set[str] = set()
        tests: dict[str, Result] = {}
        total, ending = 0, ""
        try:
            for message in _messages(reading, timeout):
                total = message.pop("total", total)
                if "started" in message:
                    running.add(message["started"])
                elif "finished" in message:
                    running.discard(message["finished"])
                elif message:
                    earlier = tests.get(message["name"])
                    if earlier is None or earlier.outcome != "failed":
                        tests[message["name"]] = Result(**message)
                if total:
                    yield len(tests), total
            status = child.wait(timeout)
            if status < 0:
                ending = f"the process died of {signal.Signals(-status).name}"
            elif status > 1 or running or (status and not _any_failed(tests)):
                ending = f"pytest ended with status {status}"
        except (queue.Empty, subprocess.TimeoutExpired):
            ending = f"nothing finished for {timeout:g} s"
        finally:
            child.kill()
            child.wait()
        tests |= {name: Result(name, "failed", ending) for name in running}
        results.tests = list(tests.values())
        if ending:
            log.seek(0)
            tail = "".join(log.readlines()[-_LOG_LINES_SHOWN:]).rstrip()
            results.problem = f"The run stopped early: {ending}.\n{tail}"


def _any_failed(tests: dict[str, Result]) -> bool:
    return any(test.outcome == "failed" for test in tests.values())


def _messages(descriptor: int, timeout: float) -> Iterator[dict[str, Any]]:
    lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def read() -> None:
        with open(descriptor, encoding="utf-8") as pipe:
            for line in pipe:
                lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    while (line := lines.get(timeout=timeout)) is not None:
        with contextlib.suppress(json.JSONDecodeError):
            yield json.loads(line)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--rocclr-report-fd", type=int, help="Where `rocclr conformance` listens.")


def pytest_configure(config: pytest.Config) -> None:
    # A process that hangs in a backend must not outlive the one that gave up on it.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # xdist's workers report to their controller, which has the pipe.
    if not hasattr(config, "workerinput"):
        descriptor = config.getoption("rocclr_report_fd")
        os.set_inheritable(descriptor, False)
        config.pluginmanager.register(_Reporter(os.fdopen(descriptor, "w", encoding="utf-8")))


class _Reporter:
    def __init__(self, pipe: IO[str]) -> None:
        self._pipe = pipe

    def _send(self, **message: object) -> None:
        print(json.dumps(message), file=self._pipe, flush=True)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._send(total=len(session.items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._send(total=len(ids))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._send(started=nodeid)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._send(finished=nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._report(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self._report(report)
        # xdist's report of a crashed worker is all that its test gets.
        if report.when not in ("setup", "call", "teardown"):
            self._send(finished=report.nodeid)

    def _report(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        outcome: Outcome = "passed" if report.passed else "failed"
        reason = ""
        if report.skipped:
            outcome = "unsupported"
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
            reason = getattr(report, "wasxfail", why).removeprefix("Skipped: ")
            reason = reason.removeprefix("unsupported: ")
        elif report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            message = crash.message if crash else report.longreprtext
            reason = " ".join(message.split())[:200]
        self._send(name=report.nodeid, outcome=outcome, reason=reason)

    def pytest_unconfigure(self) -> None:
        self._pipe.close()
