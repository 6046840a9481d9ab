"""What a backend implements. Only the abstract methods are required.

The core validates every command and applies HIP's rules, so a backend reports only what a caller
could not foresee, by raising `HipError`. Any thread may call a `Backend` or a `Fence`. Calls on
one `Queue` never overlap, but may come from different threads. Devices are numbered by their
place in `Backend.devices`.
"""

from __future__ import annotations

import abc
import enum
from collections.abc import Sequence
from typing import ClassVar

import attrs

from rocclr_py.backend.commands import (
    Access,
    Command,
    Copy,
    Fill,
    Launch,
    MemoryKind,
    PitchedCopy,
    PitchedFill,
    PoolNotice,
    Prefetch,
)
from rocclr_py.backend.observer import Observer
from rocclr_py.backend.virtual_memory import VirtualMemory
from rocclr_py.compiler.code_object import CodeObject, Dim3, Signature, Source, Target
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

INTERFACE_VERSION = 1


class Capability(enum.StrEnum):
    """What a device may lack. The core refuses work that needs a missing one."""

    FP64 = "fp64"
    ATOMICS_64 = "atomics_64"
    RECURSION = "recursion"
    PRINTF = "printf"
    #: Device pointers may be stored in memory and followed by kernels.
    POINTERS_IN_MEMORY = "pointers_in_memory"
    COOPERATIVE_LAUNCH = "cooperative_launch"
    #: Kernels can reach pinned memory.
    MAPPED_HOST_MEMORY = "mapped_host_memory"
    HOST_REGISTER = "host_register"
    MANAGED_MEMORY = "managed_memory"
    PEER_ACCESS = "peer_access"
    IPC = "ipc"
    VIRTUAL_MEMORY = "virtual_memory"
    #: A faulting kernel raises `KernelFault`, and a reset makes the device usable again.
    FAULT_RECOVERY = "fault_recovery"
    #: ``__builtin_amdgcn_*`` and AMD's platform macros.
    AMD_BUILTINS = "amd_builtins"
    SANITIZER = "sanitizer"


@attrs.frozen(kw_only=True)
class DeviceInfo:
    """A device's identity and limits."""

    name: str
    arch: str
    warp_size: int
    total_memory: int
    compute_units: int
    is_gpu: bool = False
    capabilities: frozenset[Capability] = frozenset()
    max_threads_per_block: int = 1024
    max_threads_per_unit: int = 2048
    max_block: Dim3 = (1024, 1024, 1024)
    max_grid: Dim3 = (2**31 - 1, 65536, 65536)
    shared_bytes_per_block: int = 65536
    registers_per_block: int = 65536
    registers_per_unit: int = 65536
    clock_khz: int = 1_000_000
    #: The rate at which a kernel's ``wall_clock64()`` counts.
    wall_clock_khz: int = attrs.Factory(lambda self: self.clock_khz, takes_self=True)
    uuid: bytes = bytes(16)
    #: (domain, bus, device).
    pci: Dim3 = (0, 0, 0)
    #: DLPack's (device type, device id) for device memory; None where DLPack cannot name it.
    dlpack_device: tuple[int, int] | None = None
    #: Programs divide by these three, so a device that has none of its own gives a gfx90a's.
    memory_clock_khz: int = 1_600_000
    memory_bus_bits: int = 4096
    l2_cache_bytes: int = 8 << 20

    @property
    def target(self) -> Target:
        return Target(self.arch, self.warp_size)


@attrs.frozen
class ExecutionPath:
    """How a backend runs a kernel, such as ``vector``, ``scalar`` or ``native``, and why."""

    name: str
    reason: str


class BackendUnavailable(HipError):
    """The backend cannot start. ``broken`` says that its driver is present but does not work."""

    def __init__(self, message: str, broken: bool = False) -> None:
        super().__init__(hipError_t.hipErrorNoDevice, message)
        self.args = (message, broken)
        self.broken = broken


class Kernel:
    """A loaded kernel. A backend subclasses it to hold its own handle."""

    #: The hash of its code object, which the core fills in.
    digest = 0

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.max_threads_per_block = signature.max_threads_per_block
        self.registers = 0

    def prepare(self, block: Dim3) -> None:
        """Do any slow set-up for a block shape. Called outside locks, before its first launch."""

    def path(self, block: Dim3) -> ExecutionPath:
        return ExecutionPath("native", "the backend runs every kernel the same way")

    def resident_blocks(self, threads: int, shared_bytes: int) -> int | None:
        """Blocks that one compute unit holds at once; None lets the core use the limits."""
        return None


class Module(abc.ABC):
    """A code object loaded on one device."""

    @abc.abstractmethod
    def kernel(self, symbol: str) -> Kernel:
        """Return a kernel that the code object lists."""

    def variable(self, symbol: str) -> int:
        """Return the address of a variable that the code object lists."""
        raise unsupported("module variables")

    def unload(self) -> None:  # noqa: B027
        """Release the module. No queued work uses it any more."""


