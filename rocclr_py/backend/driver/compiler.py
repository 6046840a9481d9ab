"""Compiles with a vendor's run-time compiler, hiprtc or NVRTC, through the cache."""

from __future__ import annotations

import abc
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import attrs

from rocclr_py.backend.driver.binary import Binary
from rocclr_py.backend.driver.library import Library
from rocclr_py.backend.driver.signatures import combine, from_metadata
from rocclr_py.compiler import cache, frontend, image, toolchain
from rocclr_py.compiler.code_object import LIBRARY_PREFIX, CodeObject, Source, Target
from rocclr_py.compiler.frontend import clang
from rocclr_py.compiler.frontend.sources import INCLUDE_DIRECTORY
from rocclr_py.errors import CompileError, HipError, KernelFault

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
# Sources written for hipcc use parts of the standard library without including them, and sources
# written for hiprtc declare their own fixed-width integers. Either sign earns a second try.
_REMEDIES = {
    "-D__ROCCLR_IMPLICIT_STD": r"""error: .*(['"]std['"]|std::|name followed by "::")""",
    "-D__ROCCLR_NO_STDINT": r"error.*(redefinition|redeclaration).*\n?.*\bu?int(8|16|32|64)_t\b",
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
        return [f"-isystem{INCLUDE_DIRECTORY}", *clang.standard_library_flags()]

    def build(
        self, device: int, sources: Sequence[Source], target: Target, architecture: str
    ) -> CodeObject:
        try:
            described = frontend.describe_sources(sources, target)
        except CompileError as error:
            return self._build_unparsed(device, sources, target, architecture, error)
        code = described
        if described.linked:
            code = self._cached(device, described.sources, target, architecture, described)
        frontend.save_temps(code, sources)
        return code

    def _build_unparsed(
        self,
        device: int,
        sources: Sequence[Source],
        target: Target,
        architecture: str,
        refusal: CompileError,
    ) -> CodeObject:
        """Compile what clang refused. It may be written for this vendor alone."""
        if not sources or isinstance(refusal, frontend.OptionError):
            raise refusal
        sealed = [frontend.seal(source) for source in sources]
        try:
            return self._cached(device, sealed, target, architecture, None)
        except CompileError as error:
            if _places(error.message) <= _places(refusal.message):
                raise refusal from None
            raise CompileError(f"{refusal}\n{self.library.path.name} says:\n{error}") from None

    def _cached(
        self,
        device: int,
        sources: Sequence[Source],
        target: Target,
        architecture: str,
        described: CodeObject | None,
    ) -> CodeObject:
        inputs = json.dumps([attrs.astuple(source, recurse=False) for source in sources])
        key = cache.key(image.release_fingerprint(), self._fingerprint(), architecture, inputs)

        def build() -> bytes:
            several = len(sources) > 1
            results = [self._compile(source, architecture, several) for source in sources]
            objects = [output for output, _, _ in results]
            binary = self.describe(self._link(device, objects) if several else objects[0])
            lowered = {name: symbol for _, names, _ in results for name, symbol in names.items()}
            if described is not None:
                code = combine(described, binary, lowered)
            else:
                log = "".join(log for _, _, log in results)
                code = from_metadata(binary, target)
                code = attrs.evolve(code, sources=tuple(sources), lowered_names=lowered, log=log)
            return image.to_bytes(attrs.evolve(code, digest=int(key[:16], 16)))

        return image.from_bytes(cache.get_bytes(key + ".co", build))

    def _fingerprint(self) -> str:
        status = self.library.path.stat()
        ours = cache.files_fingerprint(Path(__file__).parent, self.include_directory.parent)
        return f"{self.library.path} {status.st_size} {status.st_mtime_ns} {ours}"

    def _link(self, device: int, objects: Sequence[bytes]) -> bytes:
        try:
            return self.link(device, objects)
        except (CompileError, KernelFault):
            raise
        except HipError as error:
            raise CompileError(error.message) from None

    def _compile(
        self, source: Source, architecture: str, relocatable: bool
    ) -> tuple[bytes, dict[str, str], str]:
        """One source's binary, its lowered names, and the compiler's warnings."""
        options = frontend.parse_options(source.options)
        others = [*options.flags, *options.hints]
        unit = Unit(architecture, options.standard, relocatable, options.fast_math, others)
        headers = {name: self.adapt(text) for name, text in source.headers.items()}
        source = attrs.evolve(source, text=self.adapt(source.text), headers=headers)
        with toolchain.build_directory() as folder:
            runtime = f'#include "{self.include_directory}/hip/hip_runtime.h"\n'
            files = frontend.unpack(source, folder, runtime + clang.late_macros(options))
            # Ours come before the user's folders, one of which may hold AMD's own hip/ headers.
            given, *searched = files.include_directories
            flags = [f"-I{path}" for path in (given, self.include_directory, *searched)]
            flags += [*filter(clang.configures_library, options.defines), *self.flags(unit)]
            while True:
                try:
                    return self._run(files.main, source.name_expressions, flags, unit)
                except CompileError as error:
                    untried = [flag for flag in _REMEDIES if flag not in flags]
                    remedies = [f for f in untried if re.search(_REMEDIES[f], error.message)]
                    if not remedies:
                        raise
                    flags += remedies

    def _run(
        self, main: Path, names: Sequence[str], flags: Sequence[str], unit: Unit
    ) -> tuple[bytes, dict[str, str], str]:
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
        text = text.replace(f"{self.include_directory}/", LIBRARY_PREFIX)
        text = re.sub(r"(?m)^In file included from .*rocclr-unit\.hip.*\n", "", text)
        # NVRTC writes a place as file(line), and every other compiler here as file:line.
        return re.sub(r"(?m)^(\S.*?)\((\d+)\): ", r"\1:\2: ", text)


def _places(log: str) -> set[str]:
    """Where a log's first error is, as file:line."""
    return set(re.findall(r"(?m)^(.+?:\d+):(?:\d+:)? [a-z ]*error", log)[:1])
