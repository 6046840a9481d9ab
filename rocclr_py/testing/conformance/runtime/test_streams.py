"""Streams and callbacks."""

import threading
import time

import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    HEAD_START,
    ON_DEVICE,
    PATIENCE,
    TO_DEVICE,
    TO_HOST,
    code,
    in_thread,
    in_threads,
    live_objects,
    ok,
    read,
    run_script,
)


def test_stream_1_queue_1_work_runs_in_order(bench):
    number, copy, stream = bench.device([0]), bench.device([0]), bench.stream()
    ok(hip.hipMemsetD32Async(number, 1, 1, stream))
    ok(bench.append(number, 2, stream))
    ok(hip.hipLaunchHostFunc(stream, lambda _: None, None))
    ok(bench.append(number, 3, stream))
    ok(hip.hipMemcpyAsync(copy, number, 4, ON_DEVICE, stream))
    ok(bench.append(copy, 4, stream))
    assert read(number) + read(copy) == [123, 1234]


def test_stream_1_flags_are_checked_and_reported(bench):
    assert hip.hipStreamCreateWithFlags(2) == (hip.hipError_t.hipErrorInvalidValue, None)
    assert ok(hip.hipStreamGetFlags(bench.free_stream())) == hip.hipStreamNonBlocking


@pytest.mark.rocclr_devices(2)
def test_stream_1_a_stream_belongs_to_the_device_of_its_creation(bench):
    ok(hip.hipSetDevice(1))
    stream = bench.stream()
    ok(hip.hipSetDevice(0))
    assert ok(hip.hipStreamGetDevice(stream)) == 1


@pytest.mark.parametrize(("asked", "given"), [(-9, -1), (-1, -1), (0, 0), (1, 1), (9, 1)])
def test_stream_2_priorities_are_clamped(bench, asked, given):
    assert ok(hip.hipDeviceGetStreamPriorityRange()) == (1, -1)
    stream = bench.own(hip.hipStreamCreateWithPriority(0, asked), hip.hipStreamDestroy)
    assert ok(hip.hipStreamGetPriority(stream)) == given
    assert ok(hip.hipStreamGetPriority(bench.stream())) == 0


@pytest.mark.parametrize("null_first", [False, True])
def test_stream_3_the_null_stream_and_blocking_streams_wait_for_each_other(bench, null_first):
    number, stream = bench.device([0]), bench.stream()
    first, second = (None, stream) if null_first else (stream, None)
    gate = bench.gate(first)
    ok(bench.append(number, 1, first))
    ok(bench.append(number, 2, second))
    assert gate.holds(second)
    assert read(number) == [12]


def test_stream_3_non_blocking_streams_take_no_part(bench):
    number, held, free = bench.device([0]), bench.free_stream(), bench.free_stream()
    gate = bench.gate(held)
    assert read(number) == [0]
    null_gate = bench.gate(None)
    ok(bench.append(number, 1, free))
    ok(hip.hipStreamSynchronize(free))
    assert not gate.passed and not null_gate.passed


@pytest.mark.rocclr_devices(2)
def test_stream_3_other_devices_take_no_part(bench):
    gate = bench.gate(None)
    ok(hip.hipSetDevice(1))
    assert read(bench.device([5])) == [5]
    assert not gate.passed


def test_stream_4_the_legacy_stream_is_the_null_stream(bench):
    assert ok(hip.hipStreamGetId(hip.hipStreamLegacy)) == ok(hip.hipStreamGetId(None))
    assert bench.gate(bench.stream()).holds(hip.hipStreamLegacy)


def test_stream_4_each_thread_has_a_blocking_stream_of_its_own(bench):
    gate = bench.gate(hip.hipStreamPerThread)
    assert code(hip.hipStreamQuery_spt(None)) == "NotReady"
    assert in_thread(lambda: code(hip.hipStreamQuery(hip.hipStreamPerThread))) == "Success"
    assert gate.holds(None)


