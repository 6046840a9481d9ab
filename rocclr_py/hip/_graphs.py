"""The structure of graphs, and executable graphs."""

from collections.abc import Iterable

from rocclr_py.core import Graph, Node, UpdateFailure
from rocclr_py.hip._calls import PartialFailure, or_older, or_without, output, outputs, status
from rocclr_py.hip._convert import as_bits, as_size
from rocclr_py.hip._enums import (
    hipGraphExecUpdateResult,
    hipGraphInstantiateFlags,
    hipGraphInstantiateResult,
    hipGraphNodeType,
)
from rocclr_py.hip._finalizers import release
from rocclr_py.hip._handles import hipGraph_t, hipGraphExec_t, hipGraphNode_t, queue_of
from rocclr_py.hip._launch_structs import hipGraphInstantiateParams
from rocclr_py.hip._pointer import PointerLike, address_of, read_addresses, write_address
from rocclr_py.hip._text import CStr, Text, as_path
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

__all__ = [
    "hipGraphAddDependencies",
    "hipGraphClone",
    "hipGraphCreate",
    "hipGraphDebugDotPrint",
    "hipGraphDestroy",
    "hipGraphDestroyNode",
    "hipGraphExecDestroy",
    "hipGraphExecGetFlags",
    "hipGraphExecUpdate",
    "hipGraphGetEdges",
    "hipGraphGetNodes",
    "hipGraphGetRootNodes",
    "hipGraphInstantiate",
    "hipGraphInstantiateWithFlags",
    "hipGraphInstantiateWithParams",
    "hipGraphLaunch",
    "hipGraphNodeFindInClone",
    "hipGraphNodeGetDependencies",
    "hipGraphNodeGetDependentNodes",
    "hipGraphNodeGetEnabled",
    "hipGraphNodeGetType",
    "hipGraphNodeSetEnabled",
    "hipGraphRemoveDependencies",
    "hipGraphUpload",
]

_UPDATE_ERROR = hipGraphExecUpdateResult.hipGraphExecUpdateError


def nodes_of(nodes: PointerLike, count: int) -> list[Node]:
    """Resolve a list of nodes, a C array of them, or a lone one."""
    if isinstance(nodes, hipGraphNode_t) and nodes:
        nodes = [nodes]
    return [hipGraphNode_t._live(node) for node in read_addresses(nodes, as_size(count))]


def handles_of(nodes: Iterable[Node]) -> list[hipGraphNode_t]:
    return [hipGraphNode_t._of(node) for node in nodes]


def _counted(nodes: Iterable[Node]) -> tuple[list[hipGraphNode_t], int]:
    handles = handles_of(nodes)
    return handles, len(handles)


@output()
def hipGraphCreate(flags: int) -> hipGraph_t:
    return hipGraph_t._of(Graph(current_core(), as_bits(flags)))


@status
@release
def hipGraphDestroy(graph: PointerLike) -> None:
    hipGraph_t._get(graph).destroy()
    hipGraph_t._forget(graph)


@output()
def hipGraphClone(originalGraph: PointerLike) -> hipGraph_t:
    return hipGraph_t._of(hipGraph_t._get(originalGraph).clone())


@output()
def hipGraphNodeFindInClone(originalNode: PointerLike, clonedGraph: PointerLike) -> hipGraphNode_t:
    original = hipGraphNode_t._live(originalNode)
    return hipGraphNode_t._of(hipGraph_t._get(clonedGraph).find_clone_of(original))


@status
def hipGraphDebugDotPrint(graph: PointerLike, path: Text, flags: int) -> None:
    hipGraph_t._get(graph).write_dot(as_path(path), as_bits(flags))


def _edges(from_: PointerLike, to: PointerLike, count: int) -> list[tuple[Node, Node]]:
    return list(zip(nodes_of(from_, count), nodes_of(to, count), strict=True))


@or_without("from_", "to")
@status
def hipGraphAddDependencies(
    graph: PointerLike, from_: PointerLike, to: PointerLike, numDependencies: int
) -> None:
    hipGraph_t._get(graph).add_edges(_edges(from_, to, numDependencies))


@or_without("from_", "to")
@status
def hipGraphRemoveDependencies(
    graph: PointerLike, from_: PointerLike, to: PointerLike, numDependencies: int
) -> None:
    hipGraph_t._get(graph).remove_edges(_edges(from_, to, numDependencies))


@outputs(None, None, 0)
def hipGraphGetEdges(graph: PointerLike) -> tuple[list[hipGraphNode_t], list[hipGraphNode_t], int]:
    """Return where the edges start, where they end, and their number."""
    edges = hipGraph_t._get(graph).edges()
    return handles_of(edge[0] for edge in edges), *_counted(edge[1] for edge in edges)


@outputs(None, 0)
def hipGraphGetNodes(graph: PointerLike) -> tuple[list[hipGraphNode_t], int]:
    return _counted(hipGraph_t._get(graph).nodes())


