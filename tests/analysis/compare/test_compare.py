import math
import random
import statistics

import pytest
from runs import diffed, failures, launch, made_up, paired

from ncutui.analysis.compare.comparison import Comparison


def names(before, after, chosen=None):
    pairs = paired([launch(name, 1) for name in before], [launch(name, 1) for name in after], chosen)
    return {(pair.before and pair.before.full_name, pair.after and pair.after.full_name) for pair in pairs}


def test_kernels_pair_by_name_and_the_largest_change_comes_first():
    pairs = paired(
        [launch("small()", 10), launch("big()", 1000), launch("old()", 7)],
        [launch("new()", 9), launch("big()", 900), launch("small()", 20)],
    )
    assert [(pair.kernel, pair.status, pair.old.ns, pair.new.ns, pair.change_pct) for pair in pairs] == [
        ("big", "paired", 1000, 900, -10),
        ("small", "paired", 10, 20, 100),
        ("new", "new", None, 9, None),
        ("old", "vanished", 7, None, None),
    ]


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("void k<16>(float *)", "void k<32>(float *)"),
        ("void k<double>(double *)", "void k<float>(float *)"),
        ("k(float *)", "k(const float *, int)"),
        ("k(float *)", "void k<4>(float *)"),
        ("void k<(int)1, float>(T2 *)", "k<1,float>"),
    ],
)
def test_a_changed_signature_still_pairs(was, now):
    assert names([was, "other()"], [now, "other()"]) == {(was, now), ("other()", "other()")}


def test_in_a_family_constants_may_change_but_types_may_not():
    assert names(["k<4, Add>()", "k<4, Mul>()"], ["k<8, Add>()", "k<4, Div>()"]) == {
        ("k<4, Add>()", "k<8, Add>()"),
        ("k<4, Mul>()", None),
        (None, "k<4, Div>()"),
    }


def test_an_ambiguous_change_is_left_alone_unless_shapes_settle_it():
    assert names(["k<1>()"], ["k<2>()", "k<3>()"]) == {("k<1>()", None), (None, "k<2>()"), (None, "k<3>()")}
    pairs = paired([launch("k<1>()", 10, 64)], [launch("k<2>()", 99, 8), launch("k<3>()", 5, 64)])
    assert [(pair.kernel, pair.change_pct) for pair in pairs] == [("k<3>", -50), ("k<2>", None)]


def test_the_users_pairs_win_and_leave_no_false_vanishing():
    assert names(["slow()"], ["fast()"], {"fast()": "slow()"}) == {("slow()", "fast()")}
    both = ["slow()", "fast()"]
    assert names(both, both, {"fast()": "slow()", "absent()": "slow()"}) == {("slow()", "fast()"), ("slow()", "slow()")}


def test_times_are_per_launch():
    (pair,) = paired([launch("k", 100)] * 2, [launch("k", 500, count=5)])
    assert (pair.old.ns, pair.new.ns, pair.change_pct) == (100, 100, 0)
    assert (pair.old.launches, pair.new.launches) == (2, 5)


def test_spread_is_the_deviation_within_a_shape():
    times = [90, 100, 120]
    (pair,) = paired([launch("k", time) for time in times], [launch("k", 100)])
    assert (pair.old.spread_pct, pair.new.spread_pct) == (
        pytest.approx(100 * statistics.stdev(times) / statistics.mean(times)),
        None,
    )
    two_shapes = [launch("k", 10, 1), launch("k", 1000, 100)] * 2
    assert paired(two_shapes, two_shapes)[0].new.spread_pct == 0


def test_another_order_or_mix_of_the_same_launches_is_no_change():
    chance = random.Random(1)
    kinds = [launch(name, 7 * blocks + len(name), blocks) for name in ("k", "other") for blocks in (1, 3, 64)]
    for _ in range(20):
        before, after = (chance.sample([*kinds, *chance.choices(kinds, k=size)], len(kinds) + size) for size in (3, 9))
        assert [pair.change_pct for pair in paired(before, after)] == [pytest.approx(0)] * 2


@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        ([(100, 32)], [(20, 2048)], [-80]),
        ([(100, 512), (200, 1024)], [(50, 256), (100, 512)], [-50, -50]),
        ([(100, 8), (200, 16)], [(100, 5), (100, 8)], [0, -50]),
        ([(100, 8), (300, 16)], [(50, 132), (150, 132)], [-50]),
        ([(100, 8)], [(100, 8), (9000, 999)], [0, None]),
    ],
    ids=["new grid", "all grids halved", "one grid changed", "persistent grid", "an added shape"],
)
def test_shapes_pair(before, after, changes):
    (pair,) = paired(*([launch("k", *facts) for facts in side] for side in (before, after)))
    assert [match.change_pct for match in pair.shapes] == changes


def test_an_added_shape_does_not_count_as_slower():
    assert paired([launch("k", 100, 8)], [launch("k", 100, 8), launch("k", 9000, 999)])[0].change_pct == 0


@pytest.mark.parametrize("unknown", [None, math.nan, 0])
def test_an_unknown_time_is_never_zero(unknown):
    assert paired([launch("k", 100)], [launch("k", unknown)])[0].change_pct is None
    assert paired([launch("k", 100)], [launch("k", unknown), launch("k", 100)])[0].change_pct == 0
    assert failures([launch("k", 100)], [launch("k", unknown), launch("k", 100)], kernel_pct=5) == [
        "k has a launch of unknown duration after"
    ]


def test_cycles_compare_with_cycles_only():
    before = made_up(launch("k", None, metrics={"proton__cycles.sum": 400}, count=2), time_unit="cycle")
    after = made_up(launch("k", None, metrics={"proton__cycles.sum": 300}), time_unit="cycle")
    (pair,) = paired(before, after)
    assert (pair.old.ns, pair.new.ns, pair.change_pct) == (None, None, 50)
    assert failures(before, [launch("k", 200)], kernel_pct=5) == ["k has no times that can be compared"]


def test_a_launch_is_shown_beside_the_one_in_its_place():
    before = made_up(launch("k", 1, 8), launch("k", 2, 99), launch("k", 3, 8))
    after = made_up(launch("k", 1, 99), *[launch("k", 1, 8)] * 3, launch("k", 1, 5), launch("new", 1))
    comparison = Comparison((diffed(before, after),))
    assert [(old := comparison.counterpart(row)) and old.id for row in after.rows] == [1, 0, 2, 2, None, None]
