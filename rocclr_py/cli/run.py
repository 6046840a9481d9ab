"""``rocclr run``."""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

#: For a command that hands its arguments to another. click would find a -h in -pthread.
PASS_THROUGH = {
    "ignore_unknown_options": True,
    "allow_interspersed_args": False,
    "help_option_names": ["--help"],
}
_ALIAS_SITE = Path(__file__).with_name("alias_site")
_SOURCE_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx")


@click.command("run", context_settings=PASS_THROUGH)
@click.option("--backend", metavar="NAME", help="The backend, as ROCCLR_BACKEND would name it.")
@click.option("--profile", is_flag=True, help="Print device time by kernel at the end.")
@click.option("--trace", type=click.Path(dir_okay=False), help="Write a Chrome trace to this file.")
@click.option(
    "--coverage",
    type=click.Path(dir_okay=False),
    help="Add kernels' line counts to this LCOV file.",
)
@click.option(
    "--analyze", is_flag=True, help="Report which lines of kernels would be slow on a GPU."
)
@click.option(
    "--analyze-output",
    metavar="NAME",
    help="Analyze, and write the report to NAME.html, NAME.json and NAME.txt.",
)
@click.argument("program", nargs=-1, required=True, type=click.UNPROCESSED)
def command(
    *,
    backend: str | None,
    profile: bool,
    trace: str | None,
    coverage: str | None,
    analyze: bool,
    analyze_output: str | None,
    program: list[str],
) -> None:
    """Run a C++ or hip-python program unmodified, or profile or analyze one.

    PROGRAM is a HIP source, after any flags for hipcc, or a program that hipcc built. Or it is
    what you would give to python: a script, or -m and a module. There, and in the Python processes
    that it starts, `hip` and `rocm.bindings` are rocclr_py's. The program's arguments follow.
    """
    from rocclr_py.config import variable_name

    settings = {
        "backend": backend,
        "profile": profile and "1",
        "trace": trace and os.path.abspath(trace),
    }
    environment = os.environ | {variable_name(key): text for key, text in settings.items() if text}
    counting = {
        "coverage": coverage,
        "analyze": analyze or bool(analyze_output),
        "analyze_output": analyze_output,
    }
    if options := {key: value for key, value in counting.items() if value}:
        environment |= _cpu_variables(backend, options)
    # Becoming the program leaves signals, the exit status and __main__ exactly as they would be.
    if end := _end_of_build(program):
        arguments = [os.path.splitext(program[end - 1])[0], *program[end:]]
        os.execve(_build(program[:end]), arguments, environment)
    if not program[0].startswith("-") and not os.path.exists(program[0]):
        raise click.UsageError(f"no script is named {program[0]!r}; for a module, use -m")
    if _is_built_program(program[0]):
        from rocclr_py.sdk import folder

        _prepend(environment, "LD_LIBRARY_PATH", folder.prepare() / "lib")
        os.execve(program[0], program, environment | {"ROCCLR_PYTHON": sys.executable})
    _prepend(environment, "PYTHONPATH", _ALIAS_SITE)
    os.execve(sys.executable, [sys.executable, *program], environment)


def _cpu_variables(backend: str | None, options: dict[str, Any]) -> dict[str, str]:
    """Give options to the cpu backend, with paths that hold wherever the program goes."""
    from rocclr_py.backend import find_backend
    from rocclr_py.backend.host import RUN_STARTED_VARIABLE
    from rocclr_py.config import variable_name

    if backend and find_backend(backend).name not in ("cpu", "auto"):
        raise click.UsageError(f"--{next(iter(options))} needs the cpu backend, not {backend}")
    checked = find_backend("cpu", **options).options
    variables = {variable_name("cpu", key): str(checked[key] or "off") for key in options}
    return variables | {variable_name("backend"): "cpu", RUN_STARTED_VARIABLE: str(time.time())}


def _end_of_build(words: list[str]) -> int:
    """How many words are hipcc's: its flags and then a source. 0 if the program is not a source."""
    for index, word in enumerate(words):
        if not word.startswith("-") and word.lower().endswith(_SOURCE_SUFFIXES):
            return index + 1
        if word in ("-m", "-c") or (os.path.isfile(word) and words[index - 1] != "-include"):
            break
    return 0


def _build(words: list[str]) -> int:
    """Build a program, and return a descriptor of its file, which is gone once that is closed."""
    from rocclr_py.sdk import hipcc

    with tempfile.TemporaryDirectory(prefix="rocclr-") as folder:
        path = os.path.join(folder, Path(words[-1]).stem)
        if status := hipcc.main([*words, "-o", path]):
            sys.exit(status)
        return os.open(path, os.O_RDONLY)


def _is_built_program(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"


def _prepend(environment: dict[str, str], variable: str, folder: Path) -> None:
    environment[variable] = os.pathsep.join(filter(None, [str(folder), environment.get(variable)]))
