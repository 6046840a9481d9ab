"""Builds a kernel for this machine's CPU, as a library that follows include/kernel_abi.h."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import attrs

from rocclr_py.compiler import cache, image, precompiled, toolchain
from rocclr_py.compiler.code_object import CodeObject, Dim3
from rocclr_py.compiler.kernels import lower_kernel

INCLUDE_DIRECTORY = Path(__file__).parent / "include"
DialectChoice = Literal["auto", "vector", "scalar"]

_WIDEST_VECTOR = 32
_OVERREAD_BYTES = 256
FLAGS = (
    "-std=gnu23",
    "-O3",
    # The portable form has no undefined behaviour, and has already fused what is to be fused.
    "-fwrapv",
    "-fwrapv-pointer",
    "-fno-strict-aliasing",
    "-fno-delete-null-pointer-checks",
    "-fno-finite-loops",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-Xclang=-no-enable-noundef-analysis",
    # A deep recursion must reach the guard page, and not step over it.
    "-fstack-clash-protection",
    "-fno-stack-protector",
    # A call of memcpy for a few vectors costs more than the loop that it replaces.
    "-fno-builtin-memcpy",
    "-fno-builtin-memset",
    # The loop vectoriser of LLVM 22 gives wrong results for some loops over threads.
    "-fno-vectorize",
    "-fno-slp-vectorize",
    "-w",
    f"-I{INCLUDE_DIRECTORY}",
)


@attrs.frozen(kw_only=True)
class _Facts:
    """What the host must know of a kernel."""

    scratch_bytes_per_thread: int
    dialect: str
    #: Why it has that dialect.
    reason: str
    #: Whether a block may wait for another.
    may_wait: bool
    #: Where dynamic shared memory starts, and how all shared memory must be aligned. Both are 0 if
    #: the kernel has no ``extern __shared__`` array.
    dynamic_offset: int
    dynamic_alignment: int


@attrs.frozen
class HostSource(_Facts):
    """A kernel as C."""

    text: str
    #: For clang, after the usual ones.
    flags: tuple[str, ...] = ()


@attrs.frozen
class HostKernel(_Facts):
    """A built kernel, whose ``library`` exports ``rc_kernel``."""

    library: Path

    def scratch_bytes(self, block: Dim3) -> int:
        """All that ``rc_context.scratch`` must hold, to run blocks of this shape. Never 0."""
        # Lanes past the end of a block have locals too, and a vector may reach past the last.
        threads = math.ceil(math.prod(block) / _WIDEST_VECTOR) * _WIDEST_VECTOR
        return self.scratch_bytes_per_thread * threads + _OVERREAD_BYTES


def _translate(
    code: CodeObject, symbol: str, block: Dim3 | None, dialect: DialectChoice
) -> HostSource:
    from rocclr_py.compiler.lanes.lockstep import ignores_an_axis
    from rocclr_py.compiler.portable.pointers import touches_memory
    from rocclr_py.compiler.targets.cpu.translate import translate

    kernel = lower_kernel(code, symbol)
    # Threads that update the same words must do so in step, which takes inlining.
    if any(map(touches_memory, kernel.subroutines)) and ignores_an_axis(kernel.function, block):
        kernel = lower_kernel(code, symbol, as_for_gpu=True)
    return translate(kernel, block, dialect)


def generate_c(
    code: CodeObject, symbol: str, block: Dim3 | None, dialect: DialectChoice = "auto"
) -> str:
    return _translate(code, symbol, block, dialect).text


def build_kernel(
    code: CodeObject,
    symbol: str,
    block: Dim3 | None,
    dialect: DialectChoice = "auto",
    shared_margins: bool = False,
) -> HostKernel:
    """Build for one block shape. A size of 0 serves any, and None any shape, but more slowly."""
    inputs = (str(code.digest), str(code.target.warp_size), symbol, str(block), dialect)

    def translate() -> HostSource:
        source = _translate(code, symbol, block, dialect)
        # Dynamic shared memory may end at a guard page.
        has_margins = shared_margins and not source.dynamic_alignment
        return attrs.evolve(source, flags=(*source.flags, f"-DRC_SHARED_MARGINS={has_margins:d}"))

    return build_source((*inputs, str(shared_margins)), translate)


def build_source(
    inputs: Sequence[str], translate: Callable[[], HostSource], language: str = "c"
) -> HostKernel:
    """Build, through the cache, the source that ``inputs`` decide.

    The library is kept by its C text, which instances of a template often share, and which an
    edit elsewhere in the program often leaves as it was.
    """
    source = functools.cache(translate)

    def name_of(*parts: str) -> str:
        return toolchain.library_name(image.release_fingerprint(), *parts)

    def describe() -> bytes:
        facts = attrs.asdict(source(), filter=attrs.filters.exclude("text", "flags"))
        return json.dumps([name_of(source().text, *source().flags), facts]).encode()

    def build() -> bytes:
        flags = [f"-x{language}", *FLAGS, *source().flags, *toolchain.native_flags()]
        return precompiled.compile_shared_library(source().text, flags)

    name, facts = json.loads(cache.get_bytes(f"{name_of(*inputs)}.json", describe))
    return HostKernel(cache.get_file(name, build), **facts)
