"""Graphs."""

import ctypes

import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    ANY,
    ON_DEVICE,
    TO_DEVICE,
    TO_HOST,
    code,
    edges,
    node_types,
    ok,
    pool_props,
    read,
)

Result = hip.hipGraphExecUpdateResult


def appending(bench, number, digit):
    return hip.hipKernelNodeParams(
        func=bench.kernel("append"), gridDim=hip.dim3(), blockDim=hip.dim3(), extra=(number, digit)
    )


def add_append(bench, graph, number, digit, after=()):
    return ok(hip.hipGraphAddKernelNode(graph, after, len(after), appending(bench, number, digit)))


def add_empty(graph, after=()):
    return ok(hip.hipGraphAddEmptyNode(graph, after, len(after)))


def add_allocation(graph, size=4096):
    params = hip.hipMemAllocNodeParams(pool_props(), bytesize=size)
    return ok(hip.hipGraphAddMemAllocNode(graph, None, 0, params)), params.dptr


def filling(data, **fields):
    return hip.hipMemsetParams(**{"dst": data, "elementSize": 4, "width": 1, "height": 1} | fields)


def graph_memory(name):
    value = ctypes.c_uint64()
    ok(
        hip.hipDeviceGetGraphMemAttribute(
            0, hip.hipGraphMemAttributeType[f"hipGraphMemAttr{name}"], value
        )
    )
    return value.value


def test_graph_1_creating_and_destroying(bench):
    assert code(hip.hipGraphCreate(1)) == code(hip.hipGraphDestroy(None)) == "InvalidValue"
    graph = bench.graph()
    ok(hip.hipGraphDestroy(graph))
    assert code(hip.hipGraphDestroy(graph)) == "IllegalState"


def test_graph_2_bad_dependencies_leave_the_graph_unchanged(bench):
    graph, data, event = bench.graph(), bench.device([0, 0]), bench.event()
    good, destroyed, foreign = add_empty(graph), add_empty(graph), add_empty(bench.graph())
    ok(hip.hipGraphDestroyNode(destroyed))
    for add, *arguments in (
        (hip.hipGraphAddEmptyNode,),
        (hip.hipGraphAddKernelNode, appending(bench, data, 1)),
        (hip.hipGraphAddMemsetNode, filling(data)),
        (hip.hipGraphAddMemcpyNode1D, data, data[4:], 4, ON_DEVICE),
        (hip.hipGraphAddHostNode, hip.hipHostNodeParams(print)),
        (hip.hipGraphAddChildGraphNode, bench.graph()),
        (hip.hipGraphAddEventRecordNode, event),
        (hip.hipGraphAddEventWaitNode, event),
        (hip.hipGraphAddMemAllocNode, hip.hipMemAllocNodeParams(pool_props(), bytesize=4)),
    ):
        for bad in (good, destroyed, foreign):
            assert code(add(graph, [good, bad], 2, *arguments)) == "InvalidValue"
    assert (node_types(graph), edges(graph)) == (["Empty"], set())


def test_graph_3_edges(bench):
    graph = bench.graph()
    first, second, foreign = add_empty(graph), add_empty(graph), add_empty(bench.graph())
    ok(hip.hipGraphAddDependencies(graph, [first], [second], 1))
    for end in (first, second, foreign):
        assert code(hip.hipGraphAddDependencies(graph, [first], [end], 1)) == "InvalidValue"
    assert code(hip.hipGraphRemoveDependencies(graph, [second], [first], 1)) == "InvalidValue"
    ok(hip.hipGraphAddDependencies(graph, [second], [first], 1))
    assert code(hip.hipGraphInstantiateWithFlags(graph, 0)) == "InvalidValue"
    ok(hip.hipGraphRemoveDependencies(graph, [first], [second], 1))
    assert ok(hip.hipGraphGetRootNodes(graph)) == ([second], 1)
    assert ok(hip.hipGraphNodeGetDependencies(first)) == ([second], 1)
    assert ok(hip.hipGraphNodeGetDependentNodes(second)) == ([first], 1)


def test_graph_4_nodes_are_checked_when_added(bench):
    graph, data = bench.graph(), bench.device([0, 0])
    assert (
        code(hip.hipGraphAddMemcpyNode1D(graph, None, 0, data, data[4:], 0, ANY)) == "InvalidValue"
    )
    assert (
        code(hip.hipGraphAddMemcpyNode1D(graph, None, 0, data, data[4:], 8, ANY)) == "InvalidValue"
    )
    assert code(hip.hipGraphAddHostNode(graph, None, 0, hip.hipHostNodeParams())) == "InvalidValue"
    for fields in ({"width": 0}, {"height": 0}, {"elementSize": 3}, {"width": 3}):
        assert (
            code(hip.hipGraphAddMemsetNode(graph, None, 0, filling(data, **fields)))
            == "InvalidValue"
        )
    assert node_types(graph) == []


