"""Printed launches to the model, with ncu's own metric names and base units."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...model import DURATION_METRIC, Finding, Launch, Metric, MetricRef, MetricTable, Process, Section
from ...model.launch import Workload
from ...model.metric import as_number
from ...model.section import Table
from ...model.text import inert
from ..decimal_mark import DecimalMark
from ..kernel_names import function_name
from .labels import SECTION_TITLES, identify, known_headers, section_id, section_of
from .messages import percentage, to_finding
from .numbers import bare, base_unit, parse_number
from .printed import Caption, PrintedLaunch

_KINDS: dict[str, Workload] = {"range": "range", "graph": "graph", "cmdlist": "command list"}
_NO_VALUE = frozenset(["", "n/a", "no data"])
_CAPABILITY = re.compile(r"([0-9]{1,2})(?:[.,]([0-9])0*)?")


class _Meaning(NamedTuple):
    """What a caption says about the values under it."""

    section: str
    table: str
    ref: MetricRef
    is_ncu_name: bool
    power: int
    """Of ten, by which a printed value becomes one in the base unit."""


class LaunchMaker:
    """Makes the launches of one export. Captions and values repeat among them, so each is worked out once."""

    def __init__(self, mark: DecimalMark) -> None:
        self._mark = mark
        self._meaning = cache(_meaning)
        self._metric = cache(self._read_metric)
        self._unreadable: list[tuple[int, str]] = []
        """The line and the text of each value that should have been a number."""
        self._without_unit: list[int] = []
        """The line of each duration that may be in any unit."""

    @property
    def warnings(self) -> list[str]:
        return [*self._unit_warnings(), *self._number_warnings()]

    def _unit_warnings(self) -> list[str]:
        if not self._without_unit:
            return []
        return [
            f"durations without a unit of time are left unknown ({len(self._without_unit):,}, the first on line "
            f"{min(self._without_unit)}), and other values may be scaled; keep the units, or use --print-units base"
        ]

    def _number_warnings(self) -> list[str]:
        if not self._unreadable:
            return []
        line, text = min(self._unreadable)
        warning = f"'{inert(text[:40])}' on line {line} is not a number that ncu prints, and is left unknown"
        others = len(self._unreadable) - 1
        if others:
            warning += f", as are {others:,} more values"
        return [warning]

    def launch(self, printed: PrintedLaunch, launch_id: int, rank: int | None = None) -> Launch:
        metrics, shown = self._metrics(printed)
        findings = self._findings(printed)
        full_name = inert(printed.name) or f"unnamed_{launch_id}"
        kind = _KINDS.get(full_name, "kernel")
        is_kernel = kind == "kernel"
        pid, program, host, _ = printed.process
        return Launch(
            id=launch_id,
            full_name=full_name,
            function_name=function_name(full_name),
            kind=kind,
            metrics=metrics,
            grid=printed.grid if is_kernel else None,
            block=printed.block if is_kernel else None,
            process=Process(pid, inert(program), inert(host), rank),
            stream=printed.stream if is_kernel else None,
            ranges=tuple(map(inert, printed.ranges)),
            load_findings=lambda: findings,
            load_sections=partial(_sections, shown, findings, metrics),
        )

    def _metrics(self, printed: PrintedLaunch) -> tuple[MetricTable, list[_Meaning]]:
        """Return the launch's metrics, and the meaning of each that was printed in a section."""
        metrics = {metric.name: metric for metric in _device_attributes(printed)}
        shown = []
        repeats: Counter[str] = Counter()
        for caption, text, line in printed.entries:
            metric, meaning, is_readable = self._metric(caption, text)
            if not is_readable:
                self._unreadable.append((line, text))
            if metric.name == DURATION_METRIC and _is_in_unknown_unit(metric):
                self._without_unit.append(line)
                metric = Metric(metric.name, None, "ns")
            if metric.name in metrics and not meaning.is_ncu_name:  # Labels repeat with --print-details all.
                repeats[metric.name] += 1
                numbered_name = f"{metric.name}_{repeats[metric.name] + 1}"
                metric = metric._replace(name=numbered_name)
                meaning = meaning._replace(ref=meaning.ref._replace(name=numbered_name))
            metrics.setdefault(metric.name, metric)
            if meaning.section:
                shown.append(meaning)
        return MetricTable(metrics.values()), shown

    def _findings(self, printed: PrintedLaunch) -> tuple[Finding, ...]:
        for message in printed.messages:
            if message.estimate and percentage(message.estimate) is None:
                self._unreadable.append((message.line, message.estimate))
        return tuple(map(to_finding, printed.messages))

    def _read_metric(self, caption: Caption, text: str) -> tuple[Metric, _Meaning, bool]:
        """Return the metric that the text is, its caption's meaning, and whether the text made sense."""
        meaning = self._meaning(caption)
        name = meaning.ref.name
        unit = meaning.ref.unit
        value = bare(text)
        number = parse_number(value, self._mark, meaning.power)
        if number is not None or value.lower() in _NO_VALUE:
            return Metric(name, number, unit), meaning, True
        if not unit and name != DURATION_METRIC:  # Only a metric without a unit can be words.
            return Metric(name, inert(text), unit), meaning, True
        return Metric(name, None, unit), meaning, False


