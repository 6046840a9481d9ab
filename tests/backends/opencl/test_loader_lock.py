"""A static constructor may wait for a kernel while dlopen runs it."""

import ctypes
import time

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.backend.host import shared_library

CALLS_BACK = """char *getenv(const char *);
long atol(const char *);
__attribute__((constructor)) static void call(void) { ((void (*)(void))atol(getenv("CALL")))(); }
"""


@pytest.mark.parametrize("calls_host", [False, True], ids=["alone", "before a callback"])
def test_a_constructor_waits_for_a_kernel(opencl, monkeypatch, calls_host):
    program = rc.Program(f"__global__ void k(int* o) {{ *o = {8100 + calls_host}; }}")
    out, stream, results = rc.zeros(1, np.int32), rc.Stream(), []

    @ctypes.CFUNCTYPE(None)
    def constructor():
        program.kernel("k")[1, 1, 0, stream](out)
        if calls_host:
            stream.call(int)
        # Polling lets the test fail, where a wait would hang.
        deadline = time.monotonic() + 60
        while not stream.done() and time.monotonic() < deadline:
            time.sleep(0.01)
        results.extend(out.numpy() if stream.done() else ())

    monkeypatch.setenv("CALL", str(ctypes.cast(constructor, ctypes.c_void_p).value))
    ctypes.CDLL(str(shared_library(CALLS_BACK, [f"-DCOPY={calls_host}"])))
    assert results == [8100 + calls_host]
