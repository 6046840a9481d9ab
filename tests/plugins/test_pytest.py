import os
import re
import subprocess
import sys

import pytest

TESTS = """
import numpy as np, pytest, rocclr_py as rc

def fault():
    rc.Program("__global__ void k() { __builtin_trap(); }").kernel("k")[1, 1]()

def assert_clean():
    assert rc.device().index == 0 and rc.hip.hipGetLastError() == (0,)
    assert rc.full(3, 1, np.int32).numpy().sum() == 3

def test_seen_fault(rocclr_runtime):
    with pytest.raises(rc.KernelFault):
        fault()
        rc.synchronize()

def test_unseen_fault(rocclr_runtime):
    assert_clean()
    fault()

def test_leaves_a_capture_open(rocclr_runtime):
    assert_clean()
    rc.hip.hipStreamBeginCapture(rc.hip.hipStreamCreate()[1], rc.hip.hipStreamCaptureMode(0))

@pytest.mark.rocclr_devices(3)
@pytest.mark.parametrize("again", range(2))
def test_devices(again):
    assert_clean()
    rc.set_device(2)
    rc.hip.hipSetDevice(99)

@pytest.mark.rocclr_needs("fp64", "sanitizer")
def test_needs():
    assert rc.device().supports("sanitizer")

def test_warp(rocclr_runtime, request):
    assert_clean()
    assert f"warp{rc.device().warp_size}" in request.node.name
"""


def run_pytest(folder, tests, *arguments, **environment):
    (folder / "test_it.py").write_text(tests)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-c", os.devnull, "--rootdir=.", "-rA", *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=240,
    )
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize("xdist", [[], ["-n", "2"]], ids=["serial", "xdist"])
def test_each_test_runs_on_each_setup_from_a_clean_state(folder, xdist):
    flags = ["--rocclr-backend", "CPU", "--rocclr-warp-size", "both"]
    _, output = run_pytest(folder, TESTS, *flags, *xdist)
    assert "2 failed, 10 passed, 2 skipped" in output, output
    assert sorted(re.findall(r"^FAILED \S+::(\S+)", output, re.MULTILINE)) == [
        "test_unseen_fault[cpu-warp32]",
        "test_unseen_fault[cpu-warp64]",
    ]
    assert "unsupported: sanitizer" in output


def test_marks_work_wherever_pytest_allows_them(folder):
    tests = """
import pytest, unittest
needs = pytest.mark.rocclr_needs("sanitizer")

@pytest.mark.parametrize("plain", [pytest.param(False, marks=needs), True])
def test_parameter(plain, request): assert plain and "rocclr_runtime" not in request.fixturenames

class Old(unittest.TestCase):
    @needs
    def test_method(self): assert False

class TestNew:
    @staticmethod
    @needs
    def test_static(): assert False
"""
    _, output = run_pytest(folder, tests, "--rocclr-backend", "cpu")
    assert "1 passed, 3 skipped" in output, output


def test_a_failed_test_that_leaves_an_endless_kernel_does_not_hang_the_run(folder):
    tests = """
import rocclr_py as rc

def test_gives_up(rocclr_runtime):
    spin = rc.Program("__global__ void k(volatile int* go) { while (!*go); }").kernel("k")
    spin[1, 1](rc.zeros(1, "i4"))
    assert False

def test_next(rocclr_runtime): assert rc.full(1, 5).numpy() == 5
"""
    _, output = run_pytest(folder, tests, "--rocclr-backend", "cpu")
    assert "1 failed, 1 passed in" in output, output


def test_the_sanitizer_flag_gives_the_capability(folder):
    _, output = run_pytest(folder, TESTS, "--rocclr-sanitize", "-k", "needs")
    assert "1 passed" in output, output


def test_a_missing_backend_fails_the_run(folder, install):
    status, output = run_pytest(folder, TESTS, "--rocclr-backend", "cpuu")
    assert status == pytest.ExitCode.USAGE_ERROR and "Did you mean 'cpu'" in output

    site = install(
        "absent",
        "absent",
        "from rocclr_py.backend import *\nfrom rocclr_py_cpu.backend import CpuBackend\n"
        "class Absent(CpuBackend):\n name = 'absent'\n"
        " def __init__(self, _): raise BackendUnavailable('no card')\n"
        "@hookimpl\ndef rocclr_backend(): return Absent",
    )
    flags = ["--rocclr-backend", "absent", "--rocclr-backend", "cpu", "-k", "devices"]
    status, output = run_pytest(folder, TESTS, *flags, PYTHONPATH=str(site))
    assert status == 1 and "2 passed" in output and "2 errors" in output and "no card" in output


def test_a_project_that_does_not_use_it_imports_nothing(folder):
    tests = "import sys\ndef test(): assert not {'rocclr_py', 'numpy'} & set(sys.modules)"
    status, output = run_pytest(folder, tests)
    assert status == 0 and "rocclr:" not in output, output
