"""Built programs, which reach the runtime through the C library."""

import ctypes
import json
import os
import shutil
import struct
import sys
import venv
from pathlib import Path

import pytest

from rocclr_py import spec
from rocclr_py.capi import embedded, entries
from rocclr_py.errors import HipError

PROGRAMS = Path(__file__).with_name("programs")


@pytest.fixture(scope="module")
def probes(sdk, tmp_path_factory):
    path = tmp_path_factory.mktemp("probes") / "probes"
    flags = ("-O1", "-Wall", "-Wextra", "-Werror", "--offload-arch=gfx1100", "-lhiprtc")
    assert not sdk.run("hipcc", PROGRAMS / "probes.hip", *flags, "-o", path).stderr
    return path


@pytest.fixture(scope="module")
def plugin(sdk, tmp_path_factory):
    """It is linked as on a machine with no compiler."""
    path = tmp_path_factory.mktemp("plugin") / "libplugin.so"
    sdk.run(
        "hipcc", "-shared", "-stdlib=libc++", "-fno-exceptions", PROGRAMS / "plugin.hip", "-o", path
    )
    return path


def test_backend(sdk, probes, rocclr_environ):
    """tox runs this on every backend."""
    for probe in ("kernels", "conventions", "threads", "entry_points"):
        sdk.run(probes, probe, **rocclr_environ)
    in_a_pipe = sdk.run(probes, "output", **rocclr_environ)
    assert in_a_pipe.stdout == "host 1\nkernel 2\nhost 3\nkernel 4\n"
    around_main = sdk.run(probes, "nothing", USE_STATIC_OBJECT="1", **rocclr_environ)
    assert around_main.stdout == "11\nkernel 12\n"
    for probe in ("late_lifetime", "exit_in_thread"):
        assert sdk.run(probes, probe, **rocclr_environ).stdout == around_main.stdout


def test_python_leaves_the_process_alone(sdk, probes, folder):
    Path("json.py").write_text("raise SystemExit(9)")
    result = sdk.run(probes, "process", PYTHONHOME="/nowhere", PYTHONPATH=".", LC_ALL="C.UTF-8")
    assert "fork before the first" in result.stderr


def test_a_callback_may_end_the_program(sdk, probes):
    sdk.run(probes, "exit_in_callback", status=5)


def test_the_device_has_the_programs_architecture_unless_config_chooses(sdk, probes):
    assert sdk.run(probes, "device").stdout == "gfx1100 32\n"
    assert sdk.run(probes, "device", ROCCLR_CPU_ARCH="gfx942").stdout == "gfx942 64\n"


def test_a_fault_gives_its_code_and_its_report(sdk, probes):
    assert "store" in sdk.run(probes, "fault").stderr
    assert "assertion `value` failed" in sdk.run(probes, "assertion").stderr


def test_a_kernel_that_would_misread_a_long_double_is_refused(sdk, probes):
    (message,) = sdk.run(probes, "long_double").stderr.splitlines()
    assert "probes.hip:" in message and "'read_after' would misread its argument 'wide'" in message


@pytest.mark.parametrize("probe", ["overrun", "ignored_overrun"])
def test_a_finding_fails_a_program_that_checks_no_status(sdk, probes, probe):
    result = sdk.run(probes, probe, status=1, ROCCLR_CPU_SANITIZE="1")
    assert result.stderr.count("to[index] = 1") == 1
    assert "probes.hip:" in result.stderr


def test_a_right_program_passes_the_sanitizer(sdk, probes):
    assert not sdk.run(probes, "kernels", ROCCLR_CPU_SANITIZE="1").stderr


def test_profile_and_trace(sdk, probes, folder):
    run = (sys.executable, "-m", "rocclr_py", "run", "--profile", "--trace", "trace.json")
    assert "greet" in sdk.run(*run, probes, "output").stderr
    trace = json.loads(Path("trace.json").read_text())
    events = trace["traceEvents"] if isinstance(trace, dict) else trace
    assert [event["name"] for event in events if event["ph"] == "X"] == ["greet", "greet"]


def test_a_program_says_what_to_do_without_its_python(sdk, probes, folder):
    gone = sdk.run(probes, "device", status=127, ROCCLR_PYTHON=str(folder / "gone"))
    assert "mein Büro/gone" in gone.stderr and "Install rocclr-py" in gone.stderr
    # The library adds the PYTHONPATH that it was built with, which may reach the package.
    venv.create("empty", symlinks=True)
    empty = sdk.run(probes, "device", status=127, ROCCLR_PYTHON="empty/bin/python")
    assert "cannot load rocclr-py" in empty.stderr
    sdk.run(probes, "nothing", ROCCLR_PYTHON=str(folder / "gone"))


def test_a_missing_libpython_names_its_package(sdk):
    script = Path(entries.__file__).with_name("find_libpython.py").read_text()
    hide = "import os.path; os.path.exists = lambda path: False\n"
    result = sdk.run(sys.executable, "-c", hide + script, status=1)
    assert f"install the package libpython3.{sys.version_info.minor}" in result.stderr


def test_a_script_shares_its_runtime_and_arrays_with_a_library(sdk, plugin):
    script = """
import ctypes, sys, numpy as np, rocclr_py as rc
library = ctypes.CDLL(sys.argv[1])
values = rc.to_device(np.arange(4, dtype=np.float32))
print(library.scale_by(ctypes.c_void_p(values.ptr), 4, 3), values.numpy().tolist(), flush=True)
"""
    result = sdk.run(sys.executable, "-c", script, plugin)
    assert result.stdout == "loaded\n141 [0.0, 3.0, 6.0, 9.0]\ncallback 1, last status 4\n"


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_a_c_program_from_gcc_reopens_a_library(sdk, plugin, folder):
    paths = (f"-I{sdk.root}/include", f"-L{sdk.root}/lib")
    sdk.run("gcc", "-Wall", "-Werror", PROGRAMS / "loader.c", *paths, "-lamdhip64", "-ldl")
    closed = "callback 1, last status 0\n"
    assert sdk.run("./a.out", plugin).stdout == f"loaded\n141 6\n{closed}loaded\n141 8\n{closed}"


def test_the_library_exports_every_function(sdk):
    library = ctypes.CDLL(os.fspath(sdk.root / "lib" / "libhiprtc.so"))
    assert [
        each.symbol for each in spec.functions().values() if not hasattr(library, each.symbol)
    ] == []


def test_records_of_version_1_are_read_and_others_refused():
    def read(magic, version):
        record = ctypes.create_string_buffer(
            struct.pack("<8sIIqQ", magic, version, 2, 64, 9) + b"a,b"
        )
        return embedded.read(ctypes.addressof(record)), ctypes.addressof(record)

    record, address = read(b"ROCCLRFB", 1)
    assert record == (2, address + 64, 9, ["a", "b"])
    with pytest.raises(HipError, match="version 2"):
        read(b"ROCCLRFB", 2)
    with pytest.raises(HipError, match="another hipcc"):
        read(b"__CLANG_", 1)
    with pytest.raises(ImportError, match="upgrade"):
        entries.find(2, "hipFree")
