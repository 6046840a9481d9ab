"""Checks the layout of the project's C and C++ with clang-format."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

files = [
    path
    for folder in ("rocclr_py", "backends", "plugins", "tests")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".hpp", ".cl") and ".tox" not in path.relative_to(ROOT).parts
]
sys.exit(subprocess.run(["clang-format", "--dry-run", "--Werror", *files]).returncode)
