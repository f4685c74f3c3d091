"""Versions of a kernel in order. The expected figures are arithmetic on made-up times."""

import pytest
from runs import launch, made_up, report_of

from ncutui.analysis.compare.baselines import letter
from ncutui.analysis.compare.steps import trails_through
from ncutui.render.compare.steps import steps_page
from ncutui.render.layout import lay_out
from ncutui.session import Session


def figures(trail):
    return [(step.letter, step.kernel, step.times.new.ns, step.times.change_pct, step.time_ratio) for step in trail]


def session_of(*runs):
    session = Session()
    *earlier, current = [report_of(launches, f"run{number}") for number, launches in enumerate(runs)]
    session.set_reports([current])
    for report in earlier:
        session.add_baseline([report])
    session.read()
    return session


def test_letters_go_on_after_z():
    assert [letter(index) for index in (0, 25, 26, 27, 701, 702)] == ["A", "Z", "AA", "AB", "ZZ", "AAA"]


def test_each_marked_launch_follows_the_one_marked_before_it():
    with session_of([launch("v2", 200), launch("v1", 800), launch("v3", 100), launch("v4", 50)]) as session:
        v2, v1, v3, v4 = session.snapshot.summary.rows
        session.pin(v1, v2, v3)
        comparison = session.snapshot.comparison
    assert [comparison.counterpart(row) for row in (v1, v2, v3, v4)] == [None, v1, v2, v3]
    assert comparison.baselines(v2).by_letter == {"A": v1, "C": v3}
    assert (comparison.baselines(v1).previous, comparison.baselines(v2).change_title) == (None, "vs A")
    assert [figures(trail) for trail in comparison.trails] == [
        [("A", "v1", 800, None, 1), ("B", "v2", 200, -75, 0.25), ("C", "v3", 100, -50, 0.125)]
    ]


def test_a_kernel_goes_on_from_the_last_run_that_had_it():
    runs = [
        made_up(launch("a", 100), launch("b", 4000), launch("gone", 1)),
        made_up(launch("a", 50), launch("other", 1)),
        made_up(launch("a", 75), launch("b", 1000)),
    ]
    b, a, *alone = trails_through(runs, {})
    assert figures(b) == [("A", "b", 4000, None, 1), ("C", "b", 1000, -75, 0.25)]
    assert figures(a) == [("A", "a", 100, None, 1), ("B", "a", 50, -50, 0.5), ("C", "a", 75, 50, 0.75)]
    assert [figures(trail)[0][:2] for trail in alone] == [("A", "gone"), ("B", "other")]


def test_a_shape_that_only_one_run_has_does_not_pass_for_a_gain():
    large, small = launch("k", 1000, 64), launch("k", 10, 1)
    (trail,) = trails_through([made_up(large), made_up(large, small), made_up(large, small, small)], {})
    assert [step.time_ratio for step in trail] == pytest.approx([1, 1, 1])


def test_a_filter_keeps_every_step_of_a_kernel_that_it_chose_once():
    with session_of(*([launch("slow", time), launch("quick", 1)] for time in (900, 300, 30))) as session:
        session.set_filter("time>500ns")
        (trail,) = session.snapshot.comparison.trails
    assert [step.times.new.ns for step in trail] == [900, 300, 30]


def test_runs_of_one_kernel_each_pair_only_where_a_person_looks():
    with session_of([launch("gemm_v1", 400)], [launch("gemm_v2", 100)]) as session:
        assert [pair.status for pair in session.snapshot.comparison.diff.pairs] == ["new", "vanished"]
        session.pair_lone_kernels()
        assert [pair.change_pct for pair in session.snapshot.comparison.diff.pairs] == [-75]
    with session_of([launch("gemm_v1", 400)], [launch("gemm_v2", 100), launch("fill", 1)]) as session:
        session.pair_lone_kernels()
        assert not session.snapshot.comparison.diff.with_status("paired")


def test_equal_runs_have_equal_times_though_a_launch_was_not_timed():
    launches = [launch("k", 900, 64), launch("k", None, 64), launch("k", 300, 1)]
    (trail,) = trails_through([made_up(*launches) for _ in range(3)], {})
    assert [step.times.new.ns for step in trail] == [(2 * 900 + 300) / 3] * 3


def test_the_row_of_a_marked_kernel_shows_the_change_of_its_step():
    with session_of([launch("v1", 800), launch("v2", 1000), launch("v2", 200, 2)]) as session:
        kernels = session.snapshot.summary.kernels_by_name
        session.pin(kernels["v1"].most_promising, kernels["v2"].most_promising)
        change = session.snapshot.comparison.change_of(kernels["v2"])
    assert (change.before, change.after) == (800, 1000)


def test_a_row_compares_with_the_last_run_that_had_its_kernel():
    a, b = launch("a", 100), launch("b", 800)
    with session_of([a, b], [a], [a, launch("b", 200), launch("c", 1)]) as session:
        comparison = session.snapshot.comparison
        kernels = session.snapshot.summary.kernels_by_name
    assert comparison.change_of(kernels["b"])[:3] == ("compared", 800, 200)
    assert comparison.baselines(kernels["b"].longest).previous.duration_ns == 800
    assert comparison.change_of(kernels["c"]).status == "new"


def test_a_step_back_to_the_first_version_has_its_speed_whatever_came_between():
    first = [launch("k", 100, 8), launch("k", 100, 8), launch("k", 100, 8), launch("k", 900, 64)]
    between = [launch("k", 20, 1), launch("k", 900, 64)]
    with session_of(first, between, first) as session:
        (trail,) = session.snapshot.comparison.trails
        page = steps_page(session.snapshot.comparison, session.snapshot.inspector.assessment)
    assert [step.time_ratio for step in trail] == pytest.approx([1, (20 + 900) / (100 + 900), 1])
    text = " ".join(line.text.plain for line in lay_out(page, 120))
    assert f"from {(100 + 900) // 2} ns at this step's shapes" in text
    assert f"from {(3 * 20 + 900) // 4} ns at this step's shapes" in text
