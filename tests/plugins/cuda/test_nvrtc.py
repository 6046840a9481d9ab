"""NVIDIA's compiler on our headers, and our declarations against NVIDIA's. No GPU is needed."""

import ctypes
import importlib.metadata
import inspect
import re
import uuid
from pathlib import Path

import pytest

from rocclr_py import spec
from rocclr_py.backend import BackendUnavailable, HipError, Source, Target, hipError_t
from rocclr_py.backend.driver import open_elf
from rocclr_py.backend.driver.build import Builder
from rocclr_py.compiler.frontend import describe_sources, source_from_file
from rocclr_py.testing.conformance.kernels.support import sources
from rocclr_py_cuda import cubin, driver
from rocclr_py_cuda.nvrtc import Nvrtc, find_compiler

HEADERS = sorted(
    str(path.relative_to(folder))
    for folder, pattern in (
        (Nvrtc.include_directory, "hip/**/*.h"),
        (Nvrtc.include_directory / "std", "*"),
    )
    for path in folder.glob(pattern)
    if path.is_file()
)


@pytest.fixture(scope="module")
def nvrtc():
    try:
        return find_compiler(None, 13, "sm_90", None)
    except BackendUnavailable as error:
        # With the cuda extra installed, failing to find it is our fault.
        if any(importlib.metadata.distributions(name="nvidia-cuda-cccl")):
            raise
        pytest.skip(error.message)


@pytest.fixture(scope="module")
def build(nvrtc):
    def build(source, **fields):
        source = Source(source, **fields) if isinstance(source, str) else source
        return Builder(nvrtc, Target("sm_90", 32)).build([source])

    return build


@pytest.fixture(scope="module")
def cuda_h(nvrtc):
    text = (nvrtc._cuda_headers[0] / "cuda.h").read_text()
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


@pytest.mark.parametrize("path", sources(), ids=lambda path: path.stem)
def test_conformance_kernels_compile(nvrtc, build, path):
    code = build(source_from_file(path))
    assert ("are translated" in code.log) == ("amd" in path.stem)
    if code.native is None:
        assert all(
            Builder(nvrtc, code.target).translate(code, name).native for name in code.kernels
        )
    assert code.kernels.keys() == describe_sources(code.sources, code.target).kernels.keys()
    for signature in code.kernels.values():
        assert "opaque" not in [parameter.type.kind for parameter in signature.parameters]


def test_all_our_headers_compile_together(nvrtc, build):
    includes = "".join(f"#include <{name}>\n" for name in (*HEADERS, *nvrtc.headers()))
    body = """
        static_assert(std::is_same_v<int64_t, long> && alignof(double4) == 32 && warpSize == 32);
        __global__ void k(float *o) {
            std::array<float, 3> a{o[0], o[1], o[2]};
            std::sort(a.begin(), a.end());
            std::stable_sort(a.begin(), a.end(), [] __device__(float p, float q) { return p > q; });
            auto [p, q] = std::make_tuple(std::sqrt(2), __half22float2(__half2()) * 2);
            uint3 place = threadIdx;
            o[1] = __exp2f(o[2]) + __fns64(*o, 3, 2) + __low2float(__hisinf2(__half2()));
            *o = std::abs(std::complex<float>(a[1], p)) + q.x + place.y + HIP_PI_F;
            o[2] = float(HIPRT_ONE_FP16) + float(HIPRT_ONE_BF16);
            o[3] = float4(__hip_fp8x4_e5m2(float4(*o))).w + float2(__hip_fp8x2_e4m3(q)).y +
                   __hip_cvt_float2_to_fp8x2(q, __HIP_SATFINITE, __HIP_E4M3);
        }
    """
    assert build(includes + body).native


def test_symbols_stay_clangs_where_nvrtc_has_others(build):
    text = "static __device__ int n; template <class T> static __global__ void k(T *p) { *p *= n; }"
    code = build(text, name_expressions=("k<float4>", "&n"))
    assert code.find_kernel("k<float4>").parameters[0].name == "p"
    assert code.find_variable("&n").size == 4
    assert code.native_symbols[code.lowered_names["&n"]] == "n"


def test_parameters_past_4_kib_and_the_block_limit_are_read(build):
    text = "struct B { char a[20000]; }; __global__ __launch_bounds__(96) void k(int, B, char) {}"
    signature = build(text).find_kernel("k")
    places = [(each.offset, each.type.size) for each in signature.parameters]
    assert places == [(0, 4), (4, 20000), (20004, 1)]
    assert signature.max_threads_per_block == 96


