"""Copies in one, two and three dimensions."""

import ctypes

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    ANY,
    ON_DEVICE,
    ON_HOST,
    TO_DEVICE,
    TO_HOST,
    code,
    ok,
    read,
)


def pitched(pointer, pitch, rows):
    return hip.hipPitchedPtr(pointer, pitch, pitch, rows)


def test_copy_1_arguments_of_a_linear_copy(bench):
    data = bench.device([0])
    ok(hip.hipMemcpy(None, None, 0, TO_DEVICE))
    assert code(hip.hipMemcpy(data, None, 4, TO_DEVICE)) == "InvalidValue"
    assert code(hip.hipMemcpy(None, data, 4, TO_HOST)) == "InvalidValue"
    assert code(hip.hipMemcpy(data, data, 4, 99)) == "InvalidMemcpyDirection"


def test_copy_2_an_overrun_copies_nothing(bench):
    small, large, pinned = bench.device([1] * 4), bench.device([2] * 8), bench.pinned([3] * 4)
    for destination, source, size in (
        (small, large, 17),
        (large, small, 17),
        (small[8:], large, 9),
        (pinned[1:], large, 16),
    ):
        assert code(hip.hipMemcpy(destination, source, size, ANY)) == "InvalidValue"
        assert code(hip.hipMemcpyAsync(destination, source, size, ANY, None)) == "InvalidValue"
    assert (read(small, 4), read(large, 8), list(pinned)) == ([1] * 4, [2] * 8, [3] * 4)
    ok(hip.hipMemcpy(small[8:], large, 8, ANY))
    assert read(small, 4) == [1, 1, 2, 2]


def test_copy_3_the_pointers_decide_the_direction(bench):
    data, first, second = bench.device([0]), np.int32([5]), np.int32([0])
    ok(hip.hipMemcpy(data, first, 4, TO_HOST))
    assert read(data) == [5]
    assert code(hip.hipMemcpy(second, first, 4, TO_DEVICE)) == "InvalidValue"
    ok(hip.hipMemcpy(second, first, 4, ON_HOST))
    assert second[0] == 5


def test_copy_4_a_copy_blocks_unless_it_stays_on_the_device(bench):
    first, second, pinned, stream = (
        bench.device([1]),
        bench.device([2]),
        bench.pinned([0]),
        bench.free_stream(),
    )
    assert bench.gate(None).blocks(lambda: hip.hipMemcpy(pinned, first, 4, TO_HOST))
    assert bench.gate(stream).blocks(
        lambda: hip.hipMemcpyWithStream(first, pinned, 4, TO_DEVICE, stream)
    )
    gate = bench.gate(None)
    ok(hip.hipMemcpy(second, first, 4, ON_DEVICE))
    assert not gate.passed
    for data in (first, second):
        attribute = hip.hipPointer_attribute.HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS
        ok(hip.hipPointerSetAttribute(ctypes.c_int(1), attribute, data))
    assert gate.blocks(lambda: hip.hipMemcpy(second, first, 4, ON_DEVICE))


def test_copy_5_an_asynchronous_copy_blocks_only_for_a_pageable_end(bench):
    data, pinned, pageable, stream = (
        bench.device([1]),
        bench.pinned([0]),
        np.int32([0]),
        bench.stream(),
    )
    gate = bench.gate(stream)
    ok(hip.hipMemcpyAsync(pinned, data, 4, TO_HOST, stream))
    assert not gate.passed
    assert gate.blocks(lambda: hip.hipMemcpyAsync(pageable, data, 4, TO_HOST, stream))
    assert pinned[0] == pageable[0] == 1


@pytest.mark.parametrize("count", [4, 1 << 19], ids=["small", "large"])
def test_copy_5_a_pageable_source_may_change_once_the_call_returns(bench, count):
    data, source, stream = bench.device(np.zeros(count)), np.ones(count, np.int32), bench.stream()

    def upload():
        result = hip.hipMemcpyAsync(data, source, source.nbytes, TO_DEVICE, stream)
        source[:] = 2
        return result

    bench.gate(stream).blocks(upload)
    assert set(read(data, count)) == {1}


