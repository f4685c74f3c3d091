import dataclasses

import pytest
from runs import recorded

from ncutui.analysis.kernel.roofline import dram_points
from ncutui.model import Instances, MetricTable

BY_OPCODE = "sass__thread_inst_executed_true_per_opcode_with_modifier_all"
HADD, HFMA = (f"derived__smsp__sass_thread_inst_executed_op_{op}" for op in ("hadd_pred_on_x2", "hfma_pred_on_x4"))


def fp16_point(launch):
    (point,) = (point for point in dram_points(launch) if point.ceiling.name == "FP16")
    return point


def with_opcodes(opcodes):
    """A launch that did 10 operations a cycle with HADD2 and 100 with HFMA2, by the profiler's count."""
    launch = recorded("zoo").rows[0].launch()
    values = {HADD: 10, HFMA: 100}
    metrics = [metric._replace(value=values.get(metric.name, metric.value)) for metric in launch.metrics.values()]
    instances = {BY_OPCODE: Instances(tuple(opcodes), tuple(opcodes.values()))}
    return dataclasses.replace(launch, metrics=MetricTable(metrics, instances))


@pytest.mark.parametrize(
    ("opcodes", "per_cycle"),
    [
        pytest.param({"HFMA2.MMA": 19, "HADD2.F32": 5, "FFMA": 76}, 0, id="moves and conversions"),
        pytest.param({"HFMA2.MMA": 5, "HFMA2": 5, "FFMA": 90}, 110, id="arithmetic on both pipes"),
        pytest.param({"HFMA2.MMA": 5, "HADD2": 5, "FFMA": 90}, 110, id="additions on both pipes"),
        pytest.param({"HFMA2.MMA": 25, "IADD3": 25, "ISETP": 25, "BRA": 25}, 110, id="a loop of one operation"),
        pytest.param({"HFMA2": 1, "HADD2": 1, "HADD2.F32": 4}, 102, id="some conversions"),
        pytest.param({}, 110, id="opcodes not counted"),
    ],
)
def test_only_arithmetic_counts_as_work(opcodes, per_cycle):
    launch = with_opcodes(opcodes)
    point = fp16_point(launch)
    assert point.achieved.work == pytest.approx(per_cycle * launch.get("smsp__cycles_elapsed.avg.per_second"))
    assert point.ceiling == fp16_point(recorded("zoo").rows[0].launch()).ceiling


def test_programs_without_halves_do_no_fp16_work():
    launches = [row.launch() for row in recorded("pairs").rows]
    assert any(launch.get(HFMA) for launch in launches)
    assert {fp16_point(launch).achieved.work for launch in launches} == {0}
