"""Modules, kernels and launches."""

import ctypes

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    code,
    compile_image,
    in_threads,
    ok,
    read,
    run_script,
    shared_image,
)

MAX_THREADS = hip.hipFunction_attribute.HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK


def launch(
    function, grid=(1, 1, 1), block=(1, 1, 1), shared=0, stream=None, params=None, extra=None
):
    return hip.hipModuleLaunchKernel(function, *grid, *block, shared, stream, params, extra)


def test_mod_1_loading_from_a_file(bench, tmp_path):
    good, bad = tmp_path / "good.co", tmp_path / "bad.co"
    good.write_bytes(shared_image())
    bad.write_bytes(b"not a code object" * 10)
    module = bench.own(hip.hipModuleLoad(good), hip.hipModuleUnload)
    assert ok(hip.hipModuleGetFunctionCount(module)) == 6
    assert code(hip.hipModuleLoad(tmp_path / "missing.co")) == "FileNotFound"
    assert code(hip.hipModuleLoad(bad)) == "InvalidImage"
    assert code(hip.hipModuleLoad(None)) == code(hip.hipModuleLoad("")) == "InvalidValue"


def test_mod_1_loading_from_memory(bench):
    image = np.frombuffer(shared_image(), np.uint8)
    bench.own(hip.hipModuleLoadData(image.ctypes.data), hip.hipModuleUnload)
    for damaged in (b"", b"abc", bytes(4096), shared_image()[:-100]):
        assert code(hip.hipModuleLoadData(damaged)) == "InvalidImage"
    assert code(hip.hipModuleLoadData(None)) == "InvalidValue"


def test_mod_3_threads_load_and_unload_modules_at_once(bench):
    image, numbers = shared_image(), [bench.device([0]) for _ in range(4)]

    def work(number):
        for digit in (1, 2, 3):
            module = ok(hip.hipModuleLoadData(image))
            table, _ = ok(hip.hipModuleGetGlobal(module, "table"))
            assert read(table) == [0]
            ok(hip.hipMemsetD32(table, digit, 1))
            ok(launch(ok(hip.hipModuleGetFunction(module, "sum_table")), extra=[number]))
            ok(hip.hipModuleUnload(module))
        return read(number)

    assert in_threads(*(lambda n=number: work(n) for number in numbers)) == [[6]] * 4


def test_mod_3_loading_may_be_the_first_call_of_several_threads(rocclr_environ, tmp_path):
    (tmp_path / "kernels.co").write_bytes(shared_image())
    script = """
        modules = in_threads(*[lambda: ok(hip.hipModuleLoad(sys.argv[1]))] * 4)
        assert len({ok(hip.hipModuleGetGlobal(module, "table")) for module in modules}) == 4
        assert [code(hip.hipModuleUnload(module)) for module in modules] == ["Success"] * 4
    """
    run_script(script, rocclr_environ, str(tmp_path / "kernels.co"))


def test_mod_4_names_and_handles(bench):
    module = bench.module()
    for look_up in (hip.hipModuleGetFunction, hip.hipModuleGetGlobal):
        assert code(look_up(module, "absent")) == "NotFound"
        assert code(look_up(module, "")) == "InvalidValue"
        assert code(look_up(None, "add")) == "InvalidHandle"
    ok(hip.hipModuleUnload(module))
    assert code(hip.hipModuleUnload(module)) == "NotFound"


def test_mod_4_a_name_must_be_the_symbol(bench):
    image = compile_image("namespace n { __device__ int v; }\n__global__ void k() { ++n::v; }")
    module = bench.own(hip.hipModuleLoadData(image), hip.hipModuleUnload)
    for look_up, name, symbol in (
        (hip.hipModuleGetFunction, "k", "_Z1kv"),
        (hip.hipModuleGetGlobal, "v", "_ZN1n1vE"),
    ):
        assert code(look_up(module, name)) == "NotFound"
        assert symbol in hip.last_error_message()
        ok(look_up(module, symbol))


def test_kern_1_a_kernel_reports_its_own_block_limit(bench):
    bounded, plain = bench.kernel("bounded"), bench.kernel("add")
    assert ok(hip.hipFuncGetAttribute(MAX_THREADS, bounded)) == 128
    assert ok(hip.hipFuncGetAttributes(bounded)).maxThreadsPerBlock == 128
    assert ok(hip.hipFuncGetAttribute(MAX_THREADS, plain)) == min(
        1024, rc.device().max_threads_per_block
    )
    grid, block = ok(hip.hipModuleOccupancyMaxPotentialBlockSize(bounded, 0, 0))
    assert grid >= 1 and 1 <= block <= 128


@pytest.mark.rocclr_devices(2)
@pytest.mark.parametrize(
    "cooperative", [False, pytest.param(True, marks=pytest.mark.rocclr_needs("cooperative_launch"))]
)
def test_kern_3_the_stream_decides_the_device_and_the_code(bench, cooperative):
    function = bench.kernel("sum_table")
    ok(hip.hipMemsetD32(ok(hip.hipModuleGetGlobal(bench.module(), "table"))[0], 1, 16))
    here = bench.device([100])
    ok(hip.hipSetDevice(1))
    stream, there = bench.stream(), bench.device([100])
    ok(hip.hipSetDevice(0))
    for total, on in ((here, None), (there, stream)):
        arguments = function, *[1] * 6, 0, on, [total.createRef()]
        ok(
            hip.hipModuleLaunchCooperativeKernel(*arguments)
            if cooperative
            else hip.hipModuleLaunchKernel(*arguments, None)
        )
    ok(hip.hipStreamSynchronize(stream))
    # Device 1 runs its own copy of the module, whose table is still zero.
    assert read(here) + read(there) == [116, 100]


