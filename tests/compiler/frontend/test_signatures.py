import pytest

from rocclr_py.compiler.code_object import Source, Target
from rocclr_py.compiler.frontend import describe_sources
from rocclr_py.errors import CompileError, HipError
from rocclr_py.status import hipError_t

TARGET = Target("any", 64)
SOURCE = """
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
struct Empty {};
struct P { float a, b, c; };
struct Base { char tag; };
struct Mixed : Base { double d[2]; P* next; int bits : 3; static const int n = 1; };
struct alignas(32) Wide { int a, b; };
struct __attribute__((packed)) Packed { char c; int i; };
struct Node { Node* next; union { int i; float f; }; };
struct Huge { float values[1 << 24]; };
struct Unknown;
typedef struct { short s; } Short;
enum class Mode : unsigned char { a };
enum Plain { minus = -1 };
typedef float native3 __attribute__((ext_vector_type(3)));

extern "C" __global__ void layout(int n, P p, float* r, bool b, Mixed m, Empty, Mode mode,
    Wide w, char c, Packed packed, Short s, float4 v, Plain plain, native3 n3, const int& ref) {}
extern "C" __global__ void pointers(const __half* __restrict__ h, __hip_bfloat16* b, uint2* v,
    float** table, const void* any, Node* node, Huge* huge, Unknown* unknown, double (*rows)[4],
    int (*function)(int), uint8_t* bytes) {}
__global__ void __launch_bounds__(2 * 64, 4) bounded() {}
__global__ __attribute__((vec_type_hint(float4), work_group_size_hint(4, 4, 1),
    reqd_work_group_size(8, 2 * 4, 1))) void hinted() {}
__global__ void twice(int*) {}
__global__ void twice(float*) {}
static __global__ void hidden() {}
namespace { __global__ void anonymous() {} }
__global__ void größe(int größe) {}
namespace outer::inner {
template <class T, unsigned N> __global__ void scan(T* data) {}
template <class... T> __global__ void pack(T... items) {}
template <class T> __device__ T each;
__device__ int counter;
}
static __constant__ float unused[5];
__device__ const short table[3] = {1, 2, 3};
"""
NAMES = (
    "outer::inner::scan<float, 4>",
    "&outer::inner::scan<float2,8>",
    "outer::inner::pack<char, double>",
    "static_cast<void (*)(float*)>(twice)",
    "&outer::inner::each<double>",
    "outer::inner::counter",
    "layout",
)


@pytest.fixture(scope="module")
def code():
    return describe_sources([Source(SOURCE, name_expressions=NAMES)], TARGET)


def fields(type):
    return [(offset, field.kind, field.size) for offset, field in type.fields]


def test_arguments_lie_as_on_amd(code):
    kernel = code.kernels["layout"]
    assert [(p.name, p.offset, p.type.kind, p.type.size) for p in kernel.parameters] == [
        ("n", 0, "int", 4),
        ("p", 4, "struct", 12),
        ("r", 16, "pointer", 8),
        ("b", 24, "bool", 1),
        ("m", 32, "struct", 40),
        ("#6", 72, "struct", 1),
        ("mode", 73, "uint", 1),
        ("w", 96, "struct", 32),
        ("c", 128, "int", 1),
        ("packed", 129, "struct", 5),
        ("s", 134, "struct", 2),
        ("v", 144, "struct", 16),
        ("plain", 160, "int", 4),
        ("n3", 176, "struct", 16),
        ("ref", 192, "pointer", 8),
    ]
    assert kernel.argument_bytes == 200


def test_structs_are_flattened(code):
    types = {p.name: p.type for p in code.kernels["layout"].parameters}
    assert fields(types["m"]) == [
        (0, "int", 1),
        (8, "float", 8),
        (16, "float", 8),
        (24, "pointer", 8),
    ]
    assert fields(types["packed"]) == [(0, "int", 1), (1, "int", 4)]
    assert fields(types["n3"]) == [(0, "float", 4), (4, "float", 4), (8, "float", 4)]
    assert (types["s"].spelling, types["v"].spelling) == ("Short", "float4")


