"""Copies and fills, as dispatches of the device's built-in kernels."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable
from typing import Any

from rocclr_py.backend import Copy, Dim3, Fill, PitchedCopy, PitchedFill
from rocclr_py_cpu import native

#: A program's handle, a grid and arguments.
Blit = tuple[Any, Dim3, bytes]

_ARGUMENTS = struct.Struct("8Q")  # struct blit
_PIECE_BYTES = 2**16
#: From this size on, a copy would push its own source out of the last-level cache.
_STREAMING_BYTES = 2**25
_NO_PITCH = (0, 0)


class BlitKernels:
    """The built-in kernels. An optional one that is missing is skipped (QUEUE-9)."""

    def __init__(self, find: Callable[[str], Any]) -> None:
        def program(symbol: str, name: str) -> native.Program:
            return native.Program(find(symbol), name, _ARGUMENTS.size)

        self._copy = self._large_copy = program("rc_blit_copy", "a copy")
        self._fill = program("rc_blit_fill", "a fill")
        if find("rc_blit_copy_streaming"):
            self._large_copy = program("rc_blit_copy_streaming", "a copy")

    def copy(self, command: Copy) -> Blit:
        program = self._large_copy if command.size >= _STREAMING_BYTES else self._copy
        return _blit(program, command.destination, command.source, (command.size, 1, 1))

    def copy_pitched(self, command: PitchedCopy) -> Blit:
        pitches = (*command.destination_pitch, *command.source_pitch)
        return _blit(self._copy, command.destination, command.source, command.extent, pitches)

    def fill(self, command: Fill) -> Blit:
        extent = (command.count * len(command.pattern), 1, 1)
        return _blit(self._fill, command.destination, _word_of(command.pattern), extent)

    def fill_pitched(self, command: PitchedFill) -> Blit:
        count, rows, slices = command.extent
        extent = (count * len(command.pattern), rows, slices)
        pitches = (*command.pitch, *_NO_PITCH)
        return _blit(self._fill, command.destination, _word_of(command.pattern), extent, pitches)


def _word_of(pattern: bytes) -> int:
    return int.from_bytes(pattern * (8 // len(pattern)), "little")


@functools.cache
def built_in() -> BlitKernels:
    return BlitKernels(native.Library(native.device().path).find)


def _blit(
    program: native.Program,
    destination: int,
    source: int,
    extent: Dim3,
    pitches: tuple[int, ...] = 2 * _NO_PITCH,
) -> Blit:
    width, rows, slices = extent
    arguments = _ARGUMENTS.pack(destination, source, width, _PIECE_BYTES, *pitches)
    return program.handle, (-(-width // _PIECE_BYTES), rows, slices), arguments
