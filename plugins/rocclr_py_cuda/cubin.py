"""Reads NVIDIA's binaries: cubins, and PTX that the driver assembles into one."""

from __future__ import annotations

import ctypes
import math
import re
import struct
from collections.abc import Callable, Iterator

from rocclr_py.backend import HipError, Parameter, ValueType, hipError_t, unsupported
from rocclr_py.backend.driver import Binary, Elf, NativeKernel, has_prefix

_FATBIN = b"\x50\xed\x55\xba"
_PTX_START = re.compile(rb"(?:\s|//[^\n]*\n|/\*.*?\*/)*+\.version\s", re.DOTALL)
_EM_CUDA = 190
_IS_KERNEL = 0x10
_VARIABLE_SECTIONS = (".nv.global", ".nv.global.init", ".nv.constant3")
_LIBRARY_CONSTANT = re.compile(r"__rocclr|__hip_|4cuda3(std|ptx)|^__unnamed_|^__nv_(?!static)")
# Records of a kernel's .nv.info section. The second kind of parameter is for lists past 4 KiB.
_SIZED_RECORD = 4
_MAX_THREADS, _PARAMETER, _WIDE_PARAMETER = 0x05, 0x17, 0x45


def read(address: int, assemble: Callable[[bytes], bytes]) -> Binary:
    """Read an image in host memory. ``assemble`` makes the device's cubin out of PTX."""
    if has_prefix(address, b"\x7fELF"):
        return describe(Elf.copy_from(address))
    if has_prefix(address, _FATBIN):
        raise unsupported("fat binaries; build a cubin or PTX")
    text = ctypes.string_at(address)
    if _PTX_START.match(text):
        return describe(assemble(text + b"\0"))
    raise HipError(hipError_t.hipErrorInvalidImage, "the image is not a code object")


def describe(image: bytes) -> Binary:
    elf = Elf(image)
    if elf.machine != _EM_CUDA:
        raise HipError(hipError_t.hipErrorNoBinaryForGpu, "the ELF file is not for an NVIDIA GPU")
    sections = {section.name: section.data for section in elf.sections}
    prints = any(symbol.name in ("vprintf", "__assertfail") for symbol in elf.symbols)
    try:
        kernels = {
            symbol.name: _kernel(sections[f".nv.info.{symbol.name}"], prints)
            for symbol in elf.symbols
            if symbol.other & _IS_KERNEL and symbol.section is not None
        }
    except (KeyError, struct.error) as error:
        raise HipError(hipError_t.hipErrorInvalidImage, f"the cubin is damaged: {error}") from None
    variables = {
        symbol.name: symbol.size
        for symbol in elf.symbols
        if symbol.section is not None
        and symbol.section.name in _VARIABLE_SECTIONS
        and symbol.size
        and symbol.name.isidentifier()
        and not _LIBRARY_CONSTANT.search(symbol.name)
    }
    return Binary(image, kernels, variables)


def _kernel(info: bytes, prints: bool) -> NativeKernel:
    parameters = {}
    max_threads = 1024
    for kind, record in _records(info):
        if kind == _MAX_THREADS:
            max_threads = math.prod(struct.unpack("<III", record))
        elif kind in (_PARAMETER, _WIDE_PARAMETER):
            position, offset, word = struct.unpack("<4xHHI", record)
            size = word >> 18 if kind == _PARAMETER else word & 0xFFFF
            parameters[position] = Parameter("", offset, ValueType("", "opaque", size))
    in_order = tuple(parameters[position] for position in range(len(parameters)))
    return NativeKernel(in_order, max_threads, prints=prints)


def _records(info: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(info):
        form, kind, size = struct.unpack_from("<BBH", info, at)
        at += 4
        if form == _SIZED_RECORD:
            yield kind, info[at : at + size]
            at += size
