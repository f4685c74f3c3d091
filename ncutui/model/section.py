"""How a report lays its metrics out. Sections name metrics; the launch holds their values."""

from typing import Literal, NamedTuple


class MetricRef(NamedTuple):
    """`name` may also be `regex:PATTERN`, `group:NAME` or `breakdown:THROUGHPUT`, each standing for several metrics."""

    name: str
    label: str = ""
    unit: str = ""
    show_instances: bool = False
    description: str = ""
    multiplier: float = 1.0
    optional: bool = False
    """Collected only for some kinds of work or on some platforms, so its absence is no news."""


class Ordering(NamedTuple):
    by: Literal["label", "value"]
    descending: bool


class Axis(NamedTuple):
    label: str = ""
    low: float | None = None
    high: float | None = None


class Table(NamedTuple):
    label: str
    metrics: tuple[MetricRef, ...]
    ordering: Ordering | None = None


class SuffixTable(NamedTuple):
    """A row per base name and a column per suffix; each cell is the metric that the two spell together."""

    label: str
    bases: tuple[MetricRef, ...]
    suffixes: tuple[MetricRef, ...]
    ordering: Ordering | None = None


class HotSpotTable(NamedTuple):
    """The instructions with the largest sum of these per-instruction metrics."""

    label: str
    metrics: tuple[MetricRef, ...]
    rows: int


class BarChart(NamedTuple):
    label: str
    metrics: tuple[MetricRef, ...]
    axis: Axis = Axis()
    ordering: Ordering | None = None


class Histogram(NamedTuple):
    label: str
    metric: MetricRef
    bins: int
    x_label: str
    y_axis: Axis


class LineChart(NamedTuple):
    """Each metric's instances against their keys. `current` names the metrics that give this launch's own x."""

    label: str
    metrics: tuple[MetricRef, ...]
    x_axis: Axis
    y_axis: Axis
    current: tuple[MetricRef, ...]


class Rate(NamedTuple):
    """`constant` times the sum of `terms` (if any) times `clock` (if any)."""

    terms: tuple[str, ...] = ()
    clock: str = ""
    constant: float = 1.0


class RooflinePair(NamedTuple):
    """Work and traffic per second: a ceiling if they are peaks, a point if they were achieved."""

    label: str
    work: Rate
    traffic: Rate
    only_if: Rate | None = None


class Roofline(NamedTuple):
    label: str
    x_label: str
    y_label: str
    ceilings: tuple[RooflinePair, ...]
    points: tuple[RooflinePair, ...]


class TimelineRow(NamedTuple):
    group: str
    label: str
    metrics: tuple[MetricRef, ...]


class Timeline(NamedTuple):
    label: str
    rows: tuple[TimelineRow, ...]


class BuiltIn(NamedTuple):
    """An item that the report only names, such as the memory chart, leaving its contents to the viewer."""

    kind: str
    label: str
    metrics: tuple[MetricRef, ...] = ()


Item = Table | SuffixTable | HotSpotTable | BarChart | Histogram | LineChart | Roofline | Timeline | BuiltIn


class Section(NamedTuple):
    id: str
    title: str
    header: tuple[MetricRef, ...] = ()
    body: tuple[Item, ...] = ()
    description: str = ""
    extends: str = ""
    """The ID of the section that this one is shown under."""
    other_metrics: tuple[MetricRef, ...] = ()
    """Collected for rules, built-in items or the source view; listed for their labels."""
