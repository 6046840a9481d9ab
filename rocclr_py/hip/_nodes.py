"""Graph nodes other than copies and fills: adding them, and their parameters."""

from typing import Any

import attrs

from rocclr_py.core import EmptySpec, NodeType
from rocclr_py.hip import _node_params as params
from rocclr_py.hip._calls import invalid, or_filling, or_without, output, status
from rocclr_py.hip._convert import as_enum
from rocclr_py.hip._enums import hipGraphNodeType, hipLaunchAttributeID
from rocclr_py.hip._handles import hipEvent_t, hipGraph_t, hipGraphNode_t
from rocclr_py.hip._launch_structs import (
    hipGraphNodeParams,
    hipHostNodeParams,
    hipKernelNodeParams,
    hipLaunchAttributeValue,
    hipMemAllocNodeParams,
)
from rocclr_py.hip._node_params import add_node, set_in_executable, set_node, spec_of
from rocclr_py.hip._pointer import PointerLike, write_address

__all__ = [
    "hipDrvGraphAddMemFreeNode",
    "hipGraphAddChildGraphNode",
    "hipGraphAddEmptyNode",
    "hipGraphAddEventRecordNode",
    "hipGraphAddEventWaitNode",
    "hipGraphAddHostNode",
    "hipGraphAddKernelNode",
    "hipGraphAddMemAllocNode",
    "hipGraphAddMemFreeNode",
    "hipGraphAddNode",
    "hipGraphChildGraphNodeGetGraph",
    "hipGraphEventRecordNodeGetEvent",
    "hipGraphEventRecordNodeSetEvent",
    "hipGraphEventWaitNodeGetEvent",
    "hipGraphEventWaitNodeSetEvent",
    "hipGraphExecChildGraphNodeSetParams",
    "hipGraphExecEventRecordNodeSetEvent",
    "hipGraphExecEventWaitNodeSetEvent",
    "hipGraphExecHostNodeSetParams",
    "hipGraphExecKernelNodeSetParams",
    "hipGraphExecNodeSetParams",
    "hipGraphHostNodeGetParams",
    "hipGraphHostNodeSetParams",
    "hipGraphKernelNodeCopyAttributes",
    "hipGraphKernelNodeGetAttribute",
    "hipGraphKernelNodeGetParams",
    "hipGraphKernelNodeSetAttribute",
    "hipGraphKernelNodeSetParams",
    "hipGraphMemAllocNodeGetParams",
    "hipGraphMemFreeNodeGetParams",
    "hipGraphNodeSetParams",
]

_HINTS = (
    hipLaunchAttributeID.hipLaunchAttributeAccessPolicyWindow,
    hipLaunchAttributeID.hipLaunchAttributePriority,
)


@or_without("pDependencies")
@output()
def hipGraphAddKernelNode(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    pNodeParams: hipKernelNodeParams,
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.kernel(pNodeParams))


@or_filling("node", "pNodeParams")
@output()
def hipGraphKernelNodeGetParams(node: PointerLike) -> hipKernelNodeParams:
    return params.kernel_params(node)


@status
def hipGraphKernelNodeSetParams(node: PointerLike, pNodeParams: hipKernelNodeParams) -> None:
    set_node(node, params.kernel(pNodeParams))


@status
def hipGraphExecKernelNodeSetParams(
    hGraphExec: PointerLike, node: PointerLike, pNodeParams: hipKernelNodeParams
) -> None:
    set_in_executable(hGraphExec, node, params.kernel(pNodeParams))


@or_without("pDependencies")
@output()
def hipGraphAddHostNode(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    pNodeParams: hipHostNodeParams,
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.host(pNodeParams))


@or_filling("node", "pNodeParams")
@output()
def hipGraphHostNodeGetParams(node: PointerLike) -> hipHostNodeParams:
    return params.host_params(node)


@status
def hipGraphHostNodeSetParams(node: PointerLike, pNodeParams: hipHostNodeParams) -> None:
    set_node(node, params.host(pNodeParams))


@status
def hipGraphExecHostNodeSetParams(
    hGraphExec: PointerLike, node: PointerLike, pNodeParams: hipHostNodeParams
) -> None:
    set_in_executable(hGraphExec, node, params.host(pNodeParams))


@or_without("pDependencies")
@output()
def hipGraphAddEmptyNode(
    graph: PointerLike, pDependencies: PointerLike, numDependencies: int
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, (EmptySpec(), None))


@or_without("pDependencies")
@output()
def hipGraphAddChildGraphNode(
    graph: PointerLike, pDependencies: PointerLike, numDependencies: int, childGraph: PointerLike
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.child(childGraph))


@output()
def hipGraphChildGraphNodeGetGraph(node: PointerLike) -> hipGraph_t:
    return hipGraph_t._of(spec_of(node, NodeType.CHILD).graph)


@status
def hipGraphExecChildGraphNodeSetParams(
    hGraphExec: PointerLike, node: PointerLike, childGraph: PointerLike
) -> None:
    set_in_executable(hGraphExec, node, params.child(childGraph))


@or_without("pDependencies")
@output()
def hipGraphAddEventRecordNode(
    graph: PointerLike, pDependencies: PointerLike, numDependencies: int, event: PointerLike
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.record(event))


@output()
def hipGraphEventRecordNodeGetEvent(node: PointerLike) -> hipEvent_t:
    return hipEvent_t._of(spec_of(node, NodeType.RECORD).event)


