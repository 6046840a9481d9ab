"""The disk cache of everything that is compiled.

An entry is one file: its content, then a checksum over its name and content. It appears by a
rename, so no reader sees part of one, and two processes that build one entry both succeed. Its
date is that of its last use, and the least recently used entries go when the cache is too large.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import attrs

from rocclr_py import config
from rocclr_py.errors import HipError
from rocclr_py.status import hipError_t

MAX_CACHE_BYTES = 1 << 30
#: An entry stays for this long after a use, because its user may be about to open its file.
GRACE_SECONDS = 600
#: A use sets an entry's date only if that is older than this.
_DATE_STEP_SECONDS = 60
#: Some file systems give two writes one date, if they are less than this apart.
_CLOCK_STEP_SECONDS = 2

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_ENTRY_NAME = re.compile(r"[0-9a-f]{40}(\..*)?")
#: The version of each file whose checksum this process has found right.
_checked: dict[Path, tuple[int, ...]] = {}


@attrs.frozen
class Usage:
    """How much the cache holds."""

    entries: int
    bytes: int


def directory() -> Path:
    """The cache's folder, which may not exist yet."""
    if chosen := config.load().path("cache_dir"):
        return chosen
    import platformdirs

    return platformdirs.user_cache_path("rocclr_py")


def sources_directory() -> Path:
    """Where a debugger finds the sources that are no files."""
    return directory() / "rocclr-sources"


def key(*parts: str | bytes) -> str:
    """The name of the entry that these inputs decide."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()[:40]


@functools.cache
def files_fingerprint(*paths: Path) -> str:
    """A hash of files and of whole folders, read once per process."""
    parts: list[str | bytes] = []
    for path in paths:
        files = [str(path)] if path.is_file() else []
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            files += [os.path.join(folder, name) for name in sorted(names)]
        for name in files:
            with open(name, "rb") as file:
                parts += [os.path.basename(name), file.read()]
    return key(*parts)


def load(name: str) -> bytes | None:
    """An entry's content, or None if it is missing or damaged."""
    return next((found for path in _uses(name) if (found := _read(path)) is not None), None)


def store(name: str, content: bytes) -> Path | None:
    """Write an entry, and return its file; None if there is no room anywhere."""
    # Listing the folder is slow, so do it at random, about once per 32nd of the limit written.
    if int.from_bytes(os.urandom(8)) % MAX_CACHE_BYTES < 32 * len(content):
        with contextlib.suppress(OSError):
            _trim()
    with contextlib.suppress(OSError):
        return _write(directory(), name, content)
    with contextlib.suppress(OSError):
        return _write(Path(_overflow().name), name, content)
    return None


def get_bytes(name: str, build: Callable[[], bytes]) -> bytes:
    """An entry's content, which ``build`` makes if need be."""
    content = load(name)
    if content is None:
        content = build()
        store(name, content)
    return content


def get_file(name: str, build: Callable[[], bytes]) -> Path:
    """The checked file of an entry, such as ``key(...) + ".so"``. The checksum ends the file."""
    path = next(filter(_is_intact, _uses(name)), None) or store(name, build())
    if path is None:
        raise HipError(
            hipError_t.hipErrorOperatingSystem,
            f"cannot write to the cache {directory()} or to a temporary folder; "
            "free some space, or set ROCCLR_CACHE_DIR",
        )
    return path


def usage() -> Usage:
    sizes = [status.st_size for status in _entries().values()]
    return Usage(len(sizes), sum(sizes))


def clear() -> Usage:
    """Delete every entry, but no other file in the folder, and return what was there."""
    before = usage()
    for entry in _entries():
        entry.unlink(missing_ok=True)
    shutil.rmtree(sources_directory(), ignore_errors=True)
    return before


def _entries() -> dict[Path, os.stat_result]:
    found = {}
    for path in directory().glob("*"):
        with contextlib.suppress(FileNotFoundError):
            if _ENTRY_NAME.fullmatch(path.name):
                found[path] = path.stat()
    return found


def _trim() -> None:
    entries = _entries()
    excess = sum(status.st_size for status in entries.values()) - MAX_CACHE_BYTES
    for path in sorted(entries, key=lambda path: entries[path].st_mtime):
        if excess <= 0:
            return
        with contextlib.suppress(FileNotFoundError):
            # Another process may have used it since the listing.
            if path.stat().st_mtime > time.time() - GRACE_SECONDS - _DATE_STEP_SECONDS:
                continue
            path.unlink()
        excess -= entries[path].st_size


@functools.cache
def _overflow() -> tempfile.TemporaryDirectory[str]:
    """Where this process keeps what a full or read-only cache cannot take."""
    return tempfile.TemporaryDirectory(prefix="rocclr-cache-", ignore_cleanup_errors=True)


def _checksum(name: str, content: bytes) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(content)
    return digest.digest()


def _uses(name: str) -> Iterator[Path]:
    """The files that may hold an entry, each dated as just used."""
    folders = [directory()]
    if _overflow.cache_info().currsize:
        folders.append(Path(_overflow().name))
    for path in (folder / name for folder in folders):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _DATE_STEP_SECONDS:
                os.utime(path)
        yield path


def _read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        content = file.read(max(0, os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES))
        if file.read() == _checksum(path.name, content):
            return content
    return None


def _is_intact(path: Path) -> bool:
    """Check a file, unless it is unchanged since the last check. Some have many megabytes."""
    try:
        status, now = path.stat(), time.time()
    except OSError:
        return False
    version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if _checked.get(path) != version and _read(path) is None:
        return False
    if status.st_ctime < now - _CLOCK_STEP_SECONDS:
        _checked[path] = version
    return True


def _write(folder: Path, name: str, content: bytes) -> Path:
    # Entries are loaded as code, so other users must not be able to add any.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = folder / f"{name}.{os.urandom(8).hex()}.partial"
    try:
        partial.write_bytes(content + _checksum(name, content))
        return partial.replace(folder / name)
    finally:
        partial.unlink(missing_ok=True)
