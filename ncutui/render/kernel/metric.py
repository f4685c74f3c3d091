"""One metric in full: its description, value and instances."""

from ...model import Instances, Launch, Metric, Value
from ..numbers import number
from ..page import Grid, Heading, Page, Prose, blank_line, facts_grid, note
from ..replay_errors import scaled_metric

_MOST_INSTANCES = 500
_LARGEST_CODE = 1 << 32


def metric_page(launch: Launch, name: str, description: str) -> Page:
    about = Prose(description) if description else note("No description is available.")
    page: Page = [Heading(name), about, blank_line()]
    if name not in launch.metrics:
        return [*page, Prose(f"It was not collected: ncu --metrics {name}")]
    page.append(_value(launch.metrics[name]))
    instances = launch.metrics.instances(name)
    if len(instances.keys) > 1:
        page += _instances(launch, instances)
    return page


def _value(metric: Metric) -> Grid:
    facts = {"Value": " ".join(scaled_metric(*metric))}
    if isinstance(metric.value, int | float):
        facts["Exactly"] = f"{metric.value} {metric.unit}"
    return facts_grid(facts)


def _instances(launch: Launch, instances: Instances) -> Page:
    title = f"{len(instances.keys):,} instances"
    if len(instances.keys) > _MOST_INSTANCES:
        title += f", of which the first {_MOST_INSTANCES}"
    shown = zip(instances.keys[:_MOST_INSTANCES], instances.values, strict=False)
    rows = [[_key_label(launch, key), number(value)] for key, value in shown]
    return [Heading(title), Grid((), rows, "lr")]


def _key_label(launch: Launch, key: Value) -> str:
    """Return an instance's key, as an offset if it is an address in the launch's code."""
    if isinstance(key, int) and launch.function_starts:
        code_start = min(launch.function_starts)
        if code_start <= key < code_start + _LARGEST_CODE:
            return f"offset {launch.offset(key):#x}"
    return number(key)
