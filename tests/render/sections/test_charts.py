import re

import pytest

from ncutui.analysis.kernel.stalls import explain_stall
from ncutui.model import MetricRef
from ncutui.model.section import Axis, BarChart, Histogram, LineChart, Ordering, Timeline, TimelineRow
from ncutui.render.page import Drawing

BUSY = "sm__throughput.avg.pct_of_peak_sustained_elapsed"


def row(lines, label):
    return next(line for line in lines if line.strip().startswith(label))


def test_bars_are_in_proportion_to_the_axis(invented, shown):
    chart = BarChart("", tuple(map(MetricRef, "abc")), Axis(high=100), Ordering("value", True))
    lines = shown(invented(chart, values={"a": 25, "b": 100, "c": 0}), "Custom")
    assert [line[0] for line in lines[:2]] == ["b", "a"]
    assert lines[0].count("█") == 4 * lines[1].count("█") > 0
    assert lines[-1] == "At zero: c."


def test_a_baseline_shares_the_scale_and_keeps_opcodes_that_are_gone(invented, shown):
    chart = BarChart("", (MetricRef("mix", show_instances=True),))
    after, before = (invented(chart, instances={"mix": mix}) for mix in ({"LDG": 10}, {"LDG": 20, "STL": 5}))
    now, was, gone, once, _ = shown(after, "Custom", baseline=before)
    assert was.count("▒") == 2 * now.count("█") == 4 * once.count("▒")
    assert "-50.0%" in was
    assert gone.split() == ["STL", "0"]


@pytest.mark.parametrize("width", [80, 200])
def test_stalls_are_explained(recorded, shown, width):
    lines = shown(recorded("zoo", 6), "WarpStateStats", width)
    for label, reason in (("Math Pipe Throttle", "math_pipe_throttle"), ("Dispatch Stall", "dispatch_stall")):
        assert row(lines, label).endswith(explain_stall(reason).phrase)
        assert explain_stall(reason).sentence in " ".join(lines)


def test_a_histogram_counts_instances_by_value(invented, shown):
    launch = invented(Histogram("", MetricRef("a"), 2, "Size", Axis()), instances={"a": dict(enumerate([0, 1, 4, 10]))})
    assert [line.split()[:4] for line in shown(launch, "Custom")[:2]] == [["0", "to", "5", "3"], ["5", "to", "10", "1"]]


def test_a_curve_marks_this_launch_and_the_baseline(invented, shown):
    chart = LineChart("Curve", (MetricRef("y"),), Axis("Registers"), Axis("% Occupancy"), (MetricRef("x"),))
    curve = {"y": {x: 100 if x <= 32 else 50 for x in range(129)}}
    after, before = (invented(chart, values={"x": x}, instances=curve) for x in (32, 64))
    lines = shown(after, "Custom", baseline=before)
    ticks = next(line for line in lines if re.match(r" +0 ", line))
    assert row(lines, "100%").index("●") == pytest.approx(ticks.index(" 32 ") + 2, abs=1)
    assert row(lines, "50%").index("○") == pytest.approx(ticks.index(" 64 ") + 2, abs=1)
    assert lines[-2:] == ["● Registers 32: 100%", "○ baseline 64: 50%"]


def test_each_occupancy_curve_is_drawn_once(recorded, shown):
    text = "\n".join(shown(recorded("zoo", 0), "Occupancy"))
    assert text.count("Impact of Varying Block Size") == text.count("Impact of Varying Cluster Size") == 1


def test_occupancy_marks_stand_at_the_theoretical_occupancy(recorded, shown):
    for launch in (recorded("zoo", 3), recorded("zoo", 7), recorded("zoo", 8)):
        warps = launch.metrics.number("sm__maximum_warps_avg_per_active_cycle")
        marks = re.findall(r"● [\w ]+ [\d,]+: [\d.]+%, (\d+) warps", "\n".join(shown(launch, "Occupancy", 60)))
        assert set(map(int, marks)) == {warps}


def test_a_launch_that_ran_is_not_marked_at_zero_occupancy(recorded, shown):
    """This kernel raised its limit of shared memory, and the stored curve ends at the default one."""
    text = "\n".join(shown(recorded("triton", 0), "Occupancy", 80))
    assert "50,176: outside the report's curve" in text
    assert set(re.findall(r"(\d+) warps", text)) == {"16"}


def sampled(invented, values, start, end):
    timeline = Timeline("", (TimelineRow("SM", "", (MetricRef(BUSY, "Busy"),)),))
    instances = {
        BUSY: {0: 99} | {10**9 + 1000 * index: value for index, value in enumerate(values)},
        "profiler__timestamp_workload_start_0": {10**9 + start: 0},
        "profiler__timestamp_workload_end_0": {10**9 + end: 0},
    }
    return invented(timeline, instances=instances)


def test_a_sparkline_covers_the_launch_and_not_the_time_around_it(invented, shown):
    line = row(shown(sampled(invented, [7, 7, 0, 100, 50, 50, 7], 2000, 5999), "Custom", 200), "Busy")
    _, spark, mean, peak = line.split()
    assert (mean, peak) == ("50.0%", "100.0%")
    assert [spark[len(spark) * eighth // 8] for eighth in (1, 3, 5, 7)] == ["·", "▇", "▄", "▄"]


def test_a_baseline_shares_the_time_axis(invented, shown):
    after, before = sampled(invented, [100] * 9, 0, 2000), sampled(invented, [100] * 9, 0, 8000)
    lines = shown(after, "Custom", 200, before)
    assert row(lines, "Busy").count("▇") == pytest.approx(row(lines, "baseline").count("▇") / 4, abs=1)


def test_sampled_throughput_averages_to_the_counters(recorded, page):
    launch = recorded("zoo", 1)
    drawing = next(block for block in page(launch, "PmSampling") if isinstance(block, Drawing))
    mean = next(float(row[2]) for row in drawing.data.rows if row[1] == "DRAM Throughput")
    assert mean == pytest.approx(
        launch.metrics.number("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"), rel=0.1
    )
