"""Gathers a source's files into it, and lays them out again for a compiler.

clang says which files it read. It says nothing of a file behind a false ``#if``, which a rebuild
for another target needs, nor of one that it did not find, which may appear later. So a sealed
source also holds each file that a directive names. Those are looked up afresh for every compile,
and find its entry in the cache.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from rocclr_py import spec
from rocclr_py.compiler import header_libraries, toolchain
from rocclr_py.compiler.code_object import Source
from rocclr_py.compiler.frontend import system_headers
from rocclr_py.compiler.frontend.options import Options, parse_options
from rocclr_py.errors import CompileError

#: Of a source and all its headers together.
MAX_SOURCE_BYTES = 64 << 20
INCLUDE_DIRECTORY = Path(__file__).parent.parent / "include"
PACKAGE_FOLDERS = (INCLUDE_DIRECTORY, spec.INCLUDE_DIRECTORY)
#: Where `unpack` puts the files that have absolute names.
DISK_FOLDER = "disk"

_DIRECTIVE = re.compile(r"^[ \t]*(?:/\*.*?\*/[ \t]*)?#(?:.*\\\n)*.*", re.MULTILINE)
_FILE_NAME = re.compile(r'"([^"\n\0]+)"|<([^<>\n\0]+)>')
_HAS_INCLUDE_WRAPPER = re.compile(r"define +(\w*INCLUDE\w*)\((\w+)\) +__has_include\(\2\)")
#: A macro's text counts as the name of a header only if it ends like one.
_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".hip", ".cu")
_MAIN_FILE = "rocclr-main.hip"
#: Folders above the given headers, so that names such as ../common.h have somewhere to go.
_GIVEN = "given/_/_/_/_/_/_/_"


@attrs.frozen
class Unpacked:
    """A source on disk. Its files carry ``#line``, so that messages give the user's names."""

    main: Path
    #: Where its includes are found, in order.
    include_directories: list[Path]
    #: Where each header that has an absolute name was written.
    absolute_headers: dict[str, Path]
    options: Options
    #: For each file, the user's name for it and how many lines were put before its first.
    origins: dict[Path, tuple[str, int]]


def source_from_file(
    path: str | os.PathLike[str],
    options: Sequence[str] = (),
    name_expressions: Sequence[str] = (),
    headers: Mapping[str, str] | None = None,
) -> Source:
    """Read a file, whose ``#include "..."`` will look beside it."""
    name = os.fspath(path)
    directory = os.path.dirname(os.path.abspath(name))
    return Source(
        _read(name), name, tuple(options), tuple(name_expressions), headers or {}, directory
    )


def seal(source: Source, read: Iterable[str] = ()) -> Source:
    """Copy the user's files into a source's ``headers``, and settle its options.

    ``read`` are the paths that clang has reported for it.
    """
    options = parse_options(source.options)
    if source.sealed:
        return attrs.evolve(source, options=options.canonical())
    _check_size(len(source.text) + sum(map(len, source.headers.values())))
    is_hipcc = source.mode == "hipcc"
    system = system_headers.system_folders(source.standard_library) if is_hipcc else []
    # Naming one of the system's folders again does not make its headers the user's.
    options.include_directories = [d for d in options.include_directories if d not in system]
    text = _clean(source.text)
    directory = None if source.directory is None else os.path.abspath(source.directory)
    files = _Files(source.headers, options.include_directories, len(text))
    macros = "".join(f"#define {define}\n" for define in options.defines)
    preamble = macros + _forced_includes(options)
    files.add_named(directory, preamble + text)
    if files.lacks_library and not is_hipcc:
        # hipcc always names these folders, since its host pass needs them too.
        for folder in header_libraries.installed_folders():
            if folder not in options.include_directories:
                options.include_directories.append(folder)
                options.system_directories.add(folder)
        files = _Files(source.headers, options.include_directories, len(text))
        files.add_named(directory, preamble + text)
    ours = tuple(f"{folder}{os.sep}" for folder in (*PACKAGE_FOLDERS, toolchain.wheel_directory()))
    for path in sorted(each for each in read if not each.startswith(ours) and os.path.isabs(each)):
        searched = _within(path, options.include_directories)
        if searched or not _within(path, system):
            files.add_read(directory, path, searched)
    return attrs.evolve(
        source,
        text=text,
        options=options.canonical(),
        name_expressions=tuple(source.name_expressions),
        headers=dict(sorted(files.headers.items())),
        directory=directory,
        sealed=True,
    )


def computes_names(source: Source) -> bool:
    """Whether a sealed source asks after a file whose name only the preprocessor can tell."""
    text = "\n".join((source.text, *source.headers.values(), *source.options))
    # A macro such as THRUST_HAS_INCLUDE only passes its argument on, so its uses count instead.
    wrappers = {name for name, _ in _HAS_INCLUDE_WRAPPER.findall(text)}
    text = _HAS_INCLUDE_WRAPPER.sub("", text)
    macros = {
        macro
        for asker in ("__has_include", *wrappers)
        for macro in re.findall(rf"{asker}(?<!define {asker})\s*\(\s*(\w+)", text)
    }
    endings = "|".join(map(re.escape, _HEADER_ENDINGS))
    return not all(re.search(rf'{macro}[\s=]+["<].*({endings})[">]', text) for macro in macros)


def _within(path: str, folders: Iterable[str]) -> list[str]:
    """The path's name from each of the folders that holds it."""
    starts = (os.path.join(folder, "") for folder in folders)
    return [path.removeprefix(start) for start in starts if path.startswith(start)]


