"""Copies on a stream: where they run, and when the host waits."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING

import attrs

from rocclr_py.backend import Copy, MemoryKind, PitchedCopy
from rocclr_py.core import log
from rocclr_py.core.graphs.node_params import BoxCopySpec, CopySpec, Spec
from rocclr_py.core.memory.memory_map import Memory
from rocclr_py.core.memory.transfers import check_kind, plan_box_copy, plan_copy, span
from rocclr_py.core.modules.loader import symbol
from rocclr_py.core.queues.marker import refuse_in_callback
from rocclr_py.core.queues.work import Operation
from rocclr_py.core.validation import check_sizes, invalid
from rocclr_py.errors import HipError
from rocclr_py.spec.enums import hipMemcpyKind
from rocclr_py.status import hipError_t

if TYPE_CHECKING:
    from rocclr_py.core.queues.queue import HostQueue
    from rocclr_py.core.runtime import Runtime

#: An asynchronous copy takes a snapshot of a pageable source up to this size, and returns.
STAGING_LIMIT = 2**20
#: With this much awaiting release, it waits for its stream instead.
_STAGED_BYTES_LIMIT = 2**28

_PAGEABLE = MemoryKind.PAGEABLE
_ON_DEVICE = (hipMemcpyKind.hipMemcpyDeviceToDevice, hipMemcpyKind.hipMemcpyDeviceToDeviceNoCU)


def begin_transfer(queue: HostQueue, asynchronous: bool) -> Runtime:
    """Check that the stream can take a copy or fill now, and return its runtime."""
    queue.check()
    runtime = queue.device.runtime
    if not asynchronous:
        runtime.captures.refuse_implicit()
    return runtime


def copy(
    queue: HostQueue,
    dst: int,
    src: int,
    size: int,
    kind: int = hipMemcpyKind.hipMemcpyDefault,
    *,
    asynchronous: bool = False,
    keep: object = None,
) -> None:
    spec = CopySpec(dst, src, size, kind)
    operation = plan_copy(begin_transfer(queue, asynchronous), spec)
    _run(queue, operation, spec, not asynchronous and not _stays_on_device(operation), keep)


def _stays_on_device(operation: Operation) -> bool:
    """Whether a synchronous copy may return early (COPY-4)."""
    devices = operation.devices
    return (
        len(devices) == 2
        and devices[0] is devices[1]
        and not all(isinstance(each, Memory) and each.sync_memops for each in operation.resources)
    )


def copy_peer(
    queue: HostQueue,
    dst: int,
    dst_device: int,
    src: int,
    src_device: int,
    size: int,
    *,
    asynchronous: bool = False,
) -> None:
    runtime = queue.device.runtime
    devices = {runtime.device(dst_device), runtime.device(src_device)}
    begin_transfer(queue, asynchronous)
    operation = plan_copy(runtime, CopySpec(dst, src, size, hipMemcpyKind.hipMemcpyDeviceToDevice))
    if operation.command is None:
        return
    others = [] if asynchronous else [d.null_queue for d in devices if d.null_queue is not queue]
    for other in others:
        queue.submit(queue.waits_for(other.barrier()))
    _run(queue, operation, None, False, None)
    for other in others:
        other.submit(other.waits_for(queue.mark()))


def copy_box(
    queue: HostQueue, spec: BoxCopySpec, *, asynchronous: bool = False, keep: object = None
) -> None:
    operation = plan_box_copy(begin_transfer(queue, asynchronous), spec)
    blocks = spec.kind == hipMemcpyKind.hipMemcpyHostToHost or not (
        asynchronous or spec.kind in _ON_DEVICE
    )
    _run(queue, operation, spec, blocks, keep)


def copy_rows(
    queue: HostQueue, spec: BoxCopySpec, *, asynchronous: bool = False, keep: object = None
) -> None:
    """Unlike a 3D copy, a 2D one with nothing to do succeeds whatever its pointers (COPY-9)."""
    if 0 in spec.extent:
        begin_transfer(queue, asynchronous)
        check_kind(spec.kind)
    else:
        copy_box(queue, spec, asynchronous=asynchronous, keep=keep)


def symbol_copy(
    runtime: Runtime,
    symbol_address: int,
    other_address: int,
    size: int,
    offset: int,
    kind: int,
    *,
    to_symbol: bool,
) -> CopySpec:
    """The plain copy that a copy to or from a module's variable stands for (COPY-13)."""
    address, limit = symbol(runtime, symbol_address)
    check_sizes(size=size, offset=offset)
    if offset + size > limit:
        raise invalid(f"{size} bytes at offset {offset} leave a variable of {limit}")
    across = (
        hipMemcpyKind.hipMemcpyHostToDevice if to_symbol else hipMemcpyKind.hipMemcpyDeviceToHost
    )
    if kind not in (across, hipMemcpyKind.hipMemcpyDefault, *_ON_DEVICE):
        raise HipError(
            hipError_t.hipErrorInvalidMemcpyDirection,
            f"a copy {'to' if to_symbol else 'from'} a variable cannot have kind {kind}",
        )
    if to_symbol:
        return CopySpec(address + offset, other_address, size, kind)
    return CopySpec(other_address, address + offset, size, kind)


def _run(
    queue: HostQueue, operation: Operation, spec: Spec | None, blocks: bool, keep: object
) -> None:
    command = operation.command
    if not isinstance(command, (Copy, PitchedCopy)):
        return
    if queue.capture is not None:
        queue.perform(operation, spec, keep)
        return
    runtime = queue.device.runtime
    if command.source_kind is _PAGEABLE or command.destination_kind is _PAGEABLE:
        if runtime.log.level >= log.DEBUG:
            runtime.log.debug(
                f"staged copy {command.source_kind.value} to {command.destination_kind.value}: "
                f"dst {command.destination:#x}, src {command.source:#x}, "
                f"size {_span_of(command)}"
            )
        if not blocks and _can_stage(runtime, command):
            _run_staged(queue, operation, command)
            return
        blocks = True
    if not blocks:
        queue.perform(operation, None)
        return
    refuse_in_callback()
    is_here = operation.runs_on(queue.device) is queue.device
    if is_here and isinstance(command, Copy) and queue.copy_now(command):
        queue.report(queue.submitted)
        return
    try:
        markers = queue.perform(operation, None).mark(), queue.mark()
        for marker in markers:
            marker.settle()
    except BaseException:
        runtime.releases.hold(keep)  # After Ctrl-C the copy is still queued.
        raise
    markers[1].wait()
    markers[0].queue.device.report_fault()


def _span_of(command: Copy | PitchedCopy) -> int:
    return command.size if isinstance(command, Copy) else span(command.extent, command.source_pitch)


def _can_stage(runtime: Runtime, command: Copy | PitchedCopy) -> bool:
    if command.destination_kind is _PAGEABLE or _span_of(command) > STAGING_LIMIT:
        return False
    runtime.releases.collect()
    return runtime.releases.waiting_bytes < _STAGED_BYTES_LIMIT


def _run_staged(queue: HostQueue, operation: Operation, command: Copy | PitchedCopy) -> None:
    snapshot = ctypes.string_at(command.source, _span_of(command))
    address = ctypes.cast(ctypes.c_char_p(snapshot), ctypes.c_void_p).value or 0
    try:
        queue.perform(attrs.evolve(operation, command=attrs.evolve(command, source=address)), None)
    finally:
        queue.device.runtime.releases.hold(snapshot, len(snapshot))
