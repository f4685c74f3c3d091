"""The results of the rules that ncu ran while it profiled."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Literal

from ...model import Finding, FindingTable, FocusMetric, Marker, Scope, Severity, Value
from ...model.metric import as_number
from . import schema
from .values import lines, text

_SEVERITIES = {1: Severity.OK, 2: Severity.WARNING, 3: Severity.ERROR, 4: Severity.OPTIMIZATION}
_SCOPES: dict[int, Scope] = {1: "local", 2: "global"}
_FOCUS_SEVERITIES: dict[int, Literal["default", "low", "high"]] = {1: "low", 2: "high"}


def decode_rules(results: Iterable[schema.RuleResult]) -> tuple[tuple[Finding, ...], tuple[Marker, ...]]:
    """Each message as a finding, and every marker: a rule may mark lines without a message."""
    findings: list[Finding] = []
    all_markers: list[Marker] = []
    for result in results:
        markers = tuple(map(_marker, result.markers)) if result.markers else ()
        all_markers += markers
        items = result.body.items
        if items:
            hot_spots = [text(item.hot_spots.metrics[0].name) for item in items if item.hot_spots.metrics]
            findings += [
                _finding(result, item, markers, hot_spots[0] if hot_spots else "")
                for item in items
                if item.HasField("message")
            ]
    return tuple(findings), tuple(all_markers)


def _finding(result: schema.RuleResult, item: schema.RuleItem, markers: tuple[Marker, ...], hot_spots: str) -> Finding:
    message, speedup = item.message, item.speedup
    estimate = as_number(speedup.value) if speedup.HasField("value") else None
    return Finding(
        origin="report",
        rule=text(result.id),
        title=text(message.title or result.name),
        severity=_SEVERITIES.get(message.type, Severity.INFO),
        message=lines(message.text),
        section=text(result.section),
        speedup_pct=estimate,
        speedup_scope=None if estimate is None else _SCOPES.get(speedup.scope),
        focus_metrics=tuple(map(_focus_metric, item.focus_metrics)),
        tables=tuple(map(_table, item.tables)),
        markers=markers,
        hot_spots=hot_spots,
    )


def _focus_metric(stored: schema.FocusMetric) -> FocusMetric:
    severity = _FOCUS_SEVERITIES.get(stored.severity, "default")
    return FocusMetric(text(stored.name), as_number(stored.value), severity, text(stored.hint))


def _table(stored: schema.RuleTable) -> FindingTable:
    columns: list[list[Value]] = [
        [*map(text, column.texts), *column.doubles, *column.integers] for column in stored.columns
    ]
    names = tuple(text(column.name) for column in stored.columns)
    return FindingTable(text(stored.config.title), names, tuple(zip_longest(*columns)))


def _marker(stored: schema.SourceMarker) -> Marker:
    note, severity = text(stored.text), _SEVERITIES.get(stored.type, Severity.INFO)
    if stored.on_source_line:
        return Marker(note, severity, file=text(stored.file), line=stored.line)
    return Marker(note, severity, address=stored.address)
