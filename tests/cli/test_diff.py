import csv
import io
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict

import pytest
from click.testing import CliRunner

from ncutui.cli import main
from support import CORPUS, needs_corpus, needs_ncu_report, run, sample, unpacked

BEFORE, AFTER, BASIC = sample("before"), sample("after"), sample("basic")


def diff(*arguments):
    return CliRunner().invoke(main, ["diff", *map(str, arguments)], catch_exceptions=False)


def pairs(*arguments):
    result = diff(*arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return {row["kernel"]: row for row in json.loads(result.stdout)}


def mean_times(name, folder):
    import ncu_report

    (path := folder / f"{name}.ncu-rep").write_bytes(unpacked(name))
    report, times = ncu_report.load_report(str(path)), defaultdict(list)
    for action in report.range_by_idx(0):
        times[action.name()].append(action["gpu__time_duration.sum"].value())
    return {kernel: statistics.mean(found) for kernel, found in times.items()}


@needs_ncu_report
def test_figures_agree_with_ncu_report(tmp_path):
    before, after, rows = mean_times("before", tmp_path), mean_times("after", tmp_path), pairs(BEFORE, AFTER)
    assert {kernel: [row["before_ns"], row["after_ns"], row["change_pct"]] for kernel, row in rows.items()} == {
        kernel: pytest.approx([time, after[kernel], 100 * (after[kernel] / time - 1)])
        for kernel, time in before.items()
    }
    (shape,) = rows["invert"]["shapes"]
    assert (shape["before_grid"], shape["after_grid"]) == ([32, 1, 1], [2048, 1, 1])


def test_csv_has_the_same_rows():
    table = list(csv.DictReader(io.StringIO(diff(BEFORE, AFTER, "--format", "csv").stdout)))
    expected = {kernel: row["change_pct"] for kernel, row in pairs(BEFORE, AFTER).items()}
    assert {row["kernel"]: float(row["change_pct"]) for row in table} == expected


def test_the_gate_names_the_kernels_that_got_slower():
    passed, failed = diff(BEFORE, AFTER, "--fail-above", "0%"), diff(AFTER, BEFORE, "--fail-above", 300)
    assert (passed.exit_code, passed.stderr) == (0, "")
    assert failed.exit_code == 1 and "rotate" in failed.stdout
    assert [line.split()[2] for line in failed.stderr.splitlines()] == ["brighten", "invert"]
    assert diff(AFTER, BEFORE).exit_code == 0


def test_the_gate_fails_on_a_report_that_is_cut_short(tmp_path):
    (cut := tmp_path / "cut.ncu-rep").write_bytes(unpacked("basic")[:-30_000])
    for arguments in ((BASIC, cut), (cut, BASIC)):
        result = diff(*arguments, "--fail-above", 5)
        assert result.exit_code == 1 and f"failed: {cut} is incomplete" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((BASIC, sample("crash")), "copy_coalesced has a launch of unknown duration"),
        ((BASIC, AFTER), "nothing was compared"),
        ((BASIC, BASIC, "--kernel", "mistyped"), "nothing was compared"),
    ],
)
def test_the_gate_fails_when_it_cannot_tell(arguments, cause):
    result = diff(*arguments, "--fail-above", 50)
    assert result.exit_code == 1 and cause in result.stderr


def test_the_gate_fails_though_nobody_reads_the_output():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ncutui", "diff", BASIC, BASIC, "--kernel", "^t", "--fail-above=-1"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert result.returncode == 1
    assert all(line.startswith("ncutui: failed: t") for line in result.stderr.splitlines())


def test_kernels_of_different_names_can_be_paired_and_chosen_by_either():
    for name in ("copy_strided", "brighten"):
        (row,) = pairs(BASIC, AFTER, "--pair", "strided=brighten", "--kernel", name).values()
        assert (row["kernel"], row["status"]) == ("brighten", "paired")
        assert row["before_full_name"].startswith("copy_strided(")


def test_a_filter_that_the_fix_escaped_keeps_the_pair():
    assert {kernel: row["status"] for kernel, row in pairs(BEFORE, AFTER, "--filter", "time>300us").items()} == {
        "brighten": "paired"
    }
    assert {row["after_launches"] for row in pairs(BEFORE, AFTER, "--filter", "launch>=3").values()} == {1}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--pair=copy", "two kernel names"),
        ("--pair=copy=fill", "several kernels match 'copy' in BEFORE"),
        ("--pair=fill=absent", "no kernel is named 'absent' in AFTER"),
        ("--fail-above=nan", "must be a number"),
        ("--fail-above=much", "--fail-above"),
        ("--launch=99", "no launch 99"),
    ],
)
def test_bad_options_are_explained(option, cause):
    result = diff(BASIC, BASIC, option)
    assert result.exit_code == 2 and cause in result.stderr


@needs_ncu_report
def test_one_launch_shows_its_lines():
    shown = run("diff", BEFORE, AFTER, "--launch", 1).stdout
    assert "Excessive wavefronts by line" in shown and "image.cu:29" in shown
    assert shown.count("Opcode mix") == 1


@needs_corpus
@pytest.mark.parametrize("export", ["details.csv", "details.txt", "raw.csv"])
def test_an_export_equals_its_report(export):
    result = diff(CORPUS / "exports" / export, CORPUS / "h200" / "zoo-basic.ncu-rep", "--fail-above", 0.1)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "11 kernels paired: 11 unchanged." in result.stdout
    assert "WARN" not in result.stdout and "signature" not in result.stdout


@needs_corpus
def test_the_measured_gains_of_known_fixes():
    path = CORPUS / "h200" / "fixes.ncu-rep"
    with path.with_suffix(".tsv").open() as table:
        gains = {row["pair"]: float(row["measured_gain_pct"]) for row in csv.DictReader(table, delimiter="\t")}
    rows = pairs(path, path, *(f"--pair={name}_before={name}_after" for name in gains))
    assert {name: -rows[f"{name}_after"]["change_pct"] for name in gains} == pytest.approx(gains, abs=0.06)


def test_one_report_given_twice_shows_only_the_named_pairs():
    assert list(pairs(BASIC, BASIC, "--pair", "strided=coalesced")) == ["copy_coalesced"]
