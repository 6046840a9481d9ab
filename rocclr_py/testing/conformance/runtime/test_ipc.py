"""Memory and events shared between processes."""

import time

import numpy as np
import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    PATIENCE,
    code,
    in_threads,
    ok,
    read,
    run_script,
)

pytestmark = pytest.mark.rocclr_needs("ipc")

LAZY = hip.hipIpcMemLazyEnablePeerAccess
SHARED_EVENT = hip.hipEventInterprocess | hip.hipEventDisableTiming


def test_ipc_1_only_live_device_memory_is_exported(bench):
    data = bench.device([0])
    assert len(bytes(ok(hip.hipIpcGetMemHandle(data)))) == 64
    ok(hip.hipFree(data))
    for pointer in (None, np.zeros(4), data):
        assert code(hip.hipIpcGetMemHandle(pointer)) == "InvalidValue"


def test_ipc_1_ipc_2_ipc_4_another_process_maps_the_memory(bench, rocclr_environ):
    data = bench.device(range(1024))
    script = """
        handle, inner = map(bytes.fromhex, sys.argv[1:])
        for flags in (0, 2):
            assert code(hip.hipIpcOpenMemHandle(handle, flags)) == "InvalidValue"
        first, second, third = (ok(hip.hipIpcOpenMemHandle(h, 1)) for h in (handle, handle, inner))
        assert first == second and read(third, 2) == [256, 257]
        ok(hip.hipIpcCloseMemHandle(third))
        ok(hip.hipIpcCloseMemHandle(first))
        ok(hip.hipMemsetD32(second, -1, 2))
        assert read(second, 3) == [-1, -1, 2]
        ok(hip.hipIpcCloseMemHandle(second))
        assert code(hip.hipMemset(second, 0, 4)) == "InvalidValue"
        assert code(hip.hipIpcCloseMemHandle(second)) == "InvalidValue"
    """
    handles = [bytes(ok(hip.hipIpcGetMemHandle(start))).hex() for start in (data, data[1024:])]
    run_script(script, rocclr_environ, *handles)
    assert read(data, 3) == [-1, -1, 2]


def test_ipc_3_handles_that_cannot_be_opened(bench, rocclr_environ):
    handle = ok(hip.hipIpcGetMemHandle(bench.device([0])))
    assert code(hip.hipIpcOpenMemHandle(hip.hipIpcMemHandle_t(), LAZY)) == "InvalidValue"
    assert code(hip.hipIpcOpenMemHandle(handle, LAZY)) == "InvalidContext"
    script = "print(bytes(ok(hip.hipIpcGetMemHandle(Bench().device([0])))).hex())"
    orphan = bytes.fromhex(run_script(script, rocclr_environ).stdout)
    assert code(hip.hipIpcOpenMemHandle(orphan, LAZY)) == "InvalidDevicePointer"


def test_ipc_4_closing_a_pointer_that_was_not_opened(bench):
    assert code(hip.hipIpcCloseMemHandle(bench.device([0]))) == "InvalidValue"


def test_ipc_5_which_events_are_shared(bench):
    assert code(hip.hipIpcGetEventHandle(bench.event())) == "InvalidConfiguration"
    handle = ok(hip.hipIpcGetEventHandle(bench.event(SHARED_EVENT)))
    assert code(hip.hipIpcOpenEventHandle(handle)) == "InvalidContext"


def test_ipc_5_another_process_waits_for_an_event(bench, rocclr_environ, tmp_path):
    number, event, stream = bench.device([4]), bench.event(SHARED_EVENT), bench.free_stream()
    handles = ok(hip.hipIpcGetMemHandle(number)), ok(hip.hipIpcGetEventHandle(event))
    waiting = tmp_path / "waiting"
    gate = bench.gate(stream)
    ok(bench.append(number, 2, stream))
    ok(hip.hipEventRecord(event, stream))
    script = """
        number = ok(hip.hipIpcOpenMemHandle(bytes.fromhex(sys.argv[2]), 1))
        event = ok(hip.hipIpcOpenEventHandle(bytes.fromhex(sys.argv[3])))
        try:
            assert code(hip.hipEventQuery(event)) == "NotReady"
            ok(hip.hipStreamWaitEvent(None, event, 0))
        finally:
            Path(sys.argv[1]).touch()
        assert read(number) == [42]
        ok(hip.hipEventSynchronize(event))
    """

    def open_when_waiting():
        deadline = time.monotonic() + PATIENCE
        while not waiting.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        gate.open()

    arguments = [str(waiting), *(bytes(handle).hex() for handle in handles)]
    in_threads(lambda: run_script(script, rocclr_environ, *arguments), open_when_waiting)
