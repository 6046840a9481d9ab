"""libhiprtc, AMD's run-time compiler."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path

from rocclr_py.backend.driver import Binary, Library, RuntimeCompiler, Unit
from rocclr_py_rocm.binary import describe

LLVM_BITCODE = 100

SYMBOLS = {
    "version": "hiprtcVersion",
    "create": "hiprtcCreateProgram",
    "destroy": "hiprtcDestroyProgram",
    "add_name": "hiprtcAddNameExpression",
    "compile": "hiprtcCompileProgram",
    "lowered_name": "hiprtcGetLoweredName",
    "log_size": "hiprtcGetProgramLogSize",
    "log": "hiprtcGetProgramLog",
    "code_size": "hiprtcGetCodeSize",
    "code": "hiprtcGetCode",
    "bitcode_size": "hiprtcGetBitcodeSize",
    "bitcode": "hiprtcGetBitcode",
    "create_linker": "hiprtcLinkCreate",
    "add_to_linker": "hiprtcLinkAddData",
    "finish_link": "hiprtcLinkComplete",
    "destroy_linker": "hiprtcLinkDestroy",
}
PROTOTYPES = {
    "bitcode_size": "handle, size_t *",
    "bitcode": "handle, char *",
    "create_linker": "unsigned, int *, void **, handle *",
    "add_to_linker": "handle, int, const char *, size_t, const char *, unsigned, int *, void **",
    "finish_link": "handle, char **, size_t *",
    "destroy_linker": "handle",
}
# In ROCm 6, hiprtc's built-in header declares scraps of std, and 64-bit integers of other types
# than Linux has, which no C++ library can live with. These names are hidden while it is read, and
# our hip_runtime.h gives them back.
_HIDDEN_NAMES = ("std", "int64_t", "uint64_t")
_NOT_BUILT_IN = (
    "hip_bf16.h",
    "hip_fp8.h",
    "cooperative_groups/hip_reduce.h",
    "cooperative_groups/hip_scan.h",
)


class Hiprtc(RuntimeCompiler):
    symbols = SYMBOLS
    own_prototypes = PROTOTYPES
    include_directory = Path(__file__).parent / "include"

    def flags(self, unit: Unit) -> list[str]:
        # Warnings come from our own clang.
        flags = [f"--offload-arch={unit.architecture}", f"-std={unit.standard}", "-w"]
        flags += ["-DHIP_ENABLE_WARP_SYNC_BUILTINS", *self.standard_library_flags()]
        flags += [f"-D{name}=__hiprtc_{name}" for name in _HIDDEN_NAMES]
        installed = self.library.path.parent.parent / "include"
        flags.append(f"-idirafter{installed}")
        for path in (installed / "hip" / name for name in _NOT_BUILT_IN):
            if path.exists():
                flags.append(f'-D__ROCCLR_INSTALLED_{path.stem.upper()}="{path}"')
        for flag in unit.flags:
            flags += flag.split("=", 1) if flag.startswith("-mllvm=") else [flag]
        return [*flags, "-fgpu-rdc"] if unit.relocatable else flags

    def output(self, program: int, unit: Unit) -> bytes:
        return self.fetch(program, "bitcode" if unit.relocatable else "code")

    def link(self, device: int, objects: Sequence[bytes]) -> bytes:
        ffi = self.ffi
        linker, code, size = ffi.new("handle *"), ffi.new("char **"), ffi.new("size_t *")
        self.call("create_linker", 0, ffi.NULL, ffi.NULL, linker)
        try:
            for index, bitcode in enumerate(objects):
                data = (bitcode, len(bitcode), b"unit%d.bc" % index)
                self.call("add_to_linker", linker[0], LLVM_BITCODE, *data, 0, ffi.NULL, ffi.NULL)
            self.call("finish_link", linker[0], code, size)
            return bytes(ffi.buffer(code[0], size[0]))
        finally:
            self.api.destroy_linker(linker[0])

    def describe(self, binary: bytes) -> Binary:
        return describe(binary)


@functools.cache
def open_compiler(runtime: Path) -> Hiprtc:
    """Open the hiprtc that belongs to a libamdhip64."""
    name = runtime.name.replace("amdhip64", "hiprtc")
    return Hiprtc(Library([name], [runtime.parent], "install all of ROCm's HIP runtime"))
