import json
import os
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from click.testing import CliRunner

import rocclr_py as rc
from rocclr_py.cli import main

pytestmark = pytest.mark.usefixtures("folder")


def rocclr(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def in_a_process(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "rocclr_py", *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def test_info_says_where_each_setting_came_from(folder, monkeypatch):
    (folder / "rocclr.toml").write_text('backend = "cpu"\n[cpu]\nwarp_size = 32')
    monkeypatch.setenv("ROCCLR_CPU_DEVICES", "2")
    report = json.loads(rocclr("info", "--json").stdout)
    (cpu,) = (backend for backend in report["backends"] if backend["name"] == "cpu")
    assert report["selected"] == "cpu"
    assert report["settings"]["backend"]["origin"] == str(folder / "rocclr.toml")
    assert cpu["options"]["devices"]["origin"] == "ROCCLR_CPU_DEVICES"
    assert cpu["options"]["threads"]["origin"] == "default"
    assert [device["warp_size"] for device in cpu["devices"]] == [32, 32]
    assert "device 1: " in rocclr("info").stdout


def test_info_fails_when_a_program_would(monkeypatch):
    monkeypatch.setenv("ROCCLR_BACKEND", "cpo")
    result = rocclr("info")
    assert result.exit_code == 1 and "Did you mean 'cpu'" in result.stderr
    assert "cpu (rocclr-py): available" in result.stdout


def test_info_gives_json_for_a_config_file_that_it_cannot_read(folder):
    keys = json.loads(rocclr("info", "--json").stdout).keys()
    (folder / "rocclr.toml").write_text("backend =")
    result = rocclr("info", "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1 and report.keys() == keys and "rocclr.toml" in report["error"]
    assert "rocclr.toml" in rocclr("info").stderr


def test_compile_lists_signatures_and_writes_a_code_object(folder):
    (folder / "foo").mkdir()
    (folder / "foo" / "n.h").write_text("#define N 6")
    (folder / "k.hip").write_text(
        '#include "n.h"\ntemplate <class T> __global__ void k(T* out) { *out = N * M; }'
    )
    common = ["compile", "-D", "M=7", "k.hip", "-Ifoo", "-ffast-math", "--name", "k<int>"]
    common += ["--backend", "CPU", "--block", "1"]
    listing = rocclr(*common, "-o", "k.co").stdout
    assert "k<int>(int* out)" in listing and "block 1x1x1: " in listing
    assert "block 64x64x1: too many threads" in rocclr(*common, "--block", "64x64").stdout
    assert "#define THREADS 1" in rocclr(*common, "--show", "c").stdout
    assert "global " in rocclr(*common, "--show", "OpenCL").stdout
    assert "amdgpu_kernel" in rocclr(*common, "--show", "ir").stdout
    with rc.Runtime("cpu"):
        out = rc.zeros(1, np.int32)
        rc.Program.load("k.co").kernel("k<int>")[1, 1](out)
        assert out.numpy()[0] == 42


def test_compile_reports_errors_without_a_traceback(folder):
    (folder / "k.hip").write_text("__global__ void k() {\n oops; }")
    for arguments, message in [
        (["k.hip", "-o", "k.co"], "k.hip:2:"),
        (["missing.hip"], "missing.hip"),
        (["k.hip", "-o", "k.hip"], "overwrite"),
        (["--offload-arch", "gfx942", "k.hip"], "k.hip:2:"),
        (["-D", "N", "missing.hip"], "missing.hip"),
        (["k.hip", "./k.hip"], "one file"),
        (["k.hip", "--backend", "cpu", "--warp-size", "0"], "warp_size"),
    ]:
        result = rocclr("compile", *arguments)
        assert result.exit_code and message in result.stderr
    assert os.listdir() == ["k.hip"]


def test_cache_shows_and_clears_only_its_own_entries(folder, monkeypatch):
    from rocclr_py.compiler import cache

    monkeypatch.setenv("ROCCLR_CACHE_DIR", str(folder))
    (folder / "notes.txt").touch()
    cache.store(cache.key("entry"), b"content")
    assert "1 entries" in rocclr("cache").stdout
    assert rocclr("cache", "dir").stdout == f"{folder}\n"
    assert rocclr("cache", "clear").exit_code == 0
    assert os.listdir() == ["notes.txt"]


def test_run_aliases_hip_in_children_too_and_profiles(folder):
    (folder / "sitecustomize.py").write_text("import os; os.environ['HIDDEN_ONE_RAN'] = 'yes'")
    (folder / "my script.py").write_text("""
import os, subprocess, sys
from hip import hip
import rocclr_py as rc
assert hip is rc.hip and __name__ == "__main__" and os.environ["HIDDEN_ONE_RAN"]
assert sys.argv[1:] == ["--profile", "-h"]
child = "from rocm.bindings import hip; assert hip.__name__ == 'rocclr_py.hip'"
subprocess.run([sys.executable, "-c", child], check=True)
idle = rc.Program("__global__ void idle() {}").kernel("idle")
for _ in range(3):
    idle[1, 1]()
sys.exit(5)
""")
    arguments = ["run", "--backend", "cpu", "--profile", "my script.py", "--profile", "-h"]
    result = in_a_process(*arguments, PYTHONPATH=str(folder))
    assert result.returncode == 5, result.stderr
    (row,) = (line.split() for line in result.stderr.splitlines() if line.endswith("idle"))
    assert row[:2] == ["100.0%", "3"]


@pytest.mark.parametrize("name", ["../up", "9lives", "a b", "CPU", "auto", "taken"])
def test_new_backend_refuses_a_bad_name_and_overwrites_nothing(folder, name):
    (folder / "taken").mkdir()
    (folder / "taken" / "README.md").write_text("mine")
    assert rocclr("new-backend", name).exit_code
    assert [path.read_text() for path in folder.parent.rglob("*.*")] == ["mine"]


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("", "", 0, " 0 failed"),
        ("command.source, command.size)", "command.source, command.size - 1)", 1, "FAILED"),
        ("command.pattern * command.count", "command.pattern", 1, "FAILED"),
        ("ctypes.memmove(command.destination, data", "ctypes.memmove(8, data", 1, "SIGSEGV"),
    ],
    ids=["as written", "short copy", "short fill", "crash"],
)
def test_conformance_judges_a_new_backend(folder, install, old, new, status, message):
    assert rocclr("new-backend", "My-Demo").exit_code == 0
    project = tomllib.loads((folder / "My-Demo" / "pyproject.toml").read_text())["project"]
    ((entry, module),) = project["entry-points"]["rocclr_py"].items()
    source = (folder / "My-Demo" / module / "__init__.py").read_text()
    assert old in source and "example" not in source.lower()
    site = install(module, entry, source.replace(old, new))

    arguments = ["--backend", "MY-demo", "--jobs", "1", "--save", "new/results.json"]
    result = in_a_process(
        "conformance", *arguments, "-k", "python and test_arrays", PYTHONPATH=str(site)
    )
    assert result.returncode == status and message in result.stdout, result.stdout + result.stderr
    table = rocclr("conformance", "--load", "new/results.json", "--markdown")
    assert table.exit_code == status
    assert "| python/arrays | " in table.stdout and "| `ipc` | no |" in table.stdout
    assert ("failed" in table.stdout) == bool(status)


def test_conformance_fails_on_a_missing_backend_before_it_tests_another():
    result = rocclr("conformance", "--backend", "cpu", "--backend", "nothing", "-k", "upload")
    assert result.exit_code == 1 and "no backend named 'nothing'" in result.stderr
    assert "Testing" not in result.stderr


def test_conformance_without_pytest_says_what_to_install(folder):
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['pytest'] = None")
    result = in_a_process("conformance", "--backend", "cpu", PYTHONPATH=str(folder))
    assert "`conformance` extra" in result.stderr and "Traceback" not in result.stderr
