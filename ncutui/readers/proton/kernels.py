"""A kernel of a Proton profile as a launch, in ncu's terms wherever ncu has one."""

from collections.abc import Mapping

from ...model import DURATION_METRIC, Instances, Launch, Metric, MetricRef, MetricTable, Section, Value
from ...model.metric import as_number
from ...model.section import BarChart, Ordering
from ...model.units import unit_of
from ..kernel_names import demangled, function_name

CYCLES = "proton__cycles.sum"
FLOPS = "proton__flops.sum"
BYTES = "proton__bytes.sum"
COUNT = "proton__launch_count"
UNNAMED_SAMPLES = "proton__samples_without_reason"
SAMPLES = "smsp__pcsamp_sample_count"
STALLED = "smsp__pcsamp_warps_issue_stalled_"

_LABELS = {
    DURATION_METRIC: "Duration",
    COUNT: "Launches",
    CYCLES: "Cycles, over all warps",
    FLOPS: "Declared FLOPs",
    BYTES: "Declared bytes",
    SAMPLES: "PC samples",
    "device__attribute_display_name": "Device",
}


def kernel_launch(
    launch_id: int,
    name: str,
    ranges: tuple[str, ...],
    values: Mapping[str, Value],
    *,
    instances: Mapping[str, Instances] | None = None,
    count: int = 1,
    stream: int | None = None,
) -> Launch:
    full_name = demangled(name)
    if samples := as_number(values.get(SAMPLES)):
        named = sum(as_number(count) or 0 for key, count in values.items() if key.startswith(STALLED))
        values = {**values, UNNAMED_SAMPLES: max(0, samples - named)}
    metrics = MetricTable(
        [Metric(key, value, unit_of(key)) for key, value in values.items() if value is not None], instances
    )
    return Launch(
        id=launch_id,
        full_name=full_name,
        function_name=function_name(full_name),
        mangled_name=name,
        metrics=metrics,
        count=count,
        ranges=ranges,
        stream=stream,
        load_sections=lambda: _sections(metrics),
    )


def _sections(metrics: MetricTable) -> tuple[Section, ...]:
    header = tuple(MetricRef(name, label) for name, label in _LABELS.items() if name in metrics)
    stalls = tuple(
        MetricRef(name, name.removeprefix(STALLED).replace("_", " ").capitalize())
        for name in metrics
        if name.startswith(STALLED) and metrics.number(name)
    )
    if metrics.number(UNNAMED_SAMPLES):
        stalls += (MetricRef(UNNAMED_SAMPLES, "No reason recorded"),)
    chart = BarChart("Samples by stall reason", stalls, ordering=Ordering("value", descending=True))
    return (Section("Proton", "Proton", header, (chart,) if stalls else ()),)
