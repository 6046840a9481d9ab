"""Runs clang on one source, as far as IR that nothing has optimised.

In hipcc mode the source is one pass of a whole program, and sees what the host's pass sees. In
hiprtc mode it sees only the package's and the wheel's headers, after a precompiled prelude.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from rocclr_py.compiler import header_libraries, precompiled, toolchain
from rocclr_py.compiler.architectures import architecture_of, processor
from rocclr_py.compiler.code_object import LIBRARY_PREFIX, Source, StandardLibrary, Target
from rocclr_py.compiler.frontend import bitstream, diagnostics, system_headers
from rocclr_py.compiler.frontend.diagnostics import NAME_EXPRESSION, NAME_MARKER
from rocclr_py.compiler.frontend.options import Options, parse_options
from rocclr_py.compiler.frontend.sources import (
    DISK_FOLDER,
    INCLUDE_DIRECTORY,
    PACKAGE_FOLDERS,
    Unpacked,
    line_marker,
    seal,
    unpack,
)
from rocclr_py.errors import CompileError

# The first prelude of hiprtc mode has all that a source may use without an include. C++ cannot
# let a source declare one of those names itself, so a source that fails gets the smaller ones.
_PRELUDES = (
    ("rocclr/hiprtc_prelude.h", "hip/hip_bf16.h", "hip/hip_fp8.h", "rocclr/implicit_std.h"),
    ("hip/hip_runtime.h", "hip/hip_runtime_api.h", "rocclr/amd_libraries.h"),
    ("hip/hip_runtime.h", "hip/hip_runtime_api.h", "rocclr/implicit_std.h"),
    ("rocclr/hiprtc_prelude.h", "-D__ROCCLR_NO_STDINT"),
)
# clang takes these attributes only on OpenCL kernels, so they travel as annotations.
_WORK_GROUP_MACROS = (
    'reqd_work_group_size(x,y,z)=annotate("reqd_work_group_size",int(x),int(y),int(z))',
    'work_group_size_hint(x,y,z)=annotate("work_group_size_hint",int(x),int(y),int(z))',
    'vec_type_hint(type)=annotate("vec_type_hint(" #type ")")',
)
#: These come before the user's folders, one of which may hold AMD's own hip/ headers.
PACKAGE_FLAGS = (
    *(f"-I{folder}" for folder in PACKAGE_FOLDERS),
    # AMD's compiler has its own and its libraries' headers in a system folder, whatever -I says.
    *(
        f"--system-header-prefix={name}/"
        for name in ("hip", "hip_spec", "rocclr", *header_libraries.NAMES)
    ),
)
_BOTH_PASSES = (
    *("-nogpuinc", "-nogpulib", "-fdeclspec", "-Qunused-arguments"),
    f"--warning-suppression-mappings={INCLUDE_DIRECTORY / 'rocclr' / 'quiet_files.txt'}",
    # Our headers warn where NVIDIA's answer differs, which -Werror must not turn into a failure.
    "-Wno-error=user-defined-warnings",
    *(f"-D{macro}" for macro in _WORK_GROUP_MACROS),
)
_DEVICE_PASS = (
    *("-x", "hip", "--offload-device-only", "-O2", "-ffp-contract=fast-honor-pragmas"),
    # Every unit is made linkable; linking one alone gives the usual program.
    *("-fgpu-rdc", "-cuid=rocclr"),
    # A program's data is laid out before any kernel is optimised, so that must add no table.
    "-fno-jump-tables",
    # Lanes that only receive may pass an unset value to a function that shuffles it.
    "-Xclang=-no-enable-noundef-analysis",
    *("-g", "-fstandalone-debug", "-fdebug-compilation-dir=.", "-fno-color-diagnostics"),
)
# The driver passes -MD on only for the host.
_LIST_FILES = tuple(
    f"-Xclang={word}" for word in ("-dependency-file", "read.d", "-MT", "unit", "-sys-header-deps")
)
_TO_IR = ("-S", "-emit-llvm", "-Xclang=-disable-llvm-passes")
#: Our wrappers of standard headers, which must precede the C++ library.
_WRAPPERS = f"-isystem{INCLUDE_DIRECTORY / 'rocclr' / 'std'}"
_DIAGNOSTIC_FLAG = re.compile(r"-w|-W.*|-pedantic.*|-f[\w-]+-limit=\d+")


@attrs.frozen
class Output:
    """What clang made of a source."""

    #: Sealed, with every file that clang read.
    source: Source
    ir: str
    log: str
    #: As in `Unpacked`, by the paths that clang was given.
    origins: Mapping[str, tuple[str, int]] = attrs.field(factory=dict)


def emit_ir(source: Source, target: Target, flags: Sequence[str] = ()) -> Output:
    return _compile(source, target, [*_TO_IR, *flags])


def preprocess(source: Source, target: Target) -> str:
    return _compile(source, target, ["-E"]).ir


def hipcc_flags(library: StandardLibrary) -> list[str]:
    """What the host pass and the device pass of a whole program share."""
    return [
        *(*PACKAGE_FLAGS, _WRAPPERS, *system_headers.system_flags(library), *_BOTH_PASSES),
        *("-include", "rocclr/hipcc_prelude.h"),
    ]


def standard_library_flags() -> list[str]:
    """Flags for the C and C++ libraries of hiprtc mode."""
    return [_WRAPPERS, *system_headers.bundled_flags()]


def configures_library(define: str) -> bool:
    """Whether a -D or -U is meant for the runtime's headers, and must come before them."""
    # Names such as _N and _Tp are not settings, and the headers use them as parameters.
    return bool(re.match(r"-[DU](_[_A-Z]{2}|HIP_|OCML_|ROCCLR_|NDEBUG)", define))


