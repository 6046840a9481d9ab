"""Finds the text that declares a name, in the headers of the description."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

#: Compilers need this folder on their include path.
INCLUDE_DIRECTORY = Path(__file__).parent / "include"


class Declaration(NamedTuple):
    kind: Literal["constant", "function", "type"]
    text: str
    #: The file, below ``hip_spec``, and the subject that its first line names.
    header: str
    subject: str

    @property
    def library(self) -> str:
        if self.header in _added:
            return self.header
        return "hiprtc" if self.header == "hiprtc.h" else "hip"

    @property
    def is_of_supported_subject(self) -> bool:
        return not self.header.startswith("unsupported/")


#: The headers that have been parsed whole.
_parsed: dict[str, dict[str, Declaration]] = {}
#: The text that describes each plugin's library. The library's name serves as its header's.
_added: dict[str, str] = {}


def add_library(name: str, description: str) -> None:
    """Let `find` see another library's names, after HIP's own."""
    _added[name] = description
    find.cache_clear()


@functools.lru_cache(4096)
def find(name: str) -> Declaration | None:
    found = (_read(header, name.removesuffix("_spt")) for header in [*_headers(), *_added])
    return next((names[name] for names in found if name in names), None)


def declarations(near: str = "", library: str = "hip") -> dict[str, Declaration]:
    """Return what HIP or an added library declares, by name; or at least what mentions ``near``."""
    headers = [library] if library in _added else _headers()
    return {name: each for header in headers for name, each in _read(header, near).items()}


def _read(header: str, word: str) -> dict[str, Declaration]:
    """Parse the statements that mention a word. Every import of the core would pay for the rest."""
    if header in _parsed or word not in _text(header):
        return _parsed.get(header, {})
    subject = _text(header).partition("\n")[0].strip("/. ")
    names = {
        name: Declaration(kind, text, header, subject)
        for statement in _statements(header)
        if word in statement
        for name, kind, text in _declared_by(" ".join(statement.split()))
    }
    return names if word else _parsed.setdefault(header, names)


def symbol(name: str, header: str) -> str:
    """Return the name under which a library exports a function."""
    return _renamed(header).get(name, name)


@functools.cache
def _renamed(header: str) -> dict[str, str]:
    return dict(re.findall(r"#define (\w+) (\w+)", _text(header)))


@functools.cache
def _text(header: str) -> str:
    return _added.get(header) or (INCLUDE_DIRECTORY / "hip_spec" / header).read_text("utf-8")


@functools.cache
def _headers() -> list[str]:
    _annotations, *parts = re.findall(r"<hip_spec/(.*)>", _text("runtime.h"))
    return [*parts, "hiprtc.h"]


@functools.cache
def _statements(header: str) -> list[str]:
    body = re.sub(r"//.*|#ifdef __cplusplus(?s:.*)#endif", "", _text(header))
    return re.split(r"\n(?=[^\s}])", body)


def _declared_by(text: str) -> Iterator[tuple[str, Literal["constant", "function", "type"], str]]:
    """Yield each name that a statement declares, with its kind and its text."""
    if text.startswith("#define"):
        _, name, value = text.split(" ", 2)
        if not value.startswith(name):  # Otherwise it gives a symbol's version.
            yield name, "constant", value
    elif text.startswith("enum {"):
        for index, name in enumerate(re.findall(r"\w+", text)[1:]):
            yield name, "constant", str(index)
    elif text.startswith("_Per_thread_"):
        for name in re.findall(r"\((\w+)\)", text):
            yield f"{name}_spt", "function", name
    elif text.startswith("typedef"):
        tag = re.findall(r"^typedef (?:enum|struct|union) (\w+)", text)
        callback = re.findall(r"\(\*(\w+)\)", text)
        for name in tag + (callback or re.findall(r"(\w+)[,;]", text.rpartition("}")[2])):
            yield name, "type", text
    elif text.endswith(");"):
        yield re.findall(r"(\w+)\(", text)[0], "function", text
