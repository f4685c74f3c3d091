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
    hidden = {"PYTHONPATH": str(tmp_path)}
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
