import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ncutui.cli import main
from support import corpus, needs_ncu_report, rows, run, sample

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


def test_no_room_to_unpack_is_named():
    limited = ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh", *COMMAND]
    result = subprocess.run(limited, capture_output=True, text=True)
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
