"""Each transformation must apply where it should, and keep the results."""

import ctypes
import mmap

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler import toolchain
from rocclr_py.compiler.targets.cpu import generate_c


@pytest.fixture(autouse=True)
def _on_the_cpu():
    with rc.Runtime("cpu"):
        yield


@pytest.fixture
def kernel():
    """Writes the source of a kernel ``k``, in which ``t`` is the thread."""

    def source(parameters, body):
        return f'extern "C" __global__ void k({parameters}) {{ int t = threadIdx.x; {body} }}'

    return source


@pytest.fixture
def build_for(monkeypatch):
    """Has kernels built for a level of x86, and cached as another machine's."""

    def build_for(level):
        machine = toolchain.host_fingerprint() + level
        monkeypatch.setattr(toolchain, "host_fingerprint", lambda: machine)
        monkeypatch.setattr(toolchain, "native_flags", lambda: [f"-march={level}"])

    return build_for


@pytest.fixture
def c_of():
    return lambda source, block=(64, 1, 1): generate_c(rc.Program(source)._code, "k", block)


@pytest.fixture
def before_a_guard_page():
    """Makes a copy in host memory, reading past which faults."""

    def place(values):
        size = values.nbytes - values.nbytes % -mmap.PAGESIZE
        pages = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + size), 1, 0) == 0
        copy = pages[size - values.nbytes : size].view(values.dtype)
        copy[:] = values
        return copy

    return place
