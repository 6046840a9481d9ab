"""A backend with all the state that HIP keeps for it."""

from __future__ import annotations

import threading
import time
import warnings
import weakref
from collections.abc import Sequence
from typing import Any

from rocclr_py.backend import Backend, Command, Copy, Launch, Observer, PitchedCopy
from rocclr_py.core import process
from rocclr_py.core.device import Device
from rocclr_py.core.graphs.capture_state import Captures
from rocclr_py.core.log import Log
from rocclr_py.core.memory import views
from rocclr_py.core.memory.memory_map import Memory, PointerMap
from rocclr_py.core.queues import affinity
from rocclr_py.core.queues.marker import Marker, poll, refuse_in_callback
from rocclr_py.core.queues.queue import HostQueue
from rocclr_py.core.queues.releases import Releases
from rocclr_py.core.queues.tracing import LogObserver, Tracer
from rocclr_py.core.reentry import refuse_in_allocator, shared_lock, watched
from rocclr_py.core.settings import Settings
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

#: How long an exit waits for aborted work to stop, so that what it printed comes out.
_ABORT_SECONDS = 0.5


class _ThreadLifetime:
    """A thread-local object, whose finalizers therefore run when its thread ends."""


class _ThreadState(threading.local):
    """Built anew for each thread, at its first call."""

    def __init__(self, devices: tuple[Device, ...], pins: bool) -> None:
        self.device = devices[0] if devices else None
        self.has_chosen = False
        self.queues: dict[Device, HostQueue] = {}
        self.lifetime = _ThreadLifetime()
        if pins and devices:
            affinity.pin_near(devices[0].info)


