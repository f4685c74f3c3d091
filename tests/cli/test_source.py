import re
from pathlib import Path

import pytest

from ncutui.cli.commands.source import _PRESETS
from ncutui.render.code.columns import PRESETS
from support import corpus, needs_ncu_report, rows, run, sample

pytestmark = needs_ncu_report
STRIDED = (sample("zoo"), "--launch", 1)


def total(records, key):
    return sum(record[key] for record in records)


@pytest.fixture(scope="module")
def instructions():
    return rows("source", *STRIDED, "--sass", "--metric", "thread_inst_executed")


def test_an_inlined_load_names_its_function_and_call(instructions):
    (load,) = [row for row in instructions if row["sass"].startswith("LDG")]
    assert (load["function"], load["line"]) == ("load_strided", 5)
    assert load["inlined_at"] == [{"file": "/tmp/samples/zoo.cu", "line": 19}]
    assert load["thread_inst_executed"] == 1 << 24
    assert all(total(row["stalls"], "samples") == row["samples"] for row in instructions)


def test_a_line_has_its_own_samples_and_those_inlined_at_it(instructions):
    lines = rows("source", *STRIDED)
    assert total(lines, "samples") == total(instructions, "samples")
    (call,) = [row for row in lines if "= load_strided(" in row["text"]]
    elsewhere = [row for row in instructions if row["line"] in (17, 18) or row["sass"] == "EXIT"]
    assert call["samples_with_inlined"] == total(instructions, "samples") - total(elsewhere, "samples")
    (helper,) = [row for row in lines if row["line"] == 5]
    assert helper["live_registers"] == max(row["live_registers"] for row in instructions if row["line"] == 5)


@pytest.mark.parametrize(("by", "outermost"), [("function", "copy_strided"), ("file", "/tmp/samples/zoo.cu")])
def test_totals_add_up_to_the_whole(by, outermost, instructions):
    parts = rows("source", *STRIDED, "--by", by)
    assert (total(parts, "samples"), total(parts, "instructions")) == (
        total(instructions, "samples"),
        len(instructions),
    )
    assert (parts[0][by], parts[0]["samples_with_inlined"]) == (outermost, total(instructions, "samples"))


def test_a_loop_has_its_trips_and_share():
    (loop,) = rows("source", sample("zoo"), "--launch", 8, "--by", "loop")
    assert (loop["line"], loop["trips"]) == (67, pytest.approx(65536 / 48)) and 95 < loop["share_pct"] <= 100


@pytest.mark.parametrize(
    ("preset", "shown"),
    [("overview", "waiting for global memory (Long Scoreboard)"), ("registers", "no spills"), ("loops", "×1,365.3")],
)
def test_presets_as_text(preset, shown):
    assert tuple(PRESETS) == _PRESETS
    assert shown in run("source", sample("zoo"), "--launch", 8, "--columns", preset).stdout


def test_a_mistyped_metric_is_named():
    result = run("source", *STRIDED, "--metric", "inst_exectued", "--format", "json")
    assert "inst_exectued was not collected for each instruction; did you mean inst_executed?" in result.stderr


def test_without_ncu_report_lines_still_have_their_counters(tmp_path, instructions):
    (tmp_path / "ncu_report.py").write_text("raise ImportError")
    hidden = {"PYTHONPATH": str(tmp_path), "COLUMNS": "120"}
    lines = rows("source", *STRIDED, env=hidden)
    assert total(lines, "samples") == total(instructions, "samples")
    assert {row["live_registers"] for row in lines} == {None}
    text = run("source", *STRIDED, "--sass", env=hidden).stdout
    assert "pip install ncu-report" in text and "if (i < n) out[i]" in text


@pytest.mark.parametrize("path", corpus("public/xavier*"))
def test_voltas_sass_is_explained_and_not_shown_as_question_marks(path):
    text = run("source", path, "--launch", 0, "--sass").stdout
    assert "ncu-report==2025.3.1" in text and "???" not in text


@pytest.mark.parametrize("path", corpus("h200/triton.ncu-rep"))
def test_a_triton_kernels_calls_are_said_to_be_inferred(path):
    assert "so their lines are inferred" in " ".join(run("source", path, "--launch", 0).stdout.split())


def test_a_finding_without_its_source_says_how_to_get_it(tmp_path):
    text = run("findings", sample("no-source"), "--launch", 0, cwd=tmp_path).stdout
    assert "index.cuh:5  (source not available: pass --source-dir FOLDER)" in text


TEXTBOOK = Path(__file__).parents[1] / "benchmarks/ladders/reports/textbook.ncu-repz"
KINDS = ("memory_type", "memory_access_type", "memory_access_size_type")
KIND_OPTIONS = [word for name in KINDS for word in ("--metric", name)]


@pytest.mark.parametrize(
    ("kernel", "opcode", "as_ncu_prints"),
    [
        ("bgemm_async", "LDGSTS", ["Global,Shared", "Load,Store", "128"]),
        ("bgemm_fma", "LDG.E.U16", ["Global", "Load", "16"]),
        ("sgemm_shared", "STS", ["Shared", "Store", "32"]),
        ("sgemm_shared", "FFMA", [None, None, None]),
    ],
)
def test_a_metric_that_is_a_kind_has_ncus_words(kernel, opcode, as_ncu_prints):
    found = rows("source", TEXTBOOK, "--kernel", kernel, "--sass", *KIND_OPTIONS)
    hottest = max((row for row in found if opcode in row["sass"]), key=lambda row: row["executed"])
    assert [hottest[name] for name in KINDS] == as_ncu_prints


def test_a_line_lists_every_kind_among_its_instructions():
    text = run("source", sample("gemm"), "--kernel", "sgemm_shared", *KIND_OPTIONS[:4]).stdout
    assert re.search("Global,Shared +Load,Store", text)


@pytest.mark.parametrize("view", [(), ("--sass",)])
def test_the_top_rows_have_the_columns_that_were_asked_for(view):
    every_row = rows("source", *STRIDED, *view)
    hottest = sorted(every_row, key=lambda row: row.get("samples_with_inlined", row["samples"]))[-2:]
    text = run("source", *STRIDED, *view, "--top", 2, "--columns", "registers").stdout
    live = re.findall(r"^ *(\d+) [█-▏].*%", text, re.MULTILINE)
    assert sorted(map(int, live)) == sorted(row["live_registers"] for row in hottest)


def test_overloads_are_told_apart_by_their_calls():
    text = run("source", TEXTBOOK, "--kernel", "bgemm_async", "--by", "function").stdout
    assert "load_matrix_sync at textbook.cu:166" in text and "load_matrix_sync at textbook.cu:167" in text


@pytest.mark.parametrize("path", corpus("public/a10g*"))
def test_a_loop_without_a_line_is_named_by_both_its_ends(path):
    (loop,) = rows("source", path, "--launch", 0, "--by", "loop")
    last = loop["offset"] + 16 * (loop["instructions"] - 1)
    assert f"{loop['offset']:04x}–{last:04x}" in run("source", path, "--launch", 0, "--by", "loop").stdout
