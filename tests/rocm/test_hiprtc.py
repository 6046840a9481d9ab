"""AMD's compiler on our sources, and reading what it makes."""

import ctypes
import struct
import zlib

import pytest

from rocclr_py.backend import CompileError, HipError, Source, Target, hipError_t
from rocclr_py.compiler.frontend import describe_sources, source_from_file
from rocclr_py.testing.conformance.kernels.support import sources
from rocclr_py_rocm import binary

# The first is the stand-in's own, so the conformance suite shares its compiles.
ARCHITECTURES = {"gfx90a:sramecc+:xnack-": 64, "gfx942": 64, "gfx1100": 32}
KERNEL = Source('extern "C" __global__ __launch_bounds__(128) void k(int *o, short n) { *o = n; }')


def build(hiprtc, source, architecture):
    target = Target(architecture.partition(":")[0], ARCHITECTURES[architecture])
    return hiprtc.build(0, [source], target, architecture)


def read(image, architecture):
    memory = ctypes.create_string_buffer(image)
    return binary.read(ctypes.addressof(memory), architecture)


def bundle(images):
    entries = {"host-x86_64-unknown-linux--": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{name}": image for name, image in images.items()}
    header, body = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), b""
    for name, image in entries.items():
        header += struct.pack("<QQQ", 4096 + len(body), len(image), len(name)) + name.encode()
        body += image
    return header.ljust(4096, b"\0") + body


@pytest.fixture(scope="module")
def images(hiprtc):
    return {name: build(hiprtc, KERNEL, name).native for name in ARCHITECTURES}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("path", sources(), ids=lambda path: path.stem)
def test_conformance_kernels_compile(hiprtc, path, architecture):
    code = build(hiprtc, source_from_file(path), architecture)
    assert code.kernels.keys() == describe_sources(code.sources, code.target).kernels.keys()
    for signature in code.kernels.values():
        assert "opaque" not in [parameter.type.kind for parameter in signature.parameters]


def test_what_our_headers_add_compiles(hiprtc):
    text = """__global__ void k(int *o, float *f) {
        atomicAdd_block(o, __reduce_max_sync(~0ull, hipThreadIdx_x));
        __syncwarp();
        __nanosleep(10);
        if (*new (f) float(__exp2f(f[1])) > std::numeric_limits<int64_t>::max()) __trap();
    }"""
    assert build(hiprtc, Source(text), "gfx942").find_kernel("k")


def test_a_32_bit_mask_compiles_only_with_32_lanes(hiprtc):
    source = Source("__global__ void k(int *o) { *o = __shfl_down_sync(0xffffffff, *o, 1); }")
    assert build(hiprtc, source, "gfx1100").kernels
    with pytest.raises(CompileError, match="64-bit"):
        build(hiprtc, source, "gfx942")


def test_a_source_for_one_architecture_gets_its_signature_from_the_binary(hiprtc):
    text = "#ifndef __gfx942__\n#error no\n#endif\n__global__ void k(float *o, int n) { *o = n; }"
    signature = build(hiprtc, Source(text), "gfx942").find_kernel("k")
    assert [(each.offset, each.type.kind) for each in signature.parameters] == [
        (0, "pointer"),
        (8, "int"),
    ]


def test_metadata_gives_the_arguments_and_the_block_limit(images):
    kernel = read(images["gfx942"], "gfx942:xnack+").kernels["k"]
    places = [(each.offset, each.type.size, each.type.kind) for each in kernel.parameters]
    assert places == [(0, 8, "pointer"), (8, 2, "opaque")]
    assert kernel.max_threads_per_block == 128


def test_a_bundle_gives_the_devices_own_code(images):
    for name, image in images.items():
        assert read(bundle(images), name).image == image


def test_a_bundle_falls_back_on_the_familys_code(images):
    family = {"gfx11-generic": images["gfx1100"], "gfx942": images["gfx942"]}
    assert read(bundle(family), "gfx1100").image == images["gfx1100"]


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_a_compressed_bundle_is_read(images, method):
    plain = bundle(images)
    if method == "zlib":
        packed = zlib.compress(plain)
        header = struct.pack("<4sHHIIQ", b"CCOB", 2, 0, 24 + len(packed), len(plain), 0)
    else:
        # A frame of one raw block.
        packed = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(plain))
        packed += (len(plain) << 3 | 1).to_bytes(3, "little") + plain
        header = struct.pack("<4sHHQQQ", b"CCOB", 3, 1, 32 + len(packed), len(plain), 0)
    assert read(header + packed, "gfx942").image == images["gfx942"]


@pytest.mark.parametrize("device", ["gfx1030", "gfx90a:sramecc+:xnack+"])
def test_code_for_another_device_is_refused_by_name(images, device):
    for image in (bundle(images), images["gfx90a:sramecc+:xnack-"]):
        with pytest.raises(HipError) as caught:
            read(image, device)
        assert caught.value.code == hipError_t.hipErrorNoBinaryForGpu
        assert device in caught.value.message


def test_damaged_images_are_refused(images):
    image = images["gfx942"]
    metadata = image.index(b"amdhsa.kernels")
    for damaged in (
        b"text",
        image[:metadata] + b"\xc1" * 40 + image[metadata + 40 :],
        bundle({"gfx942": image[:1000]}),
        b"__CLANG_OFFLOAD_BUNDLE__" + b"\xff" * 64,
        struct.pack("<4sHHIIQ", b"CCOB", 2, 0, 40, 1, 0) + bytes(16),
    ):
        with pytest.raises(HipError) as caught:
            read(damaged, "gfx942")
        assert caught.value.code == hipError_t.hipErrorInvalidImage
