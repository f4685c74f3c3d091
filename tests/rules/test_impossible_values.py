"""A value that cannot be is shown with its cause, and no change to or from it is judged."""

import pytest

from ncutui.metrics.bounds import is_impossible
from ncutui.render.change import change_text
from support import DATA, run

L2_HITS = "lts__t_sector_hit_rate.pct"
NORMAL = DATA / "cases" / "hit-rate-normal.csv"
ABOVE_100 = DATA / "cases" / "hit-rate-above-100.csv"


@pytest.mark.parametrize(
    ("name", "possible", "impossible"),
    [
        (L2_HITS, 100, 100.5),
        (L2_HITS, 0, -12),
        ("l1tex__t_sector_pipe_lsu_mem_global_op_ld_hit_rate.pct", 99.9, 163),
        ("l1tex__t_sector_hit_rate.ratio", 1, 1.6),
        ("sm__warps_active.avg.pct_of_peak_sustained_active", 101, 140),
        ("sm__issue_active.avg.pct_of_peak_sustained_elapsed", 100, 112),
        ("smsp__sass_average_branch_targets_threads_uniform.pct", 100, 104),
        ("smsp__thread_inst_executed_per_inst_executed.ratio", 32, 40),
    ],
)
def test_no_change_to_or_from_an_impossible_value_is_judged(name, possible, impossible):
    assert not is_impossible(name, possible)
    assert change_text(name, possible, impossible).plain == "replay error"
    assert change_text(name, impossible, possible).plain == "replay error"


@pytest.mark.parametrize(
    "name", ["sm__warps_active.max.pct_of_peak_sustained_active", "derived__pct_occupancy_per_block_size"]
)
def test_some_percentages_have_no_bound(name):
    assert not is_impossible(name, 207)


@pytest.mark.parametrize("command", [["details"], ["findings"], ["metrics"], ["metrics", "--group", "memory"]], ids=str)
def test_the_value_is_shown_with_its_cause(command):
    printed = " ".join(run(*command, ABOVE_100).stdout.split())
    assert "163.2" in printed
    assert "replay error" in printed or "error between replay passes" in printed
    assert "replay" not in run(*command, NORMAL).stdout


@pytest.mark.parametrize("form", ["text", "markdown"])
@pytest.mark.parametrize("sides", [(NORMAL, ABOVE_100), (ABOVE_100, NORMAL)], ids=["to", "from"])
def test_a_diff_names_the_cause_and_marks_nothing(sides, form):
    printed = " ".join(run("diff", *sides, "--format", form).stdout.split())
    assert "replay passes" in printed
    assert not {"✓", "✗"} & set(printed)
