"""The record that ties a unit of a built program to its code object.

The pointer in clang's fat binary wrapper leads to it. It is `_HEADER`, and then the architectures'
names, separated by commas and ended by a zero. Built programs hold these bytes, so every release
reads version 1, and serves version 1 of the library.
"""

from __future__ import annotations

import ctypes
import os
import struct
from pathlib import Path
from typing import NamedTuple

from rocclr_py.compiler import image
from rocclr_py.compiler.code_object import CodeObject
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

_MAGIC = b"ROCCLRFB"
_VERSION = 1
#: Magic, version, the unit's index, and the code object's distance from the record and its size.
_HEADER = struct.Struct("<8sIIqQ")


class Record(NamedTuple):
    #: Among the code object's sources.
    unit: int
    image: int
    image_size: int
    #: The architectures that its device should have one of.
    archs: list[str]


def assembly(labels: list[str], code: CodeObject, file: Path) -> str:
    """Assembly for a code object, which it reads from ``file``, and a record for each unit."""
    size = file.write_bytes(image.to_bytes(code))
    # No device of a 32-lane architecture has 64 lanes, so such a program is left the default one.
    archs = () if "-mwavefrontsize64" in code.sources[0].options else code.offload_archs
    lines = ['.pushsection .hip_fatbin, "a", %progbits']
    for unit, label in enumerate(labels):
        lines += [".balign 8", f"{label}:", f".ascii {quoted(_MAGIC)}", f".long {_VERSION}, {unit}"]
        lines.append(f".quad .Lrocclr_image - {label}, {size}")
        lines.append(f".asciz {quoted(','.join(archs))}")
    lines += [".Lrocclr_image:", f".incbin {quoted(os.fspath(file))}", ".popsection"]
    return "".join(f"{line}\n" for line in lines)


def quoted(text: str | bytes) -> str:
    """A string literal for C or assembly, whatever the text holds."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def read(address: int) -> Record:
    magic, version, unit, distance, size = _HEADER.unpack(ctypes.string_at(address, _HEADER.size))
    if magic != _MAGIC:
        problem = "were compiled by another hipcc; build it with `rocclr hipcc`"
    elif version > _VERSION:
        problem = f"have format version {version}, and this release reads {_VERSION}; upgrade it"
    else:
        archs = ctypes.string_at(address + _HEADER.size).decode()
        return Record(unit, address + distance, size, archs.split(",") if archs else [])
    raise HipError(hipError_t.hipErrorInvalidImage, f"the program's kernels {problem}")