@status
def hipGraphEventRecordNodeSetEvent(node: PointerLike, event: PointerLike) -> None:
    set_node(node, params.record(event))


@status
def hipGraphExecEventRecordNodeSetEvent(
    hGraphExec: PointerLike, hNode: PointerLike, event: PointerLike
) -> None:
    set_in_executable(hGraphExec, hNode, params.record(event))


@or_without("pDependencies")
@output()
def hipGraphAddEventWaitNode(
    graph: PointerLike, pDependencies: PointerLike, numDependencies: int, event: PointerLike
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.wait(event))


@output()
def hipGraphEventWaitNodeGetEvent(node: PointerLike) -> hipEvent_t:
    return hipEvent_t._of(spec_of(node, NodeType.WAIT).event)


@status
def hipGraphEventWaitNodeSetEvent(node: PointerLike, event: PointerLike) -> None:
    set_node(node, params.wait(event))


@status
def hipGraphExecEventWaitNodeSetEvent(
    hGraphExec: PointerLike, hNode: PointerLike, event: PointerLike
) -> None:
    set_in_executable(hGraphExec, hNode, params.wait(event))


@or_without("pDependencies")
@output()
def hipGraphAddMemAllocNode(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    pNodeParams: hipMemAllocNodeParams,
) -> hipGraphNode_t:
    """Add an allocation, and store its address in ``pNodeParams.dptr``."""
    node = add_node(graph, pDependencies, numDependencies, params.allocation(pNodeParams))
    hipMemAllocNodeParams.fromObj(pNodeParams).dptr = spec_of(node, NodeType.ALLOC).address
    return node


@or_filling("node", "pNodeParams")
@output()
def hipGraphMemAllocNodeGetParams(node: PointerLike) -> hipMemAllocNodeParams:
    return params.allocation_params(node)


@or_without("pDependencies")
@output()
def hipGraphAddMemFreeNode(
    graph: PointerLike, pDependencies: PointerLike, numDependencies: int, dev_ptr: PointerLike
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.free(dev_ptr))


@status
def hipGraphMemFreeNodeGetParams(node: PointerLike, dev_ptr: PointerLike) -> None:
    """Store the address that the node frees at ``dev_ptr``."""
    write_address(dev_ptr, spec_of(node, NodeType.FREE).address)


@or_without("pDependencies")
@output()
def hipGraphAddNode(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    nodeParams: hipGraphNodeParams,
) -> hipGraphNode_t:
    given = hipGraphNodeParams.fromObj(nodeParams)
    node = add_node(graph, pDependencies, numDependencies, params.any_kind(given))
    if given.type is hipGraphNodeType.hipGraphNodeTypeMemAlloc:
        given.alloc.dptr = spec_of(node, NodeType.ALLOC).address
    return node


@status
def hipGraphNodeSetParams(node: PointerLike, nodeParams: hipGraphNodeParams) -> None:
    set_node(node, params.any_kind(nodeParams))


@status
def hipGraphExecNodeSetParams(
    graphExec: PointerLike, node: PointerLike, nodeParams: hipGraphNodeParams
) -> None:
    set_in_executable(graphExec, node, params.any_kind(nodeParams))


@or_without("dependencies")
@output()
def hipDrvGraphAddMemFreeNode(
    hGraph: PointerLike, dependencies: PointerLike, numDependencies: int, dptr: PointerLike
) -> hipGraphNode_t:
    return add_node(hGraph, dependencies, numDependencies, params.free(dptr))


def _hints(node: PointerLike, attr: hipLaunchAttributeID | None = None) -> dict[Any, Any]:
    """Return a kernel node's attributes. They are hints, which are only reported back."""
    spec_of(node, NodeType.KERNEL)
    if attr is not None and as_enum(attr, hipLaunchAttributeID) not in _HINTS:
        raise invalid(f"{attr.name} is not an attribute of kernel nodes")
    return hipGraphNode_t._live(node).attributes


@status
def hipGraphKernelNodeSetAttribute(
    hNode: PointerLike, attr: hipLaunchAttributeID, value: hipLaunchAttributeValue
) -> None:
    given = hipLaunchAttributeValue.fromObj(value)
    if attr is hipLaunchAttributeID.hipLaunchAttributeCooperative:
        spec = spec_of(hNode, NodeType.KERNEL)
        set_node(hNode, (attrs.evolve(spec, cooperative=bool(given.cooperative)), None))
    else:
        _hints(hNode, attr)[attr] = bytes(given)


@status
def hipGraphKernelNodeGetAttribute(
    hNode: PointerLike, attr: hipLaunchAttributeID, value: hipLaunchAttributeValue
) -> None:
    if attr is hipLaunchAttributeID.hipLaunchAttributeCooperative:
        stored = bytes([spec_of(hNode, NodeType.KERNEL).cooperative])
    else:
        stored = _hints(hNode, attr).get(attr, b"")
    hipLaunchAttributeValue.fromObj(value).pad = stored


@status
def hipGraphKernelNodeCopyAttributes(hSrc: PointerLike, hDst: PointerLike) -> None:
    cooperative = spec_of(hSrc, NodeType.KERNEL).cooperative
    set_node(hDst, (attrs.evolve(spec_of(hDst, NodeType.KERNEL), cooperative=cooperative), None))
    _hints(hDst).update(_hints(hSrc))
