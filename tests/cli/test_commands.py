import csv
import io
import json
import re
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from click.testing import CliRunner

from ncutui.cli import main
from ncutui.readers import open_report
from ncutui.render.links import plain_message
from support import DATA, corpus, needs_ncu_report, rows, run, sample, unpacked

# What programs rely on. These may grow, but never shrink.
PROMISED_KEYS = {
    "summary": "kernel full_name duration_ns speedup_pct likely_gain_pct launches",
    "summary --by launch": "kernel full_name duration_ns speedup_pct likely_gain_pct report launch",
    "details": "launch section label name value unit",
    "metrics": "launch name value unit",
    "findings": "launch kernel origin rule title severity message focus_metrics"
    " speedup_pct speedup_scope likely_gain_pct",
    "source": "launch file line text samples excessive_sectors excessive_wavefronts markers",
    "source --sass": "launch file line text samples excessive_sectors excessive_wavefronts markers offset sass",
}


def invoke(*arguments):
    return CliRunner(env={"LC_ALL": "C.UTF-8"}).invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    "command", [pytest.param(name, marks=[needs_ncu_report] * ("source" in name)) for name in PROMISED_KEYS]
)
def test_every_command_in_every_format(command):
    printed = {
        format: invoke(*command.split(), sample("no-rules"), "--launch", "0", "--format", format).stdout
        for format in ("text", "json", "csv", "markdown")
    }
    records, table = json.loads(printed["json"]), [*csv.DictReader(io.StringIO(printed["csv"]))]
    assert set(PROMISED_KEYS[command].split()) <= set(records[0]) == set(table[0])
    assert len(records) == len(table)
    assert "copy_strided" in printed["text"] and "copy_strided" in printed["markdown"]


@pytest.mark.parametrize("path", corpus("h200/zoo-full.ncu-rep"))
def test_the_zoo_s_strided_copy(path):
    (kernel,) = rows("summary", path, "--min-speedup", 50, "--kernel", "^copy_s")
    assert (kernel["kernel"], kernel["duration_ns"], round(kernel["speedup_pct"], 1)) == ("copy_strided", 296_224, 83.1)


def test_launches_are_picked_by_id_name_and_filter():
    def picked(*options):
        return [
            row["launch"]
            for row in json.loads(invoke("summary", sample("before"), "--by=launch", "--format=json", *options).stdout)
        ]

    assert picked("--launch", "4", "--launch", "0") == [0, 4]
    assert picked("--kernel", "^rot") == picked("--filter", "-bright launch__block_size=256") == [1, 4]
    assert picked("--min-speedup", "100") == []


def test_a_folder_opens_its_reports_together(tmp_path):
    for name in ("before", "after"):
        shutil.copy(sample(name), tmp_path)
    (tmp_path / "notes.txt").write_text("no report")
    assert {row["kernel"]: row["launches"] for row in rows("summary", tmp_path)} == {
        "brighten": 4,
        "rotate": 4,
        "invert": 4,
    }


def test_without_a_terminal_the_explorer_prints_the_summary():
    assert run("--sample").stdout == run("summary", sample("zoo")).stdout != ""
    assert "tiny_grid" in run("--sample", env={"LC_ALL": "C"}).stdout.encode("ascii").decode()


def test_a_failed_counter_is_null():
    crashed = rows("summary", sample("crash"), "--by", "launch")[-1]
    assert (crashed["kernel"], crashed["compute_pct"], crashed["speedup_pct"]) == ("copy_coalesced", None, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"hello\n", "not a report"),
        (b"NVR\0", "cut short"),
    ],
)
def test_bad_files_get_one_line(tmp_path, content, cause):
    (tmp_path / "a.ncu-rep").write_bytes(content)
    result = invoke("summary", str(tmp_path / "a.ncu-rep"))
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1) and cause in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.ncu-rep"], "No such file"),
        (["/dev/null"], "not a file"),
        ([sample("basic"), "--launch", "99"], "no launch 99"),
        ([sample("basic"), "--kernel", "("], "not a regular expression"),
        ([sample("basic"), "--filter", "time>"], "needs a number"),
    ],
)
def test_bad_usage_names_its_cause(arguments, cause):
    result = invoke("findings", *arguments)
    assert result.exit_code == 2 and cause in result.stderr


COMMAND = [sys.executable, "-m", "ncutui", "metrics", sample("zoo"), "--format", "csv"]


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_interrupt_ends_with_one_line():
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(2)
        assert (process.communicate()[1], process.returncode) == (b"ncutui: interrupted\n", 130)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_is_named():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(COMMAND, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "ncutui: cannot write the output: No space left on device\n")