def test_stream_5_query_and_synchronize_on_the_null_stream_cover_blocking_streams(bench):
    stream = bench.stream()
    gate = bench.gate(stream)
    assert code(hip.hipStreamQuery(stream)) == code(hip.hipStreamQuery(None)) == "NotReady"
    assert gate.blocks(lambda: hip.hipStreamSynchronize(None))
    assert code(hip.hipStreamQuery(stream)) == code(hip.hipStreamQuery(None)) == "Success"


def test_stream_5_polling_alone_sees_work_finish(bench):
    number, stream = bench.device([0]), bench.stream()
    ok(bench.append(number, 1, stream))
    deadline = time.monotonic() + PATIENCE
    while code(hip.hipStreamQuery(stream)) == "NotReady":
        assert time.monotonic() < deadline
        time.sleep(0.001)
    assert read(number) == [1]


@pytest.mark.parametrize("flags", [hip.hipStreamDefault, hip.hipStreamNonBlocking])
def test_stream_6_destroy_lets_pending_work_finish(bench, flags):
    number, stream = bench.device([0]), bench.stream(flags)
    gate = bench.gate(stream)
    ok(bench.append(number, 7, stream))
    assert gate.blocks(lambda: max(hip.hipStreamDestroy(stream), hip.hipDeviceSynchronize()))
    assert read(number) == [7]


def test_stream_6_the_built_in_streams_cannot_be_destroyed():
    for stream in (None, hip.hipStreamLegacy, hip.hipStreamPerThread):
        assert code(hip.hipStreamDestroy(stream)) == "InvalidHandle"


def test_stream_7_destroying_streams_does_not_disturb_other_threads(bench):
    data, done, ran = bench.device([0, 0]), threading.Event(), []

    def churn():
        try:
            for _ in range(60):
                stream = ok(hip.hipStreamCreate())
                ok(hip.hipMemsetAsync(data, 1, 4, stream))
                ok(hip.hipLaunchHostFunc(stream, ran.append, stream))
                ok(hip.hipStreamDestroy(stream))
        finally:
            done.set()

    def use_null_stream():
        while not done.is_set():
            ok(hip.hipMemsetAsync(data[4:], 2, 4, None))
            ok(hip.hipStreamSynchronize(None))

    def synchronize():
        while not done.wait(0.0005):
            ok(hip.hipDeviceSynchronize())

    in_threads(use_null_stream, synchronize, churn)
    ok(hip.hipDeviceSynchronize())
    assert len(ran) == 60
    assert {code(hip.hipStreamQuery(stream)) for stream in ran} == {"ContextIsDestroyed"}


def test_stream_7_a_destroyed_stream_leaves_every_list(bench):
    data = bench.device([0])

    def objects_after(rounds):
        for _ in range(rounds):
            stream = ok(hip.hipStreamCreate())
            ok(hip.hipMemsetAsync(data, 1, 4, stream))
            ok(hip.hipStreamDestroy(stream))
        ok(hip.hipDeviceSynchronize())
        return live_objects()

    before = objects_after(2)
    assert objects_after(50) - before < 200


def test_stream_8_other_threads_enqueue_while_a_callback_runs(bench):
    number, stream = bench.device([0]), bench.stream()
    ok(bench.append(number, 1, stream))
    gate = bench.gate(stream)
    assert gate.entered.wait(PATIENCE)
    ok(in_thread(lambda: bench.append(number, 2, stream)))
    ok(in_thread(lambda: bench.append(number, 3, None)))
    assert not gate.passed
    gate.open()
    assert read(number) == [123]


def test_stream_9_null_stream_calls_leave_nothing_behind(bench):
    data, stream = bench.device([0]), bench.stream()

    def objects_after(rounds):
        for _ in range(rounds):
            ok(hip.hipMemsetAsync(data, 1, 4, stream))
            read(data)
        return live_objects()

    before = objects_after(20)
    assert objects_after(400) - before < 200


