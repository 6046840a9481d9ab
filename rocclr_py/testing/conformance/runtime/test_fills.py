"""Fills."""

import numpy as np
import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    code,
    node_types,
    ok,
    read,
)


def test_set_1_fills_write_bytes_or_elements(bench):
    data = bench.device([0] * 4)
    ok(hip.hipMemsetD32(data, -2, 4))
    ok(hip.hipMemsetD16(data, 0x0102, 4))
    ok(hip.hipMemset(data, 0x1FF03, 4))
    assert read(data, 4) == [0x03030303, 0x01020102, -2, -2]


def test_set_1_arguments_of_a_fill(bench):
    data = bench.device([1, 1])
    ok(hip.hipMemset(None, 0, 0))
    assert code(hip.hipMemset(None, 0, 4)) == "InvalidValue"
    assert code(hip.hipMemset(np.zeros(4), 0, 4)) == "InvalidValue"
    assert code(hip.hipMemset(data[4:], 0, 5)) == "InvalidValue"
    assert code(hip.hipMemsetD32(data, 0, 3)) == "InvalidValue"
    assert read(data, 2) == [1, 1]


def test_set_2_set_4_a_fill_of_device_memory_does_not_block(bench):
    data = bench.device([0] * 4)
    gate = bench.gate(None)
    ok(hip.hipMemset(data, 1, 4))
    ok(hip.hipMemset(data[4:], 2, 4))
    ok(hip.hipMemset2D(data[8:], 4, 3, 1, 2))
    assert not gate.passed
    gate.open()
    assert read(data, 4) == [0x01010101, 0x02020202, 3, 3]


@pytest.mark.parametrize(
    "kind",
    [
        "pinned",
        "fine-grained",
        pytest.param("registered", marks=pytest.mark.rocclr_needs("host_register")),
        pytest.param("managed", marks=pytest.mark.rocclr_needs("managed_memory")),
    ],
)
def test_set_2_set_4_a_fill_of_memory_that_the_host_sees_blocks_unless_async(bench, kind):
    data = {
        "pinned": lambda: bench.pinned([0, 0]),
        "fine-grained": lambda: bench.own(
            hip.hipExtMallocWithFlags(8, hip.hipDeviceMallocFinegrained), hip.hipFree
        ),
        "registered": lambda: bench.registered(1024),
        "managed": lambda: bench.managed(8),
    }[kind]()
    assert bench.gate(None).blocks(lambda: hip.hipMemset2D(data, 4, 2, 4, 2))
    gate = bench.gate(None)
    ok(hip.hipMemsetAsync(data, 9, 4, None))
    ok(hip.hipMemset2DAsync(data, 4, 9, 4, 1, None))
    assert not gate.passed
    assert gate.blocks(lambda: hip.hipMemset(data, 1, 4))
    assert read(data, 2) == [0x01010101, 0x02020202]


def test_set_3_an_empty_region_succeeds_before_the_pointer_is_checked(bench):
    ok(hip.hipMemset2D(None, 16, 1, 0, 4))
    for extent in (hip.hipExtent(0, 1, 1), hip.hipExtent(1, 0, 1), hip.hipExtent(1, 1, 0)):
        ok(hip.hipMemset3D(hip.hipPitchedPtr(), 1, extent))
    stream = bench.capturing()
    ok(hip.hipMemset2DAsync(None, 16, 1, 0, 4, stream))
    ok(hip.hipMemset3DAsync(hip.hipPitchedPtr(), 1, hip.hipExtent(0, 1, 1), stream))
    assert node_types(bench.captured(stream)) == []


def test_set_4_pitched_fills_spare_the_padding(bench):
    expected = np.zeros((3, 4, 8), np.uint8)
    data = bench.device(expected, np.uint8)
    ok(hip.hipMemset3D(hip.hipPitchedPtr(data, 8, 8, 4), 7, hip.hipExtent(5, 3, 2)))
    ok(hip.hipMemset2D(data[1:], 8, 9, 2, 10))
    expected[:2, :3, :5] = 7
    expected.reshape(12, 8)[:10, 1:3] = 9
    assert read(data, 96, np.uint8) == expected.ravel().tolist()
    assert code(hip.hipMemset2D(data, 8, 0, 9, 2)) == "InvalidValue"
    assert code(hip.hipMemset2D(data, 8, 0, 8, 13)) == "InvalidValue"
