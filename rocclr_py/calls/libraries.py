"""The libraries that plugins add to HIP, such as hipBLAS."""

from __future__ import annotations

import enum
import functools
import importlib
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from rocclr_py import spec
from rocclr_py.errors import HipError
from rocclr_py.spec import enums

GROUP = "rocclr_py.libraries"
#: The C library's name. It is not AMD's, so both libraries can be in one process.
SONAME = "librocclr_hip.so.1"

#: Those that have been imported, by name.
defined: dict[str, Library] = {}


@attrs.frozen(kw_only=True)
class Library:
    """A library of C functions, from which its ``libNAME.so`` and its Python module derive.

    The module that builds it is named by an entry point in the group ``rocclr_py.libraries``.
    """

    #: As in ``-lNAME`` and ``from hip import NAME``. It is also the entry point's name.
    name: str
    version: str
    #: Its types and functions, in the part of C that `rocclr_py.spec` reads. HIP's types are known.
    description: str
    #: Its functions, which keep the conventions of `rocclr_py.calls`.
    calls: Mapping[str, Callable[..., Any]]
    #: The enum that its functions return, in which 0 is success, and the member for an error.
    status_type: str
    status_of: Callable[[HipError], str]
    #: Its headers and CMake packages, by their paths in the SDK.
    files: Mapping[str, str]

    def __attrs_post_init__(self) -> None:
        spec.add_library(self.name, self.description)
        defined[self.name] = self

    def status(self, error: HipError | None) -> enum.IntEnum:
        kind: type[enum.IntEnum] = getattr(enums, self.status_type)
        return kind(0) if error is None else kind[self.status_of(error)]


@functools.cache
def installed() -> dict[str, str]:
    """Return the name of each library's module, without importing it."""
    from importlib import metadata

    return {entry.name: entry.module for entry in metadata.entry_points(group=GROUP)}


def load(name: str) -> Library:
    if name not in defined:
        if name not in installed():
            raise ImportError(f"no installed plugin of rocclr-py provides the library {name}")
        importlib.import_module(installed()[name])
    return defined[name]
