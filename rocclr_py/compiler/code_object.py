"""What the compiler takes and what it gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

import attrs

Dim3 = tuple[int, int, int]
Kind = Literal["bool", "int", "uint", "float", "pointer", "struct", "void"]


@attrs.frozen
class Source:
    """One HIP C++ translation unit."""

    text: str
    name: str = "program.hip"
    options: tuple[str, ...] = ()
    name_expressions: tuple[str, ...] = ()
    headers: Mapping[str, str] = attrs.field(factory=dict)
    #: Where ``#include "..."`` looks first; None for a source that is not a file.
    directory: str | None = None


@attrs.frozen
class Target:
    """What to compile for."""

    #: The name that the device reports, such as ``gfx90a`` or ``sm_90``.
    arch: str
    warp_size: int


@attrs.frozen
class ValueType:
    """A C++ type, as far as checking an argument needs it."""

    spelling: str
    kind: Kind
    size: int
    #: What a pointer points to. None where that is unknown.
    pointee: ValueType | None = None
    #: A struct's scalars and pointers as (offset, type), with arrays and nesting flattened.
    fields: tuple[tuple[int, ValueType], ...] = ()


@attrs.frozen
class Parameter:
    """One kernel parameter, and its place in the argument buffer."""

    name: str
    offset: int
    type: ValueType


@attrs.frozen
class Signature:
    """A kernel as its callers see it."""

    #: The linker's name, which is mangled unless the kernel is ``extern "C"``.
    symbol: str
    #: The name in the source, with namespaces and template arguments.
    name: str
    parameters: tuple[Parameter, ...]
    argument_bytes: int
    max_threads_per_block: int = 1024
    static_shared_bytes: int = 0
    local_bytes: int = 0
    prints: bool = False
    syncs_grid: bool = False
    #: Work-group attributes, such as ``reqd_work_group_size(8,8,1)``.
    attributes: str = ""


@attrs.frozen
class Variable:
    """A ``__device__``, ``__constant__`` or ``__managed__`` variable."""

    symbol: str
    name: str
    #: Its place in the module's `DataImage`.
    offset: int
    size: int


@attrs.frozen
class DataImage:
    """A module's variables and constants, laid out as one block of device memory."""

    size: int = 0
    #: The bytes that are not zero, as (offset, bytes).
    contents: tuple[tuple[int, bytes], ...] = ()
    #: Offsets of the 64-bit words to which the loader adds the block's address.
    relocations: tuple[int, ...] = ()


@attrs.frozen
class CodeObject:
    """A compiled program. It holds its sources, so any release and backend can rebuild it."""

    #: One per linked unit. Each one's ``headers`` hold every user file that it includes.
    sources: tuple[Source, ...]
    target: Target
    #: By symbol.
    kernels: Mapping[str, Signature]
    #: By symbol.
    variables: Mapping[str, Variable]
    #: Name expression to symbol.
    lowered_names: Mapping[str, str]
    data: DataImage
    #: A 64-bit hash of the content.
    digest: int
    #: The compiler's warnings.
    log: str = ""
    #: LLVM IR, one text per source.
    ir: tuple[str, ...] = ()
    #: A driver's own binary, where a backend compiled or was given one.
    native: bytes | None = None
