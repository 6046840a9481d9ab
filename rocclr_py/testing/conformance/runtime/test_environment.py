"""Logs and environment variables. Each needs a process of its own."""

import contextlib
import json
import re
import textwrap

import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    code,
    compile_image,
    ok,
    run_script,
    shared_image,
)

LOAD = """
    image = Path(sys.argv[1]).read_bytes()
    append = ok(hip.hipModuleGetFunction(ok(hip.hipModuleLoadData(image)), "append"))
    bench = Bench()
    number = bench.device([0])

    def launch(stream=None, digit=1):
        return hip.hipModuleLaunchKernel(append, *[1] * 6, 0, stream, None, (number, digit))
"""


@pytest.fixture
def run(rocclr_environ, tmp_path):
    """Runs a script after `LOAD`, with some more environment variables."""
    image = tmp_path / "kernels.co"
    image.write_bytes(shared_image())
    return lambda script, **variables: run_script(
        textwrap.dedent(LOAD) + textwrap.dedent(script), rocclr_environ | variables, str(image)
    )


def test_log_1_log_2_failed_allocations_are_logged_with_their_figures(run):
    script = """
        assert code(hip.hipMalloc(2**50 + 7)) == "OutOfMemory"
        assert code(hip.hipMallocAsync(2**51, None)) == "OutOfMemory"
        print(ok(hip.hipMemGetInfo())[1])
    """
    done = run(script, AMD_LOG_LEVEL="1")
    first, second = done.stderr.splitlines()
    assert str(2**50 + 7) in first and "free" in first and done.stdout.strip() in first
    assert str(2**51) in second


def test_mod_2_code_for_another_target_is_refused_and_logged(rocclr_runtime, monkeypatch, capsys):
    other = "gfx1030" if rc.device().arch.startswith("gfx9") else "gfx908"
    image = compile_image("__global__ void k() {}", [f"--offload-arch={other}"])
    monkeypatch.setenv("AMD_LOG_LEVEL", "1")
    with (
        contextlib.closing(rc.Runtime(rocclr_runtime.backend, **rocclr_runtime.options)) as runtime,
        runtime,
    ):
        assert code(hip.hipModuleLoadData(image)) == "NoBinaryForGpu"
        assert rc.device().arch in capsys.readouterr().err


def test_log_3_a_trace_ties_each_dispatch_to_its_binary(run, tmp_path):
    trace = tmp_path / "trace.json"
    run("ok(launch()); read(number)", ROCCLR_TRACE=str(trace))
    events = json.loads(trace.read_text())["traceEvents"]
    load, dispatch = (event for event in events if "binary_hash" in event.get("args", {}))
    assert re.fullmatch("[0-9a-f]{16}", load["args"]["binary_hash"])
    assert (dispatch["name"], dispatch["args"]["binary_hash"]) == (
        "append",
        load["args"]["binary_hash"],
    )


def test_log_4_env_6_the_debug_log_has_calls_and_staged_copies(run, tmp_path):
    script = """
        values = np.zeros(3, np.uint8)
        ok(hip.hipMemcpy(values, number, 3, TO_HOST))
        print(hex(values.ctypes.data), hex(int(number)))
    """
    done = run(script, AMD_LOG_LEVEL="4", AMD_LOG_LEVEL_FILE=str(tmp_path / "log"))
    log, (destination, source) = (tmp_path / "log").read_text(), done.stdout.split()
    assert re.search(rf"device to pageable.*{destination}.*{source}.*\b3$", log, re.MULTILINE)
    assert "hipModuleGetFunction(" in log and done.stderr == ""


@pytest.mark.parametrize(
    "variable", ["HIP_FORCE_QUEUE_PROFILING", "GPU_FORCE_QUEUE_PROFILING", None]
)
def test_env_2_queue_profiling_timestamps_every_command(run, variable):
    script = "ok(launch()); ok(hip.hipMemset(number, 0, 4)); read(number)"
    log = run(script, AMD_LOG_LEVEL="3", **{variable: "1"} if variable else {}).stderr
    stamps = re.findall(r"start (\d+) ns, end (\d+) ns", log)
    assert len(stamps) == (4 if variable else 0)
    assert all(int(start) <= int(end) for start, end in stamps)


@pytest.mark.rocclr_devices(2)
@pytest.mark.parametrize(
    ("variables", "order"),
    [
        ({"HIP_VISIBLE_DEVICES": "1,1,0", "CUDA_VISIBLE_DEVICES": "0"}, [1, 0]),
        ({"CUDA_VISIBLE_DEVICES": "1,x,0"}, [1]),
    ],
)
def test_env_4_visible_devices_are_selected_and_renumbered(rocclr_environ, variables, order):
    if any(name.endswith("_VISIBLE_DEVICES") for name in rocclr_environ):
        pytest.skip("needs all devices visible")
    script = """
        for device in range(ok(hip.hipGetDeviceCount())):
            print(bytes(ok(hip.hipDeviceGetUuid(device))).hex())
    """
    seen = run_script(script, rocclr_environ | variables).stdout.split()
    assert seen == [bytes(ok(hip.hipDeviceGetUuid(device))).hex() for device in order]


def test_dev_1_env_4_with_no_visible_device_calls_say_so(rocclr_environ):
    script = """
        for result in (hip.hipGetDeviceCount(), hip.hipMalloc(4), hip.hipSetDevice(0)):
            assert code(result) == "NoDevice", result
    """
    run_script(script, rocclr_environ | {"HIP_VISIBLE_DEVICES": "-1"})


@pytest.mark.parametrize(
    ("variables", "copies_block"),
    [
        ({"HIP_LAUNCH_BLOCKING": "1"}, False),
        ({"AMD_SERIALIZE_KERNEL": "1", "AMD_SERIALIZE_COPY": "2"}, True),
    ],
)
def test_env_5_launches_and_copies_can_be_made_to_block(run, variables, copies_block):
    script = f"""
        pinned = bench.pinned([0])
        assert bench.gate(None).blocks(launch)
        gate = bench.gate(None)
        if {copies_block}:
            assert gate.blocks(lambda: hip.hipMemcpyAsync(pinned, number, 4, TO_HOST, None))
        else:
            ok(hip.hipMemcpyAsync(pinned, number, 4, TO_HOST, None))
            assert not gate.passed
        bench.close()
    """
    run(script, **variables)


@pytest.mark.parametrize("direct", ["0", "1"])
def test_env_1_queue_1_both_dispatch_modes_give_the_same_order(run, direct):
    script = """
        for digit, stream in enumerate([bench.stream(), None, bench.stream(), None], 1):
            ok(launch(stream, digit))
        print(*read(number))
    """
    done = run(script, AMD_DIRECT_DISPATCH=direct)
    assert (done.stdout, done.stderr) == ("1234\n", "")
