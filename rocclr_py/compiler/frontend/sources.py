"""Gathers a source's files into it, and lays them out again for a compiler.

A compiler only ever sees a sealed source. So the cache key, the code object and what was compiled
cannot disagree, even while files are being edited, and a new file that shadows an include is seen
because the search is made afresh each time.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from rocclr_py.compiler.code_object import Source
from rocclr_py.compiler.frontend.options import Options, parse_options
from rocclr_py.errors import CompileError

#: Of a source and all its headers together.
MAX_SOURCE_BYTES = 16 << 20
INCLUDE_DIRECTORY = Path(__file__).parent.parent / "include"

# This finds more than the preprocessor would, on purpose: a file behind an #if that is false today
# may be needed when the code object is rebuilt for another warp size.
_INCLUDE = re.compile(
    r"""(?:\#[ \t]*(?:include_next|include|import) | __has_include(?:_next)?[ \t]*\()
    (?:[ \t]|\\\n|/\*[^*\n]*\*/)* (?: "([^"\n\0]+)" | <([^>\n\0]+)> )""",
    re.VERBOSE,
)
_COMPUTED_INCLUDE = re.compile(r"^[ \t]*#[ \t]*include[ \t]+[A-Za-z_]", re.MULTILINE)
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

    @property
    def flags(self) -> list[str]:
        """The standard, macros and include folders, as every HIP and CUDA compiler takes them."""
        folders = [f"-I{folder}" for folder in self.include_directories]
        return [f"-std={self.options.standard}", *self.options.defines, *folders]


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


def seal(source: Source, computed_names: Sequence[str] = ()) -> Source:
    """Copy every file that a source may include into its ``headers``, and settle its options.

    ``computed_names`` are what its includes by macro may stand for.
    """
    options = parse_options(source.options)
    if source.sealed:
        return attrs.evolve(source, options=options.canonical())
    _check_size(len(source.text) + sum(map(len, source.headers.values())))
    text = _clean(source.text)
    directory = None if source.directory is None else os.path.abspath(source.directory)
    search = _Search(source.headers, options.include_directories, len(text))
    search.pending.append((directory, _forced_includes(options) + text))
    search.finish(computed_names)
    return attrs.evolve(
        source,
        text=text,
        options=options.canonical(),
        name_expressions=tuple(source.name_expressions),
        headers=dict(sorted(search.headers.items())),
        directory=directory,
        sealed=True,
    )


def has_computed_includes(source: Source) -> bool:
    """Whether a file is named by a macro, so that only the preprocessor can find it."""
    return any(_COMPUTED_INCLUDE.search(text) for text in (source.text, *source.headers.values()))


def unpack(source: Source, folder: Path, before: str = "", after: str = "") -> Unpacked:
    """Write a source and its headers under a folder, with text before and after the source."""
    source = seal(source)
    options = parse_options(source.options)

    def place(name: str) -> Path:
        if os.path.isabs(name):
            return folder / "disk" / os.path.normpath(name).lstrip("/")
        inside = os.path.normpath(os.path.join(_GIVEN, name))
        if not inside.startswith("given/"):
            raise CompileError(f"the header name {name!r} goes up too many folders")
        return folder / inside

    searched = [place("."), *map(place, options.include_directories)]
    main = place(source.directory or ".") / _MAIN_FILE
    files = {place(name): line_marker(name) + text for name, text in source.headers.items()}
    prelude = line_marker("<options>") + before + _forced_includes(options)
    files[main] = prelude + line_marker(source.name) + source.text + "\n\n" + after
    for directory in (*searched, *(path.parent for path in files)):
        directory.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_bytes(text.encode(errors="surrogateescape"))
    absolute = {name: place(name) for name in source.headers if os.path.isabs(name)}
    return Unpacked(main, searched, absolute, options)


def line_marker(name: str) -> str:
    """The directive that makes the next line the first of a file."""
    escaped = re.sub(r'[\\"\x00-\x1f]', lambda match: f"\\{ord(match[0]):03o}", name)
    return f'#line 1 "{escaped}"\n'


class _Search:
    """Follows includes through the given headers and the disk."""

    def __init__(self, given: Mapping[str, str], directories: Sequence[str], size: int) -> None:
        for name in given:
            if "\0" in name or os.path.basename(os.path.normpath(name)) in ("", ".", ".."):
                raise CompileError(f"{name!r} is not a name for a header")
        self.headers = {os.path.normpath(name): _clean(text) for name, text in given.items()}
        #: Texts still to be searched, each with the folder on disk that it came from.
        self.pending: list[tuple[str | None, str]] = [(None, t) for t in self.headers.values()]
        self._directories = directories
        self._size = size + sum(map(len, self.headers.values()))
        self._first_names: dict[str, str] = {}

    def finish(self, computed_names: Sequence[str]) -> None:
        while self.pending:
            beside, text = self.pending.pop()
            includes = _INCLUDE.findall(text)
            if computed_names and _COMPUTED_INCLUDE.search(text):
                includes += [(name, "") for name in computed_names]
            for quoted, angled in dict.fromkeys(includes):
                name = quoted or angled
                if os.path.normpath(name) in self.headers:
                    continue
                folders = [beside] if quoted and beside else []
                if os.path.isabs(name):
                    folders = ["/"]
                elif self._directories and not os.path.isfile(INCLUDE_DIRECTORY / name):
                    folders += self._directories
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
        self.pending.append((os.path.dirname(path), text))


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
