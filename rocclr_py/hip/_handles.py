"""Handles, and the table of the core's objects behind them.

A handle is a number that is never used twice, so a stale one cannot reach a newer object.
"""

from __future__ import annotations

import itertools
import threading
from typing import Any, ClassVar, Generic, Self, TypeVar

from rocclr_py.core import (
    Array,
    Device,
    Event,
    Function,
    Graph,
    GraphExec,
    HostQueue,
    Module,
    Node,
    Pool,
)
from rocclr_py.errors import HipError
from rocclr_py.hip._constants import hipStreamLegacy, hipStreamPerThread
from rocclr_py.hip._convert import as_int
from rocclr_py.hip._pointer import Pointer, PointerLike, address_of
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

__all__ = [
    "hipArray",
    "hipArray_const_t",
    "hipArray_t",
    "hipDeviceptr_t",
    "hipEvent_t",
    "hipFunction_t",
    "hipGraphExec",
    "hipGraphExec_t",
    "hipGraphNode",
    "hipGraphNode_t",
    "hipGraph_t",
    "hipKernel_t",
    "hipLibrary_t",
    "hipMemPool_t",
    "hipModule_t",
    "hipStream_t",
    "ihipEvent_t",
    "ihipGraph",
    "ihipKernel_t",
    "ihipLibrary_t",
    "ihipMemPoolHandle_t",
    "ihipModuleSymbol_t",
    "ihipModule_t",
    "ihipStream_t",
]


T = TypeVar("T")

#: The low byte of a handle is its kind. The base puts handles where no memory is mapped.
_KIND_MASK = 0xFF
_numbers = itertools.count(1 << 60, _KIND_MASK + 1)
_kinds = itertools.count(8, 8)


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


class Handle(Pointer, Generic[T]):
    """The base of handles. An int or a ``c_void_p`` with the same value serves as well."""

    __slots__ = ()
    _noun: ClassVar[str]
    _kind: ClassVar[int]
    #: The status for a handle that is null, of another kind, or was never valid.
    _invalid: ClassVar[hipError_t]

    def __init_subclass__(
        cls, noun: str = "", invalid: hipError_t = hipError_t.hipErrorInvalidValue
    ) -> None:
        super().__init_subclass__()
        if noun:
            cls._noun, cls._invalid, cls._kind = noun, invalid, next(_kinds)

    @staticmethod
    def PROPERTIES() -> list[str]:
        return []

    @staticmethod
    def _table() -> _Table:
        return state(_Table)

    @classmethod
    def _of(cls, target: T) -> Self:
        """Return the handle of one of the core's objects, which is the same every time."""
        return cls(cls._table().add(cls._kind, target))

    @classmethod
    def _get(cls, handle: PointerLike, invalid: hipError_t | None = None) -> T:
        number, table = address_of(handle), cls._table()
        if number & _KIND_MASK == cls._kind:
            target: T | None = table.objects.get(number)
            if target is None and table.first < number < next(_numbers):
                target = table.tombstones.get(cls._kind)
            if target is not None:
                return target
        what = f"{handle!r} is no {cls._noun} of the current runtime"
        raise HipError(invalid or cls._invalid, what if number else f"the {cls._noun} is null")

    @classmethod
    def _live(cls, handle: PointerLike, invalid: hipError_t | None = None) -> T:
        """For calls that only read an object's attributes, where the core checks nothing."""
        target = cls._get(handle, invalid)
        if not getattr(target, "alive"):  # noqa: B009
            raise HipError(invalid or cls._invalid, f"the {cls._noun} has been destroyed")
        return target

    @classmethod
    def _get_or_none(cls, handle: PointerLike) -> T | None:
        return cls._get(handle) if address_of(handle) else None

    @classmethod
    def _forget(cls, handle: PointerLike) -> None:
        """Drop the table's hold on an object that was just destroyed."""
        cls._table().remove(address_of(handle))


class CompilerHandle(Handle[T]):
    """A handle of a program or a link. Those belong to no runtime, and have no stale codes."""

    __slots__ = ()
    _shared: ClassVar[_Table] = _Table()

    @staticmethod
    def _table() -> _Table:
        return CompilerHandle._shared

    @classmethod
    def _destroy(cls, handle: PointerLike) -> None:
        target: Any = cls._live(handle)
        target.alive = False
        cls._forget(handle)


_BAD = hipError_t.hipErrorInvalidHandle


class ihipStream_t(Handle[HostQueue], noun="stream", invalid=_BAD): ...


class ihipEvent_t(Handle[Event], noun="event", invalid=_BAD): ...


class ihipModule_t(Handle[Module], noun="module", invalid=_BAD): ...


class ihipModuleSymbol_t(Handle[Function], noun="function", invalid=_BAD): ...


class ihipLibrary_t(ihipModule_t):
    """A module by another name: modules already serve every device."""


class ihipKernel_t(ihipModuleSymbol_t):
    """A function by another name."""


class ihipMemPoolHandle_t(Handle[Pool], noun="memory pool"): ...


class hipArray(Handle[Array], noun="array"): ...


class ihipGraph(Handle[Graph], noun="graph"): ...


class hipGraphNode(Handle[Node], noun="graph node"): ...


class hipGraphExec(Handle[GraphExec], noun="executable graph"): ...


class hipDeviceptr_t(Pointer): ...


hipStream_t = ihipStream_t
hipEvent_t = ihipEvent_t
hipModule_t = ihipModule_t
hipFunction_t = ihipModuleSymbol_t
hipLibrary_t = ihipLibrary_t
hipKernel_t = ihipKernel_t
hipMemPool_t = ihipMemPoolHandle_t
hipArray_t = hipArray
hipArray_const_t = hipArray
hipGraph_t = ihipGraph
hipGraphNode_t = hipGraphNode
hipGraphExec_t = hipGraphExec


class _NullStream(threading.local):
    #: True during a call of an ``_spt`` function.
    is_per_thread = False


null_stream = _NullStream()


def queue_of(stream: PointerLike = None) -> HostQueue:
    number = 0 if stream is None else address_of(stream)
    if number > hipStreamPerThread:
        return hipStream_t._get(stream)
    if number == hipStreamPerThread or (number != hipStreamLegacy and null_stream.is_per_thread):
        return current_core().per_thread_queue()
    return current_core().queue(None)


def device_of(index: int) -> Device:
    return current_core().device(as_int(index))
