"""The parameters of each kind of graph node, as the program gave them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple, dataclass_transform

import attrs

from rocclr_py.backend import Dim3
from rocclr_py.spec.enums import hipGraphNodeType, hipMemcpyKind

if TYPE_CHECKING:
    from rocclr_py.core.graphs.graph import Graph
    from rocclr_py.core.memory.array import Array
    from rocclr_py.core.modules.function import Function
    from rocclr_py.core.queues.event import Event


@dataclass_transform(frozen_default=True, field_specifiers=(attrs.field,))
class Spec:
    """The base of each kind's parameters, which it makes an attrs class."""

    node_type: ClassVar[hipGraphNodeType]

    def __init_subclass__(cls) -> None:
        # Every program pays for the methods that attrs compiles here, so only `__init__` is made.
        # As with commands, freezing them at run time too would slow down every copy and fill.
        attrs.define(cls, slots=False, eq=False, repr=False)


class KernelSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeKernel

    function: Function
    grid: Dim3
    block: Dim3
    shared_bytes: int
    arguments: bytes = attrs.field(converter=bytes)
    cooperative: bool = False


@attrs.frozen
class Place:
    """One end of a box copy: a pitched pointer or an array, and a position in it."""

    pointer: int = 0
    pitch: int = 0
    xsize: int = 0
    #: Rows in each slice.
    ysize: int = 0
    array: Array | None = None
    position: Dim3 = (0, 0, 0)


class BoxCopySpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeMemcpy

    destination: Place
    source: Place
    extent: Dim3
    kind: int = hipMemcpyKind.hipMemcpyDefault
    #: If False, the width and an array's x count elements whenever an array takes part.
    in_bytes: bool = False


class CopySpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeMemcpy

    destination: int
    source: int
    size: int
    kind: int = hipMemcpyKind.hipMemcpyDefault

    def as_box(self) -> BoxCopySpec:
        size = self.size
        destination, source = (
            Place(self.destination, size, size, 1),
            Place(self.source, size, size, 1),
        )
        return BoxCopySpec(destination, source, (size, 1, 1), self.kind)


class FillSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeMemset

    destination: int
    value: int
    element_size: int
    #: In elements.
    width: int
    height: int = 1
    pitch: int = 0
    depth: int = 1
    slice_pitch: int = 0


class HostSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeHost

    function: Callable[[], object] | None
    #: The caller's user data, which a query of the node returns.
    data: object = None


class EmptySpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeEmpty


class ChildSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeGraph

    graph: Graph


class RecordSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeEventRecord

    event: Event


class WaitSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeWaitEvent

    event: Event


class AllocSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeMemAlloc

    size: int
    device: int
    #: Filled in when the node is added.
    address: int = 0


class FreeSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeMemFree

    address: int


class ValueOperation(NamedTuple):
    """A wait on, or else a write of, a value of ``size`` bytes."""

    waits: bool
    size: int
    address: int
    value: int
    flags: int
    mask: int = -1


class ValuesSpec(Spec):
    node_type = hipGraphNodeType.hipGraphNodeTypeBatchMemOp

    operations: tuple[ValueOperation, ...]
