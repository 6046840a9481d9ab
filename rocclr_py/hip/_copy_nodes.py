"""Graph nodes that copy or fill."""

from rocclr_py.hip import _node_params as params
from rocclr_py.hip._box_copies import box, driver_box
from rocclr_py.hip._calls import or_filling, or_without, output, status
from rocclr_py.hip._copies import linear, with_symbol
from rocclr_py.hip._handles import hipGraphNode_t
from rocclr_py.hip._launch_structs import (
    hipMemsetParams,
)
from rocclr_py.hip._memory_enums import hipMemcpyKind
from rocclr_py.hip._memory_structs import HIP_MEMCPY3D, hipMemcpy3DParms
from rocclr_py.hip._node_params import add_node, set_in_executable, set_node
from rocclr_py.hip._pointer import PointerLike

__all__ = [
    "hipDrvGraphAddMemcpyNode",
    "hipDrvGraphAddMemsetNode",
    "hipDrvGraphExecMemcpyNodeSetParams",
    "hipDrvGraphExecMemsetNodeSetParams",
    "hipDrvGraphMemcpyNodeSetParams",
    "hipGraphAddMemcpyNode",
    "hipGraphAddMemcpyNode1D",
    "hipGraphAddMemcpyNodeFromSymbol",
    "hipGraphAddMemcpyNodeToSymbol",
    "hipGraphAddMemsetNode",
    "hipGraphExecMemcpyNodeSetParams",
    "hipGraphExecMemcpyNodeSetParams1D",
    "hipGraphExecMemcpyNodeSetParamsFromSymbol",
    "hipGraphExecMemcpyNodeSetParamsToSymbol",
    "hipGraphExecMemsetNodeSetParams",
    "hipGraphMemcpyNodeGetParams",
    "hipGraphMemcpyNodeSetParams",
    "hipGraphMemcpyNodeSetParams1D",
    "hipGraphMemcpyNodeSetParamsFromSymbol",
    "hipGraphMemcpyNodeSetParamsToSymbol",
    "hipGraphMemsetNodeGetParams",
    "hipGraphMemsetNodeSetParams",
]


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
