import ctypes
import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rocclr_py.compiler import cache, toolchain
from rocclr_py.errors import CompileError, HipError

ANSWER = "int answer(void) { return 42; }"
LOAD_ANSWER = f"""
import ctypes
from rocclr_py.compiler import toolchain
print(ctypes.CDLL(toolchain.shared_library({ANSWER!r})).answer())
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCCLR_CACHE_DIR", str(tmp_path / "a cache"))
    return tmp_path / "a cache"


@pytest.fixture
def name(request):
    return cache.key(request.node.nodeid)


def must_not_build():
    raise AssertionError("the entry was built again")


def python(script, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
    )


def test_an_entry_is_built_once(name):
    assert cache.get_bytes(name, lambda: b"content") == b"content"
    assert cache.get_bytes(name, must_not_build) == b"content"


def test_keys_keep_their_parts_apart():
    assert cache.key("ab", "c") != cache.key("a", "bc")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], lambda data: b"X" + data[1:], lambda data: data * 2],
)
def test_a_damaged_entry_is_rebuilt(name, damage):
    path = cache.get_file(name, lambda: b"first")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.get_file(name, lambda: b"second").read_bytes().startswith(b"second")


def test_a_file_is_checked_again_only_once_it_has_changed(name, monkeypatch):
    path = cache.get_file(name, lambda: b"first")
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_CLOCK_STEP_SECONDS", 0.02)
        time.sleep(0.03)
        cache.get_file(name, must_not_build)
        patch.delattr(cache, "_checksum")
        assert cache.get_file(name, must_not_build) == path
    before = path.stat()
    path.write_bytes(b"X" + path.read_bytes()[1:])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cache.get_file(name, lambda: b"second").read_bytes().startswith(b"second")


def test_an_entry_under_the_wrong_name_is_not_used(name, folder):
    shutil.copy(cache.get_file(name, lambda: b"first"), folder / cache.key("other"))
    assert cache.load(cache.key("other")) is None


def test_a_cache_that_cannot_be_made_still_serves(name, folder):
    folder.write_text("a file where the folder should be")
    assert cache.get_file(name, lambda: b"content").read_bytes().startswith(b"content")
    assert cache.get_bytes(name, must_not_build) == b"content"


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_full_disk(name, folder, monkeypatch, everywhere):
    write = Path.write_bytes

    def fill_up(path, data):
        if everywhere or path.parent == folder:
            write(path, data[:3])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert cache.get_bytes(name, lambda: b"content") == b"content"
    assert not list(folder.iterdir())
    if everywhere:
        with pytest.raises(HipError, match="free some space"):
            cache.get_file(name, lambda: b"content")
    else:
        assert cache.get_file(name, must_not_build).exists()


def test_clear_deletes_only_entries(name, folder):
    cache.store(name, b"content")
    (folder / "notes.txt").write_text("mine")
    assert cache.clear() == cache.Usage(entries=1, bytes=len(b"content") + 32)
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_processes_race_on_an_empty_cache_with_no_path():
    racers = [python(LOAD_ANSWER, PATH="") for _ in range(3)]
    assert [racer.communicate()[0] for racer in racers] == ["42\n"] * 3
    assert cache.usage().entries == 1


def test_a_process_killed_while_it_writes_leaves_no_entry(folder):
    die = "import os, pathlib; pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)\n"
    victim = python(die + LOAD_ANSWER)
    victim.communicate()
    assert victim.returncode == -signal.SIGKILL
    assert not list(folder.glob("*.so"))
    assert ctypes.CDLL(toolchain.shared_library(ANSWER)).answer() == 42


def test_a_truncated_library_is_never_loaded():
    path = toolchain.shared_library(ANSWER)
    os.truncate(path, 700)
    assert ctypes.CDLL(toolchain.shared_library(ANSWER)).answer() == 42


def test_libraries_can_use_libc(tmp_path):
    source = tmp_path / "with space.c"
    source.write_text(
        "#include <math.h>\n#include <pthread.h>\n"
        "int root(int x) { return pthread_self() ? cbrt(x) + 0.5 : 0; }"
    )
    library = toolchain.shared_library([source], toolchain.native_flags(), libc_headers=True)
    assert ctypes.CDLL(library).root(27) == 3
    with pytest.raises(CompileError, match=r"'math\.h' file not found"):
        toolchain.shared_library([source])


@pytest.mark.parametrize(
    ("script", "message"),
    [("kill -9 $$", "stopped by signal 9"), ("exec sleep 60", "longer than the limit")],
)
def test_a_compiler_that_dies_or_hangs(tmp_path, monkeypatch, script, message):
    clang = tmp_path / "clang"
    clang.write_text(f"#!/bin/sh\n{script}\n")
    clang.chmod(0o755)
    monkeypatch.setenv("ROCCLR_CLANG", str(clang))
    if "sleep" in script:
        monkeypatch.setattr(toolchain, "MAX_COMPILE_SECONDS", 0.2)
    with pytest.raises(CompileError, match=message):
        toolchain.shared_library(ANSWER)
    assert cache.usage().entries == 0


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("ROCCLR_CLANG", "no-such-clang")
    with pytest.raises(HipError, match=r"ROCCLR_CLANG.*no-such-clang"):
        toolchain.shared_library(ANSWER)


def test_the_least_recently_used_entries_make_room(folder, monkeypatch):
    names = [cache.key(str(number)) for number in range(5)]
    for age, name in enumerate(reversed(names)):
        os.utime(cache.store(name, bytes(968)), (0, 1000 - age))
    (folder / "notes.txt").write_bytes(bytes(9000))
    os.utime(folder / "notes.txt", (0, 0))
    assert cache.load(names[0]) == bytes(968)

    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 3000)
    cache.store(cache.key("new"), bytes(968))
    kept = {names[0], names[3], names[4], cache.key("new"), "notes.txt"}
    assert {path.name for path in folder.iterdir()} == kept


def test_entries_in_use_outlast_the_limit(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 1)
    paths = [cache.get_file(cache.key(str(number)), lambda: b"content") for number in range(3)]
    assert all(path.exists() for path in paths)
