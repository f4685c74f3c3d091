import pytest
from runs import diffed, failures, folder_of, launch, made_up, report_of, summarised

from ncutui.analysis.compare.gate import Gate, gate_failures
from ncutui.analysis.summary.metric_columns import MetricColumns
from ncutui.analysis.summary.query_syntax import parse_query

REGISTERS = "launch__registers_per_thread"


def in_cycles(cycles):
    return made_up(launch("k", None, metrics={"proton__cycles.sum": cycles}), time_unit="cycle")


def budgets(*texts):
    return [parse_query(text) for text in texts]


def test_a_kernel_fails_only_above_the_limit():
    assert failures([launch("k", 0.1)] * 3, [launch("k", 0.11)] * 3, kernel_pct=10) == []
    assert failures([launch("k", 3)], [launch("k", 3 * 1.1)], kernel_pct=10) == []
    assert failures([launch("k", 1000)], [launch("k", 1051)], kernel_pct=5) == ["k is 5.10% slower; the limit is 5%"]
    assert failures([launch("k", 1000)], [launch("k", 500)], kernel_pct=5) == []


@pytest.mark.parametrize("limit", ["kernel_pct", "total_pct"])
def test_a_limit_of_zero_is_a_limit(limit):
    assert failures([launch("k", 1000)], [launch("k", 1001)], **{limit: 0})
    assert not failures([launch("k", 1000)], [launch("k", 1000)], **{limit: 0})


def test_the_worst_loss_that_another_shape_hides_is_named():
    before = [launch("k", 10, 1), launch("k", 10, 2), launch("k", 1000, 9)]
    after = [launch("k", 11, 1), launch("k", 20, 2), launch("k", 500, 9)]
    (failure,) = failures(before, after, kernel_pct=5)
    assert failure.startswith("k is 100.00% slower at grid (2, 1, 1)")
    assert failures(before, after, kernel_pct=5, ignore_below_ns=11) == []


@pytest.mark.parametrize(
    "crashed",
    [launch("new", None), launch("k", None, 2), launch("new", -1)],
    ids=["a new kernel", "a new shape", "a negative time"],
)
def test_a_launch_without_a_time_fails_though_it_pairs_with_nothing(crashed):
    (failure,) = failures([launch("k", 9)], [launch("k", 9), crashed], kernel_pct=5)
    assert failure.endswith("has a launch of unknown duration after")


def test_shapes_weigh_as_in_the_later_run():
    before = [launch("k", 100, 1)] * 3 + [launch("k", 1000, 2)]
    after = [launch("k", 100, 1), launch("k", 1100, 2)]
    assert failures(before, after, kernel_pct=5) == ["k is 9.09% slower; the limit is 5%"]


def test_a_kernel_that_only_the_later_run_selects_is_compared():
    before, after = made_up(launch("k", 9)), made_up(launch("k", 90))
    assert failures(before.selecting([]), after, kernel_pct=5) == ["k is 900.00% slower; the limit is 5%"]


def test_the_gate_fails_when_nothing_was_compared():
    for after in ([], [launch("other", 1)]):
        (failure,) = failures([launch("k", 1)], after, kernel_pct=5)
        assert "nothing was compared" in failure


@pytest.mark.parametrize(("after_ns", "fails"), [(2999, False), (3000, True)])
def test_a_small_change_per_launch_is_ignored(after_ns, fails):
    found = failures([launch("k", 2000)] * 9, [launch("k", after_ns)] * 9, kernel_pct=5, ignore_below_ns=1000)
    assert bool(found) == fails


def test_the_least_change_spares_neither_the_total_nor_cycles():
    assert failures([launch("k", 2000)], [launch("k", 2500)], total_pct=5, ignore_below_ns=1000)
    assert failures(in_cycles(100), in_cycles(200), kernel_pct=5, ignore_below_ns=1000)


