"""Options, headers, linking and compile errors."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hiprtc

from .support import launch


def test_macros_include_folders_and_named_headers(tmp_path: Path) -> None:
    (tmp_path / "on_disk").mkdir()
    (tmp_path / "on_disk" / "outer.h").write_text(
        '#include "inner.h"\n#define HUNDREDS 100 * INNER\n'
    )
    (tmp_path / "on_disk" / "inner.h").write_text("#define INNER 3\n")
    source = """
    #include <on_disk/outer.h>
    #include "named.h"
    extern "C" __global__ void k(T* out) { *out = HUNDREDS + tens(N) + FLAG; }
    """
    program = rc.Program(
        source,
        options=["-DT=float", "-DN=2", "-DFLAG", f"-I{tmp_path}"],
        headers={"named.h": "__device__ inline int tens(int n) { return 10 * n; }"},
    )
    out = np.zeros(1, np.float32)
    launch(program.kernel("k"), 1, 1, out)
    assert out[0] == 321


def checked(result: tuple) -> tuple:
    assert result[0] == hiprtc.hiprtcResult.HIPRTC_SUCCESS
    return result[1:]


def bitcode(source: str) -> bytearray:
    (program,) = checked(hiprtc.hiprtcCreateProgram(source.encode(), b"unit.hip", 0, [], []))
    checked(hiprtc.hiprtcCompileProgram(program, 1, [b"-fgpu-rdc"]))
    code = bytearray(*checked(hiprtc.hiprtcGetBitcodeSize(program)))
    checked(hiprtc.hiprtcGetBitcode(program, code))
    checked(hiprtc.hiprtcDestroyProgram(program.createRef()))
    return code


def test_linking_separately_compiled_device_functions() -> None:
    common = "struct Span { int low, high; };\n"
    library = """
    __device__ int bonus = 1000;
    static __device__ int own() { return 10; }
    __device__ Span widen(Span span, const int* by) {
        __syncthreads();
        return {span.low - *by, span.high + own()};
    }
    """
    caller = """
    extern __device__ int bonus;
    __device__ Span widen(Span span, const int* by);
    static __device__ int own() { return 2; }
    extern "C" __global__ void k(int* out) {
        __shared__ int steps[4];
        int t = threadIdx.x;
        steps[t] = t;
        Span span = widen({0, own()}, steps + 3 - t);
        out[t] = span.high - span.low + bonus;
    }
    """
    (link,) = checked(hiprtc.hiprtcLinkCreate(0, None, None))
    kind = hiprtc.hiprtcJITInputType.HIPRTC_JIT_INPUT_LLVM_BITCODE
    for code in (bitcode(common + library), bitcode(common + caller)):
        checked(hiprtc.hiprtcLinkAddData(link, kind, code, len(code), b"unit", 0, None, None))
    image, size = checked(hiprtc.hiprtcLinkComplete(link))
    program = rc.Program.from_bytes(ctypes.string_at(int(image), size))
    checked(hiprtc.hiprtcLinkDestroy(link))
    out = np.zeros(4, np.int32)
    launch(program.kernel("k"), 1, 4, out)
    assert out.tolist() == [1015, 1014, 1013, 1012]


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("o[0] = missing;", "missing"),
        ("o[0] = on_host();", "on_host"),
        ('static_assert(sizeof(int) == 3, "too wide");', "too wide"),
    ],
    ids=["undeclared", "host function", "static_assert"],
)
def test_errors_name_the_construct_and_the_line(statement: str, named: str) -> None:
    source = f'int on_host();\nextern "C" __global__ void k(int* o) {{\n{statement}\n}}'
    with pytest.raises(rc.CompileError, match=rf"(?s)mine\.hip[:(]3\b.*{named}"):
        rc.Program(source, name="mine.hip")


def test_a_32_bit_mask_is_an_error_only_with_64_lanes() -> None:
    source = """extern "C" __global__ void k(int* o) {
        o[threadIdx.x] = __shfl_sync(0xffffffff, threadIdx.x, 7);
    }"""
    if rc.device().warp_size == 64:
        with pytest.raises(rc.CompileError, match="64-bit") as caught:
            rc.Program(source, name="mine.hip")
        assert "mine.hip:2" in str(caught.value)
    else:
        out = np.zeros(32, np.int32)
        launch(rc.Program(source).kernel("k"), 1, 32, out)
        assert out.tolist() == [7] * 32
