"""Measures the reading of a large trace by torch.profiler, beside json.load. Linux only; takes a few minutes.

Usage: python tests/benchmarks/traces.py [MEGABYTES]

The trace is the bundled sample's steps over and over, in PyTorch's own layout. At 500 MB the peer needs 3 GB of memory.
"""

import gzip
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = Path(__file__).parents[2] / "sample_reports" / "train.json.gz"
ROUNDS = 3
PERIOD_US = 6000
IDS_A_REPEAT = 10_000
MOVING = re.compile(r'(?<="ts": )(\d+)|(?:(?<="correlation": )|(?<=External id": )|(?<=Sequence number": ))(\d+)')
STEP = "ProfilerStep#"

# A process counts its parent's memory towards its own peak, so a small one starts what is measured.
TIMER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)
"""
CONTENDERS = {
    "json.load": ("-c", "import json, os, sys; trace = json.load(open(sys.argv[1])); os._exit(0)"),
    "open, with gaps": ("-c", "import sys, ncutui.readers as r; r.open_report(sys.argv[1]).gaps"),
    "summary": ("-m", "ncutui", "summary"),
}


def write_large(path, megabytes):
    text = gzip.decompress(SAMPLE.read_bytes()).decode()
    head, opening, rest = text.partition('"traceEvents": [')
    events, closing, tail = rest.rpartition("]")
    pieces = MOVING.split(events.rstrip())
    with path.open("w") as file:
        file.write(head + opening)
        for repeat in range(round(megabytes * 1e6 / len(text))):
            moved = list(pieces)
            moved[1::3] = [str(int(time) + repeat * PERIOD_US) if time else "" for time in pieces[1::3]]
            moved[2::3] = [str(int(number) + repeat * IDS_A_REPEAT) if number else "" for number in pieces[2::3]]
            file.write("," * bool(repeat) + "".join(moved).replace(STEP, f"{STEP}{repeat}"))
        file.write(closing + tail)


def measure(*command):
    """Processor seconds, and the peak megabytes of the largest process."""
    return [*map(float, subprocess.check_output([sys.executable, "-c", TIMER, *command]).split())]


def compare(contenders, path):
    rounds = [[measure(*command, path) for command in contenders.values()] for _ in range(ROUNDS)]
    for name, runs in zip(contenders, zip(*rounds, strict=True), strict=True):
        seconds, peaks = zip(*runs, strict=True)
        print(f"{name:16} {statistics.median(seconds):5.1f} s {max(peaks):6,.0f} MB")


def main(megabytes=500):
    with tempfile.TemporaryDirectory(prefix="ncutui-benchmark-") as folder:
        path = Path(folder, "large.json")
        write_large(path, int(megabytes))
        compare(CONTENDERS, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
