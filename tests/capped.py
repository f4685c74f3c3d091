"""Runs the real program under caps on time, memory and open files, as a test of input that must stay cheap."""

import subprocess
import sys
from typing import NamedTuple

MOST_SECONDS = 10
MOST_BYTES = 300e6

# It prints the command's exit status and peak memory. It is a small process of its own because a child's peak starts
# at its parent's size. The cap on memory leaves room for what is mapped but not used.
_WRAPPER = """
import resource, subprocess, sys
seconds = int(sys.argv[1])
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
status = subprocess.run(sys.argv[2:], timeout=12 * seconds).returncode
unit = 1 if sys.platform == "darwin" else 1024
print(f"\\n{status} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit}", end="")
"""


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str
    peak_bytes: int


def measure(*arguments, cwd=None, seconds=MOST_SECONDS):
    command = [sys.executable, "-c", _WRAPPER, str(seconds), sys.executable, "-m", "ncutui", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True)
    stdout, _, figures = result.stdout.rpartition("\n")
    status, peak = map(int, figures.split())
    return Outcome(status, stdout, result.stderr, peak)


def run_capped(*arguments, **options):
    """What the program gave, which must be an answer or a message, within the caps."""
    outcome = measure(*arguments, **options)
    assert "Traceback" not in outcome.stderr, outcome.stderr
    assert outcome.status in (0, 2), outcome.status
    assert outcome.peak_bytes < MOST_BYTES, outcome.peak_bytes
    return outcome
