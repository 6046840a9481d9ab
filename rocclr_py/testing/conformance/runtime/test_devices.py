"""Errors, the current device, and device properties."""

import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    GLOBAL,
    ON_DEVICE,
    code,
    in_thread,
    ok,
    pool_props,
    read,
)


def test_err_1_the_last_error_is_per_thread_and_cleared_by_get():
    hip.hipSetDevice(999)
    assert in_thread(lambda: code(hip.hipPeekAtLastError())) == "Success"
    assert code(hip.hipPeekAtLastError()) == "InvalidDevice"
    assert code(hip.hipGetLastError()) == "InvalidDevice"
    assert code(hip.hipGetLastError()) == "Success"


def test_err_2_only_failures_replace_the_last_error(bench):
    stream = bench.stream()
    bench.gate(stream)
    hip.hipSetDevice(999)
    bench.own(hip.hipMalloc(16), hip.hipFree)
    assert code(hip.hipStreamQuery(stream)) == "NotReady"
    seen = hip.hipPeekAtLastError(), hip.hipGetLastError(), hip.hipGetLastError()
    assert list(map(code, seen)) == ["InvalidDevice", "InvalidDevice", "Success"]


def test_err_2_the_extended_last_error_is_that_of_the_previous_call():
    hip.hipSetDevice(999)
    assert code(hip.hipExtGetLastError()) == "InvalidDevice"
    hip.hipSetDevice(999)
    hip.hipGetDevice()
    assert code(hip.hipExtGetLastError()) == "Success"


def test_err_3_a_destroyed_stream_is_refused(bench):
    data, event, dead = bench.device([0]), bench.event(), bench.dead_stream()
    for result in (
        hip.hipStreamSynchronize(dead),
        hip.hipStreamQuery(dead),
        hip.hipStreamDestroy(dead),
        hip.hipStreamGetFlags(dead),
        hip.hipEventRecord(event, dead),
        hip.hipMemsetAsync(data, 0, 4, dead),
        hip.hipMemcpyAsync(data, data, 4, ON_DEVICE, dead),
        hip.hipLaunchHostFunc(dead, print, None),
        hip.hipStreamBeginCapture(dead, GLOBAL),
    ):
        assert code(result) == "ContextIsDestroyed"
    assert code(hip.hipStreamWaitEvent(dead, event, 0)) == "InvalidHandle"
    assert code(hip.hipMallocAsync(4, dead)) == "InvalidHandle"
    assert code(hip.hipFreeAsync(data, dead)) == "InvalidHandle"


def test_dev_1_a_device_out_of_range_is_refused():
    for index in (-1, ok(hip.hipGetDeviceCount())):
        assert code(hip.hipSetDevice(index)) == "InvalidDevice"
        assert code(hip.hipGetDeviceProperties(index)) == "InvalidDevice"
    assert ok(hip.hipGetDevice()) == 0


@pytest.mark.rocclr_devices(2)
def test_dev_1_the_current_device_is_per_thread():
    ok(hip.hipSetDevice(1))
    assert in_thread(lambda: ok(hip.hipGetDevice())) == 0
    assert ok(hip.hipGetDevice()) == 1


def test_dev_2_device_synchronize_waits_for_non_blocking_streams(bench):
    assert bench.gate(bench.free_stream()).blocks(hip.hipDeviceSynchronize)


@pytest.mark.rocclr_devices(2)
def test_dev_2_device_synchronize_leaves_other_devices_alone(bench):
    gate = bench.gate(bench.stream())
    ok(hip.hipSetDevice(1))
    ok(hip.hipDeviceSynchronize())
    assert not gate.passed


@pytest.mark.rocclr_fresh
def test_dev_3_reset_drops_streams_pools_and_allocations(bench):
    stream, data = bench.stream(), bench.device([1])
    pool = ok(hip.hipMemPoolCreate(pool_props()))
    ok(hip.hipDeviceReset())
    assert code(hip.hipStreamQuery(stream)) == "ContextIsDestroyed"
    assert code(hip.hipFree(data)) == "InvalidValue"
    assert code(hip.hipMemPoolTrimTo(pool, 0)) == "InvalidValue"
    number = bench.device([4])
    ok(bench.append(number, 2, None))
    assert read(number) == [42]


def test_properties_and_attributes_agree():
    properties, device = ok(hip.hipGetDeviceProperties(0)), rc.device(0)
    assert (properties.name, properties.gcnArchName) == (device.name, device.arch)
    assert ok(hip.hipDeviceTotalMem(0)) == properties.totalGlobalMem > 0
    for name, value in {
        "WarpSize": device.warp_size,
        "MaxThreadsPerBlock": properties.maxThreadsPerBlock,
        "MaxBlockDimY": properties.maxThreadsDim[1],
        "MaxGridDimX": properties.maxGridSize[0],
        "MultiprocessorCount": properties.multiProcessorCount,
        "MaxSharedMemoryPerBlock": properties.sharedMemPerBlock,
    }.items():
        attribute = hip.hipDeviceAttribute_t[f"hipDeviceAttribute{name}"]
        assert ok(hip.hipDeviceGetAttribute(attribute, 0)) == value > 0
