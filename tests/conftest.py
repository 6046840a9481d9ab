import os
import subprocess
import sys
from pathlib import Path

import pytest

from rocclr_py.compiler.portable import verifier
from rocclr_py.testing.conformance.conftest import pytest_collection_finish  # noqa: F401

verifier.verify_each = True


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder with an awkward name, and no settings but the kernel cache's."""
    for name in list(os.environ):
        if name.startswith("ROCCLR_") and name != "ROCCLR_CACHE_DIR":
            monkeypatch.delenv(name)
    folder = tmp_path / "mein Büro"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def install(tmp_path):
    """Adds a distribution with one plugin to a folder, and returns that folder."""
    site = tmp_path / "site"

    def install(distribution, entry, source):
        info = site / f"{distribution}-1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[rocclr_py]\n{entry} = {distribution}\n")
        (site / f"{distribution}.py").write_text(source)
        return site

    return install


class Sdk:
    """Runs commands as a user who has put the folder of `rocclr sdk` on PATH."""

    def __init__(self, data):
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("ROCCLR_") or name == "ROCCLR_CACHE_DIR"
        } | {"XDG_DATA_HOME": str(data), "ROCCLR_BACKEND": "cpu"}
        self.root = Path(self.run(sys.executable, "-m", "rocclr_py", "sdk").stdout.strip())
        self.environment["PATH"] = f"{self.root / 'bin'}:{os.environ['PATH']}"

    def run(self, *command, status=0, cwd=None, **variables):
        environment = self.environment | variables
        result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result


@pytest.fixture(scope="session")
def sdk(request, tmp_path_factory):
    # The workers of one run share the folder, which takes seconds to build.
    own = tmp_path_factory.getbasetemp()
    return Sdk((own.parent if hasattr(request.config, "workerinput") else own) / "data")
