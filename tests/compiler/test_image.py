import ctypes
import mmap
import struct
from pathlib import Path

import attrs
import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler import image
from rocclr_py.compiler.code_object import Source, Target
from rocclr_py.compiler.frontend import compile_sources
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

TARGET = Target("gfx90a", 64)
#: Written by the first release, and never to be regenerated.
VERSION_1 = Path(__file__).parent / "fixtures" / "version_1.co"


@pytest.fixture(scope="module")
def code():
    text = """struct P { int* p; float f[2]; };
    __device__ int value = 3; __device__ int* pointer = &value;
    template <class T> __global__ void k(P p, T** t) { *p.p = *pointer; }"""
    source = Source(text, options=("--offload-arch=gfx90a:xnack-",), name_expressions=("k<char>",))
    return compile_sources([source], TARGET)


def refusal(data):
    with pytest.raises(HipError) as error:
        image.from_bytes(data)
    assert error.value.code == hipError_t.hipErrorInvalidImage
    return error.value.message


def test_everything_survives_a_round_trip(code):
    assert code.data.relocations
    full = attrs.evolve(code, native=bytes(range(256)), native_symbols={"a": "b"}, log="é")
    assert image.from_bytes(image.to_bytes(full) + bytes(10)) == full


def test_every_truncation_and_alteration_is_refused(code):
    data = image.to_bytes(code)
    for at in range(len(data)):
        refusal(data[:at])
        refusal(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
    assert "truncated" in refusal(data[:-1])


def test_a_newer_format_asks_for_an_upgrade(code):
    data = image.to_bytes(code)
    assert "upgrade" in refusal(data[:8] + struct.pack("<I", 2) + data[12:])


def test_reading_at_an_address_stops_where_memory_does(code):
    data = image.to_bytes(code)
    size = 16 * mmap.PAGESIZE
    memory = mmap.mmap(-1, size + mmap.PAGESIZE)
    end = ctypes.addressof(ctypes.c_char.from_buffer(memory)) + size
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(end), mmap.PAGESIZE, 0) == 0
    for content, expected in [(data, data), (data[:100], data[:100]), (b"abc", None)]:
        memory[size - len(content) : size] = content
        assert image.read_image(end - len(content)) == expected


def test_what_must_be_rebuilt(code):
    assert image.is_current(code, TARGET)
    assert not image.is_current(code, Target("gfx90a", 32))
    assert not image.is_current(attrs.evolve(code, fingerprint="another release"), TARGET)


@pytest.mark.parametrize(
    ("named", "runs"),
    [
        ((), True),
        (("gfx90a:xnack-",), True),
        (("gfx942", "gfx90a"), True),
        (("gfx942",), False),
        (("amdgcnspirv",), True),
    ],
)
def test_only_a_named_architecture_restricts_the_device(code, named, runs):
    assert code.offload_archs == ("gfx90a:xnack-",)
    assert attrs.evolve(code, offload_archs=named).runs_on(Target("gfx90a:sramecc+", 64)) == runs


@pytest.mark.parametrize("warp_size", [64, 32])
def test_a_stored_version_1_object_loads_and_runs(warp_size):
    with rc.Runtime("cpu", warp_size=warp_size):
        program, out = rc.Program.load(VERSION_1), rc.zeros(4, np.float32)
        program.kernel("shapes::fill<float>")[1, 4](out)
        assert out.numpy().tolist() == [warp_size + 3 * weight for weight in (1, 10, 100, 1000)]
        assert program.symbol("weights", np.int32).numpy().tolist() == [1, 10, 100, 1000]
