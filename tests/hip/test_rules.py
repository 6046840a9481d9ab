"""docs/behaviours.md and the tests name the same rules."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ROW = re.compile(r"^\| ([A-Z]+)-(\d+)(?: to (\d+))? \|", re.MULTILINE)
RULES = {
    f"{family}-{number}"
    for family, first, last in ROW.findall((ROOT / "docs/behaviours.md").read_text("utf-8"))
    for number in range(int(first), int(last or first) + 1)
}
FAMILIES = "|".join({rule.partition("-")[0] for rule in RULES})


def claims(source):
    """The rules in test functions' names, as ``cap_7``. A comment or docstring claims nothing."""
    return {
        f"{family}-{number}"
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
        for family, number in re.findall(rf"_({FAMILIES})_(\d+)(?=_|$)", node.name.upper())
    }


@pytest.fixture(scope="module")
def claimed():
    folders = ROOT / "tests", ROOT / "rocclr_py/testing/conformance"
    paths = {path for folder in folders for path in folder.rglob("test_*.py")} - {Path(__file__)}
    return set().union(*(claims(path.read_text("utf-8")) for path in paths))


def test_only_the_names_of_tests_claim_rules():
    source = "# CB-1\ndef helper(): 'CB-2'\ndef test_cap_1_cap_17_x():\n    'MEM-5'  # MEM-6"
    assert claims(source) == {"CAP-1", "CAP-17"}


def test_every_stated_rule_is_claimed(claimed):
    assert len(RULES) > 150
    assert RULES - claimed == set()


def test_every_claimed_rule_is_stated(claimed):
    assert claimed - RULES == set()
