"""Waiting on and writing values in a stream."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from rocclr_py import spec
from rocclr_py.backend import Capability, Command, Copy, Fill, MemoryKind
from rocclr_py.core.graphs.node_params import ValueOperation, ValuesSpec
from rocclr_py.core.queues.marker import poll
from rocclr_py.core.queues.value_waits import ValueWait, announce
from rocclr_py.core.queues.work import Acquire, Batch, HostCall, Operation
from rocclr_py.core.validation import check_flags, invalid

if TYPE_CHECKING:
    from rocclr_py.core.device import Device
    from rocclr_py.core.memory.memory_map import Memory
    from rocclr_py.core.queues.queue import HostQueue

BATCH_LIMIT = 256
#: For an idle stream's worker to start polling, so that the wait sees what later calls write.
_START_SECONDS = 0.02
#: By a wait's flag: whether it is over, given what is in memory, the wait's value and its mask.
_CONDITIONS: dict[int, Callable[[int, int, int], object]] = {
    spec.number("hipStreamWaitValueGte"): lambda seen, value, mask: seen & mask >= value,
    spec.number("hipStreamWaitValueEq"): lambda seen, value, mask: seen & mask == value,
    spec.number("hipStreamWaitValueAnd"): lambda seen, value, mask: seen & mask & value,
    spec.number("hipStreamWaitValueNor"): lambda seen, value, mask: ~(seen | value) & mask,
}


def enqueue(queue: HostQueue, values: ValuesSpec) -> None:
    queue.check()
    if (capture := queue.capture) is not None:
        capture.add(queue, values)
        return
    batch = plan_values(queue.device, values).command
    assert isinstance(batch, Batch)
    starts_now = values.operations[0].waits and queue.mark().peek()
    queue.submit(batch.commands)
    if starts_now:
        end = queue.mark()
        poll(lambda: queue.is_stalled or end.dispatched, _START_SECONDS)
    if batch.buffers:
        releases = queue.device.runtime.releases
        releases.hold(batch.buffers)
        releases.collect()


def plan_values(device: Device, values: ValuesSpec) -> Operation:
    check_count(len(values.operations))
    batch, memories = Batch([], []), []
    for operation in values.operations:
        memories.append(memory := _find(device, operation))
        if operation.waits:
            batch.commands += _wait(device, memory, operation)
        else:
            batch.commands += _write(memory, operation, batch.buffers)
    return Operation(batch, (device,), tuple(memories))


def check_count(count: int) -> None:
    if not 0 < count <= BATCH_LIMIT:
        raise invalid(f"a batch has 1 to {BATCH_LIMIT} operations, not {count}")


def _find(device: Device, operation: ValueOperation) -> Memory:
    address, size = operation.address, operation.size
    if (memory := device.runtime.find(address)) is None:
        raise invalid(f"the value, at {address:#x}, is not in a live allocation")
    if address % size:
        raise invalid(f"the value, at {address:#x}, is not aligned to {size} bytes")
    memory.check_range(address, size, "the value", writes=not operation.waits)
    if memory.kind is MemoryKind.DEVICE and memory.device is not device:
        device.require(Capability.PEER_ACCESS, "a value on another device")
    return memory


def _write(memory: Memory, operation: ValueOperation, buffers: list[object]) -> list[Command]:
    check_flags("writing a value", operation.flags, 0)
    offset, size = memory.offset_of(operation.address), operation.size
    address, data = memory.address + offset, (operation.value % 256**size).to_bytes(size, "little")
    tell = HostCall(functools.partial(announce, address, data), is_internal=True)
    if size == 4 and memory.device_address:
        return [Fill(memory.device_address + offset, data, 1), tell]
    # Two fills would let a waiter see half of the value.
    buffers.append(source := ctypes.create_string_buffer(data))
    return [Copy(address, ctypes.addressof(source), size, memory.kind, MemoryKind.PAGEABLE), tell]


def _wait(device: Device, memory: Memory, operation: ValueOperation) -> list[Command]:
    if (condition := _CONDITIONS.get(operation.flags)) is None:
        raise invalid(f"{operation.flags} is not a way to wait on a value")
    value, mask = (number % 256**operation.size for number in (operation.value, operation.mask))
    address, size = memory.address + memory.offset_of(operation.address), operation.size

    def wait() -> None:
        ValueWait(memory, address, size, lambda seen: condition(seen, value, mask)).run(device)

    acquire = [Acquire()] if device.runtime.backend.checks_accesses else []
    return [HostCall(wait, is_internal=True), *acquire]
