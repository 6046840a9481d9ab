"""Finds a vendor's shared library, and binds its functions."""

from __future__ import annotations

import contextlib
import ctypes
import os
import types
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rocclr_py.backend.interface import BackendUnavailable

# dlinfo's request for the folder that a library was loaded from.
_RTLD_DI_ORIGIN = 6


class Library:
    """An open shared library. It is never closed: drivers do not survive that."""

    def __init__(self, names: Sequence[str], folders: Sequence[Path], advice: str) -> None:
        """Open the first of ``names`` that the loader finds, or else that ``folders`` hold.

        One that is already loaded comes first, so that memory and streams can be shared with the
        package that loaded it.
        """
        #: Whether this call loaded it, and ran its constructors.
        self.is_new = False
        for name in names:
            with contextlib.suppress(OSError):
                self._open(name, os.RTLD_NOLOAD)
                return
        failures = []
        for candidate in [*names, *(str(folder / name) for folder in folders for name in names)]:
            try:
                self._open(candidate, os.RTLD_LOCAL)
                self.is_new = True
                return
            except OSError as error:
                if not str(error).startswith(f"{candidate}: cannot open shared object file"):
                    failures.append(f"{candidate} does not load: {error}")
        if failures:
            raise BackendUnavailable(failures[0], broken=True)
        places = ", ".join(["the loader's path", *map(str, folders)])
        raise BackendUnavailable(f"found no {' or '.join(names)} in {places}; {advice}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Library) and self._library._handle == other._library._handle

    def __hash__(self) -> int:
        return hash(self._library._handle)

    def _open(self, name: str, mode: int) -> None:
        self._library = ctypes.CDLL(name, mode)
        origin = ctypes.create_string_buffer(4096)
        ctypes.CDLL("libdl.so.2").dlinfo(
            ctypes.c_void_p(self._library._handle), _RTLD_DI_ORIGIN, origin
        )
        self.path = Path(os.fsdecode(origin.value), Path(name).name)

    def bind(
        self, prototypes: Mapping[str, str], symbols: Mapping[str, str], structs: str = ""
    ) -> tuple[Any, Any]:
        """Return an FFI, and a namespace of functions that each return a status.

        Both mappings are keyed by our name for a function: to its parameters, and to its symbol.
        """
        import cffi

        ffi: Any = cffi.FFI()
        # A handle or device address crosses as a plain int, which converts faster than a pointer.
        lines = ["typedef uintptr_t handle;", structs]
        lines += [f"int {symbols[name]}({parameters});" for name, parameters in prototypes.items()]
        ffi.cdef("\n".join(lines))
        library = ffi.dlopen(ffi.cast("void *", self._library._handle))
        try:
            functions = {name: getattr(library, symbols[name]) for name in prototypes}
        except AttributeError as error:
            raise BackendUnavailable(f"{self.path} is too old: {error}", broken=True) from None
        return ffi, types.SimpleNamespace(**functions)
