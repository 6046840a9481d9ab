"""Stream capture."""

import ctypes
import gc

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    ANY,
    GLOBAL,
    ON_DEVICE,
    RELAXED,
    THREAD_LOCAL,
    TO_HOST,
    code,
    edges,
    in_thread,
    node_types,
    ok,
    read,
    shared_image,
)


def state(stream):
    return ok(hip.hipStreamIsCapturing(stream)).name.removeprefix("hipStreamCaptureStatus")


def add_node(stream):
    return hip.hipLaunchHostFunc(stream, lambda _: None, None)


def fork(bench, origin):
    branch = bench.stream()
    ok(hip.hipStreamWaitEvent(branch, bench.recorded(origin), 0))
    return branch


def test_cap_1_work_becomes_nodes_and_keeps_its_arguments(bench):
    number, result, digit, calls = bench.device([9]), bench.pinned([0]), ctypes.c_int(2), []
    append = bench.kernel("append")
    stream = bench.capturing()
    scratch = ok(hip.hipMallocAsync(4, stream))
    ok(hip.hipMemcpyAsync(scratch, number, 4, ON_DEVICE, stream))
    ok(hip.hipMemsetAsync(number, 0, 4, stream))
    ok(hip.hipModuleLaunchKernel(append, *[1] * 6, 0, stream, [scratch.createRef(), digit], None))
    digit.value = 3
    ok(hip.hipMemcpyAsync(result, scratch, 4, TO_HOST, stream))
    ok(hip.hipLaunchHostFunc(stream, lambda _: calls.append(int(result[0])), None))
    ok(hip.hipFreeAsync(scratch, stream))
    graph = bench.captured(stream)
    assert node_types(graph) == [
        "MemAlloc",
        "Memcpy",
        "Memset",
        "Kernel",
        "Memcpy",
        "Host",
        "MemFree",
    ]
    assert (read(number), result[0], calls) == ([9], 0, [])
    executable = bench.executable(graph)
    for _ in range(2):
        ok(hip.hipGraphLaunch(executable, stream))
    assert (read(number), calls) == ([0], [92, 2])


def test_cap_2_nodes_form_a_chain_and_the_end_restores_streams_and_events(bench):
    stream = bench.capturing()
    for _ in range(3):
        ok(add_node(stream))
    branch, event = fork(bench, stream), bench.recorded(stream)
    assert edges(bench.captured(stream)) == {(0, 1), (1, 2)}
    assert state(stream) == state(branch) == "None"
    ok(hip.hipEventSynchronize(event))
    ok(hip.hipStreamWaitEvent(branch, event, 0))
    assert bench.gate(branch).blocks(lambda: hip.hipStreamSynchronize(branch))


def test_cap_3_beginning(bench):
    assert code(hip.hipStreamBeginCapture(None, GLOBAL)) == "StreamCaptureUnsupported"
    assert code(hip.hipStreamBeginCapture(bench.stream(), 7)) == "InvalidValue"
    assert code(hip.hipStreamBeginCapture(bench.capturing(), GLOBAL)) == "IllegalState"


def test_cap_4_ending(bench):
    assert code(hip.hipStreamEndCapture(bench.stream())) == "IllegalState"
    relaxed = bench.capturing(RELAXED)
    in_thread(lambda: bench.captured(relaxed))
    assert code(hip.hipStreamEndCapture(fork(bench, bench.capturing()))) == "StreamCaptureUnmatched"
    for mode in (GLOBAL, THREAD_LOCAL):
        stream = bench.capturing(mode)
        assert (
            code(in_thread(lambda s=stream: hip.hipStreamEndCapture(s)))
            == "StreamCaptureWrongThread"
        )


def test_cap_5_events_fork_and_join_a_capture(bench):
    origin = bench.capturing()
    ok(add_node(origin))
    event = bench.recorded(origin)
    ok(add_node(origin))
    branch = bench.stream()
    ok(hip.hipStreamWaitEvent(branch, event, 0))
    assert state(branch) == "Active"
    ok(add_node(branch))
    ok(hip.hipStreamWaitEvent(origin, bench.recorded(branch), 0))
    ok(add_node(origin))
    graph = bench.captured(origin)
    assert node_types(graph) == ["Host"] * 4
    assert edges(graph) == {(0, 1), (0, 2), (1, 3), (2, 3)}


