"""What the shared driver code does that the conformance suite cannot see. Needs rocm or cuda."""

import concurrent.futures
import ctypes
import subprocess
import sys

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.backend import Copy, Fill, MemoryKind, Source
from rocclr_py.backend.driver import DriverBackend

SOURCE = """
struct alignas(32) Wide { double x, y, z, w; };
extern "C" __global__ void count(int *total) { atomicAdd(total, 1); }
extern "C" __global__ void nothing() {}
extern "C" __global__ void unpack(char c, Wide wide, short s, double *out) {
    *out = c + 10 * wide.x + 100 * wide.w + 1000 * s;
}
struct Long { double values[1000]; };
extern "C" __global__ void last(Long all, double *out) { *out = all.values[999]; }
extern "C" __global__ void reverse(int n, int *values) {
    extern __shared__ int staged[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = staged[n - 1 - i];
}
"""


@pytest.fixture
def backend(rocclr_runtime):
    backend = rocclr_runtime._core.backend
    if not isinstance(backend, DriverBackend):
        pytest.skip("unsupported: a GPU driver")
    return backend


@pytest.fixture
def program(backend):
    return rc.Program(SOURCE)


@pytest.fixture
def calls(backend, monkeypatch):
    """The names of the driver's functions that are called from here on."""
    names = []

    def counted(name, function):
        return lambda *arguments: names.append(name) or function(*arguments)

    for name, function in vars(backend.driver.api).items():
        monkeypatch.setattr(backend.driver.api, name, counted(name, function))
    return names


def test_the_stack_limit_reaches_the_driver(backend):
    source = """__device__ int sum(volatile int* below, int n) {
        volatile int own = *below + 1;
        return n ? sum(&own, n - 1) + own : 0;
    }
    __global__ void k(int* o, int n) { int zero = 0; *o = sum(&zero, n); }"""
    limit, out = hip.hipLimit_t.hipLimitStackSize, rc.zeros(1, np.int32)
    try:
        assert not hip.hipDeviceSetLimit(limit, 32768)[0]
        rc.Program(source).kernel("k")[1, 1](out, 200)
        assert out.numpy()[0] == 20100
        assert hip.hipDeviceSetLimit(limit, 2**30)[0]
    finally:
        hip.hipDeviceSetLimit(limit, 1024)


def test_a_graph_of_100_kernels_replays_as_one_native_launch(program, calls):
    kernel, total, stream = program.kernel("count"), rc.zeros(1, np.int32), rc.Stream()
    with stream.capture() as graph:
        for _ in range(100):
            kernel[1, 1, 0, stream](total)
    graph.launch(stream)
    calls.clear()
    graph.launch(stream)
    assert [name for name in calls if "Launch" in name] == ["hipGraphLaunch"]
    stream.synchronize()
    assert total.numpy()[0] == 200


def test_a_native_graph_keeps_its_branches_in_order(backend):
    first, second = rc.zeros(4, np.uint8), rc.zeros(4, np.uint8)
    rc.synchronize()
    device = MemoryKind.DEVICE
    commands = [
        Fill(first.ptr, b"\1", 4),
        Fill(second.ptr, b"\2", 4),
        Copy(second.ptr, first.ptr, 2, device, device),
        Fill(first.ptr + 3, b"\3", 1),
        Copy(first.ptr, second.ptr + 1, 2, device, device),
    ]
    replay = backend.build_replay(0, commands, [[], [], [0, 1], [0], [2]])
    queue = backend.create_queue(0, 0)
    replay.launch(queue)
    queue.record(False).wait()
    replay.close()
    queue.close()
    assert (list(first.numpy()), list(second.numpy())) == ([1, 2, 1, 3], [1, 1, 2, 2])


def test_a_graph_with_pageable_memory_is_left_to_the_core(backend):
    copy = Copy(4096, 8192, 4, MemoryKind.DEVICE, MemoryKind.PAGEABLE)
    assert backend.build_replay(0, [copy, copy], [[], [0]]) is None


def test_events_are_reused(backend, calls):
    queue = backend.create_queue(0, 0)
    for _ in range(50):
        queue.record(False).wait()
    queue.close()
    assert calls.count("hipEventRecord") == 50
    assert calls.count("hipEventCreateWithFlags") <= 1


def test_arguments_go_where_the_vendors_compiler_put_them(program):
    wide = np.array((2, 0, 0, 3), "f8,f8,f8,f8")[()]
    out = rc.zeros(3, np.float64)
    program.kernel("nothing")[1, 1]()
    program.kernel("unpack")[1, 1](1, wide, 4, out[:1])
    program.kernel("unpack").cooperative[1, 1](5, wide, 6, out[1:2])
    long = np.zeros((), [("values", "f8", 1000)])
    long["values"][999] = 7
    program.kernel("last")[1, 1](long[()], out[2:])
    assert list(out.numpy()) == [4321, 6325, 7]


