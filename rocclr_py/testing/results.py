"""The results of a conformance run, and the table that compares backends by them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

import attrs

from rocclr_py.backend import Capability

Outcome = Literal["passed", "unsupported", "failed"]
_FORMAT = 1


@attrs.frozen
class Result:
    """One test. Its name is pytest's, such as ``runtime/test_streams.py::test_order``."""

    name: str
    outcome: Outcome
    reason: str = ""

    @property
    def area(self) -> str:
        folder, slash, file = self.name.partition("::")[0].rpartition("/")
        return folder + slash + file.removeprefix("test_").removesuffix(".py")


@attrs.define
class Results:
    """One backend's run."""

    backend: str
    device: str
    capabilities: list[str]
    tests: list[Result] = attrs.field(factory=list)
    #: Why the run did not reach its end.
    problem: str = ""

    @property
    def succeeded(self) -> bool:
        outcomes = {test.outcome for test in self.tests}
        return not self.problem and "failed" not in outcomes and "passed" in outcomes

    def by_area(self) -> dict[str, Counter[str]]:
        areas: dict[str, Counter[str]] = {}
        for test in sorted(self.tests, key=lambda test: test.area):
            areas.setdefault(test.area, Counter())[test.outcome] += 1
        return areas

    def to_json(self) -> dict[str, Any]:
        return {"format": _FORMAT, **attrs.asdict(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Results:
        if data["format"] != _FORMAT:
            raise ValueError(f"unknown format {data['format']}")
        tests = [Result(**test) for test in data["tests"]]
        return cls(data["backend"], data["device"], data["capabilities"], tests, data["problem"])


def feature_table(runs: Sequence[Results]) -> str:
    """Markdown: a column for each run, and rows for areas, totals and declared capabilities."""
    areas = [run.by_area() for run in runs]
    rows = [
        ["", *(run.backend for run in runs)],
        ["---"] * (len(runs) + 1),
        ["device", *(run.device for run in runs)],
    ]
    for area in sorted(set().union(*areas)):
        rows.append([area, *(_cell(counts.get(area, Counter())) for counts in areas)])
    rows.append(["**all tests**", *(_cell(sum(counts.values(), Counter())) for counts in areas)])
    if any(run.problem for run in runs):
        rows.append(["run finished", *("no" if run.problem else "yes" for run in runs)])
    for capability in Capability:
        marks = ("yes" if capability in run.capabilities else "no" for run in runs)
        rows.append([f"`{capability}`", *marks])
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |" for row in rows
    )


def _cell(counts: Counter[str]) -> str:
    if not counts.total():
        return "not run"
    failed = f", **{counts['failed']} failed**" if counts["failed"] else ""
    return f"{counts['passed']}/{counts.total()}{failed}"
