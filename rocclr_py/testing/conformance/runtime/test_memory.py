"""Allocation, pointer attributes and host registration."""

import ctypes

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    TO_HOST,
    code,
    ok,
    shared_image,
)

Type = hip.hipMemoryType
Attribute = hip.hipPointer_attribute


def test_mem_1_sizes_and_alignment(bench):
    assert ok(hip.hipMalloc(0)) is None
    assert ok(hip.hipHostMalloc(0, 0)) is None
    assert hip.hipMalloc(1 << 60) == (hip.hipError_t.hipErrorOutOfMemory, None)
    for size in (1, 3, 257):
        assert int(bench.own(hip.hipMalloc(size), hip.hipFree)) % 256 == 0
        assert int(bench.own(hip.hipHostMalloc(size, 0), hip.hipHostFree)) % 256 == 0


def test_mem_2_only_the_start_of_a_live_allocation_can_be_freed():
    data = ok(hip.hipMalloc(512))
    ok(hip.hipFree(None))
    assert code(hip.hipFree(np.zeros(4))) == "InvalidValue"
    assert code(hip.hipFree(int(data) + 256)) == "InvalidValue"
    ok(hip.hipFree(data))
    assert code(hip.hipFree(data)) == "InvalidValue"


def test_mem_3_freeing_waits_for_every_stream(bench):
    data, pinned, stream = bench.device([0]), bench.pinned([0]), bench.free_stream()
    channel = ok(hip.hipCreateChannelDesc(32, 0, 0, 0, hip.hipChannelFormatKind(0)))
    array = ok(hip.hipMallocArray(channel, 4, 0, 0))
    assert bench.gate(stream).blocks(lambda: hip.hipFree(data))
    assert bench.gate(stream).blocks(lambda: hip.hipHostFree(pinned))
    assert bench.gate(stream).blocks(lambda: hip.hipFreeArray(array))


def test_mem_3_freeing_pool_memory_does_not_wait(bench):
    stream = bench.free_stream()
    data = ok(hip.hipMallocAsync(64, stream))
    gate = bench.gate(stream)
    ok(hip.hipFree(data))
    assert not gate.passed


def test_mem_4_any_address_resolves_to_its_allocation(bench):
    data = bench.own(hip.hipMalloc(1000), hip.hipFree)
    for offset in (0, 1, 999):
        assert ok(hip.hipMemGetAddressRange(int(data) + offset)) == (data, 1000)
    assert code(hip.hipMemGetAddressRange(int(data) + 1000)) == "NotFound"


def test_mem_5_unloading_a_module_unmaps_its_variables():
    module = ok(hip.hipModuleLoadData(shared_image()))
    table, size = ok(hip.hipModuleGetGlobal(module, "table"))
    assert ok(hip.hipMemGetAddressRange(table[4])) == (table, size)
    ok(hip.hipModuleUnload(module))
    assert code(hip.hipMemGetAddressRange(table)) == "NotFound"
    assert code(hip.hipMemset(table, 0, 4)) == "InvalidValue"


def test_mem_6_pitches_are_multiples_of_256(bench):
    data, pitch = ok(hip.hipMallocPitch(257, 3))
    assert (pitch, ok(hip.hipMemGetAddressRange(data))[1]) == (512, 3 * 512)
    box = ok(hip.hipMalloc3D(hip.hipExtent(10, 2, 3)))
    assert (box.pitch, box.xsize, box.ysize) == (256, 10, 2)
    ok(hip.hipFree(data))
    ok(hip.hipFree(box.ptr))
    assert ok(hip.hipMallocPitch(0, 3))[0] is None
    assert not ok(hip.hipMalloc3D(hip.hipExtent(10, 2, 0))).ptr


def test_mem_7_flags_of_pinned_memory(bench):
    both = hip.hipHostMallocCoherent | hip.hipHostMallocNonCoherent
    assert code(hip.hipHostMalloc(4, both)) == "InvalidValue"
    flags = hip.hipHostMallocPortable | hip.hipHostMallocMapped
    assert ok(hip.hipHostGetFlags(bench.pinned([0], flags))) == flags
    assert code(hip.hipHostGetFlags(bench.device([0]))) == "InvalidValue"


def test_mem_8_ptr_1_device_memory_has_no_host_pointer(bench):
    address = int(bench.device(range(8))) + 12
    found = ok(hip.hipPointerGetAttributes(address))
    assert (found.type, found.device, found.isManaged) == (Type.hipMemoryTypeDevice, 0, 0)
    assert (int(found.devicePointer), int(found.hostPointer)) == (address, 0)


def test_ptr_1_pinned_memory(bench):
    inside = bench.pinned(range(8), hip.hipHostMallocPortable)[2:]
    found = ok(hip.hipPointerGetAttributes(inside))
    assert (found.type, int(found.hostPointer)) == (Type.hipMemoryTypeHost, inside.ctypes.data)
    assert found.allocationFlags == hip.hipHostMallocPortable


