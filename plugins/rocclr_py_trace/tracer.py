"""Turns what a runtime reports into trace events: a process per device, a track per stream."""

from __future__ import annotations

import bisect
import time
from array import array
from collections import defaultdict, deque

from rocclr_py.backend import Activity, Dependency, Launch, LoadedBinary, Observer
from rocclr_py_trace.file import TraceFile


class _Track:
    """A stream's slices so far, in nanoseconds. An arrow may start at any of them."""

    def __init__(self) -> None:
        self.pid = 0
        self.sequences = array("q")
        self.starts = array("q")
        self.end = 0
        #: Each arrow lies with a stream that has yet to report one of its two ends, in order.
        self.arriving: deque[Dependency] = deque()
        self.leaving: list[Dependency] = []

    def has_reached(self, sequence: int) -> bool:
        return bool(self.sequences) and self.sequences[-1] >= sequence


class Tracer(Observer):
    """Traces one runtime."""

    def __init__(self, file: TraceFile) -> None:
        self._file = file
        self._pids: dict[int, int] = {}
        self._tracks: defaultdict[int, _Track] = defaultdict(_Track)

    def binary_loaded(self, binary: LoadedBinary) -> None:
        self._file.add(
            ph="i",
            s="p",
            cat="binary",
            name=f"load {binary.name}",
            pid=self._pid(binary.device),
            tid=0,
            ts=self._nanoseconds(time.perf_counter()) / 1000,
            args={"binary_hash": f"{binary.digest:016x}", "kernels": binary.kernels},
        )

    def activity_finished(self, activity: Activity) -> None:
        track = self._tracks[activity.stream]
        if not track.pid:
            track.pid = self._pid(activity.device)
            name = "null stream" if activity.is_null_stream else f"stream {activity.stream}"
            self._file.add(
                ph="M", name="thread_name", pid=track.pid, tid=activity.stream, args={"name": name}
            )
        # Perfetto drops a slice that overlaps the one before it, even by rounding.
        start = max(self._nanoseconds(activity.start), track.end + 1)
        track.end = max(self._nanoseconds(activity.end), start + 2)
        track.sequences.append(activity.sequence)
        track.starts.append(start)
        self._file.add(
            ph="X",
            cat=activity.kind,
            name=activity.name,
            pid=track.pid,
            tid=activity.stream,
            ts=start / 1000,
            dur=(track.end - start) / 1000,
            args=_details(activity),
        )
        while track.arriving and track.has_reached(track.arriving[0].sequence):
            self.dependency_added(track.arriving.popleft())
        while track.leaving and track.has_reached(track.leaving[0].source_sequence):
            self._draw(track.leaving.pop(0))

    def dependency_added(self, dependency: Dependency) -> None:
        waiter, source = self._tracks[dependency.stream], self._tracks[dependency.source_stream]
        if not waiter.has_reached(dependency.sequence):
            waiter.arriving.append(dependency)
        elif not source.has_reached(dependency.source_sequence):
            bisect.insort(source.leaving, dependency, key=lambda each: each.source_sequence)
        else:
            self._draw(dependency)

    def close(self) -> None:
        for track in self._tracks.values():
            for dependency in track.leaving:
                self._draw(dependency)

    def _draw(self, dependency: Dependency) -> None:
        waiter, source = self._tracks[dependency.stream], self._tracks[dependency.source_stream]
        before = bisect.bisect_right(source.sequences, dependency.source_sequence) - 1
        after = bisect.bisect_left(waiter.sequences, dependency.sequence)
        if before < 0:
            return
        name = "null stream order" if dependency.implicit else "wait"
        arrow = {"cat": "wait", "name": name, "id": next(self._file.ids)}
        # Each end attaches to the slice that its time falls in.
        tail, head = (source.starts[before] + 1) / 1000, (waiter.starts[after] + 1) / 1000
        self._file.add(ph="s", pid=source.pid, tid=dependency.source_stream, ts=tail, **arrow)
        self._file.add(ph="f", bp="e", pid=waiter.pid, tid=dependency.stream, ts=head, **arrow)

    def _pid(self, device: int) -> int:
        if device not in self._pids:
            pid = self._pids[device] = next(self._file.ids)
            self._file.add(ph="M", name="process_name", pid=pid, args={"name": f"device {device}"})
        return self._pids[device]

    def _nanoseconds(self, seconds: float) -> int:
        return round((seconds - self._file.origin) * 1e9)


def _details(activity: Activity) -> dict[str, object]:
    details: dict[str, object] = {"device": activity.device, "stream": activity.stream}
    if activity.digest is not None:
        details["binary_hash"] = f"{activity.digest:016x}"
    if activity.size:
        details["bytes"] = activity.size
    if isinstance(launch := activity.command, Launch):
        details |= {"grid": launch.grid, "block": launch.block, "shared_bytes": launch.shared_bytes}
    return details