class Runtime:
    """An opened backend, with its devices, its memory map and each thread's current device."""

    def __init__(self, backend: Backend, observers: Sequence[Observer] = ()) -> None:
        self.backend = watched(backend)
        self.settings = settings = Settings.from_environment()
        copies = settings.serialize_copies
        waits = {Launch: settings.serialize_kernels, Copy: copies, PitchedCopy: copies}
        #: The kinds of command before or after which the host must wait, and which of the two.
        self.serialized: dict[type[Command], int] = {k: when for k, when in waits.items() if when}
        self.log = Log(settings.log_level, settings.log_file)
        observers = [*observers, *backend.observers()]
        if settings.profile_queues:
            observers.append(LogObserver(self.log))
        self.tracer = Tracer(observers) if observers else None
        #: State that the front ends keep for each runtime.
        self.attachments: dict[Any, Any] = {}
        self.closed = False
        #: False once it is closed, and in a forked child, where it must fail and not be replaced.
        self.usable = True
        self._disabled_error: tuple[hipError_t, str] | None = None
        self._closing = threading.Lock()
        #: Makes a launch of memory nodes one step, against other launches and a trim.
        self.graph_memory_lock = shared_lock()
        self.pointers = PointerMap()
        #: The allocation that holds an address; None for pageable memory.
        self.find = self.pointers.find
        #: Every copy of pageable memory asks this, and a lookup in `backend` is slow.
        self.is_freed = self.backend.is_freed
        #: Other processes' memory, by the address of the file that describes it.
        self.imports: weakref.WeakValueDictionary[bytes, Memory] = weakref.WeakValueDictionary()
        self.captures = Captures()
        self.releases = Releases(self)
        infos = backend.devices()
        ordinals = (
            range(len(infos))
            if backend.selects_visible_devices
            else settings.select_devices(len(infos))
        )
        self.devices = tuple(
            Device(self, index, ordinal, infos[ordinal]) for index, ordinal in enumerate(ordinals)
        )
        self._thread = _ThreadState(self.devices, settings.pin_threads)
        process.add(self)

    def check(self) -> None:
        if self._disabled_error is not None:
            raise HipError(*self._disabled_error)

    @property
    def capturing(self) -> bool:
        return bool(self.captures.open)

    @property
    def watches_commands(self) -> bool:
        return bool(self.tracer or self.serialized)

    def device_count(self) -> int:
        self.check()
        if not self.devices:
            selection = self.settings.visible_devices
            reason = "" if selection is None else ": {} is {!r}".format(*selection)
            raise HipError(hipError_t.hipErrorNoDevice, f"there is no visible device{reason}")
        return len(self.devices)

    def device(self, index: int | None = None) -> Device:
        """A device by number, or the thread's current one."""
        if index is None and self._disabled_error is None and (device := self._thread.device):
            return device
        count = self.device_count()
        if index is None or not 0 <= index < count:
            raise HipError(
                hipError_t.hipErrorInvalidDevice,
                f"there is no device {index}: the last is {count - 1}",
            )
        return self.devices[index]

    def set_device(self, index: int) -> None:
        self._thread.device = device = self.device(index)
        self._thread.has_chosen = True
        if self.settings.pin_threads:
            affinity.pin_near(device.info)

    def prefer_device(self, device: Device) -> None:
        """Make a device current, unless the thread has chosen one."""
        if not self._thread.has_chosen:
            self._thread.device = device

    def queue(self) -> HostQueue:
        """The current device's null stream."""
        device = self._thread.device
        queue = None if device is None else device.opened_null_queue
        return self.device().null_queue if queue is None else queue

    def per_thread_queue(self) -> HostQueue:
        device = self.device()
        queue = self._thread.queues.get(device)
        if queue is None or not queue.alive:
            queue = self._thread.queues[device] = device.create_queue()
            queue.is_per_thread = True
            weakref.finalize(
                self._thread.lifetime, _destroy_later, weakref.ref(queue)
            ).atexit = False
        return queue

    def synchronize(self) -> None:
        self.check()
        for device in self.devices:
            device.synchronize()

    def mark_busy_queues(self) -> list[Marker]:
        return [
            queue.mark()
            for device in self.devices
            for queue in device.queues
            if queue.submitted > queue.completed
        ]

    def close(self, wait: bool = True) -> None:
        """Finish the work and release everything. With no ``wait``, do so later, for finalizers."""
        if not self.usable:
            return
        if not wait:
            process.close_later(self)
            return
        refuse_in_callback()
        refuse_in_allocator()
        idle = [device.stop() for device in self.devices]
        if not self._closing.acquire(blocking=False):
            return
        unreported = self.take_unreported()
        try:
            # Work that does not stop still uses its memory, so then it is better to leak.
            if all(idle):
                for device in self.devices:
                    device.release_everything()
                self._close_backend()
        finally:
            self.closed = True
            self.disable(hipError_t.hipErrorDeinitialized, "the runtime is closed")
            process.remove(self)
            self.close_observers()
        for message in unreported:
            warnings.warn(message, RuntimeWarning, 1)

    def close_if_idle(self) -> None:
        """Go on with a close that was put off, or put it off again."""
        if self.closed:
            self._close_backend()
        elif all(marker.peek() for marker in self.mark_busy_queues()):
            self.close()
        else:
            process.close_later(self)

    def _close_backend(self) -> None:
        if views.any_of(self):
            process.close_later(self)
        else:
            self.releases.flush()
            self.backend.close()

    def take_unreported(self) -> list[str]:
        """Describe the failures that no wait has raised."""
        return [message for device in self.devices for message in device.take_unreported()]

    def disable(self, code: hipError_t, reason: str) -> None:
        """Make every later call fail. Takes no lock, since a forked child calls it."""
        self.usable = False
        self._disabled_error = code, reason
        for device in self.devices:
            for queue in device.queues:
                queue.direct = False

    def drain_until(self, deadline: float) -> bool:
        """Wait for queued work, and abort what was abandoned. False if the deadline came first."""
        drained = True
        for device in self.devices:
            if device.is_abandoned:
                device.abort()
                _drain_until(device, time.monotonic() + _ABORT_SECONDS)
            elif not _drain_until(device, deadline):
                drained = False
        return drained

    def close_observers(self) -> None:
        if self.tracer is not None:
            for device in self.devices:
                for queue in device.queues:
                    assert queue.trace is not None
                    queue.trace.deliver()
            self.tracer.close()


def _destroy_later(reference: weakref.ref[HostQueue]) -> None:
    if (queue := reference()) is not None:
        queue.destroy_later()


def _drain_until(device: Device, deadline: float) -> bool:
    for queue in device.queues:
        marker = queue.try_mark(min(deadline - time.monotonic(), threading.TIMEOUT_MAX))
        if marker is None or not poll(marker.peek, deadline - time.monotonic()):
            return False
        marker.settle()
    return True
