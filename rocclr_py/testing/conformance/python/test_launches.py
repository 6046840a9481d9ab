import ctypes
import functools
import gc
import threading

import numpy as np
import pytest

import rocclr_py as rc

SOURCE = """
struct P { float a, b, c; };
__constant__ int offset;

__global__ void weigh(int n, P p, float* r) { r[0] = n + p.a + 10 * p.b + 100 * p.c; }

__global__ void widths(signed char a, long long b, short c, float d, bool e, long long* r) {
    r[0] = a, r[1] = b, r[2] = c, r[3] = (long long)(d * 4), r[4] = e;
}

__global__ void add(int* to, const int* from) { to[threadIdx.x] += from[threadIdx.x] + offset; }
"""


class P(ctypes.Structure):
    _fields_ = (("a", ctypes.c_float), ("b", ctypes.c_float), ("c", ctypes.c_float))


@functools.cache
def program():
    return rc.Program(SOURCE)


@pytest.mark.parametrize("p", [P(2, 3, 4), np.array((2, 3, 4), "f4,f4,f4")[()]], ids=type)
def test_a_struct_lies_at_its_own_alignment(p):
    r = rc.zeros(1, np.float32)
    program().kernel("weigh")[1, 1](1, p, r)
    assert r.numpy()[0] == 433


def test_python_numbers_take_the_width_of_their_parameters():
    r = rc.zeros(5, np.int64)
    program().kernel("widths")[1, 1](-3, 2**40 + 1, -300, 1.5, True, r)
    assert r.numpy().tolist() == [-3, 2**40 + 1, -300, 6, 1]


def test_a_symbol_is_the_variable_that_kernels_read():
    own = rc.Program(SOURCE)
    own.symbol("offset", np.int32).copy_from([40])
    total = rc.full(8, 1, np.int32)
    own.kernel("add")[1, 8](total, total)
    assert total.numpy().tolist() == [42] * 8


def test_queued_work_outlives_its_stream_program_and_arrays():
    total, gate, stream = rc.zeros(8, np.int32), threading.Event(), rc.Stream()
    try:
        ones, add = rc.full(8, 1, np.int32), rc.Program(SOURCE).kernel("add")
        add[1, 8](total, ones)
        stream.call(gate.wait)
        add[1, 8, 0, stream](total, ones)
        stream.close()
        del ones, add, stream
        gc.collect()
        rc.full(8, 1000, np.int32)
    finally:
        gate.set()
    assert total.numpy().tolist() == [2] * 8


def test_a_capture_keeps_a_program_and_an_array_that_are_collected_during_it():
    total, ones, stream = rc.zeros(8, np.int32), rc.full(8, 1, np.int32), rc.Stream()
    add = rc.Program(SOURCE).kernel("add")
    with stream.capture() as graph:
        add[1, 8, 0, stream](total, ones)
        del add, ones
        gc.collect()
    assert total.numpy().tolist() == [0] * 8
    rc.synchronize()
    rc.full(8, 1000, np.int32)
    graph.launch(stream)
    graph.launch()
    assert total.numpy().tolist() == [2] * 8


def test_a_stream_waits_for_another():
    first, second = rc.Stream(blocking=False), rc.Stream(blocking=False)
    order, gate = [], threading.Event()
    try:
        first.call(gate.wait)
        first.call(order.append, "first")
        second.wait(first)
        second.call(order.append, "second")
        assert not second.done()
    finally:
        gate.set()
    second.synchronize()
    assert order == ["first", "second"]


@pytest.mark.rocclr_needs("mapped_host_memory")
def test_a_kernel_takes_a_pinned_array():
    pinned = rc.pinned_empty(10, np.int32)
    pinned[:] = 1
    program().kernel("add")[1, 8](pinned[2:], rc.full(8, 2, np.int32))
    rc.synchronize()
    assert pinned.tolist() == [1, 1] + [3] * 8
