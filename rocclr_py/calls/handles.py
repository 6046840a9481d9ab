"""Handles, and the table of the core's objects behind them.

A handle is a number that is never used twice, so a stale one cannot reach a newer object.
"""

from __future__ import annotations

import itertools
import threading
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rocclr_py import core, spec
from rocclr_py.errors import HipError
from rocclr_py.runtime import current_core, current_runtime
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.graphs.graph import Graph, Node
    from rocclr_py.core.graphs.graph_exec import GraphExec
    from rocclr_py.core.memory.array import Array
    from rocclr_py.core.memory.pools import Pool

T = TypeVar("T")

#: The low byte of a handle is its kind. The base puts handles where no memory is mapped.
_KIND_MASK = 0xFF
_numbers = itertools.count(1 << 60, _KIND_MASK + 1)
_kinds = itertools.count(8, 8)

_LEGACY_STREAM = spec.number("hipStreamLegacy")
_PER_THREAD_STREAM = spec.number("hipStreamPerThread")


class _Table:
    """One runtime's handles."""

    def __init__(self) -> None:
        # Reentrant, since a finalizer that destroys a program can run under it.
        self.lock = threading.RLock()
        self.first = next(_numbers)
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        #: One dead object of each kind. It answers for stale handles, with the core's own code.
        self.tombstones: dict[int, Any] = {}
        self.sweep_at = 64

    def add(self, kind: int, target: Any) -> int:
        with self.lock:
            if id(target) not in self.numbers:
                # Objects also die with their parent, or in a reset.
                if len(self.objects) >= self.sweep_at:
                    for number, old in self.objects.copy().items():
                        if not old.alive:
                            self.remove(number)
                    self.sweep_at = 2 * len(self.objects) + 64
                number = self.numbers[id(target)] = next(_numbers) | kind
                self.objects[number] = target
            return self.numbers[id(target)]

    def remove(self, number: int) -> None:
        with self.lock:
            if (target := self.objects.get(number)) is not None:
                self.tombstones[number & _KIND_MASK] = target
                del self.objects[number], self.numbers[id(target)]


def state(kind: type[T]) -> T:
    """Return the current runtime's one instance of a class, made on first use."""
    attachments = current_core().attachments
    found: T = attachments[kind] if kind in attachments else attachments.setdefault(kind, kind())
    return found


class Handles(Generic[T]):
    """The handles of one kind of object."""

    def __init__(
        self,
        noun: str,
        invalid: hipError_t = hipError_t.hipErrorInvalidValue,
        per_runtime: bool = True,
    ) -> None:
        """``invalid`` is the status for a handle that is null, of another kind, or made up."""
        self._noun, self._invalid, self._kind = noun, invalid, next(_kinds)
        self._table = None if per_runtime else _Table()

    def of(self, target: T) -> int:
        """Return an object's handle, which is the same every time."""
        return (self._table or state(_Table)).add(self._kind, target)

    def get(self, handle: int, invalid: hipError_t | None = None) -> T:
        """Return a handle's object. For a stale handle it is a dead one, which the core refuses."""
        if handle & _KIND_MASK == self._kind:
            # Every launch comes here twice, so `state` is called only for the first table.
            table = self._table or current_runtime()._core.attachments.get(_Table) or state(_Table)
            target: T | None = table.objects.get(handle)
            if target is None and table.first < handle < next(_numbers):
                target = table.tombstones.get(self._kind)
            if target is not None:
                return target
        what = f"{handle:#x} is no {self._noun} of the current runtime"
        raise HipError(invalid or self._invalid, what if handle else f"the {self._noun} is null")

    def live(self, handle: int, invalid: hipError_t | None = None) -> T:
        """For calls that only read an object's attributes, where the core checks nothing."""
        target = self.get(handle, invalid)
        if not target.alive:  # type: ignore[attr-defined]
            raise HipError(invalid or self._invalid, f"the {self._noun} has been destroyed")
        return target

    def get_or_none(self, handle: int) -> T | None:
        return self.get(handle) if handle else None

    def forget(self, handle: int) -> None:
        """Drop the table's hold on an object that was just destroyed."""
        (self._table or state(_Table)).remove(handle)


STREAMS = Handles[core.HostQueue]("stream", hipError_t.hipErrorInvalidHandle)
EVENTS = Handles[core.Event]("event", hipError_t.hipErrorInvalidHandle)
#: A library is a module by another name, and a library's kernel is a function.
MODULES = Handles[core.Module]("module", hipError_t.hipErrorInvalidHandle)
FUNCTIONS = Handles[core.Function]("function", hipError_t.hipErrorInvalidHandle)
POOLS: Handles[Pool] = Handles("memory pool")
ARRAYS: Handles[Array] = Handles("array")
GRAPHS: Handles[Graph] = Handles("graph")
NODES: Handles[Node] = Handles("graph node")
EXECUTABLES: Handles[GraphExec] = Handles("executable graph")


class _NullStream(threading.local):
    #: True during a call of an ``_spt`` function.
    is_per_thread = False


null_stream = _NullStream()


def queue_of(stream: int | None = None) -> core.HostQueue:
    if stream and stream > _PER_THREAD_STREAM:
        return STREAMS.get(stream)
    if stream == _PER_THREAD_STREAM or (stream != _LEGACY_STREAM and null_stream.is_per_thread):
        return current_core().per_thread_queue()
    return current_runtime()._core.queue()


def device_of(index: int | None = None) -> core.Device:
    """Return a device by number, or the thread's current one."""
    return current_runtime()._core.device(index)