@pytest.mark.rocclr_devices(2)
def test_copy_6_copy_8_a_copy_of_another_devices_memory_joins_both_streams(bench):
    stream, copy = bench.free_stream(), bench.pinned([0])
    ok(hip.hipSetDevice(1))
    number = bench.device([1])
    remote = bench.gate(None)
    ok(bench.append(number, 2, None))
    ok(hip.hipSetDevice(0))
    ok(hip.hipMemcpyAsync(copy, number, 4, TO_HOST, stream))
    assert remote.blocks(lambda: hip.hipStreamSynchronize(stream))
    assert copy[0] == 12


@pytest.mark.rocclr_devices(2)
def test_copy_6_a_rerouted_copy_follows_the_given_streams_work(bench):
    stream, source = bench.free_stream(), bench.pinned([1])
    ok(hip.hipSetDevice(1))
    number = bench.device([0])
    gate = bench.gate(stream)
    ok(hip.hipLaunchHostFunc(stream, source.fill, 2))
    ok(hip.hipMemcpyAsync(number, source, 4, TO_DEVICE, stream))
    assert gate.holds(None)
    assert read(number) == [2]


@pytest.mark.rocclr_devices(2)
def test_copy_7_pinned_memory_serves_another_device_both_ways(bench):
    pinned = bench.pinned([1, 2])
    ok(hip.hipSetDevice(1))
    data = bench.device([3, 4])
    gate = bench.gate(None)
    ok(hip.hipSetDevice(0))
    assert gate.blocks(lambda: hip.hipMemcpy(pinned, data, 4, TO_HOST))
    ok(hip.hipMemcpy(data[4:], pinned[1:], 4, TO_DEVICE))
    assert list(pinned) == read(data, 2) == [3, 2]


def test_copy_9_arguments_of_a_2d_copy(bench):
    first, second = bench.device(range(16)), bench.device(range(16))
    for dpitch, spitch, width, height, expected in (
        (16, 16, 0, 4, "Success"),
        (16, 16, 16, 0, "Success"),
        (8, 16, 12, 2, "InvalidPitchValue"),
        (16, 8, 12, 2, "InvalidPitchValue"),
        (16, 16, 16, 5, "InvalidValue"),
        (28, 16, 8, 3, "Success"),
        (28, 16, 9, 3, "InvalidValue"),
    ):
        assert (
            code(hip.hipMemcpy2D(first, dpitch, second, spitch, width, height, ON_DEVICE))
            == expected
        )


@pytest.mark.parametrize("source_in", ["pageable", "pinned", "device"])
@pytest.mark.parametrize("destination_in", ["pageable", "pinned", "device"])
def test_copy_10_pitched_copies_address_each_row_and_spare_the_padding(
    bench, source_in, destination_in
):
    place = {"pageable": np.int32, "pinned": bench.pinned, "device": bench.device}
    values, expected = np.arange(4 * 5 * 7).reshape(4, 5, 7), np.full((3, 6, 9), -1)
    source, destination = place[source_in](values.ravel()), place[destination_in](expected.ravel())
    box = hip.hipMemcpy3DParms(
        srcPtr=pitched(source, 28, 5),
        srcPos=hip.hipPos(8, 1, 2),
        dstPtr=pitched(destination, 36, 6),
        dstPos=hip.hipPos(4, 2, 1),
        extent=hip.hipExtent(12, 3, 2),
        kind=ANY,
    )
    ok(hip.hipMemcpy3D(box))
    expected[1:3, 2:5, 1:4] = values[2:4, 1:4, 2:5]
    ok(hip.hipMemcpy2D(destination, 36, source, 28, 8, 4, ANY))
    expected[0, :4, :2] = values[0, :4, :2]
    assert read(destination, expected.size) == expected.ravel().tolist()