@pytest.mark.parametrize(
    ("after", "growth"),
    [
        ([launch("a", 100), launch("b", 110)], None),
        ([launch("a", 100), launch("b", 111)], "5.50%, most of all in b"),
        ([launch("a", 50), launch("b", 150)], None),
        ([launch("a", 100), launch("other", 1000)], "450.00%, most of all in other"),
        ([launch("a", 100, count=1)] * 3 + [launch("b", 100)], "100.00%, most of all in a"),
        ([launch("fused", 150)], None),
    ],
    ids=["at the limit", "above it", "work moved", "replaced", "launched more often", "nothing pairs"],
)
def test_the_total_counts_whatever_pairs(after, growth):
    expected = [f"the total time grew by {growth}; the limit is 5%"] if growth else []
    assert failures([launch("a", 100), launch("b", 100)], after, total_pct=5) == expected


def test_the_total_blames_the_few_that_added_most():
    def blamed(**added):
        before = [launch(name, 1000) for name in added]
        after = [launch(name, 1000 + time) for name, time in added.items()]
        (failure,) = gate_failures(diffed(before, after), Gate(total_pct=0), MetricColumns())
        return [pair.kernel for pair in failure.causes]

    assert blamed(a=200, b=900, c=100, faster=-900) == ["b", "a"]
    assert blamed(a=200, b=500, c=300, d=400) == ["b", "d", "c"]


def test_a_kernel_whose_signature_changed_is_blamed_only_for_its_growth():
    before = [launch("k(float *)", 1000), launch("other", 10)]
    after = [launch("k(half *)", 1000), launch("other", 110)]
    (failure,) = gate_failures(diffed(before, after), Gate(total_pct=5), MetricColumns())
    assert [pair.kernel for pair in failure.causes] == ["other"]


def test_nanoseconds_and_cycles_do_not_add_up():
    cycles = report_of([launch("b", None, metrics={"proton__cycles.sum": 9})], "cycles", time_unit="cycle")
    mixed = summarised(report_of([launch("a", 9)]), cycles)
    (failure,) = failures(mixed, mixed, total_pct=5)
    assert "different units" in failure


def test_the_total_is_of_the_selected_launches():
    before = made_up(launch("warmup", 10), launch("k", 100))
    after = made_up(launch("warmup", 900), launch("k", 100))
    assert failures(before.selecting(before.rows[1:]), after.selecting(after.rows[1:]), total_pct=5) == []


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ([launch("k", 9)], [], "no launch is selected after"),
        ([], [launch("k", 9)], "no launch is selected before"),
        ([launch("k", 9)], [launch("k", 9), launch("crashed", None)], "a launch has no duration after"),
        ([launch("k", 9), launch("crashed", None)], [launch("k", 9)], "a launch has no duration before"),
        (in_cycles(9), [launch("k", 9)], "different units"),
    ],
)
def test_a_total_that_is_unknown_fails(before, after, cause):
    (failure,) = failures(before, after, total_pct=5)
    assert cause in failure


@pytest.mark.parametrize("limits", [{"kernel_pct": 0}, {"total_pct": 0}])
def test_an_incomplete_report_on_either_side_fails(limits):
    whole, cut = made_up(launch("k", 9)), made_up(launch("k", 9), incomplete=True)
    for before, after in ((whole, cut), (cut, whole), (cut, cut)):
        assert failures(before, after, **limits) == ["run is incomplete"]


def test_repeated_runs_count_as_their_mean_and_other_programs_add_up():
    solver, ranker = [launch("smooth", 100), launch("react", 50)], [launch("embed", 30)]
    totals = diffed(folder_of(solver, solver, solver, ranker), folder_of(solver, ranker, ranker)).totals
    assert (totals.old.ns, totals.new.ns, totals.interval_pct) == (pytest.approx(180), 180, None)
    assert failures(folder_of(solver, solver, solver), solver * 2, total_pct=5)


def test_other_programs_of_like_length_give_the_total_no_interval():
    folder = folder_of([launch("a", 100)], [launch("b", 101)])
    assert diffed(folder, folder).totals.interval_pct is None


def test_a_filter_does_not_make_two_programs_one():
    folder = folder_of([launch("fill", 10), launch("a", 1)], [launch("fill", 10), launch("b", 1)])
    fills = folder.selecting([row for row in folder.rows if row.full_name == "fill"])
    assert diffed(fills, fills).totals.new.ns == 20