def test_ptx_assembly_compiles_with_a_signature_from_the_symbol(build):
    text = '__global__ void k(float *o, float x) { asm("mov.f32 %0, %1;" : "=f"(*o) : "f"(x)); }'
    kinds = [each.type.kind for each in build(text).find_kernel("k").parameters]
    assert kinds == ["pointer", "float"]


def test_what_only_nvrtc_refuses_is_translated_and_the_log_names_the_line(build):
    headers = {"lanes.h": "\n__device__ int lane() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }"}
    for _ in ("compiled", "cached"):
        code = build('#include "lanes.h"', headers=headers)
        assert code.native is None
        assert re.search(r"lanes\.h:2: error.*__builtin_amdgcn_mbcnt_lo", code.log)


def test_an_attribute_that_nvrtc_would_ignore_is_translated(build):
    text = "typedef int V __attribute__((vector_size(16))); __global__ void k(V *v) { *v += *v; }"
    assert "vector_size" in build(text).log


@pytest.mark.parametrize(
    ("statement", "is_translated"),
    [
        ("*o = __shfl_down(*o, 1);", True),
        ("*(volatile int *)o = 1;", True),
        ('*o = printf("%g", 1.0 / *o);', True),
        ('if (*o) printf("%g", 1.0 / *o);', False),
        ("*o = __shfl_down_sync(~0ull, *o, 1);", False),
        ("\n#ifdef __HIP_PLATFORM_NVIDIA__\n*o = __shfl(*o, 1) + __ballot(*o);\n#endif\n", False),
    ],
)
def test_a_source_that_may_rely_on_lockstep_is_translated(build, statement, is_translated):
    assert (build(f"__global__ void k(int *o) {{ {statement} }}").native is None) == is_translated


def test_a_static_constant_keeps_what_its_constructor_made(build):
    text = """
        struct Table { int v[2]; constexpr Table() : v{0x11223344, 0x55667788} {} };
        __global__ void k(int *o) { static constexpr Table table; *o = table.v[*o]; }
    """
    assert bytes.fromhex("4433221188776655") in build(text).native


def test_options_reach_nvrtc(build):
    text = "__global__ void k(T *o) { *o = o[1] / o[2] * o[N] + o[4]; }"
    choices = [(), ("-ffast-math",), ("-ffp-contract=off",), ("-fgpu-flush-denormals-to-zero",)]
    common = ("-DT=float", "-DN=3", "-O3", "--offload-arch=gfx90a")
    files = [open_elf(build(text, options=common + more).native) for more in choices]
    assert len({each.get_section_by_name(".text._Z1kPf").data() for each in files}) == 4


@pytest.mark.parametrize("architecture", ["sm_75", "sm_100", "sm_120"])
def test_kernels_are_told_from_other_functions(nvrtc, architecture):
    text = """__device__ int n;
        __noinline__ __device__ int f(int x) { return x < 2 ? n : f(x - 1); }
        extern "C" __global__ void a() {} extern "C" __global__ void b(int *o) {
            __shared__ int s[9000]; s[*o] = f(*o); __syncthreads(); *o = s[1]; }"""
    compiler = find_compiler(None, 13, architecture, None)
    image = Builder(compiler, Target(architecture, 32)).build([Source(text)]).native
    found = cubin.describe(image)
    assert (set(found.kernels), found.variables) == ({"a", "b"}, {"n": 4})


def test_a_gpu_newer_than_nvrtc_gets_ptx_for_the_driver_to_assemble(nvrtc, build):
    text, given = "__global__ void k(int *o) { *o = 1; }", []
    image = build(text).native
    compiler = find_compiler(None, 13, "sm_990", lambda *inputs: given.append(inputs) or image)
    # The name keeps an earlier run's result out of it.
    code = Builder(compiler, Target("sm_990", 32)).build([Source(text, uuid.uuid4().hex)])
    (((ptx,), kind),) = given
    assert (code.native, kind) == (image, driver.Input.PTX)
    assert b".target sm_%d" % max(nvrtc._known_architectures()) in ptx and ptx.endswith(b"\0")


def test_a_gpu_that_nvrtc_has_dropped_gets_an_older_one_or_advice(nvrtc):
    try:
        assert find_compiler(None, 13, "sm_61", None).version[0] == 12
    except BackendUnavailable as error:
        assert "no longer compiles for sm_61; install CUDA 12" in error.message