def test_cap_6_a_fork_must_be_joined(bench):
    origin = bench.capturing()
    ok(add_node(fork(bench, origin)))
    assert hip.hipStreamEndCapture(origin) == (hip.hipError_t.hipErrorStreamCaptureUnjoined, None)


@pytest.mark.parametrize(
    "call",
    [hip.hipStreamSynchronize, hip.hipStreamQuery, lambda _: hip.hipDeviceSynchronize()],
    ids=["synchronize", "query", "device"],
)
@pytest.mark.parametrize("mode", [GLOBAL, RELAXED], ids=["global", "relaxed"])
def test_cap_7_waiting_for_a_capturing_stream_invalidates_it(bench, call, mode):
    stream = bench.capturing(mode)
    assert code(call(stream)) == "StreamCaptureUnsupported"
    assert state(stream) == "Invalidated"


@pytest.mark.parametrize("call", [hip.hipEventSynchronize, hip.hipEventQuery])
def test_cap_8_waiting_for_a_captured_event_invalidates_the_capture(bench, call):
    stream = bench.capturing()
    assert code(call(bench.recorded(stream))) == "CapturedEvent"
    assert state(stream) == "Invalidated"


@pytest.mark.parametrize("call", [hip.hipStreamSynchronize, hip.hipStreamQuery])
@pytest.mark.parametrize(
    ("capture_mode", "thread_mode", "same_thread", "refused"),
    [
        (GLOBAL, GLOBAL, True, True),
        (GLOBAL, GLOBAL, False, True),
        (GLOBAL, RELAXED, True, False),
        (THREAD_LOCAL, GLOBAL, True, True),
        (THREAD_LOCAL, GLOBAL, False, False),
        (RELAXED, GLOBAL, True, False),
    ],
)
def test_cap_9_waiting_for_another_stream_depends_on_the_modes(
    bench, call, capture_mode, thread_mode, same_thread, refused
):
    other = bench.free_stream()
    stream = bench.capturing(capture_mode)

    def attempt():
        ok(hip.hipThreadExchangeStreamCaptureMode(thread_mode))
        return code(call(other))

    outcome = attempt() if same_thread else in_thread(attempt), state(stream)
    assert outcome == (
        ("StreamCaptureUnsupported", "Invalidated") if refused else ("Success", "Active")
    )


@pytest.mark.parametrize("kind", ["copy", "fill"])
def test_cap_10_synchronous_work_invalidates_every_capture(bench, kind):
    data = bench.device([0])
    streams = bench.capturing(RELAXED), bench.capturing(GLOBAL)
    result = hip.hipMemset(data, 0, 4) if kind == "fill" else hip.hipMemcpy(data, b"abcd", 4, ANY)
    assert code(result) == "StreamCaptureImplicit"
    assert list(map(state, streams)) == ["Invalidated"] * 2


@pytest.mark.parametrize(
    "capture_mode", [GLOBAL, THREAD_LOCAL, RELAXED], ids=lambda mode: mode.name
)
@pytest.mark.parametrize("thread_mode", [GLOBAL, THREAD_LOCAL, RELAXED], ids=lambda mode: mode.name)
@pytest.mark.parametrize("same_thread", [True, False])
def test_cap_11_allocation_depends_on_the_modes(bench, capture_mode, thread_mode, same_thread):
    stream = bench.capturing(capture_mode)

    def attempt():
        ok(hip.hipThreadExchangeStreamCaptureMode(thread_mode))
        return hip.hipMalloc(4)

    result = attempt() if same_thread else in_thread(attempt)
    modes = {capture_mode, thread_mode}
    if RELAXED not in modes if same_thread else modes == {GLOBAL}:
        assert (code(result), state(stream)) == ("StreamCaptureUnsupported", "Invalidated")
    else:
        bench.own(result, hip.hipFree)
        assert state(stream) == "Active"


def test_cap_11_freeing_is_refused_too(bench):
    for free, data in ((hip.hipFree, bench.device([0])), (hip.hipHostFree, bench.pinned([0]))):
        stream = bench.capturing()
        assert code(free(data)) == "StreamCaptureUnsupported"
        assert code(hip.hipStreamEndCapture(stream)) == "StreamCaptureInvalidated"


def test_cap_12_the_thread_mode_is_exchanged():
    def exchange():
        return [
            ok(hip.hipThreadExchangeStreamCaptureMode(mode)) for mode in (RELAXED, THREAD_LOCAL)
        ]

    assert in_thread(exchange) == in_thread(exchange) == [GLOBAL, RELAXED]