def test_kern_4_bad_launches(bench):
    bounded, append, number = bench.kernel("bounded"), bench.kernel("append"), bench.device([0])
    for result in (
        launch(bounded, grid=(1, 0, 1)),
        launch(bounded, block=(1, 1, 0)),
        launch(bounded, shared=rc.device().shared_bytes_per_block + 1),
        launch(append),
        launch(append, params=[number.createRef(), ctypes.c_int(1)], extra=[number, 1]),
    ):
        assert code(result) == "InvalidValue"
    assert read(number) == [0]


def test_kern_5_blocks_and_grids_that_are_too_large(bench):
    bounded, limit = bench.kernel("bounded"), rc.device().max_threads_per_block
    assert code(launch(bounded, block=(limit + 1, 1, 1))) == "InvalidConfiguration"
    assert code(launch(bounded, block=(limit // 2, 3, 1))) == "InvalidConfiguration"
    assert code(launch(bounded, block=(129, 1, 1))) == "LaunchFailure"
    assert code(launch(bounded, grid=(1 << 25, 1, 1), block=(128, 1, 1))) == "InvalidConfiguration"


def test_kern_6_bad_functions_and_streams(bench):
    bounded = bench.kernel("bounded")
    assert code(launch(None)) == "InvalidHandle"
    assert (
        code(hip.hipLaunchKernel(None, hip.dim3(), hip.dim3(), None, 0, None))
        == "InvalidDeviceFunction"
    )
    assert code(launch(bounded, stream=bench.dead_stream())) == "ContextIsDestroyed"
    ok(hip.hipModuleUnload(bench.module()))
    assert code(launch(bounded)) == "InvalidHandle"


def test_kern_7_arguments_are_copied_at_the_call(bench):
    number, digit = bench.device([0]), ctypes.c_int()
    gate = bench.gate(None)
    for digit.value in (1, 2, 3):
        ok(launch(bench.kernel("append"), params=[number.createRef(), digit]))
    gate.open()
    assert read(number) == [123]


def test_kern_7_the_extended_launch_counts_threads(bench):
    data, add = bench.device([0] * 256), bench.kernel("add")
    ok(launch(add, (3, 1, 1), (64, 1, 1), extra=[data, 1, 256]))
    ok(
        hip.hipExtModuleLaunchKernel(
            add, 128, 1, 1, 64, 1, 1, 0, None, None, [data, 1, 256], None, None, 0
        )
    )
    assert read(data, 256) == [2] * 128 + [1] * 64 + [0] * 64


def test_kern_8_a_cooperative_grid_must_be_resident(bench):
    data, add = bench.device([0]), bench.kernel("add")
    arguments = [data.createRef(), ctypes.c_int(1), ctypes.c_int(1)]

    def cooperate(blocks):
        return code(
            hip.hipModuleLaunchCooperativeKernel(add, blocks, 1, 1, 64, 1, 1, 0, None, arguments)
        )

    if not rc.device().supports("cooperative_launch"):
        assert cooperate(1) == "LaunchFailure"
        return
    resident = (
        ok(hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(add, 64, 0))
        * rc.device().compute_units
    )
    assert (cooperate(resident), cooperate(resident + 1)) == (
        "Success",
        "CooperativeLaunchTooLarge",
    )
    assert read(data) == [1]


@pytest.mark.rocclr_devices(2)
def test_kern_9_a_launch_on_several_devices(bench):
    append, numbers, streams = bench.kernel("append"), [], []
    for device in (0, 1):
        ok(hip.hipSetDevice(device))
        numbers.append(bench.device([device + 1]))
        streams.append(bench.stream())

    def launch_on(*streams):
        launches = [
            hip.hipLaunchParams(
                append, hip.dim3(), hip.dim3(), [number.createRef(), ctypes.c_int(5)], 0, stream
            )
            for number, stream in zip(numbers, streams, strict=True)
        ]
        return hip.hipExtLaunchMultiKernelMultiDevice(launches, 2, 0)

    assert code(launch_on(streams[1], bench.stream())) == "InvalidDevice"
    assert code(launch_on(streams[0], None)) == "InvalidHandle"
    assert bench.gate(streams[0]).blocks(
        lambda: max(launch_on(*streams), hip.hipStreamSynchronize(streams[1]))
    )
    assert read(numbers[0]) + read(numbers[1]) == [15, 25]


def test_kern_10_fences_and_barriers_publish_writes(bench):
    cells, counters = bench.device([0] * 1024), bench.device([0, 0])
    ok(
        launch(
            bench.kernel("gather"), (16, 1, 1), (64, 1, 1), extra=[cells, counters, counters[4:]]
        )
    )
    assert read(counters, 2) == [16, sum(range(1024))]
