import ctypes
import enum
import functools

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.api.arguments import Packer
from rocclr_py.compiler.code_object import Parameter, Signature, ValueType

pytestmark = pytest.mark.usefixtures("rocclr_runtime")

TYPES = {
    "bool": "bool",
    "int8": "signed char",
    "int": "int",
    "unsigned": "unsigned",
    "size_t": "size_t",
    "int128": "__int128",
    "enum": "Mode",
    "float": "float",
    "double": "double",
    "half": "__half",
    "bfloat": "__hip_bfloat16",
    "complex": "hipFloatComplex",
    "float4": "float4",
    "struct": "Item",
    "union": "Either",
}
POINTEES = {**TYPES, "void": "void", "char": "char", "byte": "unsigned char", "half2": "__half2"}
POINTEES["pointer"] = "float*"
SOURCE = "\n".join(
    [
        "#include <hip/hip_bf16.h>\n#include <hip/hip_complex.h>\n#include <hip/hip_fp16.h>",
        "enum class Mode : short { a, b };",
        "struct Item { int id; double weight; float* next; };",
        "union Either { int i; float f; };",
        "__global__ void three(int* o, int n, int* bias) { *o = n + (bias ? *bias : 0); }",
        *(
            f"__global__ void store_{name}({c} x, void* out) {{ *({c}*)out = x; }}"
            for name, c in TYPES.items()
        ),
        *(f"__global__ void take_{name}({c} const* p) {{}}" for name, c in POINTEES.items()),
    ]
)
ITEM = np.dtype([("id", "i4"), ("weight", "f8"), ("next", "u8")], align=True)


class Item(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_int),
        ("weight", ctypes.c_double),
        ("next", ctypes.POINTER(ctypes.c_float)),
    )


class Mode(enum.Enum):
    B = 1


@functools.cache
def program():
    return rc.Program(SOURCE)


def packed(name, *arguments):
    """The argument buffer, without building the kernel."""
    loaded = program().kernel(name)._load(rc.current_runtime(), rc.device()._core)
    queue = loaded.device.null_queue
    return loaded.packer.pack(arguments, queue, loaded.device, [])


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("bool", 1, np.True_),
        ("bool", np.True_, np.True_),
        ("int8", -128, np.int8(-128)),
        ("int", True, np.int32(1)),
        ("int", np.uint32(5), np.int32(5)),
        ("int", np.array(5, np.int32), np.int32(5)),
        ("int", ctypes.c_int(-5), np.int32(-5)),
        ("size_t", 2**64 - 1, np.uint64(2**64 - 1)),
        ("int128", -2, np.array([-2, -1])),
        ("enum", Mode.B, np.int16(1)),
        ("float", 3, np.float32(3)),
        ("float", float("inf"), np.float32("inf")),
        ("double", ctypes.c_double(0.1), np.float64(0.1)),
        ("half", 0.1, np.float16(0.1)),
        ("half", ctypes.c_uint16(0x3C00), np.float16(1)),
        ("bfloat", 1 + 3 / 256, np.uint16(0x3F82)),
        ("complex", 1 - 2j, np.complex64(1 - 2j)),
        ("complex", np.complex64(3j), np.complex64(3j)),
        ("float4", np.arange(4, dtype="f4"), np.arange(4, dtype="f4")),
        ("union", np.float32(2), np.float32(2)),
    ],
)
def test_a_value_is_converted(name, value, expected):
    assert packed(f"store_{name}", value, None).startswith(expected.tobytes())


@pytest.mark.parametrize("item", [Item(1, 2.5), np.array([(1, 2.5, 0)], ITEM)], ids=type)
def test_a_struct_reaches_the_kernel(item):
    out = rc.zeros((), ITEM)
    program().kernel("store_struct")[1, 1](item, out)
    assert out.numpy().item() == (1, 2.5, 0)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("float", ctypes.c_double(1.5), TypeError),
        ("float", np.float64(1.5), TypeError),
        ("float", np.int32(1), TypeError),
        ("float", "1", TypeError),
        ("float", None, TypeError),
        ("float", 1j, TypeError),
        ("float", 1e39, OverflowError),
        ("double", 10**400, OverflowError),
        ("half", 1e5, OverflowError),
        ("half", np.int16(1), TypeError),
        ("bfloat", np.float16(1), TypeError),
        ("int", 4.0, TypeError),
        ("int", np.int64(4), TypeError),
        ("int", np.float32(4), TypeError),
        ("int", 2**31, OverflowError),
        ("int", np.uint32(2**31), OverflowError),
        ("unsigned", -1, OverflowError),
        ("bool", 2, OverflowError),
        ("complex", np.complex128(1), TypeError),
        ("float4", np.arange(4, dtype=">f4"), TypeError),
        ("struct", 5, TypeError),
        ("struct", np.zeros((), "i4,f8,u8")[()], TypeError),
        ("struct", np.zeros((), "f8,f8,u8")[()], TypeError),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_value_is_refused_by_name(name, value, error):
    with pytest.raises(error, match="parameter 'x'"):
        program().kernel(f"store_{name}")[1, 1](value, None)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("int", ["i4", "u4"], ["i8", "f4", "i2"]),
        ("float", ["f4"], ["f8", "i4", "c8"]),
        ("bool", ["?", "u1"], ["i4"]),
        ("byte", ["u1", "i1"], ["i4"]),
        ("half", ["f2", "u2"], ["f4", "i2"]),
        ("half2", ["f2"], ["f4"]),
        ("bfloat", ["u2"], ["f2", "f4"]),
        ("complex", ["c8", "f4"], ["c16", "f8"]),
        ("float4", ["f4", "f4,f4,f4,f4"], ["f8", "i4", "i4,i4,i4,i4", "c16"]),
        ("struct", [ITEM], ["f8", "i4,f8,u8"]),
        ("pointer", ["u8"], ["f4", "f8"]),
        ("void", ["f8", ITEM], []),
        ("char", ["f8", ITEM], []),
    ],
)
def test_a_pointer_takes_arrays_of_its_type(name, good, bad):
    for dtype in good * 2:
        array = rc.empty(4, dtype)
        assert packed(f"take_{name}", array) == array.ptr.to_bytes(8, "little")
    for dtype in bad:
        with pytest.raises(TypeError, match="parameter 'p'"):
            packed(f"take_{name}", rc.empty(4, dtype))