def test_repeats_on_one_side_count_as_their_mean_beside_a_new_program():
    solver = [launch("smooth", 100)]
    totals = diffed(folder_of(solver, solver, solver), folder_of(solver, [launch("embed", 30)])).totals
    assert (totals.old.ns, totals.new.ns, totals.has_repeats) == (pytest.approx(100), 130, True)


def test_runs_repeat_each_other_if_most_of_their_kernels_are_the_same():
    def total(*runs):
        folder = folder_of(*([launch(name, 10) for name in names] for names in runs))
        return diffed(folder, folder).totals.new.ns

    assert total("abcx", "abcy") == 40
    assert total("abx", "aby") == 60


def test_a_mean_never_stands_against_the_sum_of_as_many_reports():
    before = folder_of([launch("k", 100)], [launch("k", 100)])
    after = folder_of([launch("k", 100)], [launch("k_tuned", 100)])
    assert failures(before, after, total_pct=5) == []


def test_an_interval_is_told_but_does_not_widen_the_limit():
    before, after = (folder_of(*([launch("k", time)] for time in times)) for times in ((90, 110), (96, 116)))
    (failure,) = failures(before, after, kernel_pct=5)
    assert failure.startswith("k is 6.00% slower (95% interval -")


def test_a_budget_is_checked_on_the_later_run():
    lean, fat = ([launch("k", 9, metrics={REGISTERS: count})] * 2 for count in (64, 96))
    limit = budgets(f"{REGISTERS}>64")
    assert failures(fat, lean, budgets=limit) == []
    assert failures(made_up(*fat, incomplete=True), lean, budgets=limit) == []
    assert failures(lean, fat, budgets=limit) == [
        f"k matches '{REGISTERS}>64' in 2 launches, first in launch 0, with 96"
    ]


def test_each_budget_counts():
    run = [launch("short", 9), launch("long", 9000)]
    assert failures(run, run, budgets=budgets("absent", "time>1us")) == ["long matches 'time>1us' in launch 1"]


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        ([launch("k", 9)], f"no launch has a value for {REGISTERS}"),
        ([], "no launch is selected"),
        (made_up(launch("k", 9, metrics={REGISTERS: 8}), incomplete=True), "run is incomplete"),
    ],
)
def test_a_budget_that_cannot_be_checked_fails(after, cause):
    (failure,) = failures([], after, budgets=budgets(f"{REGISTERS}>64"))
    assert cause in failure


def test_a_budget_needs_its_metric_in_only_some_launches():
    run = [launch("copy", 9), launch("k", 9, metrics={REGISTERS: 8})]
    assert failures(run, run, budgets=budgets(f"{REGISTERS}>64")) == []


def test_a_budget_needs_its_metric_in_a_selected_launch():
    run = made_up(launch("copy", 9), launch("k", 9, metrics={REGISTERS: 8}))
    (failure,) = failures(run, run.selecting(run.rows[:1]), budgets=budgets(f"{REGISTERS}>64"))
    assert "no launch has a value" in failure


def test_a_budget_on_two_metrics_gives_no_value():
    run = [launch("k", 9, metrics={REGISTERS: 96, "launch__block_size": 512})]
    (failure,) = failures(run, run, budgets=budgets(f"{REGISTERS}>64 launch__block_size>256"))
    assert failure.endswith("in launch 0")


@pytest.mark.parametrize("kept", [1, 3])
def test_a_run_that_ended_early_cannot_hide_a_regression(kept):
    fast, slow = ([launch(name, time) for name in "abcd"] for time in (100, 110))
    assert failures(folder_of(fast, fast, fast), folder_of(slow, slow[:kept], slow), total_pct=5) == [
        f"the total time is unknown, as run1 seems to have ended early, after {kept} of the launches of run0"
    ]


def test_a_rank_that_has_less_to_do_has_not_ended_early():
    work = [launch("a", 100), launch("gather", 10)]
    job = summarised(report_of(work, "job-rank0.ncu-rep"), report_of(work[:1], "job-rank1.ncu-rep"))
    assert failures(job, job, total_pct=5) == []
