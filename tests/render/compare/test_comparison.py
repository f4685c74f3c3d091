import re

import pytest
from runs import INSPECTOR, diffed, launch, made_up, recorded, report_of, summarised

from ncutui.analysis.compare.finding_changes import finding_changes
from ncutui.analysis.compare.metric_changes import metric_changes
from ncutui.analysis.engine.assessment import Assessment, Skipped
from ncutui.model import Finding, Launch, Severity
from ncutui.render.ascii import to_ascii
from ncutui.render.compare.code_changes import code_changes
from ncutui.render.compare.comparison import comparison_page
from ncutui.render.compare.launch_changes import launch_changes
from ncutui.render.layout import lay_out
from ncutui.render.page import ToCode, ToLaunch
from support import needs_ncu_report

BRIGHTEN, ROTATE, INVERT = range(3)


def text(page, width=160):
    return "\n".join(re.sub(" +", " ", line.text.plain).strip() for line in lay_out(page, width))


def overview(before, after):
    return comparison_page(diffed(before, after), INSPECTOR.assessment)


def assessments(launch_id, runs=("before", "after")):
    return [INSPECTOR.assessment(run.rows[launch_id]) for run in map(recorded, runs)]


def listings(launch_id):
    return [INSPECTOR.listing(run.rows[launch_id]) for run in (recorded("before"), recorded("after"))]


def test_the_overview_tells_the_story_of_three_fixes():
    page = overview(recorded("before"), recorded("after"))
    assert "3 kernels paired: 3 faster." in text(page)
    assert "invert (2 launches; grid 32 → 2048)" in text(page)
    assert re.search(r"✓ gone Small grid", text(page), re.IGNORECASE)
    targets = {line.target.row for line in lay_out(page, 80) if isinstance(line.target, ToLaunch)}
    assert {row.report for row in targets} == {*recorded("after").reports}
    assert len({row.full_name for row in targets}) == 3


@pytest.mark.parametrize(
    ("launch_id", "cause"),
    [(BRIGHTEN, "Excessive L2 sectors"), (ROTATE, "Shared memory bank conflicts"), (INVERT, "Blocks in the grid")],
)
def test_what_the_fix_was_about_moved_most(launch_id, cause):
    before, after = assessments(launch_id)
    assert cause in [metric.label for metric in metric_changes(before.launch, after.launch)[:2]]


@pytest.mark.parametrize("name", ["zoo", "basic", "range", "no-rules"])
def test_no_finding_changes_between_a_launch_and_itself(name):
    for assessment in map(INSPECTOR.assessment, recorded(name).rows):
        assert finding_changes(assessment, assessment) == ([], [])


def test_a_launch_against_itself_shows_nothing():
    shown = text(launch_changes(*assessments(ROTATE, ("before", "before"))))
    assert "✓" not in shown and "✗" not in shown
    assert "None went away" in shown and "The same in both." in shown


def test_fewer_metrics_do_not_make_findings_go_away():
    full, basic = (
        next(INSPECTOR.assessment(row) for row in run.rows if "copy_strided" in row.full_name)
        for run in (recorded("zoo"), recorded("basic"))
    )
    gone, _ = finding_changes(full, basic)
    assert any("uncoalesced" in problem.lead.title.lower() for problem in full.problems())
    assert not any("uncoalesced" in problem.lead.title.lower() for problem in gone)


def test_a_finding_is_gone_only_if_its_rule_ran():
    bare = Launch(0, **launch("k", 1))
    before = Assessment(bare, (Finding("ncutui", "banks", "Conflicts", Severity.OPTIMIZATION, ""),))
    assert finding_changes(before, Assessment(bare)) == (before.problems(), [])
    assert finding_changes(before, Assessment(bare, skipped=(Skipped("banks", ""),))) == ([], [])


def test_chosen_metrics_compare_per_launch():
    before = Launch(0, **launch("k", 100, metrics={"my__bytes.sum": 10, "my__other.sum": 8}))
    after = Launch(0, **launch("k", 200, metrics={"my__bytes.sum": 40, "my__other.sum": 32}, count=4))
    assert metric_changes(before, after) == []
    assert "Time per launch 100 ns → 50.0 ns ✓ -50.0%" in text(launch_changes(Assessment(before), Assessment(after)))


