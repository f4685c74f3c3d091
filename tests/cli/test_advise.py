"""`ncutui advise`."""

import json

import pytest
from click.testing import CliRunner

from ncutui.analysis.engine.assessment import Assessment, Problem
from ncutui.analysis.summary.advice import is_worth_fixing
from ncutui.cli import main
from ncutui.model import Finding, Launch, MetricTable, Severity
from support import DATA, SAMPLES, corpus, needs_ncu_report, sample

ZOO = sample("zoo")
MOST_CHARACTERS = 2500
WORDY_RULE = """
from ncutui.analysis.rule import Severity, rule

@rule("wordy")
def wordy(subject):
    for number in range(5):
        yield subject.finding(f"Title {number} " * 100, 'Say "so" again. ' * 500, Severity.WARNING)
"""


def printed(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def rows(*arguments):
    return json.loads(printed(*arguments, "--format", "json"))


def sizes(*arguments):
    return [len(printed("advise", *arguments, "--format", kind)) for kind in ("text", "json")]


@needs_ncu_report
def test_the_best_fix_comes_with_its_line():
    (kernel,) = rows("advise", ZOO, "--kernel", "copy_strided")
    fix = kernel["fixes"][0]
    assert (fix["title"], fix["file"].rpartition("/")[2]) == ("Uncoalesced global access", "index.cuh")
    assert fix["text"] == next(SAMPLES.rglob("index.cuh")).read_text().splitlines()[fix["line"] - 1].strip()

    text = " ".join(printed("advise", ZOO, "--kernel", "copy_strided").split())
    assert "296 µs · 22.3% of the time memory-bound (L2 95%) · floor: 27.9 µs at DRAM bandwidth, or 9%" in text
    assert f"index.cuh:{fix['line']} {fix['text']}" in text


@needs_ncu_report
def test_a_fix_saves_time_in_every_launch():
    (kernel,) = rows("advise", sample("before"), "--top", 1)
    fix = kernel["fixes"][0]
    found = [row for row in rows("findings", sample("before"), "--kernel", "brighten") if row["title"] == fix["title"]]
    assert (kernel["kernel"], kernel["launches"], len(found)) == ("brighten", 2, 2)
    assert fix["saved_ns"] == pytest.approx(sum(row["saved_ns"] for row in found), abs=1)
    assert kernel["launch"] == max(found, key=lambda row: row["saved_ns"])["launch"]


def test_it_takes_the_longest_kernels_and_those_with_the_best_fixes():
    def chosen(*options):
        return [row["kernel"] for row in rows("advise", ZOO, *options)]

    assert chosen() == ["tiny_grid", "copy_strided", "local_array"]
    assert chosen("--top", 2) == ["tiny_grid", "copy_strided"]
    # The padded transpose is longer than advance_aos, and has little to gain.
    assert chosen("--filter", "time<60us") == ["copy_coalesced", "double_math", "transpose<1>", "advance_aos"]


def test_a_kernel_with_under_a_hundredth_of_the_time_does_not_matter():
    kernels = rows("summary", DATA / "cases" / "gate-tiny-kernel-before.csv")
    assert len(kernels) <= 3 and kernels[-1]["share_pct"] < 1
    chosen = rows("advise", DATA / "cases" / "gate-tiny-kernel-before.csv")
    assert [row["kernel"] for row in chosen] == [row["kernel"] for row in kernels if row["share_pct"] >= 1]


def test_a_fix_to_the_calls_has_its_python_line_and_all_that_it_saves():
    trace = SAMPLES / "train.json.gz"
    fixes = {fix["title"]: fix for kernel in rows("advise", trace) for fix in kernel["fixes"]}
    fix = fixes["Fuse the norm"]
    recurrences = [row["saved_ns"] for row in rows("findings", trace) if row["title"] == "Fuse the norm"]
    assert len(recurrences) > 1 and fix["saved_ns"] == pytest.approx(sum(recurrences), abs=1)
    assert fix["file"].endswith("train.py") and f"(train.py:{fix['line']})" in fix["message"]
    assert printed("advise", trace).count("F.rms_norm") == 1


def test_ncus_findings_stand_in_where_our_rules_cannot_judge():
    stored = Finding("report", "SomeRule", "Title", Severity.OPTIMIZATION, "")
    assessment = Assessment(Launch(0, "k", metrics=MetricTable([])))
    assert is_worth_fixing(Problem(stored), assessment)
    assert not is_worth_fixing(Problem(stored), assessment._replace(is_modelled=True))


def test_a_kernel_at_its_floor_is_told_to_stop():
    (kernel,) = rows("advise", sample("basic"), "--kernel", "strided")
    assert kernel["fixes"] == [] and kernel["note"].startswith("At 80% of DRAM bandwidth")


def test_what_is_left_out_is_counted():
    assert "Not shown: 8 kernels with 62.1% of the time" in printed("advise", ZOO, "--top", 1)
    assert "Not shown" not in printed("advise", ZOO, "--launch", 8)


def test_no_fix_is_not_taken_for_health():
    text = printed("advise", DATA / "cases" / "gate-replaced-before.csv")
    assert text.count("no counters") == 1
    (kernel,) = rows("advise", sample("basic"), "--kernel", "local_array")
    assert "--set full" in kernel["note"]


def test_a_kernel_takes_under_2500_characters_however_wordy_its_rules(tmp_path):
    (tmp_path / "wordy.py").write_text(WORDY_RULE)
    arguments = [sample("basic"), "--kernel", "strided", "--rules", tmp_path / "wordy.py"]
    assert "Title 0" in printed("advise", *arguments)
    assert max(sizes(*arguments)) < MOST_CHARACTERS


@pytest.mark.parametrize("path", [ZOO, *corpus("public/*", "proton/proton-*", "h200/triton.ncu-rep")])
def test_a_real_kernel_takes_under_2500_characters(path):
    assert max(sizes(path, "--top", 1)) < MOST_CHARACTERS


def test_an_export_gives_ncus_finding_where_it_lacks_the_counters_for_ours():
    export = DATA / "exports" / "zoo.csv"
    assert "Uncoalesced Global Accesses" in {row["title"] for row in rows("findings", export, "--kernel", "strided")}
    strided, coalesced = rows("advise", export)
    assert "Uncoalesced Global Accesses" in [fix["title"] for fix in strided["fixes"]] and not coalesced["fixes"]
    assert strided["floor_ns"] is None or strided["floor_ns"] <= coalesced["duration_ns"]  # Its mended version.
    assert "only fewer bytes" not in strided["note"]
