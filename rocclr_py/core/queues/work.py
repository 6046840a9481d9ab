"""The commands that only the core executes, and validated operations."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol

import attrs

from rocclr_py.backend import Access, Command, Replay
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.queues.marker import Marker


@attrs.define(eq=False, repr=False)
class HostCall(Command):
    """Run Python on the queue's worker, after earlier work and before later work."""

    function: Callable[[], object]
    #: Runs in its place if earlier work failed.
    on_failure: Callable[[hipError_t], object] | None = None
    #: It runs none of the program's code, so a sanitizer takes no notice of it.
    is_internal: bool = False


#: Tells a sanitizer of accesses before they are made, and raises what it finds.
Declare = Callable[[Iterable[Access]], None]


@attrs.define(eq=False, repr=False)
class LibraryCall:
    """The function of a `HostCall` that stands in for a library's kernels, on device memory."""

    name: str
    function: Callable[[Declare], None]
    device: Device
    #: The allocations that it is known to use.
    resources: tuple[Resource, ...]

    def __call__(self) -> None:
        self.function(lambda accesses: None)


@attrs.define(eq=False, repr=False)
class Wait(Command):
    """Hold later work until a marker of another queue is done."""

    marker: Marker
    implicit: bool = False


@attrs.define(eq=False, repr=False)
class Acquire(Command):
    """Tell a sanitizer that a wait on a value has ended."""


@attrs.define(eq=False, repr=False)
class Batch(Command):
    """One node's commands, which are submitted one by one, and the host memory that they read."""

    commands: list[Command]
    buffers: list[object]


@attrs.define(eq=False, repr=False)
class RunReplay(Command):
    replay: Replay


@attrs.define(eq=False, repr=False)
class Traced(Command):
    """A command to be timed for observers."""

    command: Command
    sequence: int


class Resource(Protocol):
    @property
    def alive(self) -> bool: ...


@attrs.define(eq=False, repr=False)
class Operation:
    """A validated command, not yet given to a queue."""

    #: None where there is nothing to do.
    command: Command | None
    #: The devices that can run it, the best first. Empty if any can.
    devices: tuple[Device, ...] = ()
    #: What must still exist when it runs.
    resources: tuple[Resource, ...] = ()

    def runs_on(self, preferred: Device) -> Device:
        return preferred if not self.devices or preferred in self.devices else self.devices[0]
