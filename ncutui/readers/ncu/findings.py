"""The results of the rules that ncu ran while it profiled."""

from functools import lru_cache
from itertools import islice, zip_longest
from typing import Literal

from ...model import Finding, FindingTable, FocusMetric, Grade, Kind, Marker, Scope, Severity, Value
from ...model.metric import as_number
from ..finding_kinds import classified, classify
from . import schema
from .values import lines, text

_SEVERITIES = {1: Severity.OK, 2: Severity.WARNING, 3: Severity.ERROR, 4: Severity.OPTIMIZATION}
_SCOPES: dict[int, Scope] = {1: "local", 2: "global"}
_FOCUS_SEVERITIES: dict[int, Literal["default", "low", "high"]] = {1: "low", 2: "high"}
_MOST_ITEMS = 256
"""In one rule's result. ncu's rules give a handful."""
_MOST_MARKERS = 100_000


# Protobuf's lists are several times quicker to slice than to loop over, hence each [:].
def decode_findings(results: list[schema.RuleResult]) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    for result in results[:]:
        items, markers = result.body.items[:_MOST_ITEMS], decode_markers([result])
        tables = [item.hot_spots for item in items if item.HasField("hot_spots")]
        hot_spots = text(tables[0].metrics[0].name) if tables and tables[0].metrics else ""
        findings += [_finding(result, item, markers, hot_spots) for item in items if item.HasField("message")]
    return tuple(map(classified, findings))


def decode_markers(results: list[schema.RuleResult]) -> tuple[Marker, ...]:
    """All of them: a rule may mark lines without a message."""
    markers = (marker for result in results[:] for marker in result.markers[:_MOST_MARKERS])
    return tuple(map(_marker, islice(markers, _MOST_MARKERS)))


def decode_grades(results: list[schema.RuleResult]) -> list[Grade]:
    return [
        _grade(result, item)
        for result in results[:]
        for item in result.body.items[:_MOST_ITEMS]
        if item.HasField("message")
    ]


def _grade(result: schema.RuleResult, item: schema.RuleItem) -> Grade:
    message = item.message
    kind = _kind(result.id, message.title)
    return Grade(kind, _SEVERITIES.get(message.type, Severity.INFO), _global_estimate(item.speedup))


@lru_cache(maxsize=1024)
def _kind(rule: bytes, title: bytes) -> Kind:
    return classify(text(rule), text(title)).kind


def _global_estimate(speedup: schema.Speedup) -> float | None:
    return as_number(speedup.value) if _SCOPES.get(speedup.scope) == "global" else None


def _finding(result: schema.RuleResult, item: schema.RuleItem, markers: tuple[Marker, ...], hot_spots: str) -> Finding:
    message, estimate, scope = item.message, None, None
    if item.HasField("speedup"):
        speedup = item.speedup
        estimate, scope = as_number(speedup.value), _SCOPES.get(speedup.scope)
    return Finding(
        "report",
        text(result.id),
        text(message.title or result.name),
        _SEVERITIES.get(message.type, Severity.INFO),
        lines(message.text),
        text(result.section),
        estimate,
        None if estimate is None else scope,
        tuple(map(_focus_metric, item.focus_metrics[:])),
        tuple(map(_table, item.tables[:])),
        markers,
        hot_spots,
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
