"""What the cpu backend does with compiled kernels, seen through the public API."""

import contextlib
import functools
import io
import subprocess
import sys

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py_cpu import modules

SOURCE = r"""
extern "C" __global__ void put(int* o, long at) { o[at + threadIdx.x] = blockDim.x; }
extern "C" __global__ void fail(int* o, long at) {
    assert(blockIdx.y != 1 || threadIdx.x != 3);
    __syncthreads();
}
extern "C" __global__ void trap(int* o, long at) { if (blockIdx.y == 1) __builtin_trap(); }
__device__ int deeper(int* o, long n) { return o[0] ? 0 : deeper(o, n + 1) * deeper(o, n) + n; }
extern "C" __global__ void overflow(int* o, long at) { o[1] = deeper(o, at); }
extern "C" __global__ void endless(volatile int* o) { while (!*o) {} }
extern "C" __global__ void greet() { printf("%s %d %.1f\n", "lane", (int)threadIdx.x, 0.5f); }
extern "C" __global__ void spell() {
    char word[] = {'a', char('a' + blockIdx.x), 0};
    printf("%s %s\n", word, (char*)16);
}
extern "C" __global__ void quote(const char* s) {
    printf("%.2s %.1s %.2s %.*s %4.2s|%.s|%.*s\n", s, s, s + 2, 3, s + 3, s + 4, s + 5, -1, "end");
}
"""
CODES = hip.hipError_t


@functools.cache
def program():
    return rc.Program(SOURCE, name="k.hip")


@contextlib.contextmanager
def runtime(**options):
    with contextlib.closing(rc.Runtime("cpu", **options)) as opened, opened:
        yield opened


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        (
            "put",
            CODES.hipErrorIllegalAddress,
            r"illegal memory access at address 0x\w+ in kernel put",
        ),
        ("overflow", CODES.hipErrorIllegalAddress, "stack overflow in kernel overflow, block"),
        ("trap", CODES.hipErrorLaunchFailure, r"k.hip:7: trap in kernel trap, block \(0, 1, 0\)"),
        (
            "fail",
            CODES.hipErrorAssert,
            r"k.hip:4: assertion `.*!= 3` failed in kernel fail, block \(0, 1, 0\), thread \(3,",
        ),
    ],
)
def test_a_fault_stays_until_reset_and_spares_other_runtimes(name, code, words):
    def works():
        out = rc.zeros(8, np.int32)
        program().kernel("put")[1, 8](out, 0)
        return list(out.numpy()) == [8] * 8

    with runtime() as bystander, runtime():
        program().kernel(name)[(1, 2), 8](rc.zeros(8, np.int32), 2**26)
        for _ in range(2):
            with pytest.raises(rc.KernelFault, match=words) as caught:
                rc.synchronize()
            assert caught.value.code == code
        with bystander:
            assert works()
        rc.device().reset()
        assert works()


def test_printf_reaches_a_redirected_stdout_by_the_sync():
    with runtime(), contextlib.redirect_stdout(io.StringIO()) as output:
        program().kernel("greet")[1, 4]()
        rc.synchronize()
        assert output.getvalue() == "".join(f"lane {lane} 0.5\n" for lane in range(4))


def test_printf_copies_local_strings_and_survives_bad_ones(capsys):
    with runtime():
        program().kernel("spell")[3, 1]()
        rc.synchronize()
    lines = sorted(capsys.readouterr().out.splitlines())
    assert lines == [f"a{letter} (bad string at 0x10)" for letter in "abc"]


def test_printf_takes_no_more_of_a_long_text_than_its_precision(capsys):
    with runtime():
        program().kernel("quote")[1, 1](rc.to_device(np.frombuffer(b"abcdefgh" * 2**14, np.int8)))
        rc.synchronize()
    assert capsys.readouterr().out == "ab a cd def   ef||end\n"


@pytest.mark.parametrize(
    ("sizes", "built"),
    [
        ((8, 1, 2, 3, 8, 5, 6), [8, 1, 2, 3, 0, 0]),
        ((1, 2, 3, 4, 5, 32, 64, 96), [1, 2, 3, 4, 0, 32, 64, 0]),
    ],
)
def test_further_block_shapes_share_one_build(monkeypatch, sizes, built):
    shapes, build = [], modules.build_kernel

    def noting(code, symbol, block, *rest, **options):
        shapes.append(block)
        return build(code, symbol, block, *rest, **options)

    monkeypatch.setattr(modules, "build_kernel", noting)
    monkeypatch.setattr(modules, "_SPECIALISED_WHOLE_SHAPES", 7)
    with runtime():
        out = rc.zeros(128, np.int32)
        for threads in sizes:
            program().kernel("put")[1, threads](out, 0)
            assert list(out.numpy()[:threads]) == [threads] * threads
    assert shapes == [(x, 1, 1) for x in built]


@pytest.mark.parametrize(("given", "path"), [("auto", "vector"), (" Scalar", "scalar")])
def test_the_dialect_option(given, path):
    with runtime(dialect=given):
        assert program().kernel("put").path(8).name == path


@pytest.mark.parametrize(("warp_size", "arch"), [(64, "gfx90a"), (32, "gfx1100")])
def test_the_devices_follow_the_options(warp_size, arch):
    with runtime(devices=3, threads=5, memory=2**20, warp_size=warp_size):
        facts = {(d.arch, d.warp_size, d.compute_units, d.total_memory) for d in rc.devices()}
        assert (len(rc.devices()), facts) == (3, {(arch, warp_size, 5, 2**20)})


@pytest.mark.parametrize("option", [{"warp_size": 16}, {"threads": 0}, {"dialect": "simd"}])
def test_a_bad_option_is_named(option):
    with pytest.raises(rc.HipError, match=f"{next(iter(option))} must be"):
        rc.Runtime("cpu", **option)


@pytest.mark.parametrize("sanitize", [False, True])
def test_ctrl_c_then_reset_then_exit_with_endless_kernels(sanitize):
    text = f"""if True:
        import os, signal, sys, threading, time, numpy as np, rocclr_py as rc
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def interrupt_the_wait():
            main = threading.main_thread().ident
            while sys._current_frames()[main].f_code.co_name != "value_within":
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        with rc.Runtime("cpu", sanitize={sanitize}):
            endless = rc.Program({SOURCE!r}, name="k.hip").kernel("endless")
            for round in range(2):
                rc.device().reset()
                endless[4, 8](rc.zeros(1, np.int32))
                try:
                    threading.Timer(0.05, interrupt_the_wait).start()
                    rc.synchronize()
                except KeyboardInterrupt:
                    print("interrupted")
    """
    result = subprocess.run(
        [sys.executable, "-c", text], capture_output=True, text=True, timeout=120
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "interrupted\n" * 2, "")
