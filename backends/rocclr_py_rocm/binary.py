"""Reads AMD code objects, alone or in clang's offload bundles."""

from __future__ import annotations

import ctypes
import re
import struct
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rocclr_py.backend import HipError, Parameter, ValueType, hipError_t
from rocclr_py.backend.driver import Binary, Elf, Library, NativeKernel, has_prefix, read_memory

_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
_COMPRESSED_BUNDLE = b"CCOB"
# By format version: the header up to the payload, with the whole size and the unpacked size.
_COMPRESSED_HEADERS = {2: struct.Struct("<8xII8x"), 3: struct.Struct("<8xQQ8x")}
_TRIPLE = "amdgcn-amd-amdhsa--"
_EM_AMDGPU, _SHT_NOTE, _NT_AMDGPU_METADATA, _STT_OBJECT = 224, 7, 32, 1
# Kernel descriptors, and the compiler's own marks.
_NOT_THE_USERS = re.compile(r"\.kd$|^__hip_cuid_|__amdgcn_name_expr_")
# Metadata keys, in the order and spelling of the attributes that they come from.
_ATTRIBUTES = {
    ".reqd_workgroup_size": "reqd_work_group_size",
    ".workgroup_size_hint": "work_group_size_hint",
    ".vec_type_hint": "vec_type_hint",
}

Reader = Callable[[int, int], bytes]


def read(address: int, architecture: str) -> Binary:
    """Read the code for a target, such as ``gfx90a:xnack-``, from an image in host memory."""
    try:
        if has_prefix(address, _COMPRESSED_BUNDLE):
            bundle = _decompress(address)
            image = _unbundle(lambda at, size: bundle[at : at + size], architecture)
        elif has_prefix(address, _BUNDLE):
            image = _unbundle(lambda at, size: read_memory(address + at, size), architecture)
        else:
            image = Elf.copy_from(address)
        target = _metadata(Elf(image)).get("amdhsa.target")
        if target is not None:
            _choose([target], architecture)
        return describe(image)
    except (struct.error, zlib.error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise _invalid(f"the code object is damaged: {error!r}") from None


def describe(image: bytes) -> Binary:
    elf = Elf(image)
    kernels = {kernel[".name"]: _kernel(kernel) for kernel in _metadata(elf)["amdhsa.kernels"]}
    variables = {
        symbol.name: symbol.size
        for symbol in elf.symbols
        if symbol.type == _STT_OBJECT
        and symbol.section is not None
        and not _NOT_THE_USERS.search(symbol.name)
    }
    return Binary(image, kernels, variables)


def _kernel(kernel: Mapping[str, Any]) -> NativeKernel:
    arguments = kernel.get(".args", [])
    kinds = {argument[".value_kind"] for argument in arguments}
    explicit = [entry for entry in arguments if not entry[".value_kind"].startswith("hidden_")]
    attributes = []
    for key, name in _ATTRIBUTES.items():
        if value := kernel.get(key):
            attributes.append(
                f"{name}({value if isinstance(value, str) else ','.join(map(str, value))})"
            )
    return NativeKernel(
        tuple(map(_parameter, explicit)),
        kernel[".max_flat_workgroup_size"],
        kernel[".group_segment_fixed_size"],
        kernel[".private_segment_fixed_size"],
        prints=not kinds.isdisjoint({"hidden_hostcall_buffer", "hidden_printf_buffer"}),
        attributes=" ".join(attributes),
    )


def _parameter(argument: Mapping[str, Any]) -> Parameter:
    kind: Any = "pointer" if argument[".value_kind"] == "global_buffer" else "opaque"
    value_type = ValueType(argument.get(".type_name", ""), kind, argument[".size"])
    return Parameter(
        argument.get(".name", "").removesuffix(".coerce"), argument[".offset"], value_type
    )


def _metadata(elf: Elf) -> Mapping[str, Any]:
    import msgpack

    if elf.machine != _EM_AMDGPU:
        raise _invalid("the ELF file is not for an AMD GPU")
    # Linking separately built objects leaves one note for each.
    merged: dict[str, Any] = {"amdhsa.kernels": []}
    notes = [note for s in elf.sections if s.type == _SHT_NOTE for note in _notes(s.data)]
    if not notes:
        raise _invalid("the code object has no metadata; version 3 or later is needed")
    for note in map(msgpack.unpackb, notes):
        merged |= {**note, "amdhsa.kernels": merged["amdhsa.kernels"] + note["amdhsa.kernels"]}
    return merged


def _notes(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        name_size, size, kind = struct.unpack_from("<III", data, at)
        start = at + 12 + (name_size + 3 & ~3)
        if kind == _NT_AMDGPU_METADATA:
            yield data[start : start + size]
        at = start + (size + 3 & ~3)


def _unbundle(read_at: Reader, architecture: str) -> bytes:
    (count,) = struct.unpack("<Q", read_at(len(_BUNDLE), 8))
    at = len(_BUNDLE) + 8
    entries = {}
    for _ in range(count):
        offset, size, name_size = struct.unpack("<QQQ", read_at(at, 24))
        if not name_size:
            raise ValueError("an entry of the bundle has no name")
        entries[read_at(at + 24, name_size).decode()] = (offset, size)
        at += 24 + name_size
    return read_at(*entries[_choose([name for name in entries if _TRIPLE in name], architecture)])


def _choose(targets: list[str], architecture: str) -> str:
    """The target that suits the device, preferring its own processor to its family's."""
    processor, *features = architecture.split(":")
    # A name is gfx, the major version, and one digit each for the minor version and the stepping.
    major, minor = processor[:-2], processor[-2]
    families = [f"{major}-{minor}-generic", f"{major}-generic"]
    for wanted in (processor, *families):
        for target in targets:
            name, *needs = target.rpartition(_TRIPLE)[2].split(":")
            if name == wanted and set(needs) <= set(features):
                return target
    held = ", ".join(target.rpartition(_TRIPLE)[2] for target in targets) or "no AMD GPU"
    raise HipError(
        hipError_t.hipErrorNoBinaryForGpu,
        f"the image holds code for {held}, and none for {architecture}",
    )


def _decompress(address: int) -> bytes:
    version, method = struct.unpack("<4xHH", read_memory(address, 8))
    header = _COMPRESSED_HEADERS.get(version)
    if header is None:
        raise _invalid(f"a compressed bundle of version {version} cannot be read")
    total, unpacked = header.unpack(read_memory(address, header.size))
    payload = read_memory(address + header.size, total - header.size)
    if method == 0:
        return zlib.decompress(payload)
    zstd = ctypes.CDLL(str(Library(["libzstd.so.1"], [], "a compressed bundle needs it").path))
    zstd.ZSTD_getFrameContentSize.restype = zstd.ZSTD_decompress.restype = ctypes.c_size_t
    source = (payload, ctypes.c_size_t(len(payload)))
    if zstd.ZSTD_getFrameContentSize(*source) == unpacked:
        result = ctypes.create_string_buffer(unpacked)
        if zstd.ZSTD_decompress(result, ctypes.c_size_t(unpacked), *source) == unpacked:
            return result.raw
    raise _invalid("the compressed bundle is damaged")


def _invalid(message: str) -> HipError:
    return HipError(hipError_t.hipErrorInvalidImage, message)