def test_graph_5_executables_children_and_clones_are_snapshots(bench):
    number, child, parent = bench.device([0]), bench.graph(), bench.graph()
    inner = add_append(bench, child, number, 1)
    outer = add_append(
        bench, parent, number, 2, [ok(hip.hipGraphAddChildGraphNode(parent, None, 0, child))]
    )
    ok(hip.hipGraphKernelNodeSetParams(inner, appending(bench, number, 8)))
    ok(hip.hipGraphDestroy(child))
    executable, clone = (
        bench.executable(parent),
        bench.own(hip.hipGraphClone(parent), hip.hipGraphDestroy),
    )
    twin = ok(hip.hipGraphNodeFindInClone(outer, clone))
    ok(hip.hipGraphKernelNodeSetParams(twin, appending(bench, number, 3)))
    ok(hip.hipGraphKernelNodeSetParams(outer, appending(bench, number, 9)))
    ok(hip.hipGraphDestroy(parent))
    ok(hip.hipGraphLaunch(executable, None))
    ok(hip.hipGraphLaunch(bench.executable(clone), None))
    assert read(number) == [1213]


def test_graph_6_a_launch_honours_edges_and_is_one_unit_of_its_stream(bench):
    number, graph, stream = bench.device([0]), bench.graph(), bench.stream()
    third, first, second = (add_append(bench, graph, number, digit) for digit in (3, 1, 2))
    ok(hip.hipGraphAddDependencies(graph, [first, second], [second, third], 2))
    executable = bench.executable(graph)
    gate = bench.gate(stream)
    for digit in (8, 9):
        ok(bench.append(number, digit, stream))
        ok(hip.hipGraphLaunch(executable, stream))
    ok(hip.hipGraphExecDestroy(executable))
    assert code(hip.hipGraphLaunch(executable, stream)) == "InvalidValue"
    assert not gate.passed
    gate.open()
    assert read(number) == [81239123]


def test_graph_6_event_nodes_order_a_graph_with_other_streams(bench):
    before, runner, after = (bench.free_stream() for _ in range(3))
    gate, graph, done = bench.gate(before), bench.graph(), bench.event()
    wait = ok(hip.hipGraphAddEventWaitNode(graph, None, 0, bench.recorded(before)))
    record = ok(hip.hipGraphAddEventRecordNode(graph, [wait], 1, done))
    assert ok(hip.hipGraphEventRecordNodeGetEvent(record)) == done
    ok(hip.hipGraphLaunch(bench.executable(graph), runner))
    ok(hip.hipStreamWaitEvent(after, done, 0))
    assert gate.holds(after)


def test_graph_7_an_executable_changes_alone_and_only_for_later_launches(bench):
    number, graph = bench.device([0]), bench.graph()
    node = add_append(bench, graph, number, 1)
    executable = bench.executable(graph)
    gate = bench.gate(None)
    ok(hip.hipGraphLaunch(executable, None))
    ok(hip.hipGraphExecKernelNodeSetParams(executable, node, appending(bench, number, 2)))
    ok(hip.hipGraphLaunch(executable, None))
    ok(hip.hipGraphNodeSetEnabled(executable, node, 0))
    assert ok(hip.hipGraphNodeGetEnabled(executable, node)) == 0
    ok(hip.hipGraphLaunch(executable, None))
    ok(hip.hipGraphLaunch(bench.executable(graph), None))
    gate.open()
    assert read(number) == [121]


def test_graph_7_changes_that_an_executable_refuses(bench):
    data, pinned, graph = bench.device([0]), bench.pinned([0]), bench.graph()
    copy = ok(hip.hipGraphAddMemcpyNode1D(graph, None, 0, data, pinned, 4, TO_DEVICE))
    empty, foreign = add_empty(graph), add_append(bench, bench.graph(), data, 1)
    executable = bench.executable(graph)
    for result in (
        hip.hipGraphExecKernelNodeSetParams(executable, foreign, appending(bench, data, 2)),
        hip.hipGraphExecMemcpyNodeSetParams1D(executable, copy, pinned, data, 4, TO_HOST),
        hip.hipGraphNodeSetEnabled(executable, empty, 0),
    ):
        assert code(result) == "InvalidValue"


