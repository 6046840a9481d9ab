import functools
import html.parser
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.backend.host import RUN_STARTED_VARIABLE

PATTERNS = Path(__file__).with_name("patterns.hip").read_text()
NAME = "<b>&\x1b[2J.hip"
#: Each needs one build.
SETUPS = {
    "gcn": {},
    "cdna4": {"analyze_rules": " CDNA4"},
    "nvidia": {"analyze_rules": "nvidia", "warp_size": 32},
}


def run(stem, launches=1, locks=0, **options):
    with rc.Runtime("cpu", analyze=True, analyze_output=stem, **options) as runtime:
        kernel = rc.Program(PATTERNS, name=NAME).kernel("patterns")
        for _ in range(launches):
            a, b = (rc.to_device(np.zeros(4096, np.float32)) for _ in range(2))
            counts = rc.to_device(np.zeros(1024, np.int32))
            kernel[1, 128](a, b, counts, 1, locks)
            assert counts.numpy()[1000] == 256 * locks
    runtime.close()


@functools.cache
def report(setup):
    with tempfile.TemporaryDirectory() as folder:
        run(f"{folder}/report", **SETUPS[setup])
        return {path.suffix: path.read_text() for path in Path(folder).iterdir()}


def line(setup, name):
    (kernel,) = json.loads(report(setup)[".json"])["kernels"]
    (found,) = (each for each in kernel["lines"] if each["source"].endswith(f"// {name}"))
    return found


@pytest.mark.parametrize(
    ("setup", "name", "counts", "told"),
    [
        ("gcn", "contiguous", {"load_sectors": 8, "store_sectors": 8, "load_requests": 2}, []),
        ("gcn", "strided", {"load_sectors": 128, "load_bytes_used": 512}, ["loads"]),
        ("gcn", "shifted", {"load_sectors": 10, "load_scattered_sectors": 0}, ["loads"]),
        ("gcn", "broadcast", {"load_sectors": 2, "load_bytes_used": 8}, []),
        ("gcn", "float4", {"load_requests": 2, "load_sectors": 32, "store_sectors": 32}, []),
        ("gcn", "triple", {"load_requests": 2, "load_sectors": 24}, []),
        ("nvidia", "triple", {"load_requests": 12, "load_sectors": 144}, ["loads", "stores"]),
        ("nvidia", "three of four", {"load_requests": 4, "load_sectors": 64}, ["loads"]),
        ("nvidia", "shifted", {"load_sectors": 20}, ["loads"]),
        ("cdna4", "contiguous", {"load_sectors": 4}, []),
        ("gcn", "one bank", {"shared_passes": 128, "bank_conflicts": 124}, ["banks"]),
        ("cdna4", "one bank", {"shared_passes": 64, "bank_conflicts": 62}, ["banks"]),
        ("gcn", "padded", {"shared_passes": 4, "bank_conflicts": 0}, []),
        ("gcn", "same word", {"shared_passes": 4, "bank_conflicts": 0}, []),
        ("gcn", "every other float4", {"shared_requests": 2, "bank_conflicts": 16}, ["banks"]),
        ("gcn", "meets lanes 0 to 3", {"shared_passes": 20, "bank_conflicts": 4}, ["banks"]),
        ("nvidia", "meets lanes 0 to 3", {"shared_passes": 16, "bank_conflicts": 0}, []),
        ("gcn", "generic", {"shared_requests": 2, "load_bytes_used": 256}, []),
        ("gcn", "alternating", {"store_requests": 4, "store_sectors": 8}, []),
        ("gcn", "hoisted", {"load_requests": 2, "store_requests": 6}, ["loads"]),
        ("gcn", "after the loop", {"store_requests": 2, "store_sectors": 8}, []),
        ("gcn", "two counters", {"atomics": 128, "contended_atomics": 124}, ["atomics"]),
        ("gcn", "own counter", {"atomics": 128, "contended_atomics": 0}, []),
        (
            "gcn",
            "recursive",
            {"store_requests": 6, "store_bytes_used": 1024},
            ["stores", "divergence"],
        ),
    ],
)
def test_a_pattern_has_the_counts_of_its_rules(setup, name, counts, told):
    found = line(setup, name)
    assert {key: found["counts"].get(key, 0) for key in counts} == counts
    assert {each["kind"] for each in found["findings"]} == set(told)


def test_active_lanes_are_those_of_warps_that_run_the_line():
    expected = {"quarter": 0.25, "whole warps": 1, "alternating": 0.5, "after the loop": 1}
    shares = {name: line("gcn", name)["active_lanes"] for name in expected}
    assert shares == expected


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_and_the_users_text_stays_text():
    page = Page(report("gcn")[".html"])
    assert '<script>alert("t")</script>' in page.text
    assert NAME in page.text
    assert "counts, not times" in page.text
    assert not {tag for tag, _ in page.tags} & {"script", "link", "img"}
    anchors = {f"#{each['id']}" for _, each in page.tags if "id" in each}
    assert {each["href"] for _, each in page.tags if "href" in each} <= anchors
    assert any(each.get("style") == "--heat:1.00" for _, each in page.tags)
    assert "\x1b" not in report("gcn")[".txt"]


def test_runtimes_of_one_run_add_up_and_a_later_run_starts_afresh(folder, monkeypatch, capsys):
    def launches():
        return [each["launches"] for each in json.loads(Path("r.json").read_text())["kernels"]]

    run("r.html", launches=2, locks=1)
    run("r")
    assert launches() == [3]
    assert "counts, not times" in capsys.readouterr().err
    monkeypatch.setenv(RUN_STARTED_VARIABLE, "1e18")
    run("r")
    assert launches() == [1]


def test_it_never_replaces_another_file_and_refuses_the_sanitizer(folder):
    Path("package.json").write_text("{}")
    with pytest.raises(rc.ConfigError, match=r"package\.json is not a tuning report"):
        rc.Runtime("cpu", analyze=True, analyze_output="package")
    with pytest.raises(rc.ConfigError, match="exclude each other"):
        rc.Runtime("cpu", analyze=True, sanitize=True)
