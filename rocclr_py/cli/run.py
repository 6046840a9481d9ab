"""``rocclr run``."""

import os
import sys
from pathlib import Path

import click

_ALIAS_SITE = Path(__file__).with_name("alias_site")


@click.command(
    "run", context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.option("--backend", metavar="NAME", help="The backend, as ROCCLR_BACKEND would name it.")
@click.option("--profile", is_flag=True, help="Print device time by kernel at the end.")
@click.option("--trace", type=click.Path(dir_okay=False), help="Write a Chrome trace to this file.")
@click.argument("program", nargs=-1, required=True, type=click.UNPROCESSED)
def command(backend: str | None, profile: bool, trace: str | None, program: list[str]) -> None:
    """Run a hip-python program unmodified, or profile one.

    PROGRAM is what you would give to python: a script and its arguments, or -m and a module.
    There, and in the Python processes that it starts, `hip` and `rocm.bindings` are rocclr_py's.
    """
    from rocclr_py.config import variable_name

    if not program[0].startswith("-") and not os.path.exists(program[0]):
        raise click.UsageError(f"no script is named {program[0]!r}; for a module, use -m")
    settings = {
        "backend": backend,
        "profile": profile and "1",
        "trace": trace and os.path.abspath(trace),
    }
    environment = os.environ | {variable_name(key): text for key, text in settings.items() if text}
    environment["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(_ALIAS_SITE), os.environ.get("PYTHONPATH")])
    )
    # Becoming the program leaves signals, the exit status and __main__ exactly as they would be.
    os.execve(sys.executable, [sys.executable, *program], environment)
