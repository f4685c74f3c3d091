"""Ranking, folding and summing up, on findings that are made up."""

from dataclasses import replace

import pytest
from advising import made_up
from pytest import approx

from ncutui.analysis.engine.assessment import Assessment, Problem, Skipped
from ncutui.analysis.kernel.floor import Floor
from ncutui.analysis.summary.rows import kernel_rows, launch_row
from ncutui.metrics.catalogue.timing import DURATION
from ncutui.model import Finding, Kind, Report, Severity


def ours(title, gain, severity=Severity.OPTIMIZATION, **fields):
    if gain is not None:
        fields |= {"likely_gain_pct": gain, "likely_gain_low_pct": gain / 2, "likely_gain_high_pct": gain + 5}
    return Finding("ncutui", title, title, severity, "", **fields)


def stored(title, estimate=None, severity=Severity.OPTIMIZATION, scope="global", **fields):
    return Finding("report", title, title, severity, "", speedup_pct=estimate, speedup_scope=scope, **fields)


def assessment(*findings, duration=1e6, is_modelled=True, **fields):
    theirs = tuple(finding for finding in findings if finding.origin == "report")
    launch = replace(made_up(values={DURATION: duration}), load_findings=lambda: theirs)
    own = tuple(finding for finding in findings if finding.origin != "report")
    return Assessment(launch, own, is_modelled=is_modelled, **fields)


def test_findings_are_ranked_by_what_they_are_worth():
    best_first = [
        ours("debug", None, kind=Kind.DEBUG_BUILD),
        ours("large", 40),
        ours("small", 5, speedup_pct=99, speedup_scope="global"),
        stored("high estimate", 80),
        stored("low estimate", 20),
        stored("warning", 90, Severity.WARNING, "local"),
        stored("remark", None, Severity.INFO),
        stored("capture", 95, Severity.WARNING, kind=Kind.CAPTURE),
    ]
    shuffled = assessment(*reversed(best_first))
    assert shuffled.ranked_findings() == best_first
    assert [problem.lead for problem in shuffled.problems()] == best_first


def test_a_problem_joins_ncu_s_findings_for_the_same_cause_and_takes_their_estimate():
    twins = [stored("A", None), stored("B", 60, Severity.WARNING, topic="B:Load")]
    other = stored("B", 10, topic="B:Store")
    problem, rest = assessment(ours("ours", 30, same_as=("A", "B:Load")), *twins, other).problems()
    assert (problem.stored, problem.estimate, problem.severity) == (tuple(twins), twins[1], Severity.WARNING)
    assert rest.findings == (other,)


@pytest.mark.parametrize(
    ("finding", "fields", "is_minor"),
    [
        (ours("a", 1.9, Severity.INFO), {}, True),
        (ours("a", 2, Severity.INFO), {}, False),
        (ours("a", 0, Severity.WARNING), {}, False),
        (ours("a", None, Severity.INFO), {}, False),
        (stored("a", 50, kind=Kind.COMPRESSION), {}, True),
        (stored("a", 50, kind=Kind.GRID), {}, False),
        (stored("a", 50, kind=Kind.GRID), {"checked_kinds": {Kind.GRID}}, True),
        (stored("a", 50, kind=Kind.GRID), {"checked_kinds": {Kind.GRID}, "is_modelled": False}, False),
        (stored("a", 50), {"floor": Floor(0.9, "DRAM")}, True),
        (stored("a", 50), {"floor": Floor(0.9, "DRAM", is_exact=False)}, False),
        (stored("a", 50), {"floor": Floor(0.5, "DRAM")}, False),
        (stored("a", 50, Severity.ERROR), {"floor": Floor(0.9, "DRAM")}, False),
        (stored("a", 50, Severity.WARNING, kind=Kind.CAPTURE), {"floor": Floor(0.9, "DRAM")}, False),
    ],
)
def test_what_can_gain_next_to_nothing_is_minor(finding, fields, is_minor):
    (problem,) = assessment(finding, **fields).problems()
    assert problem.is_minor == is_minor
    assert problem.severity == (Severity.INFO if is_minor else finding.severity)


@pytest.mark.parametrize(
    ("fields", "is_located"),
    [({}, False), ({"hot_spots": "sectors"}, True), ({"stall": "drain"}, True), ({"kind": Kind.FP64}, True)],
)
def test_a_problem_is_located_if_any_of_its_findings_is(fields, is_located):
    assert Problem(ours("lead", 20), (stored("twin", **fields),)).is_located == is_located


