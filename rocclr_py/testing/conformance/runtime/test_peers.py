"""Access and copies between devices."""

import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    code,
    ok,
    read,
)


def test_peer_1_a_device_is_not_its_own_peer():
    assert ok(hip.hipDeviceCanAccessPeer(0, 0)) == 0
    assert code(hip.hipDeviceCanAccessPeer(0, 999)) == "InvalidDevice"
    assert code(hip.hipDeviceCanAccessPeer(-1, 0)) == "InvalidDevice"
    assert code(hip.hipDeviceEnablePeerAccess(0, 0)) == "InvalidDevice"


@pytest.mark.rocclr_devices(2)
@pytest.mark.rocclr_needs("peer_access")
@pytest.mark.rocclr_fresh
def test_peer_2_access_is_enabled_one_way(bench):
    ok(hip.hipSetDevice(1))
    number = bench.device([4])
    ok(hip.hipSetDevice(0))
    assert ok(hip.hipDeviceCanAccessPeer(0, 1)) == 1
    assert code(hip.hipDeviceEnablePeerAccess(1, 1)) == "InvalidValue"
    ok(hip.hipDeviceEnablePeerAccess(1, 0))
    assert code(hip.hipDeviceEnablePeerAccess(1, 0)) == "PeerAccessAlreadyEnabled"
    ok(bench.append(number, 2, None))
    ok(hip.hipDeviceSynchronize())
    assert read(number) == [42]
    ok(hip.hipSetDevice(1))
    assert code(hip.hipDeviceDisablePeerAccess(0)) == "PeerAccessNotEnabled"
    ok(hip.hipSetDevice(0))
    ok(hip.hipDeviceDisablePeerAccess(1))
    assert code(hip.hipDeviceDisablePeerAccess(1)) == "PeerAccessNotEnabled"


def test_peer_3_device_numbers_are_checked_first(bench):
    data = bench.device([0, 0])
    for to, source in ((-1, 0), (0, -1), (len(rc.devices()), 0), (0, len(rc.devices()))):
        assert code(hip.hipMemcpyPeer(None, to, None, source, 0)) == "InvalidDevice"
        assert code(hip.hipMemcpyPeerAsync(data, to, data, source, 4, None)) == "InvalidDevice"
    ok(hip.hipMemcpyPeer(None, 0, None, 0, 0))
    assert code(hip.hipMemcpyPeer(None, 0, data, 0, 4)) == "InvalidValue"
    assert code(hip.hipMemcpyPeer(data[4:], 0, data, 0, 8)) == "InvalidValue"


@pytest.mark.rocclr_devices(2)
def test_peer_4_a_peer_copy_holds_the_destination_but_not_the_host(bench):
    source = bench.device([4])
    ok(hip.hipSetDevice(1))
    destination = bench.device([0])
    ok(hip.hipSetDevice(0))
    gate = bench.gate(None)
    ok(hip.hipMemcpyPeer(destination, 1, source, 0, 4))
    assert not gate.passed
    ok(hip.hipSetDevice(1))
    ok(bench.append(destination, 2, None))
    assert gate.holds(None)
    assert read(destination) == [42]
