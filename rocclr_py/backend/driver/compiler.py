"""A vendor's run-time compiler: hiprtc or NVRTC."""

from __future__ import annotations

import abc
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import attrs

from rocclr_py.backend.driver.binary import Binary
from rocclr_py.backend.driver.library import Library
from rocclr_py.compiler.code_object import LIBRARY_PREFIX, CodeObject, Source, Target
from rocclr_py.errors import CompileError

#: Headers that serve every vendor.
COMMON_INCLUDE_DIRECTORY = Path(__file__).parent / "include"
PROTOTYPES = {
    "version": "int *, int *",
    "create": "handle *, const char *, const char *, int, const char **, const char **",
    "destroy": "handle *",
    "add_name": "handle, const char *",
    "compile": "handle, int, const char **",
    "lowered_name": "handle, const char *, const char **",
    "log_size": "handle, size_t *",
    "log": "handle, char *",
    "code_size": "handle, size_t *",
    "code": "handle, char *",
}


@attrs.frozen
class Unit:
    """How one source is to be compiled, apart from its macros and include folders."""

    architecture: str
    standard: str
    #: Whether it will be linked with others.
    relocatable: bool
    fast_math: bool
    #: The user's other options, as clang spells them.
    flags: Sequence[str]


class RuntimeCompiler(abc.ABC):
    """A vendor's compiler. Our clang reads the same sources, for their signatures."""

    #: As in `Driver`.
    symbols: ClassVar[Mapping[str, str]]
    own_prototypes: ClassVar[Mapping[str, str]] = {}
    #: Headers that fill in what the compiler lacks. ``hip/hip_runtime.h`` precedes every source.
    include_directory: ClassVar[Path]

    def __init__(self, library: Library) -> None:
        self.library = library
        self.prototypes = {**PROTOTYPES, **self.own_prototypes}
        self.ffi, self.api = library.bind(self.prototypes, self.symbols)
        major, minor = self.ffi.new("int *"), self.ffi.new("int *")
        self.call("version", major, minor)
        self.version: tuple[int, int] = (major[0], minor[0])

    @abc.abstractmethod
    def flags(self, unit: Unit) -> list[str]:
        """The compiler's options. Include folders among them are searched after the user's."""

    @abc.abstractmethod
    def link(self, device: int, objects: Sequence[bytes]) -> bytes: ...

    @abc.abstractmethod
    def describe(self, binary: bytes) -> Binary: ...

    def adapt(self, text: str) -> str:
        """A source or header as the compiler is to see it, with every line in its place."""
        return text

    def output(self, program: int, unit: Unit) -> bytes:
        """What a program has compiled to."""
        return self.fetch(program, "code")

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.api, function)(*arguments):
            raise CompileError(f"{self.symbols[function]} failed with status {status}")

    def fetch(self, program: int, function: str) -> bytes:
        """Read one of a program's results, whose size the function of that name and _size gives."""
        size = self.ffi.new("size_t *")
        self.call(f"{function}_size", program, size)
        data = self.ffi.new("char[]", size[0] + 1)
        self.call(function, program, data)
        return bytes(self.ffi.buffer(data, size[0]))

    @staticmethod
    def standard_library_flags() -> list[str]:
        """For a compiler that is a clang: the C++ library that kernels have on the CPU."""
        from rocclr_py.compiler.frontend import clang, sources

        return [f"-isystem{sources.INCLUDE_DIRECTORY}", *clang.standard_library_flags()]

    def build(
        self, device: int, sources: Sequence[Source], target: Target, architecture: str
    ) -> CodeObject:
        """Compile and link, through the cache."""
        # `auto` imports this module on machines that have no GPU, and must not pay for that one.
        from rocclr_py.backend.driver.build import Builder

        return Builder(self, device, target, architecture).build(sources)

    def run(
        self, main: Path, names: Sequence[str], flags: Sequence[str], unit: Unit
    ) -> tuple[bytes, dict[str, str], str]:
        """Compile a file. Return its binary, its lowered names, and the compiler's warnings."""
        ffi = self.ffi
        program = ffi.new("handle *")
        text = b'#include "%s"\n' % os.fsencode(main)
        self.call("create", program, text, b"rocclr-unit.hip", 0, ffi.NULL, ffi.NULL)
        try:
            for name in names:
                self.call("add_name", program[0], name.encode())
            options = [ffi.new("char[]", os.fsencode(flag)) for flag in flags]
            status = self.api.compile(program[0], len(options), options)
            log = self._tidy(self.fetch(program[0], "log"))
            if status:
                raise CompileError(log.rstrip() or f"the compiler failed with status {status}")
            lowered = {name: self._lowered(program[0], name) for name in names}
            return self.output(program[0], unit), lowered, log
        finally:
            self.api.destroy(program)

    def _lowered(self, program: int, name: str) -> str:
        symbol: Any = self.ffi.new("char **")
        if self.api.lowered_name(program, name.encode(), symbol):
            return ""
        return str(self.ffi.string(symbol[0]), "utf-8")

    def _tidy(self, log: bytes) -> str:
        text = log.rstrip(b"\0").decode(errors="replace")
        for folder in (self.include_directory, COMMON_INCLUDE_DIRECTORY):
            text = text.replace(f"{folder}/", LIBRARY_PREFIX)
        text = re.sub(r"(?m)^In file included from .*rocclr-unit\.hip.*\n", "", text)
        # NVRTC writes a place as file(line), and every other compiler here as file:line.
        return re.sub(r"(?m)^(\S.*?)\((\d+)\): ", r"\1:\2: ", text)
