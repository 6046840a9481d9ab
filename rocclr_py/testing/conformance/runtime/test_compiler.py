"""What the compiler reports and leaves behind."""

import os

import pytest

import rocclr_py as rc
from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    compile_image,
    ok,
    read,
)

SOURCE = 'extern "C" __global__ void k(int* o) { *o = 1; }'


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Lists an empty working directory."""
    monkeypatch.chdir(tmp_path)
    return lambda: sorted(path.name for path in tmp_path.iterdir())


def bitcode(names):
    return sorted(name.rpartition("_")[2] for name in names if name.endswith(".bc"))


def test_comp_1_comp_4_a_build_leaves_no_file(bench, files):
    # The folder's name makes the source new to the cache, so that it really is built.
    image = compile_image(f"{SOURCE} // {os.getcwd()!r}")
    module, data = bench.own(hip.hipModuleLoadData(image), hip.hipModuleUnload), bench.device([0])
    ok(
        hip.hipModuleLaunchKernel(
            ok(hip.hipModuleGetFunction(module, "k")), *[1] * 6, 0, None, None, [data]
        )
    )
    assert (read(data), files()) == ([1], [])


@pytest.mark.parametrize("option", ["-save-temps-all", "-save-temps=all"])
def test_comp_2_saving_everything_keeps_the_bitcode(files, option):
    compile_image(SOURCE, [option])
    assert bitcode(files()) == ["linked.bc", "optimized.bc"]


@pytest.mark.parametrize(
    ("option", "prefix"), [("-save-temps", "_temp"), ("-save-temps=mine", "mine")]
)
def test_comp_3_saving_temporaries_keeps_no_bitcode(files, option, prefix):
    compile_image(SOURCE, [option])
    assert all(name.startswith(prefix) for name in files())
    assert {name.rpartition(".")[2] for name in files()} >= {"i", "s"}
    assert bitcode(files()) == []


def test_kern_2_work_group_attributes_are_listed_in_order():
    source = """
        extern "C" __global__ __attribute__((vec_type_hint(float4)))
        __attribute__((work_group_size_hint(4, 4, 1)))
        __attribute__((reqd_work_group_size(8, 8, 1))) void all() {}
        extern "C" __global__ __attribute__((work_group_size_hint(2, 1, 1))) void one() {}
    """
    program = rc.Program(source)
    assert program.kernel("all").signature.attributes == (
        "reqd_work_group_size(8,8,1) work_group_size_hint(4,4,1) vec_type_hint(float4)"
    )
    assert program.kernel("one").signature.attributes == "work_group_size_hint(2,1,1)"
