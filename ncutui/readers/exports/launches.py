"""Printed launches to the model, with ncu's own metric names and base units."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ...model import Finding, Launch, Metric, MetricRef, MetricTable, Process, Section
from ...model.launch import Workload
from ...model.section import Table
from ...model.text import inert
from ..decimal_mark import DecimalMark
from ..kernel_names import function_name
from .labels import SECTION_TITLES, identify, known_headers, section_id
from .messages import percentage, to_finding
from .numbers import bare, base_unit, parse_number
from .printed import Caption, PrintedLaunch

_KINDS: dict[str, Workload] = {"range": "range", "graph": "graph", "cmdlist": "command list"}
_NO_VALUE = frozenset(["", "n/a", "no data"])
_CAPABILITY = re.compile(r"([0-9]{1,2})(?:[.,]([0-9])0*)?")


class _Meaning(NamedTuple):
    section: str
    table: str
    ref: MetricRef
    is_ncu_name: bool
    power: int


class LaunchMaker:
    """Captions and values repeat from launch to launch, so each is worked out once."""

    def __init__(self, mark: DecimalMark) -> None:
        self._mark = mark
        self._meaning = cache(_meaning)
        self._metric = cache(self._read_metric)
        self._unreadable: list[tuple[int, str]] = []

    @property
    def warnings(self) -> list[str]:
        if not self._unreadable:
            return []
        (line, text), others = min(self._unreadable), len(self._unreadable) - 1
        more = f", as are {others:,} more values" if others else ""
        return [f"'{inert(text[:40])}' on line {line} is not a number that ncu prints, and is left unknown{more}"]

    def launch(self, printed: PrintedLaunch) -> Launch:
        metrics = {metric.name: metric for metric in _capability(printed.capability)}
        shown = []
        repeats: Counter[str] = Counter()
        for caption, text, line in printed.entries:
            metric, meaning, is_readable = self._metric(caption, text)
            if not is_readable:
                self._unreadable.append((line, text))
            if metric.name in metrics and not meaning.is_ncu_name:  # Labels repeat with --print-details all.
                repeats[metric.name] += 1
                metric = metric._replace(name=f"{metric.name}_{repeats[metric.name] + 1}")
                meaning = meaning._replace(ref=meaning.ref._replace(name=metric.name))
            metrics.setdefault(metric.name, metric)
            if meaning.section:
                shown.append(meaning)
        self._unreadable += [
            (message.line, message.estimate)
            for message in printed.messages
            if message.estimate and percentage(message.estimate) is None
        ]
        findings = tuple(map(to_finding, printed.messages))
        full_name, (pid, program, host) = inert(printed.name), printed.process
        kind = _KINDS.get(full_name, "kernel")
        table = MetricTable(metrics.values())
        return Launch(
            id=printed.id,
            full_name=full_name,
            function_name=function_name(full_name),
            kind=kind,
            metrics=table,
            grid=printed.grid if kind == "kernel" else None,
            block=printed.block if kind == "kernel" else None,
            process=Process(pid, inert(program), inert(host)),
            stream=printed.stream if kind == "kernel" else None,
            ranges=tuple(map(inert, printed.ranges)),
            load_findings=lambda: findings,
            load_sections=partial(_sections, shown, findings, table),
        )

    def _read_metric(self, caption: Caption, text: str) -> tuple[Metric, _Meaning, bool]:
        """Also gives whether the text made sense. Only a metric without a unit can be words."""
        meaning = self._meaning(caption)
        name, _, unit = meaning.ref[:3]
        number = parse_number(bare(text), self._mark, meaning.power)
        if number is not None or bare(text).lower() in _NO_VALUE:
            return Metric(name, number, unit), meaning, True
        return Metric(name, None if unit else inert(text), unit), meaning, not unit


def _meaning(caption: Caption) -> _Meaning:
    section, table = inert(section_id(caption.section)), inert(caption.table)
    name, label, is_ncu_name = identify(section, table, inert(caption.label))
    unit, power = base_unit(caption.unit)
    return _Meaning(section, table, MetricRef(name, label, inert(unit)), is_ncu_name, power)


def _capability(printed: str) -> Iterator[Metric]:
    if match := _CAPABILITY.fullmatch(printed):
        yield Metric("device__attribute_compute_capability_major", int(match[1]), "")
        yield Metric("device__attribute_compute_capability_minor", int(match[2] or 0), "")


def _sections(shown: Sequence[_Meaning], findings: Sequence[Finding], metrics: MetricTable) -> tuple[Section, ...]:
    tables: defaultdict[str, defaultdict[str, list[MetricRef]]] = defaultdict(lambda: defaultdict(list))
    for meaning in shown:
        tables[meaning.section][meaning.table].append(meaning.ref)
    if not shown:  # The raw page has no sections, but it has their metrics.
        for section, name, label in known_headers():
            if name in metrics:
                tables[section][""].append(MetricRef(name, label))
    sections = []
    # A section with nothing in its header is printed only through its messages.
    for key in dict.fromkeys([*tables, *(finding.section for finding in findings if finding.section)]):
        parent = key.partition("_")[0]
        sections.append(
            Section(
                id=key,
                title=SECTION_TITLES.get(key, key),
                header=tuple(tables[key].get("", ())),
                body=tuple(Table(label, tuple(refs)) for label, refs in tables[key].items() if label),
                extends=parent if parent != key and parent in tables else "",
            )
        )
    return tuple(sections)
