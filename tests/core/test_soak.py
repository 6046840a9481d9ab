import os
import subprocess
import sys
from pathlib import Path

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak.py"


def test_a_short_soak_stays_flat():
    result = subprocess.run(
        [sys.executable, SOAK, "--launches=20000", "--cycles=320", "--nodes=2000"],
        env=os.environ | {"ROCCLR_BACKEND": "cpu"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "flat" in result.stdout
