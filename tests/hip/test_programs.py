"""Programs written for hip-python run unmodified under ``rocclr run``."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest


def run(name, environ, folder):
    command = [sys.executable, "-m", "rocclr_py", "run", Path(__file__).parent / "programs" / name]
    done = subprocess.run(command, env=environ, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_older_dialect(rocclr_environ, tmp_path):
    assert run("older_dialect.py", rocclr_environ, tmp_path) == ["factor 2.0, spare 5"] * 2 + ["ok"]


def test_the_current_dialect(rocclr_environ, tmp_path):
    assert run("current_dialect.py", rocclr_environ, tmp_path) == ["ok"]


@pytest.mark.skipif(not importlib.util.find_spec("kernel_tuner"), reason="needs kernel_tuner")
def test_kernel_tuner_tunes_and_verifies(rocclr_environ, tmp_path):
    assert run("tune.py", rocclr_environ, tmp_path)[-1] == "ok"
