"""Pointers, text, lists, arrays and structs."""

import array
import copy
import ctypes
import gc
import pickle
import sys
import types

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.hip.types import (
    CStr,
    DeviceArray,
    ListOfBytes,
    ListOfInt,
    ListOfPointer,
    Pointer,
    PointerToUInt64,
)
from rocclr_py.testing.conformance.runtime.support import ok

MATRIX = np.arange(12, dtype=np.float32).reshape(3, 4)
NUMBER = ctypes.c_int(7)
FLOATS = array.array("f", [1])


@pytest.mark.parametrize(
    ("value", "address"),
    [
        (None, 0),
        (4096, 4096),
        (ctypes.c_void_p(4096), 4096),
        (MATRIX, MATRIX.ctypes.data),
        (MATRIX.T, MATRIX.ctypes.data),
        (memoryview(MATRIX.T), MATRIX.ctypes.data),
        (MATRIX[1:], MATRIX.ctypes.data + 16),
        (FLOATS, FLOATS.buffer_info()[0]),
        (NUMBER, ctypes.addressof(NUMBER)),
        (ctypes.byref(NUMBER), ctypes.addressof(NUMBER)),
        (ctypes.pointer(NUMBER), ctypes.addressof(NUMBER)),
        (types.SimpleNamespace(__cuda_array_interface__={"data": (4096, False)}), 4096),
        (types.SimpleNamespace(as_c_void_p=lambda: ctypes.c_void_p(4096)), 4096),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_counts_as_a_pointer(value, address):
    assert int(Pointer(value)) == address


@pytest.mark.parametrize(
    ("value", "error"),
    [
        ("text", TypeError),
        (1.0, TypeError),
        ([1], TypeError),
        (np.array([None]), TypeError),
        (-1, OverflowError),
        (MATRIX[:, 1], ValueError),
        (memoryview(b"abcd")[::2], ValueError),
    ],
)
def test_what_does_not(value, error):
    with pytest.raises(error):
        Pointer(value)


def test_a_pointer_keeps_its_buffer_alive():
    pointer = Pointer(np.int64(0x0102))[1]
    gc.collect()
    assert ctypes.string_at(int(pointer), 1) == b"\x01"
    assert Pointer().is_ptr_null and not Pointer()
    assert ctypes.c_void_p.from_address(int(reference := pointer.createRef())).value == int(pointer)
    assert reference != pointer == Pointer(int(pointer))


def test_a_references_address_lasts_as_long_as_its_pointer():
    pointers = [Pointer(4096 * page) for page in range(1, 9)]
    addresses = [int(pointer.createRef()) for pointer in pointers]
    stored = [ctypes.c_void_p.from_address(address).value for address in addresses]
    assert stored == list(map(int, pointers))


def test_a_copy_into_a_reference_reaches_its_pointer(bench):
    table, pointer = bench.device([12345], np.uint64), Pointer()
    ok(hip.hipMemcpyDtoH(pointer.createRef(), table, 8))
    assert int(pointer) == 12345


def test_the_address_of_an_errors_text_stays_valid():
    addresses = [int(ok(hip.hipGetErrorName(error))) for error in hip.hipError_t]
    assert list(map(CStr, addresses)) == [error.name for error in hip.hipError_t]


def test_text_converts_and_compares():
    text = CStr("größe")
    assert (str(text), bytes(text), text.decode()) == ("größe", "größe".encode(), "größe")
    assert text == "größe" and text == "größe".encode() and text != "other"
    assert CStr(int(text)) == CStr(bytearray("größe\0rest".encode())) == text
    assert CStr(bytearray(b"no end")) == "no end"
    assert b"--arch=" + CStr("gfx90a") == b"--arch=gfx90a" and not CStr("")


def test_lists_are_c_arrays():
    numbers = ListOfInt([1, -2, ctypes.c_int(3)])
    assert numbers.to_list() == ListOfInt(np.int32([1, -2, 3])).to_list() == [1, -2, 3]
    assert list(ListOfBytes([b"a", "b"])) == ["a", "b"]
    assert [int(entry) for entry in ListOfPointer([None, MATRIX])] == [0, MATRIX.ctypes.data]
    variable = PointerToUInt64.allocate()
    variable.value = 1 << 40
    assert variable.value == 1 << 40


def test_an_array_takes_its_shape_and_type_from_any_buffer():
    view = DeviceArray(array.array("f", [1, 2, 3]))[1:]
    assert np.asarray(view).tolist() == [2, 3]


@pytest.fixture
def matrix():
    return DeviceArray(4096).configure(shape=(3, 4), typestr="float32", _force=True)


@pytest.mark.parametrize(
    ("key", "offset", "shape"),
    [
        (1, 16, (1, 4)),
        (np.s_[1:3], 16, (2, 4)),
        (np.s_[2, 1:3], 36, (1, 2)),
        (np.s_[:, :], 0, (3, 4)),
    ],
)
def test_views_have_the_right_address_and_shape(matrix, key, offset, shape):
    view = matrix[key]
    assert (int(view), view.shape, view.typestr) == (4096 + offset, shape, "float32")
    assert view.__cuda_array_interface__["data"] == (4096 + offset, False)


@pytest.mark.parametrize("key", [-1, 3, np.s_[::2], np.s_[:, 1], np.s_[1:5], (0, 0, 0)])
def test_other_views_are_refused(matrix, key):
    with pytest.raises((IndexError, ValueError)):
        matrix[key]


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"shape": (5,)}, ValueError),
        ({"typestr": "f8"}, ValueError),
        ({"shape": [12]}, TypeError),
        ({"typestr": np.float32}, TypeError),
        ({"dtype": "f"}, KeyError),
    ],
)
def test_a_refused_configuration_changes_nothing(matrix, settings, error):
    with pytest.raises(error):
        matrix.configure(**settings)
    assert (matrix.shape, matrix.itemsize, matrix.size, matrix.rank) == ((3, 4), 4, 12, 2)