def late_macros(options: Options) -> str:
    """The user's own macros. They follow the prelude, which -DN=4 or -DT=float would break."""
    lines = []
    for define in options.defines:
        name, equals, value = define[2:].partition("=")
        if not configures_library(define):
            lines.append(f"#undef {name.partition('(')[0]}\n")
            if define.startswith("-D"):
                lines.append(f"#define {name} {value if equals else 1}\n\n")
    return "".join(lines)


def _compile(source: Source, target: Target, action: Sequence[str]) -> Output:
    named = seal(source)
    options = parse_options(named.options)
    is_hipcc = source.mode == "hipcc"
    logs = []
    with toolchain.build_directory() as folder:
        files = unpack(named, folder, "" if is_hipcc else late_macros(options), _ending(source))
        given, *inputs = _inputs(source, files, folder)
        flags = _language_flags(source, options, target)
        command = [*toolchain.clang(), given, *flags, *action, *inputs, *_LIST_FILES, "-o", "-"]
        for words in [()] if is_hipcc else _PRELUDES:
            prelude = [word if word[0] == "-" else f"--include={word}" for word in words]
            file = _precompiled([*flags, *prelude]) if prelude and "-E" not in action else None
            if file:
                result = toolchain.run([*command, *precompiled.loading_flags(file)], folder)
            # Another process may have cleared the cache since.
            if not file or file.name in result.stderr:
                # As the host's pass of a whole program has no limits, its device pass has none.
                result = toolchain.run([*command, *prelude], folder, limited=not is_hipcc)
            logs.append(diagnostics.tidy(result.stderr, source.name_expressions, _libraries()))
            # Errors that two preludes share, and that lead to none of our files, are the source's.
            if result.returncode == 0 or (logs[1:] == logs[:1] and LIBRARY_PREFIX not in logs[0]):
                break
        if result.returncode:
            log = min(logs, key=diagnostics.count_errors)
            raise CompileError((log + diagnostics.advice(log)).rstrip())
        sealed = seal(source, _files_read(folder))
        started = files.main.stat().st_mtime_ns
    late = sealed.headers.keys() - named.headers.keys()
    if any(os.path.exists(name) and os.stat(name).st_mtime_ns >= started for name in late):
        # A file changed while clang ran, so the IR may not be that of the text which was kept.
        return _compile(sealed, target, action)
    origins = {str(path.relative_to(folder)): each for path, each in files.origins.items()}
    return Output(sealed, result.stdout, logs[-1], origins)


def _libraries() -> tuple[Path, ...]:
    """The folders that messages and debug information call ``<rocclr>``."""
    return *PACKAGE_FOLDERS, toolchain.wheel_directory() / "lib"


