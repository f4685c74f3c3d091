"""Reading in several processes must give what one gives, whatever goes wrong in one of them."""

import subprocess
import sys

import pytest
from benchmarks.large_reports import stretch

from support import unpacked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads in parallel")

LAUNCHES = 100
# In a process of its own, as a test runner has threads.
SCRIPT = """
import os, sys
from ncutui import rules
from ncutui.analysis.rule import rule
from ncutui.session import Inspector, Session, parallel
from ncutui.readers import open_report

parallel.FEWEST_LAUNCHES, parallel._cores = 10, lambda: 4
parent, assess, assessed = os.getpid(), Inspector.assess, []

def watched(inspector, report, launch):
    if launch.id == int(sys.argv[2]) and os.getpid() != parent:
        os.kill(os.getpid(), 9)
    assessed.append(launch.id)
    return assess(inspector, report, launch)

def failing(subject):
    return 1 / 0 if subject.launch.id == int(sys.argv[3]) else None

rules.RULES = [*rules.RULES, rule("failing")(failing)]

def read(may_fork):
    session = Session()
    session.set_reports([open_report(sys.argv[1]) for _ in range(2)])
    return session.read(may_fork=may_fork).summary

alone = read(may_fork=False)
Inspector.assess = watched
together = read(may_fork=True)
assert [row[1:] for row in alone.rows] == [row[1:] for row in together.rows]
assert (alone.warnings, alone.names) == (together.warnings, together.names)
print(len(together.rows) // 2, len(assessed) // 2, len(together.warnings))
"""


@pytest.mark.parametrize(
    ("trouble", "rows", "read_by_parent", "warnings"),
    [("none", 100, 25, 0), ("a child dies", 100, 75, 0), ("a damaged launch", 99, 49, 2), ("a rule fails", 100, 75, 1)],
)
def test_rows_and_warnings_are_those_of_one_process(tmp_path, trouble, rows, read_by_parent, warnings):
    (tmp_path / "small").write_bytes(unpacked("basic"))
    report = stretch(tmp_path / "small", LAUNCHES, tmp_path / "large.ncu-rep")
    if trouble == "a damaged launch":
        report.write_bytes(report.read_bytes()[:-40_000] + b"\xff" * 40_000)
    dies_at = "60" if trouble == "a child dies" else "-1"
    fails_at = "60" if trouble == "a rule fails" else "-1"
    result = subprocess.run([sys.executable, "-c", SCRIPT, report, dies_at, fails_at], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == ([str(rows), str(read_by_parent), str(warnings)], "")