def unpack(source: Source, folder: Path, before: str = "", after: str = "") -> Unpacked:
    """Write a source and its headers under a folder, with text before and after the source."""
    source = seal(source)
    options = parse_options(source.options)

    def place(name: str) -> Path:
        if os.path.isabs(name):
            return folder / DISK_FOLDER / os.path.normpath(name).lstrip("/")
        inside = os.path.normpath(os.path.join(_GIVEN, name))
        if not inside.startswith("given/"):
            raise CompileError(f"the header name {name!r} goes up too many folders")
        return folder / inside

    searched = [place("."), *map(place, options.include_directories)]
    main = place(source.directory or ".") / _MAIN_FILE
    files = {place(name): line_marker(name) + text for name, text in source.headers.items()}
    prelude = line_marker("<options>") + before + _forced_includes(options)
    files[main] = prelude + line_marker(source.name) + source.text + "\n\n" + after
    origins = {place(name): (name, 1) for name in source.headers}
    origins[main] = (source.name, prelude.count("\n") + 1)
    for directory in (*searched, *(path.parent for path in files)):
        directory.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_bytes(text.encode(errors="surrogateescape"))
    absolute = {name: place(name) for name in source.headers if os.path.isabs(name)}
    return Unpacked(main, searched, absolute, options, origins)


def line_marker(name: str, line: int = 1) -> str:
    """The directive that gives the next line its file and number."""
    # Bytes that are not UTF-8 are surrogates here, and are escaped too.
    special = r'[\\"\x00-\x1f\udc80-\udcff]'
    escaped = re.sub(special, lambda match: f"\\{ord(match[0]) & 0xFF:03o}", name)
    return f'#line {line} "{escaped}"\n'


class _Files:
    """Collects the given headers, and files from the disk."""

    def __init__(self, given: Mapping[str, str], directories: Sequence[str], size: int) -> None:
        for name in given:
            if "\0" in name or os.path.basename(os.path.normpath(name)) in ("", ".", ".."):
                raise CompileError(f"{name!r} is not a name for a header")
        self.headers = {os.path.normpath(name): _clean(text) for name, text in given.items()}
        #: Texts whose names are still to be looked up, each with its folder on disk.
        self._pending: list[tuple[str | None, str]] = [(None, t) for t in self.headers.values()]
        self._directories = directories
        self._size = size + sum(map(len, self.headers.values()))
        self._first_names: dict[str, str] = {}
        #: Whether a directive names one of AMD's libraries that none of the folders holds.
        self.lacks_library = False

    def add_named(self, folder: str | None, text: str) -> None:
        """Add the files that a text's directives name, and those that they name in turn."""
        self._pending.append((folder, text))
        while self._pending:
            folder, text = self._pending.pop()
            for directive in dict.fromkeys(_DIRECTIVE.findall(text)):
                for quoted, angled in _FILE_NAME.findall(directive):
                    name = quoted or angled
                    if "include" in directive.lower() or name.endswith(_HEADER_ENDINGS):
                        self._look_up(name, folder if quoted else None)

    def add_read(self, folder: str | None, path: str, names: Iterable[str]) -> None:
        """Add a file that clang read. If no directive names it, add any that could shadow it."""
        if os.path.normpath(path) not in self.headers:
            for name in (path, *names):
                self._look_up(name, folder)
            self.add_named(None, "")

    def _look_up(self, name: str, beside: str | None) -> None:
        if os.path.normpath(name) in self.headers:
            if beside and not os.path.isabs(name) and os.path.isfile(os.path.join(beside, name)):
                # A given header takes the place of a file beside the one that includes it.
                hidden = os.path.normpath(os.path.join(beside, name))
                self.headers.setdefault(hidden, f"#include <{name}>\n")
            return
        folders = [beside] if beside else []
        if os.path.isabs(name):
            folders = ["/"]
        elif header_libraries.names_header(name):
            folders += self._directories
            library = name.partition("/")[0]
            self.lacks_library |= not any(os.path.isdir(f"{each}/{library}") for each in folders)
        elif self._directories and not any(os.path.isfile(f / name) for f in PACKAGE_FOLDERS):
            # Or else the system's C library would be stored too.
            folders += (d for d in self._directories if d != header_libraries.SYSTEM_FOLDER)
        for folder in folders:
            self._add(os.path.join(folder, name))
            self._keep_detour(folder, name)

    def _keep_detour(self, folder: str, name: str) -> None:
        """``sub/../x.h`` opens only where ``sub`` exists, so put a file in it."""
        for detour in re.finditer(r"[^./]/(?=\.\./)", name):
            path = os.path.join(folder, name[: detour.end()])
            if os.path.isdir(path):
                self.headers[os.path.normpath(os.path.join(path, ".folder"))] = ""

    def _add(self, path: str) -> None:
        name = os.path.normpath(path)
        if name in self.headers or not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return
        first = self._first_names.setdefault(os.path.realpath(path), name)
        if first != name:
            # One file under two names must stay one file, or #pragma once would not hold.
            self.headers[name] = f'#include "{os.path.relpath(first, os.path.dirname(name))}"\n'
            return
        self.headers[name] = text = _clean(_read(path))
        self._size += len(text)
        _check_size(self._size)
        self._pending.append((os.path.dirname(path), text))


def _forced_includes(options: Options) -> str:
    return "".join(f'#include "{name}"\n' for name in options.includes)


def _read(path: str) -> str:
    with open(path, "rb") as file:
        _check_size(os.fstat(file.fileno()).st_size)
        data = file.read(MAX_SOURCE_BYTES + 1)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    # Bytes that are not UTF-8, as in a comment saved in Latin-1, reach clang as they were.
    return data.decode(errors="surrogateescape")


def _clean(text: str) -> str:
    if not text.isascii():
        # No file can hold these. The surrogates that are left stand for bytes.
        text = re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _check_size(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise CompileError(
            f"the source and its headers are larger than the limit of {MAX_SOURCE_BYTES >> 20} MiB"
        )
