"""In-order command queues, and their markers as fences."""

from __future__ import annotations

import collections
import os
import time

import pyopencl as cl

from rocclr_py.backend import (
    AsyncQueue,
    Copy,
    Fence,
    Fill,
    KernelFault,
    Launch,
    MemoryKind,
    PitchedCopy,
    PitchedFill,
    hipError_t,
)
from rocclr_py.backend.opencl import without_loader_lock
from rocclr_py_opencl.block_pool import BlockPool
from rocclr_py_opencl.device import Device
from rocclr_py_opencl.driver import checked, status_name
from rocclr_py_opencl.memory import Transfer
from rocclr_py_opencl.modules import OpenCLKernel
from rocclr_py_opencl.reports import Report, Reports, is_pending

#: How long a wait spins, by whether the device is a GPU: a CPU device needs the core. After that
#: it sleeps, in steps that are a small share of the wait so far.
_SPIN_SECONDS = {True: 5e-3, False: 200e-6}
_SLEEP_SHARE = 1 / 64
_LONGEST_SLEEP_SECONDS = 0.01


class OpenCLFence(Fence):
    def __init__(self, event: cl.Event, reports: Reports, spin_seconds: float) -> None:
        self.event = event
        self._reports = reports
        self._spin_seconds = spin_seconds

    def done(self) -> bool:
        # The driver may have yet to load a kernel.
        return self._is_done() or without_loader_lock(self._is_done)

    @checked
    def _is_done(self) -> bool:
        status = self.event.command_execution_status
        if status > cl.command_execution_status.COMPLETE:
            return False
        if status < 0:
            raise KernelFault(
                hipError_t.hipErrorLaunchFailure,
                f"the OpenCL driver stopped the device's work with {status_name(status)}",
            )
        self._reports.collect()
        return True

    def wait(self) -> None:
        """Poll, because OpenCL's own wait has no timeout and would block Ctrl-C."""
        start = time.perf_counter()
        while not self.done():
            waited = time.perf_counter() - start
            if waited < self._spin_seconds:
                os.sched_yield()
            else:
                time.sleep(min(waited * _SLEEP_SHARE, _LONGEST_SLEEP_SECONDS))

    @checked
    def seconds_since(self, earlier: Fence) -> float:
        assert isinstance(earlier, OpenCLFence)
        return (self.event.profile.end - earlier.event.profile.end) * 1e-9


class OpenCLQueue(AsyncQueue):
    """A command queue. It flushes each command, or a driver might hold it until a wait."""

    @checked
    def __init__(self, device: Device) -> None:
        self._device = device
        self._heap = device.heap
        profiling = cl.command_queue_properties.PROFILING_ENABLE
        self._queue = cl.CommandQueue(device.heap.context, device.handle, profiling)
        self._pool = BlockPool(self._queue, device.reports)
        self._transfers: collections.deque[Transfer] = collections.deque()
        #: The reports since the last fence, by whether they have room for printf.
        self._reports: dict[bool, Report] = {}

    @checked
    def copy(self, command: Copy) -> None:
        self._keep(self._heap.copy(self._queue, command.destination, command.source, command.size))

    @checked
    def copy_pitched(self, command: PitchedCopy) -> None:
        if transfer := self._heap.copy_box(self._queue, command):
            self._keep(transfer)
        else:
            super().copy_pitched(command)

    @checked
    def fill_pitched(self, command: PitchedFill) -> None:
        """OpenCL fills only ranges. So fill the first row, and double what is filled by copies."""
        (count, rows, slices), pitch, kind = command.extent, command.pitch, MemoryKind.DEVICE
        width = count * len(command.pattern)
        for start in (command.destination + z * pitch[1] for z in range(slices)):
            self.fill(Fill(start, command.pattern, count))
            for done in (1 << step for step in range((rows - 1).bit_length())):
                to, extent = start + done * pitch[0], (width, min(done, rows - done), 1)
                self.copy_pitched(PitchedCopy(to, start, extent, pitch, pitch, kind, kind))

    @checked
    def fill(self, command: Fill) -> None:
        size = command.count * len(command.pattern)
        self._keep(self._heap.fill(self._queue, command.destination, command.pattern, size))

    @checked
    def launch(self, command: Launch) -> None:
        assert isinstance(command.kernel, OpenCLKernel)
        program = command.kernel.programs[command.block]
        report = self._report(program.prints) if program.reports else None
        program.launch(self._queue, command, report, self._pool)
        self._queue.flush()

    @checked
    def record(self, timed: bool) -> Fence:
        self._drop_finished()
        reports = self._device.reports
        for report in self._reports.values():
            reports.expect(report, self._queue)
        self._reports.clear()
        event = cl.enqueue_marker(self._queue)
        self._queue.flush()
        return OpenCLFence(event, reports, _SPIN_SECONDS[self._device.info.is_gpu])

    @checked
    def wait_for(self, fence: Fence) -> None:
        assert isinstance(fence, OpenCLFence)
        cl.enqueue_barrier(self._queue, [fence.event])

    def _report(self, prints: bool) -> Report:
        if prints not in self._reports:
            self._reports[prints] = Report(self._queue, self._device.printf_bytes if prints else 0)
        return self._reports[prints]

    def _keep(self, transfer: Transfer) -> None:
        self._drop_finished()
        self._transfers.append(transfer)
        self._queue.flush()

    def _drop_finished(self) -> None:
        while self._transfers and not is_pending(self._transfers[0].event):
            self._transfers.popleft()
