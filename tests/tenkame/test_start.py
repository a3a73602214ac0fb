import subprocess
import sys

HEAVY = {"fastapi", "models.simulator", "models.training.sources", "scipy", "torch"}


def test_the_command_line_starts_without_what_judging_does_not_need():
    code = "import sys, tenkame.cli; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "vision" in loaded
    assert not loaded & HEAVY
