"""What a vendor's binary says of itself, and the ELF format in which both vendors say it."""

from __future__ import annotations

import ctypes
import os
import struct
from collections.abc import Callable, Iterator, Mapping

import attrs

from rocclr_py.compiler.code_object import Parameter
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

_MAGIC = b"\x7fELF\x02\x01"
_HEADER = struct.Struct("<18xH12xQQI2xHHHHH")
_SECTION = struct.Struct("<II16xQQII16x")
_SYMBOL = struct.Struct("<IBBHQQ")
_SYMBOL_TABLE, _NO_BITS, _DYNAMIC_SYMBOL_TABLE = 2, 8, 11


@attrs.frozen
class NativeKernel:
    """A kernel as its binary describes it. A parameter's kind is ``opaque`` if that is not told."""

    parameters: tuple[Parameter, ...]
    max_threads_per_block: int = 1024
    static_shared_bytes: int = 0
    local_bytes: int = 0
    prints: bool = False
    attributes: str = ""


@attrs.frozen
class Binary:
    """An image that the driver loads, with its kernels and its variables' sizes, by symbol."""

    image: bytes
    kernels: Mapping[str, NativeKernel]
    variables: Mapping[str, int]


@attrs.frozen
class Section:
    name: str
    type: int
    size: int
    link: int
    data: bytes


@attrs.frozen
class Symbol:
    name: str
    type: int
    other: int
    #: None for a symbol that the file does not define.
    section: Section | None
    value: int
    size: int


class Elf:
    """A 64-bit little-endian ELF file."""

    def __init__(self, image: bytes) -> None:
        try:
            self.machine, _, _, self.flags, *_, names_index = _header(image)
            headers = list(_section_headers(lambda at, size: image[at : at + size]))
            contents = [
                b"" if kind == _NO_BITS else _part(image, offset, size)
                for _, kind, offset, size, _, _ in headers
            ]
            self.sections = [
                Section(_string(contents[names_index], name), kind, size, link, data)
                for (name, kind, _, size, link, _), data in zip(headers, contents, strict=True)
            ]
            self.symbols = self._symbols(_DYNAMIC_SYMBOL_TABLE) or self._symbols(_SYMBOL_TABLE)
        except (struct.error, IndexError, ValueError) as error:
            raise _invalid(f"the ELF file is damaged: {error}") from None

    @staticmethod
    def copy_from(address: int) -> bytes:
        """Copy a file whose length only its own tables tell."""

        def read(offset: int, size: int) -> bytes:
            return read_memory(address + offset, size)

        if not has_prefix(address, _MAGIC):
            raise _invalid("the image is not a code object")
        header = _header(read(0, _HEADER.size))
        _, segments_at, sections_at, _, segment_size, segments, section_size, sections, _ = header
        ends = [segments_at + segment_size * segments, sections_at + section_size * sections]
        for _, kind, offset, size, _, _ in _section_headers(read):
            ends.append(offset if kind == _NO_BITS else offset + size)
        return read(0, max(ends))

    def _symbols(self, table_type: int) -> list[Symbol]:
        return [
            Symbol(
                _string(self.sections[table.link].data, name),
                info & 15,
                other,
                self.sections[index] if 0 < index < len(self.sections) else None,
                value,
                size,
            )
            for table in self.sections
            if table.type == table_type
            for name, info, other, index, value, size in _SYMBOL.iter_unpack(table.data)
        ]


def read_memory(address: int, size: int) -> bytes:
    """Copy host memory. A damaged image can name any range, so the kernel does the reading."""
    try:
        with open("/proc/self/mem", "rb", buffering=0) as memory:
            # Trying the last byte first refuses a wild size before that much is allocated.
            os.pread(memory.fileno(), 1, address + max(size, 1) - 1)
            data = os.pread(memory.fileno(), size, address)
    except (OSError, OverflowError, MemoryError):
        data = b""
    if len(data) != size:
        raise _invalid("the image is cut short or damaged")
    return data


def has_prefix(address: int, prefix: bytes) -> bool:
    """Compare byte by byte, since what lies there may be a short string."""
    return all(ctypes.string_at(address + at, 1)[0] == byte for at, byte in enumerate(prefix))


def _header(image: bytes) -> tuple[int, ...]:
    if not image.startswith(_MAGIC):
        raise _invalid("the image is not a 64-bit ELF file")
    return _HEADER.unpack_from(image)


def _section_headers(read: Callable[[int, int], bytes]) -> Iterator[tuple[int, ...]]:
    _, _, start, *_, count, _ = _header(read(0, _HEADER.size))
    table = read(start, count * _SECTION.size)
    return (_SECTION.unpack_from(table, index * _SECTION.size) for index in range(count))


def _part(image: bytes, offset: int, size: int) -> bytes:
    if offset + size > len(image):
        raise ValueError("a section lies past its end")
    return image[offset : offset + size]


def _string(table: bytes, offset: int) -> str:
    return table[offset : table.index(0, offset)].decode()


def _invalid(message: str) -> HipError:
    return HipError(hipError_t.hipErrorInvalidImage, message)
