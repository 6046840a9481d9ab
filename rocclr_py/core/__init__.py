"""HIP's rules, written once for every front end and backend. Not a public interface."""

from rocclr_py.core.array import ARRAY_LIMITS, Array
from rocclr_py.core.capture import CaptureInfo
from rocclr_py.core.device import Device
from rocclr_py.core.event import Event, elapsed_ms
from rocclr_py.core.function import Function, launch_on_devices
from rocclr_py.core.graph import Graph, Node
from rocclr_py.core.graph_exec import GraphExec, UpdateFailure
from rocclr_py.core.memory import Memory
from rocclr_py.core.modules import Module
from rocclr_py.core.pointers import MemoryType, PointerAttributes
from rocclr_py.core.pools import Pool
from rocclr_py.core.process import check_fork
from rocclr_py.core.queue import PRIORITY_RANGE, HostQueue
from rocclr_py.core.runtime import Runtime
from rocclr_py.core.specs import (
    AllocSpec,
    BoxCopySpec,
    ChildSpec,
    CopyKind,
    CopySpec,
    EmptySpec,
    FillSpec,
    FreeSpec,
    HostSpec,
    KernelSpec,
    NodeType,
    Place,
    RecordSpec,
    Spec,
    WaitSpec,
)

__all__ = [
    "ARRAY_LIMITS",
    "PRIORITY_RANGE",
    "AllocSpec",
    "Array",
    "BoxCopySpec",
    "CaptureInfo",
    "ChildSpec",
    "CopyKind",
    "CopySpec",
    "Device",
    "EmptySpec",
    "Event",
    "FillSpec",
    "FreeSpec",
    "Function",
    "Graph",
    "GraphExec",
    "HostQueue",
    "HostSpec",
    "KernelSpec",
    "Memory",
    "MemoryType",
    "Module",
    "Node",
    "NodeType",
    "Place",
    "PointerAttributes",
    "Pool",
    "RecordSpec",
    "Runtime",
    "Spec",
    "UpdateFailure",
    "WaitSpec",
    "check_fork",
    "elapsed_ms",
    "launch_on_devices",
]