def test_cap_13_an_invalidated_capture_gives_no_graph_and_frees_its_stream(bench):
    stream = bench.capturing()
    hip.hipStreamSynchronize(stream)
    assert code(add_node(stream)) == "StreamCaptureInvalidated"
    assert hip.hipStreamEndCapture(stream) == (
        hip.hipError_t.hipErrorStreamCaptureInvalidated,
        None,
    )
    assert state(stream) == "None"
    ok(hip.hipStreamSynchronize(stream))


def test_cap_14_capture_information(bench):
    first, second = bench.capturing(), bench.capturing()
    ids = [ok(hip.hipStreamGetCaptureInfo(s))[1] for s in (first, fork(bench, first), second)]
    assert ids[0] == ids[1] != ids[2]
    assert code(hip.hipStreamIsCapturing(None)) == "StreamCaptureImplicit"
    assert code(hip.hipStreamGetCaptureInfo(None)) == "StreamCaptureImplicit"


def test_cap_15_an_uncaptured_event_is_refused_only_if_its_stream_is_capturing(bench):
    bystander, waiter, stream = bench.free_stream(), bench.free_stream(), bench.free_stream()
    unrelated, earlier = bench.recorded(bystander), bench.recorded(stream)
    ok(hip.hipStreamBeginCapture(stream, GLOBAL))
    ok(hip.hipStreamWaitEvent(waiter, unrelated, 0))
    assert code(hip.hipStreamWaitEvent(waiter, earlier, 0)) == "StreamCaptureIsolation"


def test_cap_16_dependencies_are_replaced_or_added_to(bench):
    add, replace = hip.hipStreamUpdateCaptureDependenciesFlags
    foreign = ok(hip.hipGraphAddEmptyNode(bench.graph(), None, 0))
    assert (
        code(hip.hipStreamUpdateCaptureDependencies(bench.stream(), [], 0, add)) == "IllegalState"
    )
    stream, first = bench.capturing(), []
    ok(add_node(stream))
    ok(hip.hipStreamGetCaptureInfo_v2(stream, first))
    ok(hip.hipStreamUpdateCaptureDependencies(stream, [], 0, replace))
    ok(add_node(stream))
    assert code(hip.hipStreamUpdateCaptureDependencies(stream, [foreign], 1, add)) == "InvalidValue"
    ok(hip.hipStreamUpdateCaptureDependencies(stream, first, 1, add))
    ok(add_node(stream))
    assert edges(bench.captured(stream)) == {(0, 2), (1, 2)}


@pytest.mark.parametrize(
    "kind",
    [
        "callback",
        "peer copy",
        "graph launch",
        pytest.param("prefetch", marks=pytest.mark.rocclr_needs("managed_memory")),
        pytest.param("cooperative", marks=pytest.mark.rocclr_needs("cooperative_launch")),
    ],
)
def test_cap_17_work_that_cannot_be_captured_is_refused(bench, kind):
    data = bench.managed(8) if kind == "prefetch" else bench.device([0, 0])
    executable, bounded = bench.executable(bench.graph()), bench.kernel("bounded")
    stream = bench.capturing()
    calls = {
        "callback": lambda: hip.hipStreamAddCallback(stream, print, None, 0),
        "peer copy": lambda: hip.hipMemcpyPeerAsync(data, 0, data[4:], 0, 4, stream),
        "graph launch": lambda: hip.hipGraphLaunch(executable, stream),
        "prefetch": lambda: hip.hipMemPrefetchAsync(data, 8, 0, stream),
        "cooperative": lambda: hip.hipModuleLaunchCooperativeKernel(
            bounded, *[1] * 6, 0, stream, None
        ),
    }
    assert code(calls[kind]()) == "StreamCaptureUnsupported"


def test_collecting_a_program_and_its_arrays_leaves_a_capture_valid(bench):
    program, number, unused = (
        rc.Program.from_bytes(shared_image()),
        rc.full(1, 4, np.int32),
        rc.zeros(4, np.int32),
    )
    stream = rc.Stream()
    with stream.capture() as graph:
        program.kernel("append")[1, 1, 0, stream](number, 2)
        del program, unused
        gc.collect()
        assert state(stream) == "Active"
    graph.launch(stream)
    assert number.numpy().tolist() == [42]
