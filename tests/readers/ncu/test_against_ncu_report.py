"""Our reader must give what NVIDIA's ncu-report gives."""

import math
from pathlib import Path

import pytest

from ncutui.model.text import inert, inert_lines
from ncutui.readers import open_report
from support import corpus, sample

ncu_report = pytest.importorskip("ncu_report")

OURS = [pytest.param(sample(name), id=name) for name in ("before", "basic", "range", "graph", "crash", "triton")]
SEVERITIES = {
    ncu_report.MsgType_NONE: "info",
    ncu_report.MsgType_OK: "ok",
    ncu_report.MsgType_OPTIMIZATION: "optimization",
    ncu_report.MsgType_WARNING: "warning",
    ncu_report.MsgType_ERR: "error",
}
SCOPES = {ncu_report.SpeedupType_LOCAL: "local", ncu_report.SpeedupType_GLOBAL: "global"}


def same(ours, theirs):
    return ours == theirs or (isinstance(theirs, float) and math.isnan(theirs) and math.isnan(ours))


@pytest.mark.parametrize("path", OURS + corpus("h200/*.ncu-rep*", "public/*"))
def test_launches_metrics_findings_and_markers_agree(path):
    launches = list(open_report(path).launches())
    report = ncu_report.load_report(path)
    actions = [action for launches_of_stream in report for action in launches_of_stream]
    assert [launch.full_name for launch in launches] == [action.name(action.NameBase_DEMANGLED) for action in actions]
    for launch, action in zip(launches, actions, strict=True):
        check_values(launch, action)
        check_findings(launch, action)
        check_markers(launch, action)
    check_units_and_instances(launches[-1], actions[-1], Path(path).name)


def check_values(launch, action):
    assert set(launch.metrics) == set(action.metric_names())
    for name in launch.metrics:
        theirs = action.metric_by_name(name)
        assert same(launch.metrics.value(name), theirs.value() if theirs.has_value() else None), name


def check_findings(launch, action):
    theirs = [result for result in action.rule_results_as_dicts() if result.get("rule_message", {}).get("message")]
    assert len(launch.findings) == len(theirs)
    assert launch.grades == [(each.kind, each.severity, each.global_estimate) for each in launch.findings]
    for finding, result in zip(launch.findings, theirs, strict=True):
        message, estimate = result["rule_message"], result.get("speedup_estimation", {})
        assert (finding.rule, finding.section) == (result["rule_identifier"], result["section_identifier"])
        assert (finding.title, finding.message) == (message["title"] or result["name"], inert_lines(message["message"]))
        assert finding.severity.label == SEVERITIES[message["type"]]
        if math.isfinite(estimate.get("speedup", math.nan)):
            assert (finding.speedup_pct, finding.speedup_scope) == (estimate["speedup"], SCOPES.get(estimate["type"]))
        else:
            assert finding.speedup_pct is None
        assert [metric.name for metric in finding.focus_metrics] == [
            each["name"] for each in result.get("focus_metrics", [])
        ]


def check_markers(launch, action):
    def place(marker):
        line = marker.get("source_location")
        return (None, line["file_name"], line["line"]) if line else (marker["source_address"], "", None)

    theirs = [(inert(marker["message"]), *place(marker)) for marker in action.source_markers()]
    assert [(marker.text, marker.address, marker.file, marker.line) for marker in launch.markers] == theirs


def check_units_and_instances(launch, action, name):
    wrong = {metric.name for metric in launch.metrics.values() if metric.unit != action[metric.name].unit()}
    assert len(wrong) <= len(launch.metrics) / 100, (name, wrong)
    assert not wrong & {ref.name for section in launch.sections for ref in section.header}
    for metric in launch.metrics:
        ours, theirs = launch.metrics.instances(metric), action[metric]
        assert len(ours.values) == theirs.num_instances(), metric
        assert all(same(value, theirs.value(index)) for index, value in enumerate(ours.values[:20])), metric


def test_nvtx_ranges_are_those_that_the_program_pushed():
    ranges = {launch.function_name: launch.ranges for launch in open_report(sample("zoo")).launches()}
    assert ranges["copy_strided"] == ("memory", "copies")
    assert ranges["diverge"] == ("compute [fp]",)
    assert ranges["tiny_grid"] == ()


def test_shape_stack_and_kind():
    transpose = open_report(sample("zoo")).launch(3)
    assert (transpose.grid, transpose.block, transpose.device) == ((128, 128, 1), (32, 8, 1), "NVIDIA H200")
    stack = open_report(sample("triton")).launch(0).stack
    assert ("main", "/tmp/samples/tiles.py", 44) in [(frame.function, frame.file, frame.line) for frame in stack]
    assert {frame.language for frame in stack} == {"python", "native"}
    assert [launch.kind for launch in open_report(sample("graph")).launches()] == ["kernel", "graph"]


@pytest.mark.parametrize("path", corpus("h200/two-processes.ncu-rep"))
def test_each_process_keeps_its_launches(path):
    pids = [launch.process.pid for launch in open_report(path).launches()]
    assert (pids.count(2021), pids.count(2022)) == (3, 3)
