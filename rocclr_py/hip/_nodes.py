"""Adding nodes to graphs, and reading and changing their parameters."""

from typing import Any

import attrs

from rocclr_py.core import EmptySpec, NodeType
from rocclr_py.hip import _node_params as params
from rocclr_py.hip._box_copies import box, driver_box
from rocclr_py.hip._calls import invalid, or_filling, or_without, output, status
from rocclr_py.hip._convert import as_enum
from rocclr_py.hip._copies import linear, with_symbol
from rocclr_py.hip._enums import hipGraphNodeType, hipLaunchAttributeID
from rocclr_py.hip._handles import hipEvent_t, hipGraph_t, hipGraphNode_t
from rocclr_py.hip._launch_structs import (
    hipGraphNodeParams,
    hipHostNodeParams,
    hipKernelNodeParams,
    hipLaunchAttributeValue,
    hipMemAllocNodeParams,
    hipMemsetParams,
)
from rocclr_py.hip._memory_enums import hipMemcpyKind
from rocclr_py.hip._memory_structs import HIP_MEMCPY3D, hipMemcpy3DParms
from rocclr_py.hip._node_params import add_node, set_in_executable, set_node, spec_of
from rocclr_py.hip._pointer import PointerLike, write_address

__all__ = [
    "hipDrvGraphAddMemFreeNode",
    "hipDrvGraphAddMemcpyNode",
    "hipDrvGraphAddMemsetNode",
    "hipDrvGraphExecMemcpyNodeSetParams",
    "hipDrvGraphExecMemsetNodeSetParams",
    "hipDrvGraphMemcpyNodeSetParams",
    "hipGraphAddChildGraphNode",
    "hipGraphAddEmptyNode",
    "hipGraphAddEventRecordNode",
    "hipGraphAddEventWaitNode",
    "hipGraphAddHostNode",
    "hipGraphAddKernelNode",
    "hipGraphAddMemAllocNode",
    "hipGraphAddMemFreeNode",
    "hipGraphAddMemcpyNode",
    "hipGraphAddMemcpyNode1D",
    "hipGraphAddMemcpyNodeFromSymbol",
    "hipGraphAddMemcpyNodeToSymbol",
    "hipGraphAddMemsetNode",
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
    "hipGraphExecMemcpyNodeSetParams",
    "hipGraphExecMemcpyNodeSetParams1D",
    "hipGraphExecMemcpyNodeSetParamsFromSymbol",
    "hipGraphExecMemcpyNodeSetParamsToSymbol",
    "hipGraphExecMemsetNodeSetParams",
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
    "hipGraphMemcpyNodeGetParams",
    "hipGraphMemcpyNodeSetParams",
    "hipGraphMemcpyNodeSetParams1D",
    "hipGraphMemcpyNodeSetParamsFromSymbol",
    "hipGraphMemcpyNodeSetParamsToSymbol",
    "hipGraphMemsetNodeGetParams",
    "hipGraphMemsetNodeSetParams",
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
def hipGraphAddMemcpyNode(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    pCopyParams: hipMemcpy3DParms,
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, box(pCopyParams))


@or_filling("node", "pNodeParams")
@output()
def hipGraphMemcpyNodeGetParams(node: PointerLike) -> hipMemcpy3DParms:
    return params.copy_params(node)


@status
def hipGraphMemcpyNodeSetParams(node: PointerLike, pNodeParams: hipMemcpy3DParms) -> None:
    set_node(node, box(pNodeParams))


@status
def hipGraphExecMemcpyNodeSetParams(
    hGraphExec: PointerLike, node: PointerLike, pNodeParams: hipMemcpy3DParms
) -> None:
    set_in_executable(hGraphExec, node, box(pNodeParams))


@or_without("pDependencies")
@output()
def hipGraphAddMemsetNode(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    pMemsetParams: hipMemsetParams,
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, params.fill(pMemsetParams))


@or_filling("node", "pNodeParams")
@output()
def hipGraphMemsetNodeGetParams(node: PointerLike) -> hipMemsetParams:
    return params.fill_params(node)


@status
def hipGraphMemsetNodeSetParams(node: PointerLike, pNodeParams: hipMemsetParams) -> None:
    set_node(node, params.fill(pNodeParams))


@status
def hipGraphExecMemsetNodeSetParams(
    hGraphExec: PointerLike, node: PointerLike, pNodeParams: hipMemsetParams
) -> None:
    set_in_executable(hGraphExec, node, params.fill(pNodeParams))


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
def hipGraphAddMemcpyNode1D(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    dst: PointerLike,
    src: PointerLike,
    count: int,
    kind: hipMemcpyKind,
) -> hipGraphNode_t:
    return add_node(graph, pDependencies, numDependencies, linear(dst, src, count, kind))


@status
def hipGraphMemcpyNodeSetParams1D(
    node: PointerLike, dst: PointerLike, src: PointerLike, count: int, kind: hipMemcpyKind
) -> None:
    set_node(node, linear(dst, src, count, kind))


@status
def hipGraphExecMemcpyNodeSetParams1D(
    hGraphExec: PointerLike,
    node: PointerLike,
    dst: PointerLike,
    src: PointerLike,
    count: int,
    kind: hipMemcpyKind,
) -> None:
    set_in_executable(hGraphExec, node, linear(dst, src, count, kind))


@or_without("pDependencies")
@output()
def hipGraphAddMemcpyNodeToSymbol(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    symbol: PointerLike,
    src: PointerLike,
    count: int,
    offset: int,
    kind: hipMemcpyKind,
) -> hipGraphNode_t:
    return add_node(
        graph, pDependencies, numDependencies, with_symbol(symbol, src, count, offset, kind, True)
    )


@status
def hipGraphMemcpyNodeSetParamsToSymbol(
    node: PointerLike,
    symbol: PointerLike,
    src: PointerLike,
    count: int,
    offset: int,
    kind: hipMemcpyKind,
) -> None:
    set_node(node, with_symbol(symbol, src, count, offset, kind, True))


@status
def hipGraphExecMemcpyNodeSetParamsToSymbol(
    hGraphExec: PointerLike,
    node: PointerLike,
    symbol: PointerLike,
    src: PointerLike,
    count: int,
    offset: int,
    kind: hipMemcpyKind,
) -> None:
    set_in_executable(hGraphExec, node, with_symbol(symbol, src, count, offset, kind, True))


@or_without("pDependencies")
@output()
def hipGraphAddMemcpyNodeFromSymbol(
    graph: PointerLike,
    pDependencies: PointerLike,
    numDependencies: int,
    dst: PointerLike,
    symbol: PointerLike,
    count: int,
    offset: int,
    kind: hipMemcpyKind,
) -> hipGraphNode_t:
    return add_node(
        graph, pDependencies, numDependencies, with_symbol(symbol, dst, count, offset, kind, False)
    )


@status
def hipGraphMemcpyNodeSetParamsFromSymbol(
    node: PointerLike,
    dst: PointerLike,
    symbol: PointerLike,
    count: int,
    offset: int,
    kind: hipMemcpyKind,
) -> None:
    set_node(node, with_symbol(symbol, dst, count, offset, kind, False))


@status
def hipGraphExecMemcpyNodeSetParamsFromSymbol(
    hGraphExec: PointerLike,
    node: PointerLike,
    dst: PointerLike,
    symbol: PointerLike,
    count: int,
    offset: int,
    kind: hipMemcpyKind,
) -> None:
    set_in_executable(hGraphExec, node, with_symbol(symbol, dst, count, offset, kind, False))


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
def hipDrvGraphAddMemcpyNode(
    hGraph: PointerLike,
    dependencies: PointerLike,
    numDependencies: int,
    copyParams: HIP_MEMCPY3D,
    ctx: PointerLike,
) -> hipGraphNode_t:
    return add_node(
        hGraph, dependencies, numDependencies, driver_box(HIP_MEMCPY3D.fromObj(copyParams))
    )


@status
def hipDrvGraphExecMemcpyNodeSetParams(
    hGraphExec: PointerLike, hNode: PointerLike, copyParams: HIP_MEMCPY3D, ctx: PointerLike
) -> None:
    set_in_executable(hGraphExec, hNode, driver_box(HIP_MEMCPY3D.fromObj(copyParams)))


@status
def hipDrvGraphMemcpyNodeSetParams(hNode: PointerLike, nodeParams: HIP_MEMCPY3D) -> None:
    set_node(hNode, driver_box(HIP_MEMCPY3D.fromObj(nodeParams)))


@or_without("dependencies")
@output()
def hipDrvGraphAddMemsetNode(
    hGraph: PointerLike,
    dependencies: PointerLike,
    numDependencies: int,
    memsetParams: hipMemsetParams,
    ctx: PointerLike,
) -> hipGraphNode_t:
    return add_node(hGraph, dependencies, numDependencies, params.fill(memsetParams))


@status
def hipDrvGraphExecMemsetNodeSetParams(
    hGraphExec: PointerLike, hNode: PointerLike, memsetParams: hipMemsetParams, ctx: PointerLike
) -> None:
    set_in_executable(hGraphExec, hNode, params.fill(memsetParams))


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
