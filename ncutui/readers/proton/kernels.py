"""A kernel of a Proton profile as a launch, in ncu's terms wherever ncu has one."""

from collections.abc import Mapping

from ...metrics.catalogue.code import SAMPLES, STALL_SAMPLES_PREFIX
from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...metrics.catalogue.timing import DURATION, PROTON_CYCLES
from ...model import Instances, Launch, Metric, MetricRef, MetricTable, Section, Value
from ...model.metric import as_number
from ...model.section import BarChart, Ordering
from ...model.units import unit_of
from ..kernel_names import demangled, function_name

# Nothing outside this reader asks for these by name.
FLOPS = "proton__flops.sum"
BYTES = "proton__bytes.sum"
LAUNCH_COUNT = "proton__launch_count"
_SAMPLES_WITHOUT_REASON = "proton__samples_without_reason"

_HEADER = (
    MetricRef(DURATION.name, DURATION.label),
    MetricRef(LAUNCH_COUNT, "Launches"),
    MetricRef(PROTON_CYCLES.name, PROTON_CYCLES.label),
    MetricRef(FLOPS, "Declared FLOPs"),
    MetricRef(BYTES, "Declared bytes"),
    MetricRef(SAMPLES.name, SAMPLES.label),
    MetricRef(f"{ATTRIBUTE_PREFIX}display_name", "Device"),
)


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
    """Return a launch whose metrics are those of the values that are known."""
    if SAMPLES.name in values:
        values = {**values, _SAMPLES_WITHOUT_REASON: _samples_without_reason(values)}
    known = [Metric(key, value, unit_of(key)) for key, value in values.items() if value is not None]
    metrics = MetricTable(known, instances)
    full_name = demangled(name)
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


def _samples_without_reason(values: Mapping[str, Value]) -> float | None:
    """Return how many samples have no stall reason, or None if the kernel was not sampled."""
    samples = as_number(values.get(SAMPLES.name))
    if not samples:
        return None
    by_reason = [as_number(value) or 0 for key, value in values.items() if key.startswith(STALL_SAMPLES_PREFIX)]
    return max(0, samples - sum(by_reason))


def _sections(metrics: MetricTable) -> tuple[Section, ...]:
    header = tuple(ref for ref in _HEADER if ref.name in metrics)
    stalls = _stall_refs(metrics)
    if not stalls:
        return (Section("Proton", "Proton", header),)
    chart = BarChart("Samples by stall reason", stalls, ordering=Ordering("value", descending=True))
    return (Section("Proton", "Proton", header, (chart,)),)


def _stall_refs(metrics: MetricTable) -> tuple[MetricRef, ...]:
    """Return a labelled metric for each stall reason that has samples."""
    refs = []
    for name in metrics:
        if name.startswith(STALL_SAMPLES_PREFIX) and metrics.number(name):
            reason = name.removeprefix(STALL_SAMPLES_PREFIX)
            refs.append(MetricRef(name, reason.replace("_", " ").capitalize()))
    if metrics.number(_SAMPLES_WITHOUT_REASON):
        refs.append(MetricRef(_SAMPLES_WITHOUT_REASON, "No reason recorded"))
    return tuple(refs)
