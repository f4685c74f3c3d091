"""The fields that we read of a section's definition."""

from .wire import Message, Signed, Single, field, message


@message
class Support(Message):
    min_arch: int = field(1)
    max_arch: int = field(2)
    min_driver: Single = field(3)
    max_driver: Single = field(4)


@message
class Filter(Message):
    min_arch: int = field(1)
    max_arch: int = field(2)
    alternatives: list[Support] = field(3)
    collection: bytes = field(4)
    virtual_gpu: int = field(5)
    min_driver: Single = field(6)
    max_driver: Single = field(7)


@message
class MetricOption(Message):
    name: bytes = field(1)
    label: bytes = field(2)
    filter: Filter = field(3)


@message
class Description(Message):
    text: bytes = field(1)


@message
class SectionMetric(Message):
    name: bytes = field(1)
    label: bytes = field(2)
    show_instances: int = field(4)
    unit: bytes = field(5)
    filter: Filter = field(6)
    options: list[MetricOption] = field(7)
    description: Description = field(12)
    multiplier: float = field(13)


@message
class MetricList(Message):
    metrics: list[SectionMetric] = field(1)


@message
class Bounds(Message):
    low: Signed = field(1)
    high: Signed = field(2)


@message
class Axis(Message):
    label: bytes = field(1)
    bounds: Bounds = field(2)


@message
class Labelled(Message):
    label: bytes = field(1)


@message
class Table(Message):
    label: bytes = field(1)
    metrics: list[SectionMetric] = field(5)
    sort_key: int = field(6)
    descending: int = field(7)


@message
class BarChart(Message):
    label: bytes = field(1)
    axis: Axis = field(4)
    metrics: list[SectionMetric] = field(5)
    sort_key: int = field(6)
    descending: int = field(7)


@message
class Bins(Message):
    label: bytes = field(1)
    count: int = field(2)


@message
class Histogram(Message):
    label: bytes = field(1)
    bins: Bins = field(2)
    axis: Axis = field(3)
    metric: SectionMetric = field(4)


@message
class LineChart(Message):
    label: bytes = field(1)
    x_axis: Axis = field(2)
    y_axis: Axis = field(3)
    metrics: list[SectionMetric] = field(4)
    current: MetricList = field(5)


@message
class PerCycle(Message):
    terms: list[SectionMetric] = field(1)
    clock: SectionMetric = field(2)


@message
class Rate(Message):
    constant: float = field(1)
    metric: SectionMetric = field(2)
    per_cycle: PerCycle = field(3)


@message
class RooflineOptions(Message):
    label: bytes = field(1)
    only_if: bytes = field(5)


@message
class RooflinePair(Message):
    """Its rates stay encoded, so that one that repeats is decoded once."""

    work: bytes = field(1)
    traffic: bytes = field(2)
    options: RooflineOptions = field(3)


@message
class Roofline(Message):
    label: bytes = field(1)
    x_axis: Labelled = field(2)
    y_axis: Labelled = field(3)
    ceilings: list[RooflinePair] = field(4)
    points: list[RooflinePair] = field(5)


@message
class HotSpotTable(Message):
    label: bytes = field(1)
    rows: int = field(2)
    metrics: list[SectionMetric] = field(3)


@message
class SuffixTable(Message):
    label: bytes = field(1)
    suffixes: MetricList = field(2)
    bases: MetricList = field(3)
    sort_key: int = field(4)
    descending: int = field(5)


@message
class TimelineRow(Message):
    label: bytes = field(1)
    metrics: list[SectionMetric] = field(4)


@message
class TimelineGroup(Message):
    label: bytes = field(1)
    rows: list[TimelineRow] = field(4)


@message
class Timeline(Message):
    label: bytes = field(1)
    groups: list[TimelineGroup] = field(2)
    metrics: list[SectionMetric] = field(3)


@message
class GraphicsWidget(Message):
    label: bytes = field(2)
    metrics: list[SectionMetric] = field(3)


@message
class Items(Message):
    """A body, or a container inside one."""

    items: list[bytes] = field(1)


@message
class Item(Message):
    table: Table = field(1)
    bar_chart: BarChart = field(2)
    histogram: Histogram = field(3)
    line_chart: LineChart = field(4)
    container: Items = field(5)
    roofline: Roofline = field(6)
    hot_spots: HotSpotTable = field(7)
    suffix_table: SuffixTable = field(8)
    shared_table: Labelled = field(101)
    old_l1_table: Labelled = field(102)
    old_l2_table: Labelled = field(103)
    dram_table: Labelled = field(104)
    memory_chart: Labelled = field(105)
    l1_table: Labelled = field(106)
    l2_table: Labelled = field(107)
    nvlink_topology: Labelled = field(108)
    nvlink_properties: Labelled = field(109)
    nvlink_throughput: Labelled = field(110)
    l2_eviction_table: Labelled = field(111)
    numa_table: Labelled = field(112)
    timeline: Timeline = field(113)
    graphics: GraphicsWidget = field(150)
    filter: Filter = field(200)


@message
class Header(Message):
    metrics: list[SectionMetric] = field(2)


@message
class Section(Message):
    id: bytes = field(1)
    title: bytes = field(2)
    order: int = field(3)
    header: Header = field(4)
    bodies: list[Items] = field(5)
    metrics: MetricList = field(6)
    description: bytes = field(7)
    extends: bytes = field(9)
    source_metrics: MetricList = field(13)


Part = (
    Table
    | SuffixTable
    | HotSpotTable
    | BarChart
    | Histogram
    | LineChart
    | Roofline
    | Timeline
    | GraphicsWidget
    | Labelled
)
