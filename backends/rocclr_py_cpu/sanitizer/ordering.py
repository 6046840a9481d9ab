"""Which operations of different streams the program has put in order.

Operations are numbered as they are submitted. A clock maps a stream to the last of its operations
that is known to be over. Only streams whose work the host has not yet seen finish are tracked, so
clocks stay small however many streams come and go.
"""

from __future__ import annotations

import itertools
import threading

Clock = dict[int, int]
#: The numbers after a stream's own stand for the branches of a graph that runs on it.
BRANCHES = 31


class Ordering:
    """Any thread may call it."""

    def __init__(self) -> None:
        self.streams = itertools.count(0, BRANCHES + 1)
        self._lock = threading.Lock()
        self._operations = itertools.count(1)
        #: The last operation of each stream that has work unseen by the host.
        self._latest: Clock = {}
        self._host: Clock = {}

    def submit(self, stream: int, clock: Clock) -> tuple[int, list[tuple[int, int]]]:
        """Number an operation. Also returns each stream that may overlap it, and from where on."""
        with self._lock:
            number = clock[stream] = next(self._operations)
            self._host.setdefault(stream, number - 1)
            self._latest[stream] = number
            known = ((each, max(clock.get(each, 0), self._host[each])) for each in self._latest)
            return number, [(each, last) for each, last in known if last < self._latest[each]]

    def snapshot(self, clock: Clock) -> Clock:
        """Drop from a stream's clock what the host has seen, and return a copy for a fence."""
        with self._lock:
            for stream in [each for each in clock if each not in self._latest]:
                del clock[stream]
            return dict(clock)

    def host_saw(self, clock: Clock) -> None:
        with self._lock:
            for stream, last in clock.items():
                if last >= self._latest.get(stream, last + 1):
                    del self._latest[stream], self._host[stream]
                elif stream in self._host:
                    self._host[stream] = max(self._host[stream], last)


def branch_stream(stream: int, branch: int) -> int:
    return stream + 1 + branch


def are_branches_of_one_graph(first: int, second: int) -> bool:
    return first // (BRANCHES + 1) == second // (BRANCHES + 1)


def advance(clock: Clock, to: Clock) -> None:
    for stream, last in to.items():
        clock[stream] = max(clock.get(stream, 0), last)