def _language_flags(source: Source, options: Options, target: Target) -> list[str]:
    """All that decides what a source means, but for its folders and a prelude of hiprtc mode."""
    libraries: Sequence[str | Path] = _libraries()
    if source.mode == "hipcc":
        flags = [*hipcc_flags(source.standard_library), *options.defines]
        # Host code is only parsed, so OpenMP's macro is enough.
        openmp = ["-D_OPENMP=202011", "-Wno-source-uses-openmp"]
        for flag in options.host_flags:
            flags += openmp if flag.startswith("-fopenmp") else [flag]
        # As library code, a system header's function takes the line of the user's call.
        folders = system_headers.system_folders(source.standard_library)
        libraries = [*libraries, *(folder for folder in folders if "/c++" in folder)]
    else:
        # The host is always this one, so that char, long double and macros never differ.
        flags = ["--target=x86_64-linux-musl", *PACKAGE_FLAGS]
        flags += [*standard_library_flags(), *_BOTH_PASSES]
        flags += filter(configures_library, options.defines)
        # There is no host code here from which clang could tell that a static variable is used.
        flags.append("-fkeep-persistent-storage-variables")
    name = architecture_of(target).name
    named = [arch for arch in options.archs if ":" in arch and processor(arch) == name]
    features = named[0][named[0].index(":") :] if named else ""
    return [
        *(*flags, *_DEVICE_PASS, f"--offload-arch={name}{features}"),
        *(f"-ffile-prefix-map={folder}/={LIBRARY_PREFIX}" for folder in libraries),
        f"-D__AMDGCN_WAVEFRONT_SIZE__={target.warp_size}",
        *(["-mwavefrontsize64"] if target.warp_size == 64 else []),
        # Our headers need C++14, which takes nearly every C++11 source.
        f"-std={options.standard.replace('11', '14')}",
        *options.flags,
    ]


def _precompiled(flags: Sequence[str]) -> Path | None:
    """The cache's file for the prelude that the flags include; None if it cannot be made."""
    # Warnings can be chosen afterwards.
    flags = [flag for flag in flags if not _DIAGNOSTIC_FLAG.fullmatch(flag)]
    return precompiled.header(flags, bitstream.without_deferred_checks)


def _inputs(source: Source, files: Unpacked, folder: Path) -> list[str]:
    """The flag for the given headers, and then those for the user's folders and the main file.

    clang reads the copies of the files. Unless the source is sealed, it finds others on the disk.
    """
    options = files.options
    given, *copies = (path.relative_to(folder) for path in files.include_directories)
    flags = [f"-I{given}"]
    for real, copy in zip(options.include_directories, copies, strict=True):
        flags.append(f"{options.search_flag(real)}{copy}")
    # The first makes an include by absolute path find the copy too.
    overlays = {"fallthrough": [("file", *each) for each in files.absolute_headers.items()]}
    if not source.sealed:
        overlays["fallback"] = [("directory-remap", str(folder / DISK_FOLDER), Path("/"))]
    for order, entries in overlays.items():
        roots = [{"type": t, "name": name, "external-contents": str(to)} for t, name, to in entries]
        text = json.dumps(
            {"version": 0, "redirecting-with": order, "roots": roots}, ensure_ascii=False
        )
        (folder / f"{order}.json").write_bytes(os.fsencode(text))
        flags += ["-ivfsoverlay", f"{order}.json"]
    return [*flags, str(files.main.relative_to(folder))]


def _files_read(folder: Path) -> Iterator[str]:
    """The files on disk that clang has listed, as a rule for make."""
    text = os.fsdecode((folder / "read.d").read_bytes()).replace("\\\n", " ")
    text = text.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$")
    inside = f"{folder}/"
    for word in re.findall(r"[^ \n]+", text):
        path = word.replace("\0", " ").removeprefix(inside).removeprefix(DISK_FOLDER)
        if path.startswith("/"):
            yield path


def _ending(source: Source) -> str:
    """What follows the source: a variable for each name expression."""
    lines = []
    for index, expression in enumerate(source.name_expressions):
        # A cast chooses among overloads, and gives a pointer already.
        is_pointer = expression.lstrip().startswith(("&", "(", "static_cast"))
        lines += [
            line_marker(NAME_EXPRESSION),
            f'extern "C" {{ __attribute__((device)) auto* {NAME_MARKER}{index} =\n',
            line_marker(NAME_EXPRESSION),
            f"{'' if is_pointer else '&'}{expression};\n}}\n",
        ]
    # An unclosed brace is reported at the end of the file.
    return "".join(lines) + line_marker(source.name, source.text.count("\n") + 1) + " "
