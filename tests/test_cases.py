"""Inputs as people really have them. Each row of data/cases/cases.tsv is a command, and what must hold of it."""

import csv
import json
import shlex
import subprocess
import sys

import pytest

from support import DATA, run

CASES = DATA / "cases"
MOST_SECONDS = 10
MOST_BYTES = 300e6

EXPECTED_TO_FAIL = {
    "prefix-iso-text",
    "prefix-iso-csv",
    "prefix-clock-text",
    "prefix-clock-csv",
    "prefix-compose-text",
    "prefix-compose-csv",
    "prefix-srun-text",
    "prefix-srun-csv",
    "prefix-mpirun-text",
    "prefix-mpirun-csv",
    "two-ranks-text",
    "two-ranks-csv",
    "text-and-csv",
    "wrapped-header",
    "wrapped-header-name",
    "tables-only",
    "tables-only-two",
    "summary-per-kernel-text",
    "summary-per-kernel-csv",
    "gui-raw-csv",
    "notebook-text",
    "notebook-csv",
    "proton-old-frames-kernels",
    "proton-old-frames-source",
    "proton-launch-metadata",
    "proton-cpu-lanes",
    "proton-stream-tid",
    "proton-msgpack",
    "gate-replaced",
    "gate-tripled",
    "gate-renumbered",
    "gate-tiny-kernel",
    "source-path-source",
    "source-path-markdown",
    "source-path-proton",
    "regex-flags-kernel",
    "regex-flags-filter",
    "rule-marker-address",
    "bounded-demangle",
    "bounded-kernel-regex",
    "bounded-filter-regex",
    "bounded-repz",
    "rule-marker-line",
    "hit-rate-diff",
    "hit-rate-details",
    "trace-zero-times",
    "doctor-circle",
    "gui-raw-transposed",
}

# Runs a command under a cap, and prints its exit status and peak memory. It is a small process of its own
# because a child's peak starts at its parent's size. The cap on memory leaves room for what is mapped but not used.
CAPPED = f"""
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_CPU, ({MOST_SECONDS}, {MOST_SECONDS}))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, timeout=120).returncode
unit = 1 if sys.platform == "darwin" else 1024
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit)
"""


def cases():
    with (CASES / "cases.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            marks = [pytest.mark.xfail(strict=False)] if row["name"] in EXPECTED_TO_FAIL else []
            yield pytest.param(shlex.split(row["command"]), row["expect"], id=row["name"], marks=marks)


def durations(result):
    assert result.returncode == 0, result.stderr
    return sorted(row["duration_ns"] for row in json.loads(result.stdout) if row["duration_ns"] is not None)


def assert_bounded(arguments):
    command = [sys.executable, "-c", CAPPED, sys.executable, "-m", "ncutui", *arguments]
    result = subprocess.run(command, cwd=CASES, capture_output=True, text=True, check=True)
    status, peak = map(int, result.stdout.split())
    assert "Traceback" not in result.stderr
    assert status in (0, 2)
    assert peak < MOST_BYTES


@pytest.mark.parametrize(("arguments", "expectation"), list(cases()))
def test_case(arguments, expectation):
    if expectation == "bounded":
        assert_bounded(arguments)
        return

    result = run(*arguments, cwd=CASES)
    printed = result.stdout + result.stderr
    assert "Traceback" not in printed

    kind, _, value = expectation.partition("=")
    match kind:
        case "durations_ns":
            expected = sorted(map(int, value.split(",")))
            assert durations(result) == pytest.approx(expected, rel=0.01)
            assert len(json.loads(result.stdout)) == len(expected)
        case "total_ns":
            assert sum(durations(result)) == pytest.approx(int(value), rel=0.01)
        case "exit":
            assert result.returncode == int(value), printed
        case "present":
            assert value in printed
        case "absent":
            assert value not in printed
        case _:
            pytest.fail(f"unknown expectation: {expectation}")