def test_a_kernel_gets_all_shared_memory_without_asking(program):
    size = rc.device().shared_bytes_per_block
    values = rc.to_device(np.arange(size // 4, dtype=np.int32))
    program.kernel("reverse")[1, 256, size](size // 4, values)
    np.testing.assert_array_equal(values.numpy(), np.arange(size // 4)[::-1])


def test_a_thread_that_never_used_the_driver_can_launch(program):
    kernel, total = program.kernel("count"), rc.zeros(1, np.int32)
    kernel[1, 1](total)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(kernel[1, 1], total).result()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(rc.synchronize).result()
    assert total.numpy()[0] == 2


@pytest.mark.rocclr_devices(2)
def test_the_threads_device_in_the_driver_is_put_back(backend, program):
    with rc.device(1):
        total = rc.zeros(1, np.int32)
        program.kernel("count")[1, 3](total)
        assert total.numpy()[0] == 3
    assert backend.driver.enter(0) is None


def test_units_link_with_the_vendors_linker(backend):
    library = Source("__device__ int base = 40; __device__ int add(int x) { return base + x; }")
    main = Source('__device__ int add(int); extern "C" __global__ void k(int *o) { *o = add(2); }')
    out = rc.zeros(1, np.int32)
    rc.Program._of(backend.compile(0, [library, main])).kernel("k")[1, 1](out)
    assert out.numpy()[0] == 42
    with pytest.raises(rc.CompileError, match=r"add|[Ll]ink"):
        backend.compile(0, [main, Source("__device__ int other;")])


def test_the_vendors_own_binary_loads_and_runs(backend):
    source = "__device__ int step = 5; __global__ void add(int *o, short n) { *o = step * n; }"
    code = backend.compile(0, [Source(source)])
    # Loading it with its source first tells a stand-in for the GPU what the binary does.
    backend.load(0, code).unload()
    status, module = hip.hipModuleLoadData(code.native)
    assert status == hip.hipError_t.hipSuccess
    assert hip.hipModuleGetGlobal(module, b"step")[2] == 4
    _, function = hip.hipModuleGetFunction(module, b"_Z3addPis")
    out = rc.zeros(1, np.int32)
    arguments = (ctypes.c_void_p(out.ptr), ctypes.c_short(3))
    (status,) = hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, arguments)
    assert (status, out.numpy()[0]) == (hip.hipError_t.hipSuccess, 15)
    texture = rc.Texture(out)
    arguments = (ctypes.c_void_p(texture.handle), ctypes.c_short(3))
    (status,) = hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, arguments)
    assert status == hip.hipError_t.hipErrorNotSupported
    hip.hipModuleUnload(module)


def test_a_code_object_built_for_the_cpu_runs(backend):
    with rc.Runtime("cpu"):
        saved = rc.Program(SOURCE).to_bytes()
    total = rc.zeros(1, np.int32)
    rc.Program.from_bytes(saved).kernel("count")[2, 5](total)
    assert total.numpy()[0] == 10


def test_a_second_compile_comes_from_the_cache(backend, monkeypatch):
    first = backend.compile(0, [Source(SOURCE)])
    monkeypatch.setattr(backend.compiler(0).api, "hiprtcCompileProgram", None)
    assert backend.compile(0, [Source(SOURCE)]).native == first.native


def test_printed_text_is_out_when_a_wait_returns(backend, rocclr_environ):
    script = r"""if True:
        import os, rocclr_py as rc
        rc.Program('__global__ void k() { printf("from %d\\n", 7); }').kernel("k")[1, 1]()
        rc.synchronize()
        os.write(1, b"after")
    """
    result = subprocess.run([sys.executable, "-c", script], env=rocclr_environ, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"from 7\nafter", b"")


def test_a_process_that_opened_the_driver_in_a_thread_ends_cleanly(backend, rocclr_environ):
    script = """if True:
        import ctypes, sys, threading, rocclr_py as rc
        opener = threading.Thread(target=rc.devices)
        opener.start()
        opener.join()
        ctypes.CDLL(None).printf(b"%d", int(rc.full(1, 7, "i4").numpy()[0]))
        sys.exit(5)
    """
    result = subprocess.run([sys.executable, "-c", script], env=rocclr_environ, capture_output=True)
    assert (result.returncode, result.stdout) == (5, b"7"), result.stderr
