import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory of a forked process")
def test_input_past_the_limits_is_refused_within_a_cap_on_memory_and_time():
    command = [sys.executable, "-m", "benchmarks.fuzz.oversized"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert [line for line in done.stdout.splitlines() if line.startswith("FAILED")] == []
    assert done.returncode == 0, done.stderr
    assert "python  10^10^10 in a rule: limit-digits" in done.stdout
