"""Inputs as people really have them. Each row of data/cases/cases.tsv is a command, and what must hold of it."""

import csv
import json
import shlex

import pytest
from capped import run_capped

from support import DATA, run

CASES = DATA / "cases"


def cases():
    with (CASES / "cases.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield pytest.param(shlex.split(row["command"]), row["expect"], id=row["name"])


def durations(result):
    assert result.returncode == 0, result.stderr
    return sorted(row["duration_ns"] for row in json.loads(result.stdout) if row["duration_ns"] is not None)


@pytest.mark.parametrize(("arguments", "expectation"), list(cases()))
def test_case(arguments, expectation):
    if expectation == "bounded":
        run_capped(*arguments, cwd=CASES)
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
