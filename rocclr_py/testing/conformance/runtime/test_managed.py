"""Managed memory."""

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    code,
    host_view,
    ok,
    read,
)

pytestmark = pytest.mark.rocclr_needs("managed_memory")

SIZE = 8192


def advise(pointer, name, device=0, count=SIZE):
    return hip.hipMemAdvise(pointer, count, hip.hipMemoryAdvise[f"hipMemAdvise{name}"], device)


def query(pointer, name, values, size):
    attribute = hip.hipMemRangeAttribute[f"hipMemRangeAttribute{name}"]
    return hip.hipMemRangeGetAttribute(values, size, attribute, pointer, SIZE)


def attribute(pointer, name, count=1):
    values = np.zeros(count, np.int32)
    ok(query(pointer, name, values, values.nbytes))
    return values.tolist()


def test_hmm_1_one_address_serves_the_host_and_every_device(bench):
    assert code(hip.hipMallocManaged(0, hip.hipMemAttachGlobal)) == "InvalidValue"
    assert code(hip.hipMallocManaged(4, hip.hipMemAttachSingle)) == "InvalidValue"
    data = bench.managed(4)
    number, devices = (
        np.asarray(data.configure(shape=(1,), typestr="int32")),
        range(min(len(rc.devices()), 2)),
    )
    number[0] = 7
    for device in devices:
        ok(hip.hipSetDevice(device))
        ok(bench.append(data, 1, None))
        ok(hip.hipDeviceSynchronize())
    assert str(number[0]) == "7" + "1" * len(devices)
    found = ok(hip.hipPointerGetAttributes(data))
    assert (found.type, found.isManaged) == (hip.hipMemoryType.hipMemoryTypeManaged, 1)


def test_hmm_2_advice_needs_a_managed_range(bench):
    data = bench.managed(SIZE)
    ok(advise(data[4096:], "SetReadMostly", count=4096))
    assert code(advise(data[4096:], "SetReadMostly", count=4097)) == "InvalidValue"
    assert code(advise(data, "SetReadMostly", count=0)) == "InvalidValue"
    assert code(advise(None, "SetReadMostly")) == "InvalidValue"
    assert code(advise(bench.device([0]), "SetReadMostly", count=4)) == "InvalidValue"
    assert code(hip.hipMemAdvise(data, SIZE, 77, 0)) == "InvalidValue"


def test_hmm_3_advice_checks_the_device_first(bench):
    data = bench.managed(SIZE)
    for device in (-2, len(rc.devices())):
        assert code(advise(data, "SetPreferredLocation", device)) == "InvalidDevice"
        assert code(advise(data, "SetAccessedBy", device, count=SIZE + 1)) == "InvalidDevice"
        ok(advise(data, "SetReadMostly", device))
        ok(advise(data, "UnsetReadMostly", device))
    ok(advise(data, "SetPreferredLocation", hip.hipCpuDeviceId))


def test_hmm_4_unsetting_accessed_by_removes_just_that_device(bench):
    data = bench.managed(SIZE)
    ok(advise(data, "SetAccessedBy", 0))
    ok(advise(data, "SetAccessedBy", hip.hipCpuDeviceId))
    assert sorted(attribute(data, "AccessedBy", 3)) == [-2, -1, 0]
    ok(advise(data, "UnsetAccessedBy", 0))
    assert attribute(data, "AccessedBy", 3) == [-1, -2, -2]
    host_view(data, 1)[0] = 4
    ok(bench.append(data, 2, None))
    assert read(data) == [42]


def test_hmm_5_range_attributes(bench):
    data, values = bench.managed(SIZE), np.zeros(4, np.int32)
    assert attribute(data, "ReadMostly") + attribute(data, "PreferredLocation") == [0, -2]
    ok(advise(data, "SetReadMostly"))
    ok(advise(data, "SetPreferredLocation", hip.hipCpuDeviceId))
    assert attribute(data, "ReadMostly") + attribute(data, "PreferredLocation") == [1, -1]
    assert code(query(data, "ReadMostly", values, 8)) == "InvalidValue"
    assert code(query(data, "AccessedBy", values, 6)) == "InvalidValue"


def test_hmm_6_prefetch(bench):
    data, stream = bench.managed(SIZE), bench.stream()
    assert attribute(data, "LastPrefetchLocation") == [-2]
    for device in (0, hip.hipCpuDeviceId):
        ok(hip.hipMemPrefetchAsync(data, SIZE, device, stream))
        ok(hip.hipStreamSynchronize(stream))
        assert attribute(data, "LastPrefetchLocation") == [device]
    for pointer, count in ((None, 4), (data, 0), (data, SIZE + 1)):
        assert code(hip.hipMemPrefetchAsync(pointer, count, 0, stream)) == "InvalidValue"
    assert code(hip.hipMemPrefetchAsync(data, SIZE, 999, stream)) == "InvalidDevice"
    assert code(hip.hipMemPrefetchAsync(np.zeros(4), 4, 0, stream)) == "NotSupported"
