"""Translates a kernel to OpenCL C 1.2, without subgroups or generic pointers."""

from __future__ import annotations

import json
from typing import Literal

import attrs

from rocclr_py.compiler import cache
from rocclr_py.compiler.code_object import CodeObject, Dim3
from rocclr_py.compiler.kernels import cache_entry, lower_kernel

#: What the host passes for a parameter:
#: ``value``, bytes of the argument buffer; ``pointer``, the memory whose address those bytes hold;
#: ``import``, the memory whose address some bytes of the module's data image hold;
#: ``data``, that image; ``arguments``, a buffer with all of the argument buffer;
#: ``shared``, the dynamic shared memory; ``report``, the buffer of include/report.h; and
#: ``program``, a 32-bit number by which that buffer names the kernel.
#: ``pointer``, ``import`` and ``data`` are two arguments each: a base, and a 64-bit offset from it.
#: So is ``shared``: the memory, and the launch's bytes of it as 32 bits. And so is
#: ``pool``: the buffer of include/switching.h, and its shape.
Role = Literal[
    "value", "pointer", "import", "data", "arguments", "shared", "report", "program", "pool"
]

#: The name of every translated kernel. The user's own may be a keyword or a builtin of OpenCL C.
KERNEL_NAME = "rc_kernel"


@attrs.frozen(kw_only=True)
class Features:
    """What a device offers beyond the least that OpenCL 1.2 asks for."""

    svm: bool = False
    fp64: bool = False
    atomics_64: bool = False
    #: Its compiler takes inline PTX.
    ptx: bool = False
    #: Its compiler is clang, for a CPU.
    cpu: bool = False
    #: It is PoCL's CPU device, whose compiler has faults to avoid.
    pocl: bool = False
    #: It is a PoCL before version 7, which has more of them.
    old_pocl: bool = False
    parameter_bytes: int = 1024


@attrs.frozen
class KernelParameter:
    role: Role
    offset: int = 0
    size: int = 0


@attrs.frozen
class KernelSource:
    """A kernel as OpenCL C, for one block shape."""

    text: str
    parameters: tuple[KernelParameter, ...]
    #: It may reach allocations that no parameter points into.
    follows_pointers: bool
    #: The local memory that its warp operations take.
    exchange_bytes: int
    #: What a block takes in the pool, but for its dynamic shared memory; 0 if there is no pool.
    slot_bytes: int
    #: The ``file:line`` of each trap and checked access, in the order that a report numbers them.
    fault_sites: tuple[str, ...]
    #: ``direct`` or ``regions``.
    path: str
    reason: str


def translate_kernel(
    code: CodeObject, symbol: str, block: Dim3, features: Features
) -> KernelSource:
    """Translate through the cache. Raises `HipError` for what the device cannot run."""

    def build() -> bytes:
        from rocclr_py.compiler.targets.opencl.translate import translate

        kernel = lower_kernel(code, symbol, as_for_gpu=True)
        source = translate(kernel, code.kernels[symbol].name, block, features)
        return json.dumps(attrs.astuple(source)).encode()

    entry = cache_entry(code, symbol, block, features) + ".cl.json"
    text, parameters, follows, exchange, slot, sites, *path = json.loads(
        cache.get_bytes(entry, build)
    )
    listed = tuple(KernelParameter(*each) for each in parameters)
    return KernelSource(text, listed, follows, exchange, slot, tuple(sites), *path)