def test_pointees(code):
    types = {p.name: p.type for p in code.kernels["pointers"].parameters}
    assert types["h"].spelling == "const __half*"
    pointees = {name: type.pointee for name, type in types.items()}
    assert {name: p and (p.spelling, p.kind, p.size) for name, p in pointees.items()} == {
        "h": ("__half", "float", 2),
        "b": ("__hip_bfloat16", "float", 2),
        "v": ("uint2", "struct", 8),
        "table": ("float*", "pointer", 8),
        "any": ("void", "void", 0),
        "node": ("Node", "struct", 16),
        "huge": ("Huge", "struct", 4 << 24),
        "unknown": None,
        "rows": ("double", "float", 8),
        "function": None,
        "bytes": ("unsigned char", "uint", 1),
    }
    assert fields(pointees["node"]) == [(0, "pointer", 8), (8, "int", 4), (8, "float", 4)]


def test_work_group_attributes(code):
    assert code.find_kernel("bounded").max_threads_per_block == 128
    assert code.find_kernel("layout").max_threads_per_block == 1024
    assert code.find_kernel("hinted").attributes == (
        "reqd_work_group_size(8,8,1) work_group_size_hint(4,4,1) vec_type_hint(float4)"
    )


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("layout", "layout"),
        ("bounded", "_Z7boundedv"),
        ("_Z5twicePi", "_Z5twicePi"),
        ("static_cast<void (*)(float*)>(twice)", "_Z5twicePf"),
        ("hidden", "_ZL6hiddenv"),
        ("anonymous", "_ZN12_GLOBAL__N_19anonymousEv"),
        ("größe", "_Z7größei"),
        ("&outer::inner::scan< float,4 >", "_ZN5outer5inner4scanIfLj4EEEvPT_"),
        ("scan<float, 4>", "_ZN5outer5inner4scanIfLj4EEEvPT_"),
        ("scan<float2, 8>", "_ZN5outer5inner4scanI15HIP_vector_typeIfLj2EELj8EEEvPT_"),
        ("pack", "_ZN5outer5inner4packIJcdEEEvDpT_"),
    ],
)
def test_kernels_are_found_by_any_name(code, name, symbol):
    assert code.find_kernel(name).symbol == symbol


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("twice", r"(?s)ambiguous.*twice\(int\*\): _Z5twicePi.*twice\(float\*\)"),
        ("scan", "ambiguous"),
        ("layuot", "Did you mean 'layout'"),
        ("scan<int, 4>", "name expressions"),
        ("counter", "no kernel named 'counter'"),
    ],
)
def test_a_failed_lookup_helps(code, name, message):
    with pytest.raises(HipError, match=message) as error:
        code.find_kernel(name)
    assert error.value.code == hipError_t.hipErrorNotFound


def test_variables_are_listed_even_if_static_or_unused(code):
    assert {variable.name: variable.size for variable in code.variables.values()} == {
        "outer::inner::each": 8,
        "outer::inner::counter": 4,
        "unused": 20,
        "table": 6,
    }
    assert code.find_variable("&outer::inner::each<double>").symbol == "_ZN5outer5inner4eachIdEE"


def test_a_bad_name_expression_is_blamed():
    source = Source("__global__ void k() {}", name_expressions=("missing<int>",))
    with pytest.raises(CompileError, match=r"<name expression>:1.*missing"):
        describe_sources([source], TARGET)


def test_a_name_expression_that_fits_two_kernels_is_blamed():
    source = Source("__global__ void k() {}\n__global__ void k(int) {}", name_expressions=("k",))
    with pytest.raises(CompileError, match=r"^<name expression>:1.*'k' names no single function"):
        describe_sources([source], TARGET)


def test_a_bad_source_does_not_blame_its_name_expressions():
    with pytest.raises(CompileError, match=r"program\.hip:\d+.*expected '}'") as error:
        describe_sources([Source("__global__ void k() {", name_expressions=("k",))], TARGET)
    assert "name expression" not in str(error.value)
