import gc
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import rocclr_py as rc


def python(script, **keywords):
    return subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, **keywords
    )


def test_blocks_nest_and_leave_the_runtime_open():
    outer, inner = rc.Runtime("cpu"), rc.Runtime(" CPU ", warp_size=32)
    with outer:
        with inner:
            array = rc.full(1, 3)
            assert (rc.device().backend, rc.device().warp_size) == ("cpu", 32)
        assert rc.current_runtime() is outer
    assert array.numpy()[0] == 3
    inner.close()
    with pytest.raises(rc.HipError, match="closed"):
        array.numpy()


def test_threads_follow_the_main_thread_but_not_the_reverse():
    with rc.Runtime("cpu") as main, ThreadPoolExecutor(1) as worker:
        assert worker.submit(rc.current_runtime).result() is main
        own = worker.submit(rc.Runtime("cpu").__enter__).result()
        assert worker.submit(rc.current_runtime).result() is own
        assert rc.current_runtime() is main
        worker.submit(own.__exit__).result()


def test_devices_are_selected_for_a_block_or_for_good():
    with rc.Runtime("cpu", devices=3):
        with rc.devices()[2]:
            assert rc.zeros(1).device == rc.Stream().device == rc.device(2)
        assert rc.device().index == 0
        rc.set_device(1)
        assert rc.device().index == 1
        with pytest.raises(rc.HipError, match="no device 3"):
            rc.device(3)
        with pytest.raises(ValueError, match="Did you mean 'fp64'"):
            rc.device().supports("f64")
        with pytest.raises(TypeError, match="capability"):
            rc.device().supports(["fp64"])
        with pytest.raises(TypeError, match="Device"):
            rc.device().enable_peer_access(0)


def test_a_program_does_not_keep_a_runtime():
    with rc.Runtime("cpu") as runtime:
        kernel = rc.Program("__global__ void k() {}").kernel("k")
        kernel[1, 1]()
        rc.synchronize()
    alive = weakref.ref(runtime)
    del runtime
    gc.collect()
    assert alive() is None


def test_importing_opens_nothing_and_starts_no_thread():
    script = """
import sys, threading
import rocclr_py as rc
assert "numpy" not in sys.modules
assert all(getattr(rc, name) for name in rc.__all__)
assert threading.active_count() == 1
assert not [name for name in sys.modules if name.startswith(("rocclr_py_", "cffi"))]
"""
    assert python(script).stderr == ""


def test_a_child_forked_after_use_is_told_to_spawn(rocclr_environ):
    script = """
import os, rocclr_py as rc
rc.zeros(1)
if os.fork() == 0:
    try:
        rc.zeros(1)
    except rc.HipError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "spawn" in python(script, env=rocclr_environ).stdout


@pytest.mark.timeout(60)
def test_a_finalizer_may_enter_a_runtime_in_the_middle_of_another_entry(monkeypatch):
    outer, inner, seen = rc.Runtime("cpu"), rc.Runtime("cpu"), []
    publish = rc.runtime._publish

    def finalize_first():
        monkeypatch.undo()
        with inner:
            seen.append(rc.current_runtime())
        publish()

    monkeypatch.setattr(rc.runtime, "_publish", finalize_first)
    with outer:
        seen.append(rc.current_runtime())
    assert seen == [inner, outer]