@outputs(None, 0)
def hipGraphGetRootNodes(graph: PointerLike) -> tuple[list[hipGraphNode_t], int]:
    return _counted(hipGraph_t._get(graph).roots())


@outputs(None, 0)
def hipGraphNodeGetDependencies(node: PointerLike) -> tuple[list[hipGraphNode_t], int]:
    return _counted(hipGraphNode_t._live(node).dependencies())


@outputs(None, 0)
def hipGraphNodeGetDependentNodes(node: PointerLike) -> tuple[list[hipGraphNode_t], int]:
    return _counted(hipGraphNode_t._live(node).dependents())


@output()
def hipGraphNodeGetType(node: PointerLike) -> hipGraphNodeType:
    return hipGraphNodeType(hipGraphNode_t._live(node).type)


@status
def hipGraphDestroyNode(node: PointerLike) -> None:
    hipGraphNode_t._live(node).destroy()
    hipGraphNode_t._forget(node)


def _instantiate_with_buffer(
    graph: PointerLike, pLogBuffer: PointerLike, bufferSize: int
) -> tuple[hipError_t, hipGraphExec_t, None]:
    return (*hipGraphInstantiateWithFlags(graph, 0), None)


@or_older(_instantiate_with_buffer)
@outputs(None, None, None)
def hipGraphInstantiate(graph: PointerLike, bufferSize: int) -> tuple[hipGraphExec_t, None, CStr]:
    """Return the executable graph, no node and an empty log, as AMD's runtime does."""
    return hipGraphExec_t._of(hipGraph_t._get(graph).instantiate()), None, CStr(b"")


@output()
def hipGraphInstantiateWithFlags(graph: PointerLike, flags: int) -> hipGraphExec_t:
    return hipGraphExec_t._of(hipGraph_t._get(graph).instantiate(as_size(flags)))


@output()
def hipGraphInstantiateWithParams(
    graph: PointerLike, instantiateParams: hipGraphInstantiateParams
) -> hipGraphExec_t:
    params = hipGraphInstantiateParams.fromObj(instantiateParams)
    params.result_out = hipGraphInstantiateResult.hipGraphInstantiateError
    upload = params.flags & hipGraphInstantiateFlags.hipGraphInstantiateFlagUpload
    executable = hipGraph_t._get(graph).instantiate(params.flags ^ upload)
    if upload:
        executable.upload(queue_of(params.uploadStream))
    params.result_out = hipGraphInstantiateResult.hipGraphInstantiateSuccess
    return hipGraphExec_t._of(executable)


@status
def hipGraphLaunch(graphExec: PointerLike, stream: PointerLike) -> None:
    hipGraphExec_t._get(graphExec).launch(queue_of(stream))


@status
def hipGraphUpload(graphExec: PointerLike, stream: PointerLike) -> None:
    hipGraphExec_t._get(graphExec).upload(queue_of(stream))


@output(0)
def hipGraphExecGetFlags(graphExec: PointerLike) -> int:
    return hipGraphExec_t._live(graphExec).flags


@status
@release
def hipGraphExecDestroy(graphExec: PointerLike) -> None:
    hipGraphExec_t._get(graphExec).destroy()
    hipGraphExec_t._forget(graphExec)


def _update_returning_node(
    hGraphExec: PointerLike, hGraph: PointerLike
) -> tuple[hipError_t, hipGraphNode_t | None, hipGraphExecUpdateResult]:
    node = hipGraphNode_t()
    code, result = hipGraphExecUpdate(hGraphExec, hGraph, node.createRef())
    return code, node or None, result


@or_older(_update_returning_node)
@output(_UPDATE_ERROR)
def hipGraphExecUpdate(
    hGraphExec: PointerLike, hGraph: PointerLike, hErrorNode_out: PointerLike
) -> hipGraphExecUpdateResult:
    """``hErrorNode_out`` is None, or where to store the node that differs."""
    try:
        hipGraphExec_t._get(hGraphExec).update(hipGraph_t._get(hGraph))
    except UpdateFailure as failure:
        if failure.node is not None and address_of(hErrorNode_out):
            write_address(hErrorNode_out, int(hipGraphNode_t._of(failure.node)))
        raise PartialFailure(failure, hipGraphExecUpdateResult(failure.result)) from None
    return hipGraphExecUpdateResult.hipGraphExecUpdateSuccess


@status
def hipGraphNodeSetEnabled(hGraphExec: PointerLike, hNode: PointerLike, isEnabled: int) -> None:
    hipGraphExec_t._get(hGraphExec).set_enabled(
        hipGraphNode_t._live(hNode), bool(as_bits(isEnabled))
    )


@output(0)
def hipGraphNodeGetEnabled(hGraphExec: PointerLike, hNode: PointerLike) -> int:
    return int(hipGraphExec_t._get(hGraphExec).enabled(hipGraphNode_t._live(hNode)))