def test_a_pointer_takes_addresses_and_null():
    out, bias = rc.zeros(1, np.int32), rc.full(1, 10, np.int32)
    for address in (bias.ptr, ctypes.c_void_p(bias.ptr), hip.hipDeviceptr_t(bias.ptr), None):
        program().kernel("three")[1, 1](out, 1, address)
        assert out.numpy()[0] == (1 if address is None else 11)


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (np.zeros(4, np.int32), TypeError, "to_device"),
        ([1, 2], TypeError, "to_device"),
        (1.0, TypeError, "not float"),
        (True, TypeError, "not bool"),
        (-1, OverflowError, "-1"),
    ],
)
def test_a_pointer_refuses(value, error, message):
    with pytest.raises(error, match=f"parameter 'bias'.*{message}"):
        program().kernel("three")[1, 1](None, 1, value)


@pytest.mark.parametrize(
    ("rest", "message"), [((1,), "not 2; missing 'bias'"), ((1, None, 2), "3 arguments, not 4")]
)
def test_a_wrong_count_runs_nothing(rest, message):
    out = rc.zeros(1, np.int32)
    with pytest.raises(TypeError, match=message):
        program().kernel("three")[1, 1](out, *rest)
    assert out.numpy()[0] == 0


def test_where_only_sizes_are_known_values_must_bring_their_type():
    parameters = [Parameter(f"#{n}", at, ValueType("?", "opaque", n)) for n, at in ((8, 0), (4, 8))]
    pack, device = Packer(Signature("k", "k", tuple(parameters), 12)).pack, rc.device()._core
    array, three = rc.empty(1), np.int32(3)
    for word, expected in ((array, np.uint64(array.ptr)), (np.float64(2), np.float64(2))):
        packed = pack((word, three), device.null_queue, device, [])
        assert packed == expected.tobytes() + three.tobytes()
    for arguments, name in (((2.0, three), "#8"), ((three, three), "#8"), ((None, 3), "#4")):
        with pytest.raises(TypeError, match=name):
            pack(arguments, device.null_queue, device, [])


def test_arguments_may_be_named():
    out, launch = rc.zeros(1, np.int32), program().kernel("three")[1, 1]
    launch(out, bias=None, n=9)
    assert out.numpy()[0] == 9
    with pytest.raises(TypeError, match="repeated argument 'o'"):
        launch(out, 1, None, o=out)
    with pytest.raises(TypeError, match="lacks the argument 'n'"):
        launch(out, bias=None)


def test_an_array_of_another_runtime_is_refused():
    with rc.Runtime("cpu") as other:
        array = rc.zeros(1, np.int32)
    with pytest.raises(TypeError, match=r"'o'.*another runtime"):
        program().kernel("three")[1, 1](array, 1, None)
    other.close()
    with pytest.raises(TypeError, match=r"'o'.*closed runtime"):
        program().kernel("three")[1, 1](array, 1, None)


@pytest.mark.rocclr_devices(2)
@pytest.mark.rocclr_needs("peer_access")
def test_an_array_of_another_device_needs_peer_access():
    out = rc.zeros(1, np.int32)
    rc.synchronize()
    with rc.device(1) as second:
        with pytest.raises(TypeError, match=r"on device 0.*enable_peer_access"):
            program().kernel("three")[1, 1](out, 7, None)
        second.enable_peer_access(out.device)
        program().kernel("three")[1, 1](out, 7, None)
        rc.synchronize()
    assert out.numpy()[0] == 7


@pytest.mark.rocclr_fresh
def test_after_a_reset_old_arrays_are_refused_and_kernels_work():
    three, old = program().kernel("three"), rc.zeros(1, np.int32)
    three[1, 1](old, 1, None)
    rc.device().reset()
    with pytest.raises(TypeError, match="reset"):
        three[1, 1](old, 1, None)
    with pytest.raises(rc.HipError, match="reset"):
        old.numpy()
    new = rc.zeros(1, np.int32)
    three[1, 1](new, 2, None)
    assert new.numpy()[0] == 2


def test_a_vector_pointer_names_the_component_that_it_takes():
    kernel = rc.Program("__global__ void k(float4* v) {}").kernel("k")
    with pytest.raises(TypeError, match=r"'v'.*each component is a 4-byte float"):
        kernel[1, 1](rc.zeros(4, np.int32))
