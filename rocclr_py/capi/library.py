"""Builds the C library: the files beside this one, and an export for each function of the spec."""

from __future__ import annotations

import os
import re
import site
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from rocclr_py import spec
from rocclr_py.calls.libraries import SONAME as SONAME
from rocclr_py.calls.libraries import Library
from rocclr_py.capi.embedded import quoted
from rocclr_py.compiler import toolchain
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

_HERE = Path(__file__).parent
#: By the spec's code for a number: its C type, and its code for Py_BuildValue.
_NUMBERS = {
    "b": ("signed char", "i"),
    "B": ("unsigned char", "i"),
    "H": ("unsigned short", "i"),
    "i": ("int", "i"),
    "I": ("unsigned", "I"),
    "q": ("long long", "L"),
    "Q": ("unsigned long long", "K"),
    "f": ("float", "d"),
    "d": ("double", "d"),
}


def build(soname: str, python_path: Sequence[str]) -> bytes:
    """The library for this Python environment, which also imports from ``python_path``."""
    # An isolated Python leaves out the user's own packages, where rocclr_py may be.
    folders = [*python_path, *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    script = (_HERE / "find_libpython.py").read_text("utf-8")
    found = subprocess.run([sys.executable, "-I", "-S", "-c", script], capture_output=True).stdout
    python = os.stat(sys.executable)
    texts = {
        "built_with_python": sys.executable,
        "find_libpython_script": script,
        "built_with_libpython": os.fsdecode(found),
        "start_script": (
            # Starting makes little garbage, but enough objects for many collections.
            "import gc; gc.set_threshold(50_000)\n"
            f"import site, sys; sys.path[:0] = folders = {folders!a}\n"
            "for folder in folders: site.addsitedir(folder)\n"
            "import rocclr_py.capi.entries; rocclr_py.capi.entries.find(1, 'start')()"
        ),
    }
    lines = [f"const char {name}[] = {quoted(text)};" for name, text in texts.items()]
    lines += [
        f"const long built_with_stamp[] = {{{python.st_size}, {python.st_mtime_ns // 10**9}}};"
    ]
    lines += [_export(function) for function in spec.functions().values()]
    return _link(soname, lines, sorted(_HERE.glob("*.c")), [])


def soname_of(library: str) -> str:
    """The name of a plugin's library. It is not AMD's, so both can be in one process."""
    return SONAME.replace("hip", library)


def build_added(library: Library, soname: str, runtime: Path) -> bytes:
    """A plugin's library, which reaches Python through ``runtime``."""
    failure = library.status(HipError(hipError_t.hipErrorUnknown, "Python could not be called"))
    functions = spec.functions(library.name).values()
    exports = [_export(function, f"{library.name}.", int(failure)) for function in functions]
    return _link(soname, ["#define call rocclr_call", *exports], [], [str(runtime)])


def _link(soname: str, exports: list[str], sources: list[Path], libraries: list[str]) -> bytes:
    with toolchain.build_directory() as folder:
        (folder / "exports.c").write_text("\n".join(['#include "exports.h"', *exports]), "utf-8")
        sources = [folder / "exports.c", *sources]
        flags = ["-fvisibility=hidden", f"-I{_HERE}", f"-I{spec.INCLUDE_DIRECTORY}"]
        # Python keeps pointers into the library, so it must never be unloaded.
        link_flags = [f"--soname={soname}", f"--version-script={_HERE}/exports.map", "-znodelete"]
        return toolchain.compile_shared_library(
            sources, flags, libc_headers=True, link_flags=[*link_flags, *libraries]
        )


def _export(function: spec.Function, prefix: str = "", failure: int = -1) -> str:
    """A use of one of the macros in exports.h."""
    parameters, codes, values = [], "", []
    for index, parameter in enumerate(function.parameters):
        name = f"p{index}"
        if parameter.type.format:
            spelling, code = _NUMBERS[parameter.type.format]
            value = name
        elif (spelling := _typedef(parameter.type)) == "dim3":
            code, value = "(III)", f"{name}.x, {name}.y, {name}.z"
        else:
            code, value = "y#", f"&{name}, sizeof {name}"
        parameters.append(f"{spelling} {name}")
        codes += code
        values.append(value)
    result = function.result
    if result.fields:
        macro = f"RETURNS_STRUCT({_typedef(result)}, "
    elif result.kind == "pointer":
        macro = "RETURNS_TEXT("
    else:
        failures = {"hipError_t": "error", "hiprtcResult": "HIPRTC_ERROR_INTERNAL_ERROR"}
        macro = f"RETURNS_NUMBER({failures.get(result.name, failure)}, "
    declared = f"({', '.join(parameters) or 'void'})"
    names = f'{function.symbol}, "{prefix}{function.name}"'
    return macro + ", ".join([names, declared, f'"({codes})"', *values]) + ")"


def _typedef(struct: spec.Type) -> str:
    """A struct's name in C. The spec knows some by their tags."""
    return str(re.findall(r"}\s*(\w+)", spec.declarations()[struct.name].text)[-1])