class Fence(abc.ABC):
    """A point in a queue. It stays usable after its queue is closed."""

    @abc.abstractmethod
    def done(self) -> bool:
        """Say whether all earlier work has finished. Raises if that work failed."""

    @abc.abstractmethod
    def wait(self) -> None:
        """Block, without the GIL, until `done`. Raises if the work failed.

        Where the driver can wait with a timeout, wait in slices, so that Ctrl-C gets through.
        """

    @abc.abstractmethod
    def seconds_since(self, earlier: Fence) -> float:
        """Device time between two finished, timed fences of one device."""

    def peek(self) -> bool:
        """Like `done`, for the core's own bookkeeping: the program learns nothing from it."""
        return self.done()


class Queue(abc.ABC):
    """An in-order queue whose methods return when their work is done.

    The core calls it from a worker thread, so streams are asynchronous all the same.
    """

    @abc.abstractmethod
    def copy(self, command: Copy) -> None: ...

    @abc.abstractmethod
    def fill(self, command: Fill) -> None: ...

    @abc.abstractmethod
    def launch(self, command: Launch) -> None: ...

    def copy_pitched(self, command: PitchedCopy) -> None:
        width, rows, slices = command.extent
        to_row, to_slice = command.destination_pitch
        from_row, from_slice = command.source_pitch
        for z in range(slices):
            for y in range(rows):
                destination = command.destination + z * to_slice + y * to_row
                source = command.source + z * from_slice + y * from_row
                self.copy(
                    Copy(destination, source, width, command.destination_kind, command.source_kind)
                )

    def fill_pitched(self, command: PitchedFill) -> None:
        count, rows, slices = command.extent
        row_bytes, slice_bytes = command.pitch
        for z in range(slices):
            for y in range(rows):
                destination = command.destination + z * slice_bytes + y * row_bytes
                self.fill(Fill(destination, command.pattern, count))

    def prefetch(self, command: Prefetch) -> None:  # noqa: B027
        """Act on the hint, or ignore it."""

    def notice(self, command: PoolNotice) -> None:  # noqa: B027
        """Called only if the backend sets `Backend.checks_accesses`."""

    def access(self, command: Access) -> None:  # noqa: B027
        """Likewise. The host makes the access itself, once a later fence is done."""

    def acquire(self) -> None:  # noqa: B027
        """Likewise. A wait on a value has ended, so later work may rely on any queue's so far."""

    def note_held(self, command: Command) -> None:  # noqa: B027
        """Likewise. The core will pass this command on later. The queue may be in use meanwhile."""

    def note_callback(self, begins: bool) -> None:  # noqa: B027
        """Likewise. A host callback of this queue begins or has ended."""

    def close(self) -> None:  # noqa: B027
        """Release the queue. It is idle."""


class Replay(abc.ABC):
    """A graph that the backend has built natively."""

    @abc.abstractmethod
    def launch(self, queue: AsyncQueue) -> None:
        """Queue one run of the graph, on any queue of its device."""

    def close(self) -> None:  # noqa: B027
        """Release the graph. No queued work uses it any more."""


class AsyncQueue(Queue):
    """An in-order queue whose methods return once their work is queued."""

    #: The driver's stream, for libraries that share memory through DLPack.
    native_handle: int | None = None
    #: While the core hands over a command that it held back, the `time.monotonic_ns` at which the
    #: program queued it. Only a sanitizer needs it.
    queued_at: int | None = None

    @abc.abstractmethod
    def record(self, timed: bool) -> Fence:
        """Queue a fence. It resolves, as failed, even after a fault."""

    @abc.abstractmethod
    def wait_for(self, fence: Fence) -> None:
        """Hold later work, but not the host, until a fence of this backend is done."""

    def copy_now(self, command: Copy) -> bool:
        """If the queue is idle, and it is quicker than queueing, copy on this thread and say so."""
        return False


