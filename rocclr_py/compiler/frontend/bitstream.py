"""Edits a precompiled header, which is a file in LLVM's bitstream format, to make it load faster.

A header for HIP lists every function that may run on the device. At the end of each compile clang
loads them all, to look for errors that it had put off. A precompiled header keeps no such errors,
so the search finds nothing, and it takes two thirds of the time of a small compile.
"""

from __future__ import annotations

# From clang's ASTBitCodes.h. Its reader passes over a record whose code it does not know.
_AST_BLOCK = 8
_DECLS_TO_CHECK_FOR_DEFERRED_DIAGS = 64
_UNKNOWN_RECORD = 95

_END_BLOCK, _ENTER_BLOCK, _DEFINE_ABBREVIATION, _PLAIN_RECORD = range(4)
_LITERAL, _FIXED, _VARIABLE, _ARRAY, _CHARACTER, _BLOB = range(6)
_MAGIC_BITS = 32

#: An encoding, with its width or its literal value.
_Operand = tuple[int, int]


def without_deferred_checks(header: bytes) -> bytes:
    """The same header, in which clang no longer sees that list."""
    reader = _Reader(header)
    width = reader.enter(_AST_BLOCK)
    abbreviations: list[list[_Operand]] = []
    while (entry := reader.fixed(width)) != _END_BLOCK:
        if entry == _ENTER_BLOCK:
            reader.skip(reader.block()[2])
        elif entry == _DEFINE_ABBREVIATION:
            abbreviations.append([reader.operand() for _ in range(reader.variable(5))])
        elif entry == _PLAIN_RECORD:
            byte, bit = divmod(reader.position, 8)
            if reader.variable(6) == _DECLS_TO_CHECK_FOR_DEFERRED_DIAGS:
                # The two codes differ only in the five bits that come first.
                word = int.from_bytes(header[byte : byte + 2], "little")
                word ^= (_DECLS_TO_CHECK_FOR_DEFERRED_DIAGS ^ _UNKNOWN_RECORD) << bit
                return header[:byte] + word.to_bytes(2, "little") + header[byte + 2 :]
            for _ in range(reader.variable(6)):
                reader.variable(6)
        else:
            reader.skip_record(abbreviations[entry - _PLAIN_RECORD - 1])
    return header


class _Reader:
    """A position in a bitstream, counted in bits."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.position = _MAGIC_BITS

    def fixed(self, width: int) -> int:
        byte, bit = divmod(self.position, 8)
        self.position += width
        return int.from_bytes(self._data[byte : byte + 5], "little") >> bit & (1 << width) - 1

    def variable(self, width: int) -> int:
        """A number in chunks, each of whose top bit says that another follows."""
        more, low = divmod(self.fixed(width), 1 << width - 1)
        return low | self.variable(width) << width - 1 if more else low

    def skip(self, size: int) -> None:
        """Pass over bytes that start and end at whole words."""
        self.position += -self.position % 32 + 8 * (size + -size % 4)

    def block(self) -> tuple[int, int, int]:
        """Read a block's header: its id, the width of its entries' codes, and its size."""
        block, width = self.variable(8), self.variable(4)
        self.skip(0)
        return block, width, 4 * self.fixed(32)

    def enter(self, wanted: int) -> int:
        """Go into an outermost block, and return the width of its entries' codes."""
        while self.fixed(2) == _ENTER_BLOCK:
            block, width, size = self.block()
            if block == wanted:
                return width
            self.skip(size)
        return 0

    def operand(self) -> _Operand:
        if self.fixed(1):
            return _LITERAL, self.variable(8)
        encoding = self.fixed(3)
        return encoding, self.variable(5) if encoding in (_FIXED, _VARIABLE) else 6

    def skip_record(self, operands: list[_Operand]) -> None:
        for index, (encoding, width) in enumerate(operands):
            if encoding == _ARRAY:
                self.skip_record([operands[index + 1]] * self.variable(6))
                return
            if encoding == _BLOB:
                self.skip(self.variable(6))
            elif encoding == _VARIABLE:
                self.variable(width)
            elif encoding in (_FIXED, _CHARACTER):
                self.position += width
