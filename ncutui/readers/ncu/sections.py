"""Section definitions, narrowed to the GPU and driver that a launch ran on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter

from google.protobuf.message import DecodeError

from ...model import MetricRef, Section
from ...model import section as model
from ...model.metric import as_number
from . import section_schema as schema
from .values import lines, text

MAX_NESTING = 16
_DEFAULT_HOT_SPOTS = 5


def decode_sections(definitions: Iterable[bytes], arch: int, driver: float) -> tuple[Section, ...]:
    """Return the sections in display order.

    `arch` is the compute capability times ten. Pass 0 for whatever is unknown.
    """
    decoded = [_decode(raw, arch, driver) for raw in definitions]
    decoded.sort(key=itemgetter(0))
    return tuple(section for _, section in decoded)


@lru_cache(maxsize=64)  # Every launch stores the same definitions again.
def _decode(raw: bytes, arch: int, driver: float) -> tuple[int, Section]:
    """Return a section's place in the display order, and the section."""
    try:
        stored = schema.Section.FromString(raw)
        return stored.order, _Decoder(arch, driver).section(stored)
    except DecodeError:
        return 0, Section("", "Damaged section", description="The report's definition of it cannot be decoded.")


@dataclass(frozen=True)
class _Decoder:
    """Decodes a definition for one GPU and driver, leaving out what is meant for others."""

    arch: int
    driver: float
    _rates: dict[bytes, model.Rate] = field(default_factory=dict)

    def section(self, stored: schema.Section) -> Section:
        items = (item for body in stored.bodies for item in self._items(body, MAX_NESTING))
        return Section(
            id=text(stored.id),
            title=text(stored.title or stored.id),
            header=self._header(stored.header.metrics),
            body=tuple(dict.fromkeys(items)),  # The GUI shows one body at a time, so they may repeat an item.
            description=lines(stored.description),
            extends=text(stored.extends),
            other_metrics=self._refs([*stored.metrics.metrics, *stored.source_metrics.metrics]),
        )

    def _header(self, cells: Sequence[schema.SectionMetric]) -> tuple[MetricRef, ...]:
        """Return the header's metrics in reading order."""
        refs = []
        for cell in cells:
            ref = self._ref(cell)
            is_spacer = not cell.name
            if ref.name or is_spacer:
                refs.append(ref)
        if any(ref.label for ref in refs):
            # Labelled cells fill two columns row by row, and related ones share a column, so read down each.
            refs = refs[::2] + refs[1::2]
        return tuple(ref for ref in refs if ref.name)

    def _applies(self, condition: schema.Filter) -> bool:
        """Return whether what has this filter is meant for this GPU and driver."""
        if not condition.ListFields():
            return True
        cases: Iterable[schema.Support | schema.Filter] = condition.alternatives or [condition]
        for case in cases:
            suits_gpu = _within(self.arch, case.min_arch, case.max_arch)
            if suits_gpu and _within(self.driver, case.min_driver, case.max_driver):
                return True
        return False

    def _refs(self, stored: Iterable[schema.SectionMetric]) -> tuple[MetricRef, ...]:
        """Return those of the metrics that this GPU has."""
        return tuple(ref for ref in map(self._ref, stored) if ref.name)

    def _ref(self, metric: schema.SectionMetric) -> MetricRef:
        """Return the metric, or the option that stands in for it on this GPU. It has no name if neither applies."""
        chosen = self._choose(metric)
        return MetricRef(
            name=text(chosen.name),
            label=text(chosen.label or metric.label),
            unit=text(metric.unit),
            show_instances=bool(metric.show_instances),
            description=lines(metric.description.text),
            multiplier=as_number(metric.multiplier) or 1.0,
            optional=bool(chosen.filter.collection or chosen.filter.virtual_gpu),
        )

    def _choose(self, metric: schema.SectionMetric) -> schema.SectionMetric | schema.MetricOption:
        if self._applies(metric.filter):
            return metric
        for option in metric.options:
            if self._applies(option.filter):
                return option
        return schema.MetricOption()

    def _items(self, body: schema.Items, depth_left: int) -> Iterator[model.Item]:
        """Yield the body's tables and charts, with those of a container in its place."""
        if not depth_left:
            raise DecodeError
        for item in map(schema.Item.FromString, body.items):
            if not self._applies(item.filter):
                continue
            parts = [(kind.name, part) for kind, part in item.ListFields() if kind.name != "filter"]
            if not parts:
                yield model.BuiltIn("unknown", "An item of a newer kind")
            for kind, part in parts:
                if kind == "container":
                    yield from self._items(part, depth_left - 1)
                else:
                    yield self._item(kind, part)

    def _item(self, kind: str, part: schema.Part) -> model.Item:
        label = text(part.label)
        match part:
            case schema.Table():
                return model.Table(label, self._refs(part.metrics), _ordering(part))
            case schema.SuffixTable():
                bases = self._refs(part.bases.metrics)
                suffixes = self._refs(part.suffixes.metrics)
                return model.SuffixTable(label, bases, suffixes, _ordering(part))
            case schema.HotSpotTable():
                return model.HotSpotTable(label, self._refs(part.metrics), part.rows or _DEFAULT_HOT_SPOTS)
            case schema.BarChart():
                return model.BarChart(label, self._refs(part.metrics), _axis(part.axis), _ordering(part))
            case schema.Histogram():
                bins = part.bins
                return model.Histogram(label, self._ref(part.metric), bins.count, text(bins.label), _axis(part.axis))
            case schema.LineChart():
                metrics = self._refs(part.metrics)
                current = self._refs(part.current.metrics)
                return model.LineChart(label, metrics, _axis(part.x_axis), _axis(part.y_axis), current)
            case schema.Roofline():
                ceilings = tuple(map(self._pair, part.ceilings))
                points = tuple(map(self._pair, part.points))
                return model.Roofline(label, text(part.x_axis.label), text(part.y_axis.label), ceilings, points)
            case schema.Timeline():
                return model.Timeline(label, tuple(self._timeline_rows(part)))
            case schema.GraphicsWidget():
                return model.BuiltIn(kind, label, self._refs(part.metrics))
        return model.BuiltIn(kind, label)

    def _pair(self, pair: schema.RooflinePair) -> model.RooflinePair:
        only_if = None
        if pair.options.HasField("only_if"):
            only_if = self._rate(pair.options.only_if)
        return model.RooflinePair(text(pair.options.label), self._rate(pair.work), self._rate(pair.traffic), only_if)

    def _rate(self, raw: bytes) -> model.Rate:
        if raw not in self._rates:
            self._rates[raw] = self._new_rate(schema.Rate.FromString(raw))
        return self._rates[raw]

    def _new_rate(self, rate: schema.Rate) -> model.Rate:
        terms = self._refs([rate.metric, *rate.per_cycle.terms])
        if not terms:
            return model.Rate(constant=rate.constant)
        clock = self._ref(rate.per_cycle.clock)
        return model.Rate(tuple(term.name for term in terms), clock.name)

    def _timeline_rows(self, timeline: schema.Timeline) -> Iterator[model.TimelineRow]:
        for ref in self._refs(timeline.metrics):
            yield model.TimelineRow("", ref.label, (ref,))
        for group in timeline.groups:
            for row in group.rows:
                yield model.TimelineRow(text(group.label), text(row.label), self._refs(row.metrics))


def _within(value: float, low: float, high: float) -> bool:
    """Return whether the value is within the bounds. A value of 0 is unknown and passes, and a `high` of 0 is none."""
    if not value:
        return True
    if not high:
        return low <= value
    return low <= value <= high


def _ordering(part: schema.Table | schema.BarChart | schema.SuffixTable) -> model.Ordering | None:
    if not part.HasField("sort_key"):
        return None
    return model.Ordering("value" if part.sort_key else "label", bool(part.descending))


def _axis(axis: schema.Axis) -> model.Axis:
    bounds = axis.bounds
    low = bounds.low if bounds.HasField("low") else None
    high = bounds.high if bounds.HasField("high") else None
    return model.Axis(text(axis.label), low, high)