def test_graph_8_updating_an_executable(bench):
    number, pinned = bench.device([0]), bench.pinned([0])

    def build(digit=1, kind=TO_HOST, linked=True, extra=False):
        graph = bench.graph()
        first = add_append(bench, graph, number, digit) if digit else add_empty(graph)
        ends = (pinned, number) if kind is TO_HOST else (number, pinned)
        ok(hip.hipGraphAddMemcpyNode1D(graph, [first], int(linked), *ends, 4, kind))
        if extra:
            add_empty(graph)
        return graph

    executable = bench.executable(build())
    for graph, reason in (
        (build(extra=True), Result.hipGraphExecUpdateErrorTopologyChanged),
        (build(linked=False), Result.hipGraphExecUpdateErrorTopologyChanged),
        (build(digit=0), Result.hipGraphExecUpdateErrorNodeTypeChanged),
        (build(digit=5, kind=TO_DEVICE), Result.hipGraphExecUpdateErrorParametersChanged),
    ):
        result = hip.hipGraphExecUpdate(executable, graph, None)
        assert (code(result), result[1]) == ("GraphExecUpdateFailure", reason)
    ok(hip.hipGraphLaunch(executable, None))
    assert (
        ok(hip.hipGraphExecUpdate(executable, build(2), None)) == Result.hipGraphExecUpdateSuccess
    )
    ok(hip.hipGraphLaunch(executable, None))
    assert read(pinned) == [12]


@pytest.mark.rocclr_fresh
def test_graph_9_graph_12_an_allocation_keeps_its_address_and_returns_to_the_pool(bench):
    size, result, graph = 1 << 20, bench.device([0]), bench.graph()
    allocation, address = add_allocation(graph, size)
    assert address and ok(hip.hipGraphMemAllocNodeGetParams(allocation)).dptr == address
    fill = ok(hip.hipGraphAddMemsetNode(graph, [allocation], 1, filling(address, value=6)))
    copy = ok(hip.hipGraphAddMemcpyNode1D(graph, [fill], 1, result, address, 4, ON_DEVICE))
    ok(hip.hipGraphAddMemFreeNode(graph, [copy], 1, address))
    executable = bench.executable(graph)
    for _ in range(3):
        ok(hip.hipMemset(result, 0, 4))
        ok(hip.hipGraphLaunch(executable, None))
        assert read(result) == [6]
    assert (graph_memory("UsedMemHigh"), graph_memory("ReservedMemHigh")) == (size, size)
    ok(hip.hipGraphExecDestroy(executable))
    ok(hip.hipGraphDestroy(graph))
    ok(hip.hipDeviceSynchronize())
    assert (graph_memory("UsedMemCurrent"), graph_memory("ReservedMemCurrent")) == (0, size)
    ok(hip.hipDeviceGraphMemTrim(0))
    assert graph_memory("ReservedMemCurrent") == 0


def test_graph_10_arguments_of_memory_nodes(bench):
    graph = bench.graph()
    for params in (
        hip.hipMemAllocNodeParams(pool_props()),
        hip.hipMemAllocNodeParams(pool_props(999), bytesize=4),
    ):
        assert code(hip.hipGraphAddMemAllocNode(graph, None, 0, params)) == "InvalidValue"
    node, address = add_allocation(graph)
    assert code(hip.hipGraphAddMemFreeNode(graph, [node], 1, bench.device([0]))) == "InvalidValue"
    ok(hip.hipGraphAddMemFreeNode(graph, [node], 1, address))
    assert code(hip.hipGraphAddMemFreeNode(graph, [node], 1, address)) == "InvalidValue"


@pytest.mark.parametrize("auto_free", [False, True])
def test_graph_11_limits_of_graphs_with_memory_nodes(bench, auto_free):
    graph = bench.graph()
    node, address = add_allocation(graph)
    executable = bench.executable(
        graph, auto_free * hip.hipGraphInstantiateFlags.hipGraphInstantiateFlagAutoFreeOnLaunch
    )
    for result in (
        hip.hipGraphClone(graph),
        hip.hipGraphInstantiateWithFlags(graph, 0),
        hip.hipGraphDestroyNode(node),
    ):
        assert code(result) == "NotSupported"
    ok(hip.hipGraphLaunch(executable, None))
    assert code(hip.hipGraphLaunch(executable, None)) == (
        "Success" if auto_free else "InvalidValue"
    )
    ok(hip.hipFreeAsync(address, None))
    ok(hip.hipGraphLaunch(executable, None))
    ok(hip.hipFree(address))


def test_a_graph_is_written_as_dot(bench, tmp_path):
    graph = bench.graph()
    add_append(bench, graph, bench.device([0]), 1, [add_empty(graph)])
    ok(hip.hipGraphDebugDotPrint(graph, tmp_path / "graph.dot", 0))
    text = (tmp_path / "graph.dot").read_text()
    assert "digraph" in text and "append" in text and text.count("->") == 1