@pytest.mark.parametrize("path", [sample("zoo"), "-"])
def test_no_room_for_a_temporary_copy_is_named(path):
    limited = ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh", sys.executable, "-m", "ncutui", "summary", path]
    with Path(sample("zoo")).open() as report:
        result = subprocess.run(limited, stdin=report, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and "Set TMPDIR" in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["summary", sample("zoo")]])
def test_nothing_heavy_is_imported_before_it_is_needed(arguments):
    result = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and not imported & {"pandas", "numpy", "textual"}


def test_shell_completion():
    def complete(words):
        line = {
            "COMP_WORDS": f"ncutui {words}",
            "COMP_CWORD": str(len(words.split())),
            "_NCUTUI_COMPLETE": "bash_complete",
        }
        return run(env=line).stdout.split()

    assert "plain,summary" in complete("su")
    assert "file,run" in complete("run")
    assert complete("--sam") == ["plain,--sample"]
    assert complete("summary --format j") == ["plain,json"]


@pytest.mark.parametrize("rules", [(), ("--rules", DATA / "shouting_rule.py")])
def test_a_chosen_launch_keeps_its_share_of_the_whole(rules):
    everything = rows("summary", sample("basic"), "--by", "launch")
    (chosen,) = rows("summary", sample("basic"), "--launch", 2, *rules)
    total = sum(row["duration_ns"] for row in everything)
    assert chosen["share_pct"] == pytest.approx(100 * everything[2]["duration_ns"] / total)


def test_one_bad_file_costs_only_itself_and_the_exit_status(tmp_path):
    (tmp_path / "empty.ncu-rep").touch()
    (tmp_path / "good.ncu-rep").write_bytes(unpacked("basic"))
    result = run("summary", tmp_path)
    assert (result.returncode, result.stderr) == (2, f"ncutui: {tmp_path}/empty.ncu-rep: the file is empty\n")
    assert "10 launches" in result.stdout


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for folder in ("v1", "v2"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "run.ncu-rep").write_bytes(unpacked("basic"))
    shown = run("summary", "v1", "v2", "--by", "launch", cwd=tmp_path).stdout
    assert "v1/run.ncu-rep #9" in shown and "v2/run.ncu-rep #9" in shown


def test_a_baseline_without_a_terminal_prints_the_diff(tmp_path):
    assert rows(sample("after"), "--baseline", sample("before")) == rows("diff", sample("before"), sample("after"))
    assert run(sample("after"), "--baseline", tmp_path / "absent").returncode == 2


def test_a_derived_metric_can_be_filtered_on():
    found = rows("summary", sample("zoo"), "--kernel", "copy", "--filter", "ncutui__global_load_sectors_per_request=32")
    assert [row["kernel"] for row in found] == ["copy_strided"]  # Each of its 32 threads has a sector to itself.


def test_a_crashed_launch_does_not_pass_for_a_healthy_one():
    assert rows("summary", sample("crash"), "--launch", 3)[0]["verdict"] == "not measured"
    assert rows("findings", sample("crash"), "--launch", 3)[0]["severity"] == "warning"
    assert "--set" not in run("findings", sample("crash"), "--launch", 3).stdout


def test_a_failing_rule_is_a_warning_in_the_summary(tmp_path):
    (tmp_path / "mine.py").write_text("from ncutui.analysis.rule import rule\nmine = rule('mine')(lambda _: 1 / 0)")
    (warning,) = run("summary", sample("basic"), "--rules", tmp_path).stderr.splitlines()
    assert "rule mine failed" in warning and "mine.py:2: ZeroDivisionError" in warning


def test_a_mistyped_command_is_named():
    result = run("sumary", sample("basic"))
    assert result.returncode == 2 and "did you mean `ncutui summary`?" in result.stderr


@needs_ncu_report
def test_findings_name_their_lines_and_show_no_raw_link():
    shown = run("findings", sample("zoo"), "--kernel", "strided|double").stdout
    assert "index.cuh:5  return data[" in shown and "zoo.cu, line 50" in shown and "@source" not in shown


@pytest.mark.parametrize("path", corpus("h200/*.ncu-rep", "public/*"))
def test_every_stored_link_is_understood(path):
    for launch in islice(open_report(path).launches(), 80):
        for finding in launch.findings:
            cells = [str(cell) for table in finding.tables for row in table.rows for cell in row]
            assert not re.search("@(source|sass|section|url):", plain_message(" ".join([finding.message, *cells])))
