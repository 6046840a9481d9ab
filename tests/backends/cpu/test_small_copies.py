"""A small copy that blocks runs on the caller's thread, but only where nobody could tell."""

import mmap
import signal

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip

SLOW = """__global__ void k(int* o) {
    for (long long start = wall_clock64(); wall_clock64() - start < 20000000;) {}
    *o += 1;
}"""
ANY = hip.hipMemcpyKind.hipMemcpyDefault


@pytest.fixture
def runtime():
    with rc.Runtime("cpu") as opened:
        yield opened


def test_it_takes_no_packet_on_an_idle_stream(runtime):
    values = rc.to_device(np.arange(4))
    statistics = runtime._core.queue()._native.statistics
    before = statistics().written
    assert values.numpy().tolist() == [0, 1, 2, 3]
    assert statistics().written == before


def test_it_follows_its_own_and_the_blocking_streams(runtime):
    kernel, value, seen = rc.Program(SLOW).kernel("k"), rc.zeros(1, np.int32), np.zeros(1, np.int32)
    _, blocking = hip.hipStreamCreate()
    for count, stream in enumerate((None, blocking, blocking), 1):
        kernel[1, 1, 0, stream](value)
        assert hip.hipMemcpy(seen, value.ptr, 4, ANY) == (hip.hipError_t.hipSuccess,)
        assert seen[0] == count


@pytest.mark.parametrize("blocked", [set(), {signal.SIGSEGV}])
def test_a_read_only_destination_is_a_fault_and_no_crash(runtime, request, blocked):
    before = signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
    request.addfinalizer(lambda: signal.pthread_sigmask(signal.SIG_SETMASK, before))
    page = np.frombuffer(mmap.mmap(-1, 4096, prot=mmap.PROT_READ), np.uint8)
    values = rc.to_device(np.arange(4))
    (status,) = hip.hipMemcpy(page.ctypes.data, values.ptr, 4, ANY)
    assert status == hip.hipError_t.hipErrorIllegalAddress