@pytest.mark.parametrize("direct", ["0", "1"])
def test_stream_10_exit_with_live_streams_is_clean(rocclr_environ, direct):
    script = """
        bench = Bench()
        for stream in (None, bench.stream(), bench.free_stream(), hip.hipStreamPerThread):
            data = ok(hip.hipMalloc(4096))
            ok(hip.hipLaunchHostFunc(stream, lambda _: None, None))
            ok(hip.hipMemsetAsync(data, 1, 4096, stream))
        print("end")
    """
    done = run_script(script, rocclr_environ | {"AMD_DIRECT_DISPATCH": direct})
    assert (done.stdout, done.stderr) == ("end\n", "")


def test_stream_11_a_wait_holds_the_stream_for_the_record_at_call_time(bench):
    first, second, waiter = bench.free_stream(), bench.free_stream(), bench.free_stream()
    gate = bench.gate(first)
    event = bench.recorded(first)
    ok(hip.hipStreamWaitEvent(waiter, event, 0))
    assert not gate.passed
    later = bench.gate(second)
    ok(hip.hipEventRecord(event, second))
    assert gate.holds(waiter)
    assert not later.passed


def test_stream_11_arguments_of_a_wait(bench):
    stream = bench.stream()
    ok(hip.hipStreamWaitEvent(stream, bench.event(), 0))
    ok(hip.hipStreamSynchronize(stream))
    assert code(hip.hipStreamWaitEvent(stream, None, 0)) == "InvalidHandle"
    assert code(hip.hipStreamWaitEvent(stream, bench.event(), 4)) == "InvalidValue"


def test_cb_1_callbacks_fire_once_each_in_order_after_earlier_work(bench):
    number, copy, stream, seen = bench.device([0]), bench.pinned([0]), bench.stream(), []
    state = bench.device([0])
    for digit in range(1, 6):
        bench.churn(state, stream)
        ok(bench.append(number, digit, stream))
        ok(hip.hipMemcpyAsync(copy, number, 4, TO_HOST, stream))
        ok(hip.hipLaunchHostFunc(stream, lambda _: seen.append(int(copy[0])), None))
    ok(hip.hipStreamSynchronize(stream))
    assert seen == [1, 12, 123, 1234, 12345]


@pytest.mark.parametrize("after_work", [False, True])
def test_cb_2_a_callback_fires_with_no_further_call(bench, after_work):
    number, stream, fired = bench.device([0]), bench.stream(), threading.Event()
    if after_work:
        ok(bench.append(number, 1, stream))
    ok(hip.hipStreamAddCallback(stream, lambda *_: fired.set(), None, 0))
    assert fired.wait(PATIENCE)


def test_cb_3_a_callback_added_behind_a_pending_one_neither_replaces_nor_overlaps_it(bench):
    stream, seen = bench.stream(), []
    gate = bench.gate(stream)
    assert gate.entered.wait(PATIENCE)
    for index in range(3):
        ok(hip.hipLaunchHostFunc(stream, lambda data: seen.append((data, gate.passed)), index))
    assert gate.blocks(lambda: hip.hipStreamSynchronize(stream))
    assert seen == [(0, True), (1, True), (2, True)]


def test_cb_4_later_work_waits_for_a_callback(bench):
    number, source, stream = bench.device([0]), bench.pinned([1]), bench.stream()
    gate = bench.gate(stream)
    ok(hip.hipMemcpyAsync(number, source, 4, TO_DEVICE, stream))
    time.sleep(HEAD_START)
    source[0] = 2
    gate.open()
    assert read(number) == [2]


def test_cb_4_callbacks_get_their_arguments(bench):
    stream, seen = bench.stream(), []
    ok(hip.hipStreamAddCallback(stream, lambda *arguments: seen.append(arguments), 7, 0))
    ok(hip.hipLaunchHostFunc(stream, lambda *arguments: seen.append(arguments), 8))
    ok(hip.hipStreamSynchronize(stream))
    assert seen == [(stream, hip.hipError_t.hipSuccess, 7), (8,)]


def test_cb_5_a_null_function_or_flags_are_refused():
    assert code(hip.hipLaunchHostFunc(None, None, None)) == "InvalidValue"
    assert code(hip.hipStreamAddCallback(None, None, None, 0)) == "InvalidValue"
    assert code(hip.hipStreamAddCallback(None, print, None, 1)) == "InvalidValue"