def test_a_problem_is_as_severe_as_its_worst_finding_unless_it_is_minor():
    problem = Problem(ours("lead", 20), (stored("twin", severity=Severity.WARNING),))
    assert problem.severity is Severity.WARNING
    assert problem._replace(is_minor=True).severity is Severity.INFO


def test_minor_problems_come_after_all_others():
    problems = assessment(stored("minor", 90, kind=Kind.COMPRESSION), stored("remark", None, Severity.INFO)).problems()
    assert [problem.lead.title for problem in problems] == ["remark", "minor"]


@pytest.mark.parametrize(
    ("finding", "is_modelled", "mark"),
    [
        (ours("a", 10), True, Severity.OPTIMIZATION),
        (ours("a", 9.9), True, Severity.INFO),
        (ours("a", None), True, Severity.OPTIMIZATION),
        (ours("a", 1, Severity.WARNING), True, Severity.WARNING),
        (ours("a", 1)._replace(origin="script"), True, Severity.OPTIMIZATION),
        (ours("a", None, Severity.WARNING, kind=Kind.CAPTURE), True, Severity.INFO),
        (stored("a", 90, Severity.WARNING), True, Severity.INFO),
        (stored("a", 90, Severity.WARNING), False, Severity.WARNING),
        (stored("a", 90, Severity.ERROR), True, Severity.ERROR),
        (stored("a", 90, Severity.WARNING, kind=Kind.CAPTURE), False, Severity.INFO),
    ],
)
def test_a_launch_is_marked_only_for_what_matters(finding, is_modelled, mark):
    assert assessment(finding, is_modelled=is_modelled).potential().severity == mark


def test_a_launch_s_figures_are_the_highest_of_its_findings():
    findings = [ours("a", 20), ours("b", 40, speedup_pct=99, speedup_scope="global"), stored("c", 30), stored("d", 50)]
    assert assessment(*findings, stored("local", 90, scope="local")).potential()[:3] == (50, 40, (20, 45))
    assert assessment(*findings[:2]).potential().speedup_pct == 99


def test_finding_nothing_means_nothing_to_gain_only_if_every_rule_has_looked():
    assert assessment().potential()[:2] == (0, 0)
    assert assessment(skipped=(Skipped("reuse", "--set full"),)).potential()[:2] == (None, None)
    assert assessment(is_modelled=False).potential()[:2] == (None, None)


def test_gains_and_floors_come_to_times():
    finding = ours("a", 25)
    result = assessment(finding, duration=8000, floor=Floor(0.5, "DRAM"))
    assert (result.saved_ns(finding), result.saved_ns(stored("b", 9)), result.floor_ns) == (2000, None, 4000)


def kernel_of(*assessments):
    (kernel,) = kernel_rows([launch_row(Report("report"), each) for each in assessments], {"kernel": "kernel"})
    return kernel


def test_a_few_short_launches_do_not_speak_for_a_long_kernel():
    lacking = {"skipped": (Skipped("reuse", "--set full"),)}
    short = assessment(stored("grid", 94), ours("grid", 50), duration=2000, **lacking)
    kernel = kernel_of(short, assessment(duration=98_000, **lacking))
    assert (kernel.speedup_pct, kernel.likely_gain_pct) == approx((94 * 0.02, 50 * 0.02))
    assert kernel.likely_range_pct == approx((25 * 0.02, 55 * 0.02))
    assert kernel_of(short, assessment(duration=98_000, is_modelled=False)).speedup_pct == 94


def test_the_most_promising_launch_is_the_one_that_would_save_most_time():
    gains_by_duration = {1000: 90, 5000: 40, 9000: 10}
    kernel = kernel_of(*[assessment(ours("a", gain), duration=ns) for ns, gain in gains_by_duration.items()])
    assert kernel.most_promising.duration_ns == 5000
    assert kernel_of(*[assessment(duration=ns) for ns in (1000, 9000, 5000)]).most_promising.duration_ns == 9000


def test_a_kernel_s_floor_is_the_sum_of_its_launches_if_each_has_one():
    known = [assessment(duration=ns, floor=Floor(0.5, "DRAM")) for ns in (1000, 3000)]
    assert (kernel_of(*known).floor_ns, kernel_of(*known).floor_reason) == (2000, "DRAM bandwidth")
    assert kernel_of(*known, assessment()).floor_ns is None