@pytest.mark.rocclr_devices(2)
def test_ptr_1_memory_reports_its_own_device(bench):
    ok(hip.hipSetDevice(1))
    data = bench.device([0])
    ok(hip.hipSetDevice(0))
    assert ok(hip.hipPointerGetAttributes(data)).device == 1


@pytest.mark.parametrize("pointer", [None, np.zeros(4)], ids=["null", "pageable"])
def test_ptr_2_unknown_addresses_are_unregistered(pointer):
    found = ok(hip.hipPointerGetAttributes(pointer))
    assert (found.type, found.device) == (Type.hipMemoryTypeUnregistered, hip.hipInvalidDeviceId)
    assert not found.hostPointer and not found.devicePointer


@pytest.mark.rocclr_needs("host_register", "mapped_host_memory")
def test_ptr_3_reg_2_registered_memory_is_found_by_either_address(bench):
    array = bench.registered(1024)
    mapped = ok(hip.hipHostGetDevicePointer(array, 0))
    assert ok(hip.hipHostGetDevicePointer(array[2:], 0)) == mapped[8]
    for pointer in (array[2:], mapped[8]):
        found = ok(hip.hipPointerGetAttributes(pointer))
        assert found.type == Type.hipMemoryTypeHost
        assert (int(found.hostPointer), found.devicePointer) == (array[2:].ctypes.data, mapped[8])
    assert code(hip.hipHostGetDevicePointer(array, 1)) == "InvalidValue"
    assert code(hip.hipHostGetDevicePointer(np.zeros(4), 0)) == "InvalidValue"


def test_ptr_5_single_attributes(bench):
    data, value, size = bench.device(range(8)), ctypes.c_int(), ctypes.c_size_t()
    sync, ordinal = (
        Attribute.HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS,
        Attribute.HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    )
    ok(hip.hipPointerGetAttribute(size, Attribute.HIP_POINTER_ATTRIBUTE_RANGE_SIZE, data[4:]))
    ok(hip.hipPointerSetAttribute(ctypes.c_int(1), sync, data))
    ok(hip.hipPointerGetAttribute(value, sync, data))
    assert (size.value, value.value) == (32, 1)
    assert code(hip.hipPointerGetAttribute(value, ordinal, np.zeros(4))) == "InvalidValue"
    assert code(hip.hipPointerSetAttribute(ctypes.c_int(2), sync, data)) == "InvalidValue"
    assert code(hip.hipPointerSetAttribute(ctypes.c_int(0), ordinal, data)) == "InvalidValue"


@pytest.mark.rocclr_needs("host_register")
def test_reg_1_registered_memory_counts_as_pinned(bench):
    spare = np.zeros(1024, np.int32)
    for arguments in ((None, 4, 0), (spare, 0, 0), (spare, 4, 16)):
        assert code(hip.hipHostRegister(*arguments)) == "InvalidValue"
    array, data, stream = bench.registered(1024), bench.device([3]), bench.stream()
    gate = bench.gate(stream)
    ok(hip.hipMemcpyAsync(array, data, 4, TO_HOST, stream))
    assert not gate.passed
    assert gate.blocks(lambda: hip.hipHostUnregister(array))
    assert array[0] == 3


@pytest.mark.rocclr_needs("host_register", "mapped_host_memory")
def test_reg_2_kernels_reach_registered_and_pinned_memory(bench):
    for array in (bench.registered(1024), bench.pinned([0], hip.hipHostMallocMapped)):
        array[0] = 4
        ok(bench.append(ok(hip.hipHostGetDevicePointer(array, 0)), 2, None))
        ok(hip.hipDeviceSynchronize())
        assert array[0] == 42


@pytest.mark.rocclr_needs("host_register")
def test_reg_3_reg_4_unregistering(bench):
    array = bench.registered(1024)
    is_mapped = rc.device().supports("mapped_host_memory")
    mapped = ok(hip.hipHostGetDevicePointer(array, 0)) if is_mapped else array
    assert code(hip.hipHostRegister(array, array.nbytes, 0)) == "HostMemoryAlreadyRegistered"
    assert code(hip.hipHostFree(array)) == "InvalidValue"
    assert code(hip.hipHostUnregister(None)) == "InvalidValue"
    assert code(hip.hipHostUnregister(array[1:])) == "HostMemoryNotRegistered"
    ok(hip.hipHostUnregister(array))
    assert code(hip.hipHostUnregister(array)) == "HostMemoryNotRegistered"
    for pointer in (array, mapped):
        assert ok(hip.hipPointerGetAttributes(pointer)).type == Type.hipMemoryTypeUnregistered
