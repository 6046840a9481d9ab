"""Runs LLVM on IR, to link units or to optimise them: fully, or just enough for the sanitizer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from rocclr_py.compiler import toolchain
from rocclr_py.compiler.architectures import architecture_of
from rocclr_py.compiler.code_object import Target
from rocclr_py.errors import CompileError

_UNCHANGED = ("-O2", "-Xclang", "-disable-llvm-passes")
_LLVM_SETTINGS = (
    "amdgpu-internalize-symbols",
    # A short loop, such as one over a stencil or over xyz, is unrolled whole, which shows its
    # accesses to be neighbours. Other loops stay as they are, and quick to compile.
    *("unroll-full-max-count=16", "unroll-max-percent-threshold-boost=100"),
    # One that indexes a local array may have a larger body, since the array then needs no memory.
    "amdgpu-unroll-threshold-private=1000",
    *("amdgpu-unroll-threshold-local=0", "amdgpu-unroll-threshold-if=0"),
    *("unroll-runtime=0", "unroll-allow-partial=0", "unroll-allow-peeling=0"),
    "unroll-max-upperbound=0",
    # A loop's exit value in closed form would bring in integers wider than the source has.
    "replexitval=never",
    # A local array that became a vector would cost a select for each element at each access.
    "disable-promote-alloca-to-vector",
    # Or else a user's own fract or mad is taken for OpenCL's, and rewritten.
    "amdgpu-simplify-libcall=0",
    # An instruction that stands for two keeps the line of one of them, rather than none.
    "pick-merged-source-locations",
    # A subroutine is known by its symbol, so it must get no copies.
    "funcspec-max-clones=0",
)
#: These inline up to about 50 instructions, as AMD's target multiplies thresholds by 11.
_SURVEY_SETTINGS = (
    *("inline-threshold=20", "inlinehint-threshold=20"),
    *("amdgpu-inline-arg-alloca-cost=0", "amdgpu-inline-max-bb=0"),
)
# The later stages vectorise, across threads.
_OPTIMISED = (
    *("-O2", "-fno-vectorize", "-fno-slp-vectorize"),
    *(f"-mllvm=-{setting}" for setting in _LLVM_SETTINGS),
)
# None of these passes removes, merges or moves an access to anything but a promoted local.
_SANITIZER_PASSES = (
    "function(sroa<preserve-cfg>),always-inline,globaldce,function(lower-expect,"
    "sroa<preserve-cfg>,lower-constant-intrinsics,infer-address-spaces,sroa<preserve-cfg>)"
)
_ALLOCAS = re.compile(r"(?:^  %[\w.]+ = alloca .*\n)+", re.MULTILINE)
_KEEP = "@__rocclr_keep_in_memory"


def link(texts: Sequence[str], target: Target) -> str:
    return _output(texts, target, [*_UNCHANGED, "-S"]).decode()


def optimise(text: str, target: Target, unroll_limit: int | None = None) -> str:
    """``unroll_limit`` is the most instructions that ``#pragma unroll`` may make of a loop."""
    limits = [f"-mllvm=-pragma-unroll-threshold={unroll_limit}"] if unroll_limit else []
    return _output([text], target, [*_OPTIMISED, *limits, "-S"]).decode()


def survey(text: str, target: Target) -> str:
    """Optimise, but inline only the functions that are small or are called once."""
    settings = (f"-mllvm=-{setting}" for setting in _SURVEY_SETTINGS)
    return _output([text], target, [*_OPTIMISED, *settings, "-S"]).decode()


def to_bitcode(texts: Sequence[str], target: Target) -> bytes:
    return _output(texts, target, [*_UNCHANGED, "-c"])


def simplify_for_sanitizer(texts: Sequence[str], target: Target) -> str:
    # SROA would turn a local array into registers and drop an access past its end. Passing it to
    # an unknown function stops that.
    declaration = f"declare void {_KEEP}(ptr addrspace(5)) nounwind\n"
    pinned = [_ALLOCAS.sub(_pin_arrays, text) + declaration for text in texts]
    with toolchain.build_directory() as folder:
        (folder / "linked.bc").write_bytes(to_bitcode(pinned, target))
        # clang cannot run a chosen list of passes, but lld can.
        command = [*toolchain.linker(), "-shared", "--unresolved-symbols=ignore-all"]
        command += ["--lto-emit-llvm", f"--lto-newpm-passes={_SANITIZER_PASSES}"]
        _run([*command, "linked.bc", "-o", "simple.bc"], folder)
        _run([*_clang(target), *_UNCHANGED, "-S", "simple.bc", "-o", "simple.ll"], folder)
        text = (folder / "simple.ll").read_text("utf-8")
    return "".join(line for line in text.splitlines(keepends=True) if _KEEP not in line)


def _pin_arrays(allocas: re.Match[str]) -> str:
    arrays = re.findall(r"(%[\w.]+) = alloca \[", allocas[0])
    return allocas[0] + "".join(f"  call void {_KEEP}(ptr addrspace(5) {a})\n" for a in arrays)


def _clang(target: Target) -> list[str]:
    flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={architecture_of(target).name}", "-nogpulib"]
    return [*toolchain.clang(), *flags, "-Qunused-arguments", "-emit-llvm", "-x", "ir"]


def _output(texts: Sequence[str], target: Target, flags: Sequence[str]) -> bytes:
    """What clang writes for the units, linked."""
    clang = _clang(target)
    with toolchain.build_directory() as folder:
        for index, text in enumerate(texts):
            (folder / f"{index}.ll").write_text(text, "utf-8")
            if index:
                _run([*clang, *_UNCHANGED, "-c", f"{index}.ll", "-o", f"{index}.bc"], folder)
                flags = [*flags, "-Xclang", "-mlink-bitcode-file", "-Xclang", f"{index}.bc"]
        _run([*clang, *flags, "0.ll", "-o", "linked"], folder)
        return (folder / "linked").read_bytes()


def _run(command: Sequence[str], folder: Path) -> None:
    result = toolchain.run(command, folder)
    if result.returncode:
        raise CompileError(result.stderr.rstrip())