def test_ready_made_images_are_told_apart(build):
    image = build("__global__ void k(int *o) { *o = 1; }").native

    def read(data):
        memory = ctypes.create_string_buffer(data)
        return cubin.read(ctypes.addressof(memory), {b"/* PTX */ .version 8.0\0": image}.get)

    assert read(image).image == read(b"/* PTX */ .version 8.0").image == image
    for data, words in ((b"\x50\xed\x55\xba", "fat binaries"), (b"text", "not a code object")):
        with pytest.raises(HipError, match=words):
            read(data)


def test_every_function_has_as_many_parameters_as_nvidias(cuda_h):
    counts = {name: len(spec.function(name).parameters) for name in driver.CudaDriver.functions}
    counts |= {name: listed.count(",") + 1 for name, listed in driver.PROTOTYPES.items()}
    for name, count in counts.items():
        # cuda.h declares this one under the name of a macro.
        symbol = driver.SYMBOLS.get(name, name).replace("InstantiateWithFlags", "Instantiate")
        declared = re.findall(
            rf"CUDAAPI\s+{symbol.removesuffix('_v2')}(?:_v2)?\s*\((.*?)\);", cuda_h, re.DOTALL
        )
        assert count in [theirs.count(",") + 1 for theirs in declared], symbol


def test_constants_have_nvidias_values(cuda_h):
    theirs = {
        name.replace("_", ""): int(value, 0)
        for name, value in re.findall(r"\bCU_(\w+)\s+=?\s*\(*(?:\w+\))?(-?(?:0x)?\d+)", cuda_h)
    }
    other_words = {
        "hipCpuDeviceId": "DEVICECPU",
        "hipDeviceAttributeMemoryBusWidth": "DEVICEATTRIBUTEGLOBALMEMORYBUSWIDTH",
        "hipHostMallocMapped": "MEMHOSTALLOCDEVICEMAP",
        "hipHostMallocPortable": "MEMHOSTALLOCPORTABLE",
        "hipHostRegisterMapped": "MEMHOSTREGISTERDEVICEMAP",
        "hipHostRegisterPortable": "MEMHOSTREGISTERPORTABLE",
        "hipDeviceAttributeMaxSharedMemoryPerBlock": "DEVICEATTRIBUTEMAXSHAREDMEMORYPERBLOCKOPTIN",
    }
    kit = "".join(path.read_text() for path in Path(inspect.getfile(Builder)).parent.glob("*.py"))
    names = set(re.findall(r'"((?:hip[A-Z]|HIP_)\w+)"', kit)) | set(driver.CONSTANTS)
    names |= {f"HIP_FUNC_ATTRIBUTE_{name}" for name in re.findall(r'attribute\("(\w+)"', kit)}
    constants = [
        name for name in names if getattr(spec.find(name), "kind", "") not in ("function", "type")
    ]
    assert len(constants) > 35
    for name in constants:
        key = other_words.get(name) or name.replace("_", "").upper().removeprefix("HIP")
        ours = driver.CONSTANTS[name] if name in driver.CONSTANTS else spec.constant(name)
        assert ours == theirs.get(f"{key}ASINT", theirs.get(key)), name


def test_every_error_has_a_hip_code_of_the_same_meaning(cuda_h):
    other_words = {"LAUNCH_FAILED", "INVALID_PTX", "ECC_UNCORRECTABLE", "PRIMARY_CONTEXT_ACTIVE"}
    errors = re.findall(r"CUDA_ERROR_(\w+)\s+= (\d+)", cuda_h)
    assert len(errors) > 80
    for name, number in errors:
        code = driver.hip_code(int(number))
        assert code != hipError_t.hipSuccess
        if code == int(number) and name not in other_words:
            assert code.name.upper() == "HIPERROR" + name.replace("_", "")


def test_wmma_is_translated_and_mfma_is_refused(nvrtc, build):
    text = """template <class T, int N> using V = T __attribute__((ext_vector_type(N)));
        extern "C" __global__ void k(V<_Float16, 16> *a, V<float, 8> *c) { *c = CALL; }"""
    wmma = "__builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[0], a[1], *c)"
    code = build(text.replace("CALL", wmma))
    assert Builder(nvrtc, code.target).translate(code, "k").native
    with pytest.raises(HipError, match="MFMA needs an architecture such as gfx942"):
        build(text.replace("CALL", "__builtin_amdgcn_mfma_f32_4x4x1f32(1, 2, c->lo, 0, 0, 0)[0]"))
