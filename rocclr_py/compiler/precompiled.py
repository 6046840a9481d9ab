"""Precompiled headers, which spare clang the parsing of what many sources begin with."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from rocclr_py.compiler import cache, image, toolchain
from rocclr_py.errors import CompileError, HipError

# The key already covers the headers' text, so their dates, which a reinstall changes, are left out.
_EMIT = ("-Xclang=-emit-pch", "-Xclang=-fno-pch-timestamp", "-fpch-instantiate-templates")
# clang reads on past the last block, and could take the cache's checksum for another one.
_END = bytes(4)
_START = re.compile(r'((?:#define \w+ .*\n)*)#include "(.*)"\n')


def header(flags: Sequence[str], edit: Callable[[bytes], bytes] = bytes) -> Path | None:
    """The cache's file for those of our headers that the flags include; None if there is none.

    Another process may clear the cache before clang opens the file, whose name is then in its log.
    """

    def build() -> bytes:
        with toolchain.build_directory() as folder:
            command = [*toolchain.clang(), *flags, *_EMIT, "-w", "-S", "-emit-llvm", os.devnull]
            result = toolchain.run([*command, "-o", "prelude.pch"], folder)
            if result.returncode:
                raise CompileError(result.stderr)
            return edit((folder / "prelude.pch").read_bytes()) + _END

    host = toolchain.host_fingerprint() if any(f.endswith("=native") for f in flags) else ""
    try:
        return cache.get_file(cache.key(image.release_fingerprint(), host, *flags) + ".pch", build)
    except HipError:
        return None  # The disk is full, or an option is wrong, which the compile will report.


def loading_flags(file: Path) -> list[str]:
    return ["-Xclang=-fno-validate-pch", "-Xclang=-include-pch", f"-Xclang={file}"]


def compile_shared_library(text: str, flags: Sequence[str]) -> bytes:
    """Build generated C, whose first header, with the macros before it, is precompiled."""
    if start := _START.match(text):
        macros = (f"-D{name}={value}" for name, value in re.findall(r" (\w+) (.*)", start[1]))
        machine = [*toolchain.library_flags(), *toolchain.builtin_include_flags()]
        if file := header([*machine, *flags, *macros, f"--include={start[2]}"]):
            try:
                return toolchain.compile_shared_library(text, [*flags, *loading_flags(file)])
            except CompileError as error:
                if file.name not in error.message:
                    raise
    return toolchain.compile_shared_library(text, flags)