def test_copy_11_arguments_of_a_3d_copy(bench):
    def array(bits):
        channel = hip.hipChannelFormatDesc(bits)
        return bench.own(hip.hipMalloc3DArray(channel, hip.hipExtent(4, 2, 2), 0), hip.hipFreeArray)

    def copy(extent=(4, 2, 2), **fields):
        return code(
            hip.hipMemcpy3D(hip.hipMemcpy3DParms(extent=hip.hipExtent(*extent), kind=ANY, **fields))
        )

    first, second = (pitched(bench.device(range(16)), 16, 2) for _ in range(2))
    assert copy(srcPtr=first, dstPtr=second) == "Success"
    assert copy((0, 2, 2), srcPtr=first, dstPtr=second) == "Success"
    assert copy(srcPtr=first) == "InvalidValue"
    assert copy(srcPtr=first, srcArray=array(32), dstPtr=second) == "InvalidValue"
    assert copy(srcArray=array(32), dstArray=array(16)) == "InvalidValue"
    first.xsize = 17
    assert copy(srcPtr=first, dstPtr=second) == "InvalidPitchValue"


def test_copy_12_when_a_2d_copy_blocks(bench):
    data, other, stream = bench.device(range(4)), bench.device(range(4)), bench.stream()
    first, second = bench.pinned(range(4)), bench.pinned(range(4))

    def copy(destination, source, kind):
        return hip.hipMemcpy2DAsync(destination, 8, source, 8, 4, 2, kind, stream)

    assert bench.gate(stream).blocks(lambda: copy(np.zeros(4, np.int32), data, TO_HOST))
    assert bench.gate(stream).blocks(lambda: copy(first, second, ON_HOST))
    gate = bench.gate(stream)
    ok(copy(first, data, TO_HOST))
    ok(hip.hipMemcpy2D(other, 8, data, 8, 4, 2, ON_DEVICE))
    assert not gate.passed


def test_copy_13_copies_to_and_from_symbols(bench):
    table, size = ok(hip.hipModuleGetGlobal(bench.module(), "table"))
    total, values = bench.device([0]), np.int32([3, 4])
    assert ok(hip.hipGetSymbolSize(table)) == size == 64
    ok(hip.hipMemcpyToSymbol(table, values, 8, 56, TO_DEVICE))
    ok(hip.hipModuleLaunchKernel(bench.kernel("sum_table"), *[1] * 6, 0, None, None, [total]))
    ok(hip.hipMemcpyFromSymbol(values, table, 4, 60, TO_HOST))
    assert (read(total), values[0]) == ([7], 4)
    assert code(hip.hipMemcpyToSymbol(total, values, 4, 0, TO_DEVICE)) == "InvalidSymbol"
    assert code(hip.hipMemcpyToSymbol(table, values, 8, 60, TO_DEVICE)) == "InvalidValue"
    assert code(hip.hipMemcpyToSymbol(table, values, 4, 0, TO_HOST)) == "InvalidMemcpyDirection"
    assert code(hip.hipMemcpyFromSymbol(values, table, 4, 0, TO_DEVICE)) == "InvalidMemcpyDirection"


@pytest.mark.parametrize("view", [np.s_[:, :2], np.s_[::-1]], ids=["columns", "reversed"])
def test_a_strided_array_is_refused_by_a_raw_copy_but_not_by_to_device(bench, view):
    array, data = np.arange(12, dtype=np.int32).reshape(3, 4), bench.device([-1] * 12)
    with pytest.raises(ValueError, match="contiguous"):
        hip.hipMemcpy(array[view], data, 24, TO_HOST)
    with pytest.raises(ValueError, match="contiguous"):
        hip.hipMemcpy(data, array[view], 24, TO_DEVICE)
    assert (array.ravel().tolist(), read(data, 12)) == (list(range(12)), [-1] * 12)
    for values in (array[view], array.astype(">i4")[view], array.T[view]):
        assert rc.to_device(values).numpy().tolist() == values.tolist()
