import pytest
from runs import recorded

from ncutui.analysis.kernel.roofline import Point, Rates, dram_points, launch_roofline

CEILING = Rates("FP32", work=1e13, traffic=1e12)


@pytest.mark.parametrize(
    ("work", "traffic", "roof", "of_roof_pct", "limit"),
    [
        (8e11, 8e11, 1e12, 80, "memory"),
        (5e12, 1e10, 1e13, 50, "compute"),
        (2.5e12, 1e10, 1e13, 25, "compute"),
        (2.4e12, 1e10, 1e13, 24, "neither"),
    ],
)
def test_a_point_is_under_the_slope_or_the_peak(work, traffic, roof, of_roof_pct, limit):
    point = Point(Rates("", work, traffic), CEILING)
    assert (point.roof, point.of_roof_pct, point.limit) == (roof, pytest.approx(of_roof_pct), limit)


@pytest.mark.parametrize("point", [Point(Rates("", 1e12, 1e12), None), Point(Rates("", None, 1e12), CEILING)])
def test_what_is_unknown_has_no_limit(point):
    assert (point.roof, point.of_roof_pct, point.limit) == (None, None, None)


def test_a_launch_has_a_point_and_a_ceiling_for_each_cache_level():
    launch = recorded("zoo").rows[6].launch()
    (chart,) = (chart for chart in launch_roofline(launch) if chart.precision == "FP64")
    assert sorted(point.ceiling.memory for point in chart.points) == ["DRAM", "L1", "L2"]
    # An SM of this GPU has 64 FP64 lanes, and a fused multiply-add is two operations.
    peak = 2 * 64 * launch.get("launch__sm_count") * launch.get("sm__cycles_elapsed.avg.per_second")
    assert [ceiling.work for ceiling in chart.ceilings] == pytest.approx([peak] * 3)


def test_points_against_dram_have_its_traffic():
    launch = recorded("zoo").rows[6].launch()
    points = dram_points(launch)
    assert {point.ceiling.name for point in points} == {"FP16", "FP32", "FP64"}
    assert {point.achieved.traffic for point in points} == {launch.get("dram__bytes.sum.per_second")}


def test_the_default_set_has_no_roofline():
    assert launch_roofline(recorded("basic").rows[0].launch()) == []