def test_numpy_views_host_memory_but_not_device_memory(rocclr_runtime):
    assert np.shares_memory(np.asarray(DeviceArray(MATRIX)[1]), MATRIX[1])
    device = ok(hip.hipMalloc(8))
    assert (device.shape, device.typestr) == ((8,), "B")
    with pytest.raises(TypeError, match="hipMemcpy"):
        np.asarray(device)
    ok(hip.hipFree(device))


@pytest.mark.skipif(sys.version_info < (3, 12), reason="Python classes export buffers from 3.12")
def test_host_memory_exports_a_buffer():
    assert memoryview(DeviceArray(MATRIX)[1]).tolist() == [MATRIX[1].tolist()]


def test_the_pythonic_arrays_and_streams_are_pointers(rocclr_runtime):
    values, stream = rc.zeros(4, np.int32), rc.Stream()
    ok(hip.hipMemsetD32Async(values[1:], 7, 2, stream))
    assert values.numpy().tolist() == [0, 7, 7, 0]


def test_structs_take_fields_by_position_or_name():
    assert list(hip.dim3(2.0, z=3)) == [2, 1, 3]
    assert hip.hipExtent(1, depth=3)[2] == 3
    for arguments, keywords, error in (
        ((), {"w": 1}, KeyError),
        ((1,), {"x": 1}, KeyError),
        ((1, 2, 3, 4), {}, ValueError),
        ((-1,), {}, OverflowError),
        (("1",), {}, TypeError),
    ):
        with pytest.raises(error):
            hip.dim3(*arguments, **keywords)
    with pytest.raises(AttributeError, match="Width"):
        hip.hipExtent().Width = 1


def test_a_nested_struct_is_a_live_view_and_can_be_assigned():
    params = hip.hipKernelNodeParams(blockDim=hip.dim3(64))
    grid = params.gridDim
    grid.x = 7
    assert (list(params.gridDim), list(params.blockDim)) == ([7, 0, 0], [64, 1, 1])
    del params
    gc.collect()
    assert grid.x == 7
    with pytest.raises(TypeError):
        hip.hipKernelNodeParams(gridDim=(1, 1, 1))


def test_a_struct_keeps_its_pointers_alive():
    box = hip.hipMemcpy3DParms(srcPtr=hip.hipPitchedPtr(np.full(1 << 20, 5, np.uint8)))
    gc.collect()
    assert ctypes.string_at(int(box.srcPtr.ptr), 1) == b"\x05"


def test_arrays_of_structs():
    extents = hip.hipExtent.allocate(2)
    extents.set_depth(1, 9)
    assert (extents.depth, extents.get_depth(1)) == (0, 9)


def test_structs_are_pickled_and_copied_by_value():
    handle = hip.hipIpcMemHandle_t(b"\0ab")
    for twin in (pickle.loads(pickle.dumps(handle)), copy.deepcopy(handle)):
        assert twin.reserved == b"\0ab".ljust(64, b"\0") and int(twin) != int(handle)
