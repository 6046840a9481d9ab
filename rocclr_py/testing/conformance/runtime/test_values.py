"""Waiting on and writing values in a stream."""

import time

import numpy as np
import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import HEAD_START, code, node_types, ok, read

Type = hip.hipStreamBatchMemOpType
EQUAL, ALL = hip.hipStreamWaitValueEq, 2**32 - 1


def operation(name, address, value, flags=0):
    params = hip.hipStreamBatchMemOpParams()
    fields = params.waitValue
    fields.operation, fields.address = Type[f"hipStreamMemOp{name}"], address
    fields.value64, fields.flags = value, flags
    return params


def is_held(stream):
    time.sleep(HEAD_START)
    return code(hip.hipStreamQuery(stream)) == "NotReady"


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(
    ("name", "value", "mask", "holds", "releases"),
    [
        ("Gte", 0x20, 0xF0, 0x11F, 0xA0),
        ("Eq", 0x20, 0xF0, 0x30, 0x12F),
        ("And", 0x21, 0xF0, 0xDF, 0x20),
        ("Nor", 0x30, 0xF0, 0xC0, 0x8F),
    ],
)
def test_value_1_the_stream_waits_and_the_host_does_not(
    bench, bits, name, value, mask, holds, releases
):
    wait, write = (getattr(hip, f"hipStream{verb}Value{bits}") for verb in ("Wait", "Write"))
    shift, flags = bits - 12, getattr(hip, f"hipStreamWaitValue{name}")
    flag, number = bench.device([holds << shift], np.uint64), bench.device([0])
    waiter, writer = bench.free_stream(), bench.free_stream()
    ok(bench.append(number, 1, None))
    ok(hip.hipDeviceSynchronize())
    ok(wait(waiter, flag, value << shift, flags, mask << shift))
    ok(bench.append(number, 3, waiter))
    held = is_held(waiter)
    ok(bench.append(number, 2, writer))
    ok(write(writer, flag, releases << shift, 0))
    ok(hip.hipDeviceSynchronize())
    assert held and read(number) == [123] and read(flag, 1, np.uint64) == [releases << shift]


def test_value_1_the_host_or_a_kernel_ends_a_wait(bench):
    pinned, number, stream = bench.pinned([0, 0]), bench.device([0]), bench.free_stream()
    ok(hip.hipDeviceSynchronize())
    ok(hip.hipStreamWaitValue32(stream, pinned, 5, EQUAL, ALL))
    ok(hip.hipStreamWaitValue32(stream, number, 7, EQUAL, ALL))
    ok(hip.hipStreamWriteValue32(stream, pinned[1:], 9, 0))
    held = [is_held(stream)]
    pinned[0] = 5
    held.append(is_held(stream))
    ok(bench.append(number, 7, None))
    ok(hip.hipStreamSynchronize(stream))
    assert held == [True, True] and pinned[1] == 9


@pytest.mark.parametrize("delay", [0, HEAD_START])
def test_value_1_a_wait_sees_a_value_that_the_next_write_replaces(bench, delay):
    flag, waiter, writer = bench.device([0]), bench.free_stream(), bench.free_stream()
    ok(hip.hipDeviceSynchronize())
    ok(hip.hipStreamWaitValue32(waiter, flag, 1, EQUAL, ALL))
    time.sleep(delay)
    pulse = [operation("WriteValue32", flag, value) for value in (1, 2)]
    ok(hip.hipStreamBatchMemOp(writer, 2, pulse, 0))
    deadline = time.monotonic() + 10
    while (held := is_held(waiter)) and time.monotonic() < deadline:
        pass
    ok(hip.hipStreamWriteValue32(writer, flag, 1, 0))
    ok(hip.hipDeviceSynchronize())
    assert not held


def test_value_2_bad_operations_queue_nothing(bench):
    data, stream = bench.device([0, 0, 0]), bench.stream()
    for address in (None, np.zeros(2), data[4:], data[8:]):
        assert code(hip.hipStreamWriteValue64(stream, address, 1, 0)) == "InvalidValue"
    assert code(hip.hipStreamWaitValue32(stream, data, 0, 4, ALL)) == "InvalidValue"
    assert code(hip.hipStreamWriteValue32(bench.dead_stream(), data, 1, 0)) == "ContextIsDestroyed"
    good = operation("WriteValue32", data, 1)
    for batch, flags in (
        ([], 0),
        ([good] * 257, 0),
        ([good], 1),
        ([good, operation("Barrier", data, 0)], 0),
        ([good, operation("WaitValue32", None, 0)], 0),
    ):
        assert code(hip.hipStreamBatchMemOp(stream, len(batch), batch, flags)) == "InvalidValue"
    assert read(data) == [0]


def test_value_3_a_batch_runs_in_order_and_is_one_node(bench):
    data = bench.device([0, 0], np.uint64)
    batch = [
        operation("WriteValue64", data, 2**40),
        operation("WaitValue64", data, 2**40, EQUAL),
        operation("WriteValue32", data, 3),
    ]
    stream = bench.capturing()
    ok(hip.hipStreamBatchMemOp(stream, 3, batch, 0))
    ok(hip.hipStreamWriteValue32(stream, data[8:], 4, 0))
    graph = bench.captured(stream)
    assert node_types(graph) == ["BatchMemOp"] * 2 and read(data) == [0]
    executable, node = bench.executable(graph), ok(hip.hipGraphGetNodes(graph))[0][0]
    ok(hip.hipGraphLaunch(executable, stream))
    assert read(data, 2, np.uint64) == [2**40 + 3, 4]

    params = hip.hipBatchMemOpNodeParams()
    ok(hip.hipGraphBatchMemOpNodeGetParams(node, params))
    assert params.count == 3
    params.count = 1
    ok(hip.hipGraphExecBatchMemOpNodeSetParams(executable, node, params))
    ok(hip.hipGraphLaunch(executable, stream))
    assert read(data, 1, np.uint64) == [2**40]

    params.paramArray = [operation("WriteValue64", data, 8)]
    added = ok(hip.hipGraphAddBatchMemOpNode(built := bench.graph(), None, 0, params))
    params.paramArray = [operation("WriteValue64", data, 9)]
    ok(hip.hipGraphBatchMemOpNodeSetParams(added, params))
    ok(hip.hipGraphLaunch(bench.executable(built), stream))
    assert read(data, 1, np.uint64) == [9]


def test_value_3_one_branch_may_wait_for_another(bench):
    flag, graph = bench.device([0]), bench.graph()
    for name, flags in (("WaitValue32", EQUAL), ("WriteValue32", 0)):
        batch = [operation(name, flag, 1, flags)]
        params = hip.hipBatchMemOpNodeParams(count=1, paramArray=batch)
        ok(hip.hipGraphAddBatchMemOpNode(graph, None, 0, params))
    ok(hip.hipGraphLaunch(bench.executable(graph), None))
    assert read(flag) == [1]