def _is_in_unknown_unit(duration: Metric) -> bool:
    """Return whether a duration's unit is lost. A whole number without one is taken for nanoseconds."""
    if duration.unit == "ns" or as_number(duration.value) is None:
        return False
    return bool(duration.unit) or not isinstance(duration.value, int)


def _meaning(caption: Caption) -> _Meaning:
    section = inert(section_id(caption.section)) or section_of(caption.label, caption.unit)
    table = inert(caption.table)
    identity = identify(section, table, inert(caption.label))
    unit, power = base_unit(caption.unit)
    ref = MetricRef(identity.name, identity.label, inert(unit))
    return _Meaning(section, table, ref, identity.is_ncu_name, power)


def _device_attributes(printed: PrintedLaunch) -> Iterator[Metric]:
    """Yield the metrics that stand for a device's name, and for a compute capability such as `8.6`."""
    if printed.device:
        yield Metric(f"{ATTRIBUTE_PREFIX}display_name", inert(printed.device), "")
    if match := _CAPABILITY.fullmatch(printed.capability):
        yield Metric(f"{ATTRIBUTE_PREFIX}compute_capability_major", int(match[1]), "")
        yield Metric(f"{ATTRIBUTE_PREFIX}compute_capability_minor", int(match[2] or 0), "")


def _sections(shown: Sequence[_Meaning], findings: Sequence[Finding], metrics: MetricTable) -> tuple[Section, ...]:
    """Return the sections that were printed. The raw page has none, so it gets those that its metrics belong to."""
    # By section, then by table. A header is the table without a label.
    refs: defaultdict[str, defaultdict[str, list[MetricRef]]] = defaultdict(lambda: defaultdict(list))
    for meaning in shown:
        refs[meaning.section][meaning.table].append(meaning.ref)
    if not shown:
        for section, name, label in known_headers():
            if name in metrics:
                refs[section][""].append(MetricRef(name, label))

    # A section with nothing in its header is printed only through its messages.
    with_messages = [finding.section for finding in findings if finding.section]
    sections = []
    for section in dict.fromkeys([*refs, *with_messages]):
        tables = refs[section]
        parent, _, _ = section.partition("_")
        has_parent = parent != section and parent in refs
        sections.append(
            Section(
                id=section,
                title=SECTION_TITLES.get(section, section),
                header=tuple(tables.get("", ())),
                body=tuple(Table(label, tuple(rows)) for label, rows in tables.items() if label),
                extends=parent if has_parent else "",
            )
        )
    return tuple(sections)