class Backend(abc.ABC):
    """A driver. The core builds one for each runtime, as ``cls(cls.Options(**config))``.

    The constructor raises `BackendUnavailable` where the driver or a device is missing.
    """

    #: The name in config, in lower case.
    name: ClassVar[str]
    #: The `INTERFACE_VERSION` that the backend was written against, as a literal.
    interface_version: ClassVar[int]
    #: ``auto`` tries backends in rising order of this, and never one that has None.
    auto_rank: ClassVar[int | None] = None
    #: Whether `devices` already honours HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES.
    selects_visible_devices: bool = False
    #: Whether a forked child can open the backend afresh after its parent has used it.
    reopens_after_fork: ClassVar[bool] = False
    #: Set it to see all ordering and pool reuse, as a sanitizer must. The core then passes on
    #: waits for fences that merely happen to be finished, and sends `PoolNotice` commands.
    checks_accesses: bool = False
    #: `load` takes code from rocclr_py's compiler, even where `compile` gives a binary. The core
    #: passes it such code for a late template instance that needs another module's variables.
    loads_portable_code: bool = False

    @attrs.frozen
    class Options:
        """The backend's config keys: fields of type bool, int or str, each with a default."""

    def __init__(self, options: Options) -> None:  # noqa: B027
        """Open the driver."""

    @classmethod
    def may_have_gpu(cls) -> bool:
        """A quick probe that opens no driver. ``auto`` passes over a backend that says False."""
        return True

    @abc.abstractmethod
    def devices(self) -> Sequence[DeviceInfo]: ...

    @abc.abstractmethod
    def allocate(self, device: int, size: int, kind: MemoryKind) -> int:
        """Return a 256-byte aligned address. Host kinds are addressable by the host as they are."""

    @abc.abstractmethod
    def free(self, device: int, address: int, kind: MemoryKind) -> None:
        """Release an allocation. No queued work uses it any more."""

    @abc.abstractmethod
    def load(self, device: int, code: CodeObject) -> Module:
        """Load a code object that `compile` built for this device."""

    @abc.abstractmethod
    def create_queue(self, device: int, priority: int) -> Queue:
        """Make a queue that is ordered with no other. Priority is -1 (high), 0 or 1."""

    def compile(self, device: int, sources: Sequence[Source]) -> CodeObject:
        """Compile and link. Override it to use the driver's own compiler."""
        from rocclr_py.compiler.frontend import compile_for_device

        return compile_for_device(sources, self.devices()[device].target)

    def read_native(self, device: int, address: int) -> CodeObject:
        """Describe a driver's own binary, which knows its length, at a host address."""
        raise HipError(hipError_t.hipErrorInvalidImage, "the image is not a code object")

    def build_replay(
        self, device: int, commands: Sequence[Command], dependencies: Sequence[Sequence[int]]
    ) -> Replay | None:
        """Build a native graph of commands in a valid order; None leaves replay to the core.

        Each command is a `Launch`, `Copy`, `PitchedCopy` or `Fill`. ``dependencies[i]`` lists the
        earlier commands that command ``i`` waits for, each once.
        """
        return None

    def free_memory(self, device: int) -> int | None:
        """Unused device memory in bytes; None lets the core count its own allocations."""
        return None

    def observers(self) -> Sequence[Observer]:
        """The backend's own observers. Unlike the backend, they are closed at exit too."""
        return ()

    def register(self, device: int, address: int, size: int) -> int:
        """Pin host memory, and return the address at which devices see it, or 0 if none can.

        Copies name the memory by its host address, and fills by the one returned.
        """
        raise unsupported("registering host memory")

    def unregister(self, device: int, address: int) -> None:
        raise unsupported("registering host memory")

    def advise(self, address: int, size: int, advice: int, device: int | None) -> None:  # noqa: B027
        """Take a ``hipMemoryAdvise`` hint on managed memory. A device of None is the host."""

    def discard(self, device: int, address: int, size: int) -> bool:
        """Give up an idle allocation's pages but keep it usable. Say whether that was done."""
        return False

    def is_freed(self, address: int) -> bool:
        """Whether an address in no live allocation is freed device memory that is still mapped."""
        return False

    def expose(self, address: int, size: int) -> None:  # noqa: B027
        """Note memory that another library reads and writes: ours lent out, or its own lent to us.

        Ranges may repeat and overlap.
        """

    def conceal(self, address: int, size: int) -> None:  # noqa: B027
        """Undo one `expose` of another library's memory. No queued work uses it any more."""

    def wait_for_stream(self, device: int, stream: int) -> None:
        """Block until the work on another library's stream is done.

        ``stream`` is the driver's handle, or 1 for its default stream and 2 for this thread's.
        """
        raise unsupported("waiting for another library's stream")

    def can_access_peer(self, device: int, peer: int) -> bool:
        """Asked only of two devices that both have `Capability.PEER_ACCESS`."""
        return True

    def set_peer_access(self, device: int, peer: int, enabled: bool) -> None:  # noqa: B027
        """Let kernels on ``device`` reach memory of ``peer``, or stop them."""

    def set_stack_size(self, device: int, size: int) -> None:  # noqa: B027
        """Give each thread of later kernels a stack of this many bytes, if it has a small one."""

    def export_memory(self, device: int, address: int) -> bytes:
        """Return a token, of any length, with which another process opens an allocation."""
        raise unsupported("sharing memory between processes")

    def import_memory(self, device: int, token: bytes, size: int) -> int:
        raise unsupported("sharing memory between processes")

    def close_imported(self, device: int, address: int) -> None:
        raise unsupported("sharing memory between processes")

    def virtual_memory(self) -> VirtualMemory:
        """Return the same object each time. Asked only with `Capability.VIRTUAL_MEMORY`."""
        raise unsupported("virtual memory")

    def abort(self, device: int) -> None:  # noqa: B027
        """Stop the device's work if that is possible, so that its fences resolve, as failed.

        Called before a reset or close that follows a fault or Ctrl-C, and when an exit gives up
        waiting.
        """

    def reset(self, device: int) -> None:  # noqa: B027
        """Clear a fault. The core has released the device's queues, modules and memory.

        Memory that a NumPy array or another library still points into is released later.
        """

    def close(self) -> None:  # noqa: B027
        """Release the driver. The core has released all that it made."""


def unsupported(what: str) -> HipError:
    """The error for a feature that a backend lacks."""
    return HipError(hipError_t.hipErrorNotSupported, f"this backend does not support {what}")
