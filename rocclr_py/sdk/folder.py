"""Makes the folder that `rocclr sdk` prints, and keeps it current.

Built programs load their runtime library from it. So it lies among the user's data, where it
outlives the kernel cache, an upgrade and the Python environment itself.
"""

from __future__ import annotations

import fcntl
import functools
import importlib.util
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import platformdirs

from rocclr_py import spec
from rocclr_py.calls import libraries
from rocclr_py.capi import library
from rocclr_py.compiler import cache, toolchain
from rocclr_py.files import write_whole

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent
OPENMP_LIBRARY = "lib/librocclr_omp.so.1"
OPENMP_INCLUDE = _PACKAGE / "compiler" / "include" / "rocclr" / "std"
#: The function behind each tool. CMake refuses a HIP compiler that is named hipcc.
_TOOLS = {
    "bin/hipcc": "hipcc.main",
    "bin/hipconfig": "hipconfig.main",
    "bin/hipify-perl": "hipify.main",
    "bin/rocm_agent_enumerator": "hipconfig.list_agents",
    "bin/amdclang++": "hipcc.as_clang",
    "llvm/bin/clang++": "hipcc.as_clang",
}
_LINKS = {
    "include/hip": _PACKAGE / "compiler" / "include" / "hip",
    "include/rocclr": _PACKAGE / "compiler" / "include" / "rocclr",
    "include/hip_spec": spec.INCLUDE_DIRECTORY / "hip_spec",
    "lib/libhiprtc.so": Path("libamdhip64.so"),
    "lib/llvm": Path("..", "llvm"),
}


def prepare() -> Path:
    """The folder of this Python environment, built if it is missing or out of date."""
    # Makefiles do not quote their paths.
    environment = re.sub(r"\W", "", Path(sys.prefix).name)
    name = f"{environment}-{cache.key(sys.prefix, *_python_path())[:8]}"
    root = platformdirs.user_data_path("rocclr_py") / "sdk" / name
    inputs = cache.files_fingerprint(_HERE, _PACKAGE / "capi", _PACKAGE / "spec", *_plugins())
    stamp = cache.key(inputs, str(_PACKAGE), str(root))
    marker = root / ".info" / "rocclr_py"

    def is_current() -> bool:
        files = (root / "lib" / name for name in (library.SONAME, "libamdhip64.so"))
        return marker.exists() and marker.read_text() == stamp and all(map(Path.exists, files))

    if not is_current():
        try:
            marker.parent.mkdir(parents=True, exist_ok=True)
            with open(root / ".info" / "lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not is_current():
                    _build(root)
                    write_whole(marker, stamp.encode())
        except OSError as error:
            raise OSError(f"cannot make the SDK: {error}; XDG_DATA_HOME moves it") from None
    return root


def _plugins() -> list[Path]:
    """The packages that add libraries. Importing them would slow every run of hipcc."""
    found = map(importlib.util.find_spec, sorted(libraries.installed().values()))
    return [
        Path((each.submodule_search_locations or [str(each.origin)])[0]) for each in found if each
    ]


def _python_path() -> list[str]:
    """The folders outside the environment from which this Python imports."""
    folders = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return list(dict.fromkeys(map(os.path.abspath, folders)))


def _build(root: Path) -> None:
    # Builds and programs may be using the old files, so each is replaced in one step.
    def write(name: str, content: bytes, mode: int = 0o644) -> None:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(root / name, content)
        (root / name).chmod(mode)

    def write_library(name: str, soname: str, build: Callable[[str], bytes]) -> None:
        # Linkers copy a soname into the program. An absolute one needs no search path at run time,
        # which a build that links with g++ does not set.
        absolute = os.fsencode(root / "lib" / soname)
        built = build(os.fsdecode(absolute))
        write(f"lib/lib{name}.so", built, 0o755)
        # The second differs only in its soname, and building it anew would take as long again.
        plain = soname.encode().ljust(len(absolute), b"\0")
        write(f"lib/{soname}", built.replace(absolute, plain), 0o755)

    write_library("amdhip64", library.SONAME, lambda name: library.build(name, _python_path()))
    openmp = toolchain.compile_shared_library(
        [_HERE / "openmp.c"],
        ["-O2", "-std=gnu23", f"-idirafter{OPENMP_INCLUDE}"],
        libc_headers=True,
        link_flags=[f"--soname={Path(OPENMP_LIBRARY).name}"],
    )
    write(OPENMP_LIBRARY, openmp, 0o755)
    for name, tool in _TOOLS.items():
        write(name, _script([sys.executable, "-P", "-m", "rocclr_py.sdk", tool]), 0o755)
    for tool in ("ar", "ranlib"):
        command = [str(toolchain.wheel_directory() / "zig"), tool]
        write(f"llvm/bin/llvm-{tool}", _script(command), 0o755)

    def write_files(files: Mapping[str, str], version: str) -> None:
        check = (_HERE / "cmake/version.cmake").read_text().replace("@HIP_VERSION@", version)
        for name, text in files.items():
            write(name, text.encode())
            if name.endswith("-config.cmake"):
                write(name.replace(".cmake", "-version.cmake"), check.encode())

    for path in _HERE.glob("cmake/*-config.cmake"):
        name = f"lib/cmake/{path.stem.removesuffix('-config')}/{path.name}"
        write_files({name: path.read_text()}, hip_version())
    for added in map(libraries.load, libraries.installed()):
        write_files(added.files, added.version)
        build = functools.partial(library.build_added, added, runtime=root / "lib/libamdhip64.so")
        write_library(added.name, library.soname_of(added.name), build)
    write(".info/version", f"{hip_version()}\n".encode())
    (root / "include").mkdir(exist_ok=True)
    for name, target in _LINKS.items():
        partial = root / f"{name}.partial"
        partial.unlink(missing_ok=True)
        partial.symlink_to(target)
        partial.replace(root / name)


def _script(command: list[str]) -> bytes:
    gone = f"{command[0]} is gone; install rocclr-py, and use the folder that `rocclr sdk` prints"
    python_path = shlex.quote(os.pathsep.join(_python_path()))
    lines = [
        "#!/bin/sh",
        f"[ -x {shlex.quote(command[0])} ] || {{ echo {shlex.quote(gone)} >&2; exit 127; }}",
        "unset PYTHONHOME",
        f'PYTHONPATH={python_path} exec {shlex.join(command)} "$@"',
    ]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def hip_version() -> str:
    parts = ("MAJOR", "MINOR", "PATCH")
    return ".".join(str(spec.constant(f"HIP_VERSION_{part}")) for part in parts)