def test_counts_shapes_and_lone_kernels_are_spelled_out():
    before = made_up(launch("k[/b]()", 100, 1), launch("k[/b]()", 400, 4), launch("old()", 5))
    after = made_up(*[launch("k[/b]()", 100, 1)] * 2, launch("k[/b]()", 100, 4), launch("fresh()", 7))
    lines = text(overview(before, after)).splitlines()
    assert "k[/b] (2 → 3 launches; 2 shapes) 200 ns 100 ns ✓ -50.0% ±0.0%" in lines
    assert "(4, 32) 400 ns 100 ns ✓ -75.0%" in lines
    assert lines.index("fresh 1 7.00 ns") < lines.index("old 1 5.00 ns")


def test_another_spelling_of_a_name_is_no_new_signature():
    def noted(was, now):
        return "signature changed" in text(overview(made_up(launch(was, 1)), made_up(launch(now, 1))))

    assert not noted("void k<(int)1>(float *)", "void k<1>(float*)")
    assert noted("k(float *)", "k(double *)")


def test_a_change_within_the_spread_is_not_judged_unless_it_is_large():
    def outcome(*runs):
        return text(overview(*(made_up(*(launch("k", time) for time in times)) for times in runs)))

    assert "1 unchanged" in outcome([97, 103], [102, 102])
    assert "1 faster" in outcome([10, 100], [8, 80])


@needs_ncu_report
def test_lines_compare_by_their_metrics():
    before, after = listings(BRIGHTEN)
    page = code_changes(before, after)
    # 4096 × 4096 pixels are read and written, at a sector each where one would serve eight.
    assert f"image.cu:13 out[pixel] = in[pixel] * 1.2f; {2 * 4096**2 * 7 / 8 / 1e6:.1f}M 0 ✓ -100%" in text(page)
    assert re.search(r"image.cu:9 int pixel = slow .*\nwas int pixel = fast", text(page))
    addresses = {line.target.address for line in lay_out(page, 80) if isinstance(line.target, ToCode)}
    assert addresses and addresses <= {instruction.address for instruction in after.instructions}


@needs_ncu_report
def test_without_counters_the_compiled_opcodes_compare():
    run = recorded("basic")
    before, after = (
        next(INSPECTOR.listing(row) for row in run.rows if name in row.full_name) for name in ("double_math", "fill")
    )
    shown = text(code_changes(before, after))
    assert "Opcode mix: instructions in the code" in shown
    assert re.search(r"^D(FMA|MUL|ADD) \d+ 0 -100%$", shown, re.MULTILINE)


@needs_ncu_report
@pytest.mark.parametrize("width", [50, 80, 160])
def test_pages_fit_without_splitting_a_table(width):
    page = overview(recorded("before"), recorded("after"))
    page += launch_changes(*assessments(BRIGHTEN)) + code_changes(*listings(BRIGHTEN))
    lines = [line.text for line in lay_out(page, width)]
    assert max(line.cell_len for line in lines) <= width
    assert all("Change" in line.plain for line in lines if "Before" in line.plain)
    assert not any("?" in to_ascii(line.plain) for line in lines)


def test_a_total_is_doubted_where_one_run_is_just_the_start_of_the_other():
    a, b, c = launch("a", 100), launch("b", 100), launch("c", 200)
    assert "The later run has just the first 2 of the other's 3" in text(overview([a, b, c], [a, b]))
    assert "The earlier run has just the first 1 of the other's 3" in text(overview([a], [a, b, c]))
    fused = text(overview([a, b, c], [a, c]))
    assert "400 ns → 300 ns" in fused and "unfinished" not in fused


def test_a_metric_that_only_a_trace_has_is_named_in_words():
    before, after = (
        Launch(0, **launch("k", 100, metrics={"launch__shared_mem_per_block": size})) for size in (16, 2048)
    )
    assert [change.label for change in metric_changes(before, after)] == ["Shared memory per block"]


def test_two_jobs_in_one_folder_are_named_by_their_reports():
    before, after = (
        summarised(*(report_of([launch("k", 100)], f"runs/app-{job}-rank{rank}") for rank in range(3)))
        for job in (1, 2)
    )
    assert text(overview(before, after)).startswith("app-1-rank0 and 2 more → app-2-rank0 and 2 more")
