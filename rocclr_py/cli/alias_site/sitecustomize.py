"""Run by every Python under ``rocclr run``, which puts this folder on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys


def _start() -> None:
    # The program may start another Python, in which we are not installed.
    if importlib.util.find_spec("rocclr_py") is not None:
        from rocclr_py import hip_alias

        hip_alias.install()

    # This file hides any sitecustomize of the system's or the user's, which must still run.
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if hidden is not None and hidden.loader is not None:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(hidden)
        hidden.loader.exec_module(module)


_start()
