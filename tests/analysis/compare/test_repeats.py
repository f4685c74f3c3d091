"""Folders of repeated runs, and what counts as noise."""

import math
import random

import pytest
from runs import diffed, folder_of, launch, paired

from ncutui.analysis.compare.comparison import Comparison
from ncutui.analysis.compare.interval import margin_pct


def runs_of(*times):
    return folder_of(*([launch("k", time)] for time in times))


def test_the_interval_is_welchs():
    # Each mean is known to 1% / √3, and equal variances give 4 degrees of freedom.
    margin = 110 * 2.776 * math.sqrt(2 / 3) / 100
    (pair,) = paired(runs_of(99, 100, 101), runs_of(108.9, 110, 111.1))
    assert pair.interval_pct == pytest.approx((10 - margin, 10 + margin))
    # One exact side leaves the other's 2.
    assert margin_pct([100] * 9, [99, 100, 101]) == pytest.approx(4.303 / math.sqrt(3))


@pytest.mark.parametrize(("before", "after"), [(3, 3), (5, 12)])
def test_the_interval_holds_the_true_change_19_times_in_20(before, after):
    chance = random.Random(1)
    held = 0
    for _ in range(1000):
        old = [chance.gauss(100, 2) for _ in range(before)]
        new = [chance.gauss(130, 4) for _ in range(after)]
        change = 100 * (sum(new) / after / (sum(old) / before) - 1)
        held += abs(change - 30) <= margin_pct(old, new)
    assert 935 <= held <= 985


@pytest.mark.parametrize("before", [(100,), (100, 151)], ids=["one run", "a sweep of sizes"])
def test_there_is_no_interval_without_repeats_on_both_sides(before):
    for sides in ((before, (100, 101)), ((100, 101), before)):
        assert paired(*(runs_of(*times) for times in sides))[0].interval_pct is None


def test_runs_differ_by_their_means_whatever_their_launches_do():
    folder = folder_of(*[[launch("k", 10), launch("k", 90), launch("k", 900, 7)]] * 2, [launch("k", 50)])
    diff = diffed(folder, folder)
    assert diff.pairs[0].interval_pct == (0, 0)


def test_degrees_of_freedom_between_two_listed_take_the_wider_interval():
    # Ten runs with a standard error of 1/3% have 9 degrees of freedom, for which Student's t is 2.262.
    assert 2.262 / 3 <= margin_pct([100, 100], [99, 101] * 5) < 2.31 / 3


def test_an_interval_takes_away_no_more_than_all_the_time():
    assert paired(runs_of(100, 140), runs_of(100, 140))[0].interval_pct[0] == -100


def test_a_run_of_more_launches_is_no_slower():
    folder = folder_of([launch("k", 100)] * 4, [launch("k", 100)] * 5)
    assert paired(folder, folder)[0].interval_pct == (0, 0)


def test_launches_that_do_different_work_hide_no_change():
    (pair,) = paired([launch("k", 100), launch("k", 900)], [launch("k", 106), launch("k", 954)])
    assert pair.is_beyond_noise


def test_a_pinned_launch_is_not_judged_by_another_runs_noise():
    diff = diffed(runs_of(90, 100, 110), runs_of(100, 110, 120))
    first, second, _ = diff.after.rows
    assert Comparison((diff,), pinned=(first,)).noise_pct(second) == 1


def test_the_total_has_an_interval():
    totals = diffed(runs_of(99, 100, 101), runs_of(100, 100)).totals
    assert totals.margin_pct == pytest.approx(4.303 / math.sqrt(3))


def test_grids_that_all_halved_pair_in_folders_of_different_sizes():
    before = [launch("k", 100, 512), launch("k", 200, 1024)]
    after = [launch("k", 100, 256), launch("k", 200, 512)]
    (pair,) = paired(folder_of(before, before, before), folder_of(after, after))
    assert [match.change_pct for match in pair.shapes] == [0, 0]


@pytest.mark.parametrize(
    ("before", "after", "is_change"),
    [
        (runs_of(90, 100, 110), runs_of(100, 110, 120), False),
        (runs_of(99.9, 100, 100.1), runs_of(101.9, 102, 102.1), True),
        (runs_of(100, 100), runs_of(100.5, 100.5), False),
        ([launch("k", 97), launch("k", 103)], [launch("k", 100)] * 2, False),
        ([launch("k", 97), launch("k", 103)], [launch("k", 110)] * 2, True),
    ],
    ids=["within the interval", "beyond it", "under 1%", "within the spread", "beyond the spread"],
)
def test_the_overview_and_diff_call_the_same_things_noise(before, after, is_change):
    diff = diffed(before, after)
    assert diff.pairs[0].is_beyond_noise == is_change
    for row in (diff.after.kernels[0], diff.after.rows[0]):
        change = Comparison((diff,)).change_of(row)
        assert (100 * abs(change.after / change.before - 1) >= change.noise_pct) == is_change
