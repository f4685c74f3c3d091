import dataclasses
import gc
import math
import re
import weakref

import pytest

from ncutui.model import MetricTable
from ncutui.model.section import Rate, Roofline, RooflinePair
from ncutui.readers import open_report
from ncutui.render.layout import lay_out
from ncutui.render.sections import report_roofline
from support import sample

PREFIXES = {"": 1, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}


def value(cell):
    digits, prefix = re.match(r"([\d,.]+) ?([KMGTP]?)", cell).groups()
    return float(digits.replace(",", "")) * PREFIXES[prefix]


def figures(lines, label):
    return next(re.split(r"  +", line)[1:] for line in lines if line.startswith(f"{label}  "))


def flops(launch, letter):
    """A fused multiply-add is two operations."""
    number = launch.metrics.number
    counts = [
        number(f"smsp__sass_thread_inst_executed_op_{letter}{op}_pred_on.sum.per_cycle_elapsed")
        for op in ("add", "mul", "fma", "fma")
    ]
    return sum(counts) * number("smsp__cycles_elapsed.avg.per_second")


@pytest.mark.parametrize(("launch_id", "label", "letter", "lanes"), [(2, "● FP32", "f", 128), (6, "◆ FP64", "d", 64)])
def test_points_and_ceilings_follow_from_the_counters(recorded, shown, launch_id, label, letter, lanes):
    launch = recorded("zoo", launch_id)
    number, lines = launch.metrics.number, shown(launch, "SpeedOfLight_RooflineChart")
    moved = number("dram__bytes_read.sum") + number("dram__bytes_write.sum")
    work = flops(launch, letter)
    intensity = work * launch.duration_ns / 1e9 / moved
    peak = 2 * lanes * number("launch__sm_count") * number("sm__cycles_elapsed.avg.per_second")
    bandwidth = number("device__attribute_global_memory_bus_width") / 4 * number("dram__cycles_elapsed.avg.per_second")
    *achieved, limit = figures(lines, label)
    of_roof = 100 * work / min(peak, intensity * bandwidth)
    assert list(map(value, achieved)) == pytest.approx([intensity, work, of_roof], rel=0.01)
    assert limit == ("neither" if of_roof < 25 else "compute" if intensity > peak / bandwidth else "memory")
    assert list(map(value, figures(lines, label[2:]))) == pytest.approx([peak, bandwidth, peak / bandwidth], rel=0.01)


def test_each_cache_level_has_its_own_intensity(recorded, shown):
    launch = recorded("zoo", 6)
    traffic = 32 * launch.metrics.number("lts__lts2xbar_cycles_active.sum.per_second")
    intensity = figures(shown(launch, "SpeedOfLight_HierarchicalDoubleRooflineChart"), "◆ L2")[0]
    assert value(intensity) == pytest.approx(flops(launch, "d") / traffic, rel=0.01)


def test_only_the_tensor_operations_that_ran_are_drawn(recorded, shown):
    launch, section = recorded("triton", 0), "SpeedOfLight_HierarchicalTensorRooflineChart"
    (point,) = (line for line in shown(launch, section) if line.startswith("● DRAM"))
    operations = launch.metrics.number("sm__ops_path_tensor_src_fp16.sum")
    assert value(point.split()[3]) == pytest.approx(operations / launch.duration_ns * 1e9, rel=0.02)
    assert "ran none" in " ".join(shown(recorded("zoo", 0), section))


@pytest.mark.parametrize("width", [48, 80, 200])
def test_a_point_stands_at_its_coordinates(invented, shown, width):
    def launch(work, traffic):
        ceiling = RooflinePair("Roof", Rate(constant=1e13), Rate(constant=1e12))
        point = RooflinePair("Here", Rate(("work",)), Rate(("traffic",)))
        chart = Roofline("", "", "Performance [FLOP/s]", (ceiling,), (point,))
        return invented(chart, values={"work": work, "traffic": traffic})

    lines = shown(launch(1e12, 1e10), "Custom", width, baseline=launch(1e11, 1e11))
    ticks = next(lines[index + 1] for index, line in enumerate(lines) if "└" in line) + " "
    for mark, height, intensity in (("●", "1T", "100"), ("○", "100G", "1")):
        line = next(line for line in lines if line.strip().startswith(f"{height} ┤"))
        assert line.index(mark) == ticks.index(f" {intensity} ") + 1 + len(intensity) // 2
    assert any("10.0 TFLOP/s" in line for line in lines[:3])


def test_the_report_roofline_places_each_kernel_under_its_own_precision(recorded):
    launches = {
        "copy": recorded("zoo", 0),
        "aos": recorded("zoo", 2),
        "double": recorded("zoo", 6),
        "matmul": recorded("triton", 0),
    }
    lines = [line.text.plain for line in lay_out(report_roofline(launches.items()), 120)]
    assert [figures(lines, label)[0].split()[0] for label in ("1 aos", "2 double", "3 matmul")] == [
        "FP32",
        "FP64",
        "hgmma",
    ]
    assert value(figures(lines, "2 double")[2]) == pytest.approx(flops(launches["double"], "d"), rel=0.01)
    assert lines[-1].startswith("copy  ")


@pytest.mark.parametrize("others", [[], [2]])
def test_the_report_roofline_lists_what_only_moves_data(recorded, others):
    copy = recorded("zoo", 0)
    launches = [("copy", copy), *(("other", recorded("zoo", other)) for other in others)]
    lines = [line.text.plain for line in lay_out(report_roofline(launches), 120)]
    rate = (copy.get("dram__bytes_read.sum") + copy.get("dram__bytes_write.sum")) / copy.duration_ns * 1e9
    of_peak = copy.get("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed")
    assert list(map(value, figures(lines, "copy"))) == pytest.approx([rate, of_peak], rel=0.01)


def test_a_kernel_whose_arithmetic_is_unknown_is_not_said_to_only_move_data(recorded):
    whole = recorded("zoo", 2)
    metrics = [
        metric._replace(value=math.nan) if "op_fadd" in metric.name else metric for metric in whole.metrics.values()
    ]
    failed = dataclasses.replace(whole, metrics=MetricTable(metrics))
    text = " ".join(line.text.plain for line in lay_out(report_roofline([("aos", failed)]), 120))
    assert "only move data" not in text
    assert text.endswith("no measured arithmetic or DRAM traffic: aos")


def test_the_report_roofline_keeps_no_launch():
    report, seen = open_report(sample("zoo")), []

    def launches():
        for launch in report.launches():
            seen.append(weakref.ref(launch))
            yield launch.function_name, launch

    page = report_roofline(launches())
    report.close()
    report = None
    gc.collect()
    assert [reference() for reference in seen] == [None] * 9
    assert any("double_math" in line.text.plain for line in lay_out(page, 80))


def test_the_report_roofline_says_what_to_collect(recorded):
    (note,) = report_roofline([("copy", recorded("basic", 0))])
    assert "--set full" in str(note.text)


def test_fp16_instructions_that_are_left_out_are_named(recorded, shown):
    section = "SpeedOfLight_HierarchicalHalfRooflineChart"
    text = " ".join(shown(recorded("pairs", 26), section))
    assert "no arithmetic of this kind" in text
    assert "HFMA2.MMA is left out" in text
    assert "left out" not in " ".join(shown(recorded("zoo", 0), section))
    assert "left out" not in " ".join(shown(recorded("pairs", 26), "SpeedOfLight_HierarchicalSingleRooflineChart"))
