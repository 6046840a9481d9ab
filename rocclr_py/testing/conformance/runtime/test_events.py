"""Events and timing."""

import ctypes
import time

import numpy as np
import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    TO_HOST,
    code,
    ok,
)


def pause(stream, seconds):
    ok(hip.hipLaunchHostFunc(stream, time.sleep, seconds))


@pytest.mark.parametrize(
    "flags",
    [
        8,
        hip.hipEventInterprocess,
        hip.hipEventReleaseToDevice | hip.hipEventReleaseToSystem,
        hip.hipEventReleaseToDevice | hip.hipEventDisableSystemFence,
    ],
)
def test_event_1_bad_flags_are_refused(flags):
    assert code(hip.hipEventCreateWithFlags(flags)) == "InvalidValue"


def test_event_1_good_flags_combine(bench):
    event = bench.event(
        hip.hipEventBlockingSync | hip.hipEventDisableTiming | hip.hipEventReleaseToSystem
    )
    ok(hip.hipEventRecord(event, None))
    ok(hip.hipEventSynchronize(event))


def test_event_2_each_record_takes_a_new_timestamp_even_on_an_idle_stream(bench):
    stream = bench.stream()
    start, stop = bench.recorded(stream), bench.recorded(stream)
    ok(hip.hipEventSynchronize(stop))
    time.sleep(0.03)
    ok(hip.hipEventRecord(stop, stream))
    ok(hip.hipEventSynchronize(stop))
    assert ok(hip.hipEventElapsedTime(start, stop)) >= 25


def test_event_2_recording_again_replaces_a_pending_record(bench):
    held, free = bench.free_stream(), bench.free_stream()
    gate = bench.gate(held)
    event = bench.recorded(held)
    ok(hip.hipEventRecord(event, free))
    ok(hip.hipEventSynchronize(event))
    assert not gate.passed


def test_event_3_time_between_events_covers_a_host_function(bench):
    stream = bench.stream()
    start = bench.recorded(stream)
    ok(hip.hipEventSynchronize(start))
    gate = bench.gate(stream)
    stop = bench.recorded(stream)
    assert code(hip.hipEventElapsedTime(start, stop)) == "NotReady"
    time.sleep(0.051)
    gate.open()
    ok(hip.hipEventSynchronize(stop))
    assert ok(hip.hipEventElapsedTime(start, stop)) >= 50


def test_event_3_work_before_the_start_event_is_not_counted(bench):
    stream = bench.stream()
    gate = bench.gate(stream)
    start, stop = bench.recorded(stream), bench.recorded(stream)
    time.sleep(0.1)
    opened = time.perf_counter()
    gate.open()
    ok(hip.hipEventSynchronize(stop))
    since_opened = (time.perf_counter() - opened) * 1000
    assert 0 <= ok(hip.hipEventElapsedTime(start, stop)) <= since_opened * 1.05 + 1


@pytest.mark.parametrize("in_threads", [False, True])
def test_event_4_events_given_to_a_launch_time_the_kernel(bench, in_threads):
    state, stream, churn = bench.device([0]), bench.stream(), bench.kernel("churn")
    start, stop, rounds = bench.event(), bench.event(), ctypes.c_int(2_000_000)
    gate = bench.gate(stream)
    if in_threads:
        ok(
            hip.hipExtModuleLaunchKernel(
                churn, *[1] * 6, 0, stream, None, (state, rounds), start, stop, 0
            )
        )
    else:
        arguments = [state.createRef(), rounds]
        ok(
            hip.hipExtLaunchKernel(
                churn, hip.dim3(), hip.dim3(), arguments, 0, stream, start, stop, 0
            )
        )
    assert code(hip.hipEventQuery(stop)) == "NotReady"
    time.sleep(0.05)
    opened = time.perf_counter()
    gate.open()
    ok(hip.hipEventSynchronize(stop))
    since_opened = (time.perf_counter() - opened) * 1000
    # No processor makes two million dependent multiplications in half a millisecond.
    assert 0.5 < ok(hip.hipEventElapsedTime(start, stop)) <= since_opened * 1.05 + 1


def test_event_5_elapsed_time_needs_two_timed_records(bench):
    stream = bench.stream()
    done, untimed = bench.recorded(stream), bench.event(hip.hipEventDisableTiming)
    ok(hip.hipEventRecord(untimed, stream))
    ok(hip.hipStreamSynchronize(stream))
    assert ok(hip.hipEventElapsedTime(done, done)) == 0
    bench.gate(stream)
    pending = bench.recorded(stream)
    for other in (None, bench.event(), untimed):
        assert code(hip.hipEventElapsedTime(done, other)) == "InvalidHandle"
        assert code(hip.hipEventElapsedTime(other, pending)) == "InvalidHandle"
    assert code(hip.hipEventElapsedTime(pending, done)) == "NotReady"


@pytest.mark.rocclr_devices(2)
def test_event_5_event_7_events_stay_on_their_device(bench):
    first = bench.recorded(None)
    ok(hip.hipSetDevice(1))
    second = bench.recorded(None)
    assert code(hip.hipEventElapsedTime(first, second)) == "InvalidHandle"
    assert code(hip.hipEventRecord(first, bench.stream())) == "InvalidHandle"


def test_event_6_query_and_synchronize(bench):
    event, stream = bench.event(), bench.stream()
    assert code(hip.hipEventQuery(event)) == code(hip.hipEventSynchronize(event)) == "Success"
    assert code(hip.hipEventQuery(None)) == code(hip.hipEventSynchronize(None)) == "InvalidHandle"
    gate = bench.gate(stream)
    ok(hip.hipEventRecord(event, stream))
    assert code(hip.hipEventQuery(event)) == "NotReady"
    assert gate.blocks(lambda: hip.hipEventSynchronize(event))
    ok(hip.hipEventQuery(event))


@pytest.mark.parametrize("flags", [hip.hipEventDefault, hip.hipEventBlockingSync])
def test_event_8_events_outlive_their_stream(bench, flags):
    stream, start, stop = bench.stream(), bench.event(flags), bench.event(flags)
    ok(hip.hipEventRecord(start, stream))
    ok(hip.hipEventSynchronize(start))
    pause(stream, 0.01)
    ok(hip.hipEventRecord(stop, stream))
    ok(hip.hipStreamDestroy(stream))
    ok(hip.hipEventSynchronize(stop))
    ok(hip.hipEventQuery(stop))
    assert ok(hip.hipEventElapsedTime(start, stop)) >= 9


def test_event_9_destroying_a_pending_event_leaves_its_waiters_intact(bench):
    stream, waiter = bench.free_stream(), bench.free_stream()
    gate = bench.gate(stream)
    event = bench.recorded(stream)
    ok(hip.hipStreamWaitEvent(waiter, event, 0))
    ok(hip.hipEventDestroy(event))
    assert code(hip.hipEventDestroy(event)) == "ContextIsDestroyed"
    assert gate.holds(waiter)


def test_queue_7_an_event_after_an_asynchronous_copy_completes_only_after_it(bench):
    count, stream = 1 << 20, bench.stream()
    data, copy = bench.device(np.arange(count)), bench.pinned(np.zeros(count))
    bench.churn(data, stream)
    ok(hip.hipMemcpyAsync(copy, data, copy.nbytes, TO_HOST, stream))
    ok(hip.hipEventSynchronize(bench.recorded(stream)))
    assert copy[-1] == count - 1
