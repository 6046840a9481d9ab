import json
import threading

import numpy as np
import pytest

import rocclr_py as rc


def read(path, phase):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == phase]


def contains(piece, event):
    same_track = (piece["pid"], piece["tid"]) == (event["pid"], event["tid"])
    return same_track and piece["ts"] <= event["ts"] <= piece["ts"] + piece["dur"]


def test_streams_get_tracks_and_waits_get_arrows(folder, monkeypatch):
    path = folder / "new folder" / "trace.json"
    monkeypatch.setenv("ROCCLR_TRACE", str(path))
    with rc.Runtime("cpu") as runtime:
        idle = rc.Program("__global__ void idle() {}", name='a "quoted" é.hip').kernel("idle")
        first, second, meeting = rc.Stream(), rc.Stream(), threading.Barrier(2, timeout=60)
        array = rc.empty(10, np.int32)
        first.call(meeting.wait)
        second.call(meeting.wait)
        idle[2, 1, 0, first]()
        second.wait(first)
        array.copy_from(range(10), second)
        rc.synchronize()
    runtime.close()

    slices = read(path, "X")
    one, other = (piece for piece in slices if piece["cat"] == "host")
    assert one["tid"] != other["tid"]
    assert max(one["ts"], other["ts"]) < min(one["ts"] + one["dur"], other["ts"] + other["dur"])

    kernel, copy = (next(p for p in slices if p["cat"] == kind) for kind in ("kernel", "copy"))
    (load,) = read(path, "i")
    assert load["name"] == 'load a "quoted" é.hip'
    assert kernel["name"] == "idle" and kernel["args"]["grid"] == [2, 1, 1]
    assert kernel["args"]["binary_hash"] == load["args"]["binary_hash"]
    assert copy["args"]["bytes"] == 40

    (tail,), (head,) = read(path, "s"), read(path, "f")
    assert tail["id"] == head["id"] and contains(kernel, tail) and contains(copy, head)


def test_runtimes_share_the_file_which_is_always_whole(folder, monkeypatch):
    path = folder / "trace.json"
    path.write_text("an older trace " * 1000)
    monkeypatch.setenv("ROCCLR_TRACE", "trace.json")
    for count in (1, 2):
        with rc.Runtime("cpu"):
            rc.zeros(1)
            rc.synchronize()
            assert len({piece["pid"] for piece in read(path, "X")}) == count


def test_a_file_that_cannot_be_written_is_named(folder, monkeypatch):
    monkeypatch.setenv("ROCCLR_TRACE", str(folder))
    with pytest.raises(rc.ConfigError, match="cannot write the trace"):
        rc.Runtime("cpu")


@pytest.mark.parametrize("value", ["false", "0", "'Off'"])
def test_a_trace_that_is_switched_off_writes_no_file(folder, value):
    (folder / "rocclr.toml").write_text(f"trace = {value}")
    rc.Runtime("cpu").close()
    assert [path.name for path in folder.iterdir()] == ["rocclr.toml"]


def test_a_trace_that_is_merely_switched_on_asks_for_a_file(folder, monkeypatch):
    monkeypatch.setenv("ROCCLR_TRACE", "1")
    with pytest.raises(rc.ConfigError, match="file's name"):
        rc.Runtime("cpu")
