"""Checks what a user's rule yields, so that a mistake shows in the rule and not when its finding is drawn."""

from numbers import Integral

from ...model import Excess, Finding, FindingTable, FocusMetric, Kind, Marker, Severity, Value
from ...model.metric import as_number
from ...model.text import inert, inert_lines


def checked(finding: object) -> Finding:
    """Return the finding with inert text and true numbers. Raises TypeError or ValueError if a field is wrong."""
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule must yield subject.finding(...), not {type(finding).__name__}")
    if finding.speedup_scope not in (None, "global", "local"):
        raise ValueError('speedup_scope must be "global" or "local"')
    if not isinstance(finding.title, str) or not isinstance(finding.message, str):
        raise TypeError("a finding's title and message must be strings")
    speedup = _share_of_time(finding.speedup_pct, "speedup_pct")
    scope = finding.speedup_scope or "local"
    return finding._replace(
        title=inert(finding.title),
        message=inert_lines(finding.message),
        section=inert(finding.section),
        severity=Severity(finding.severity),
        kind=Kind(finding.kind),
        speedup_pct=speedup,
        speedup_scope=None if speedup is None else scope,
        likely_gain_pct=_share_of_time(finding.likely_gain_pct, "a gain"),
        likely_gain_low_pct=_number(finding.likely_gain_low_pct),
        likely_gain_high_pct=_number(finding.likely_gain_high_pct),
        opcodes=tuple(map(inert, finding.opcodes)),
        likely_reason=inert(finding.likely_reason),
        focus_metrics=tuple(map(_focus_metric, finding.focus_metrics)),
        tables=tuple(map(_table, finding.tables)),
        markers=tuple(map(checked_marker, finding.markers)),
        hot_spots=inert(finding.hot_spots),
        excess=finding.excess and Excess(*map(inert, finding.excess)),
        same_as=tuple(map(inert, finding.same_as)),
        stall=inert(finding.stall),
    )


def checked_marker(marker: Marker) -> Marker:
    text, severity, address, file, line = marker
    return Marker(inert(text), Severity(severity), _whole(address, "address"), inert(file), _whole(line, "line"))


def _focus_metric(metric: FocusMetric) -> FocusMetric:
    name, value, severity, hint = metric
    if severity not in ("default", "low", "high"):
        raise ValueError('a focus metric\'s severity must be "default", "low" or "high"')
    return FocusMetric(inert(name), _number(value), severity, inert(hint))


def _table(table: FindingTable) -> FindingTable:
    columns = tuple(map(inert, table.columns))
    rows = tuple(tuple(map(_cell, row)) for row in table.rows)
    if any(len(row) != len(columns) for row in rows):
        raise ValueError(f"each row of a table needs a cell for each of its {len(columns)} columns")
    return FindingTable(inert(table.title), columns, rows, tuple(map(int, table.addresses)))


def _whole(value: object, field: str) -> int | None:
    if value is None:
        return None
    if not isinstance(value, Integral):
        raise TypeError(f"a marker's {field} must be a whole number, not {inert(repr(value))}")
    return int(value)


def _number(value: float | None) -> float | None:
    if value is None:
        return None
    return as_number(float(value))


def _share_of_time(value: float | None, field: str) -> float | None:
    percent = _number(value)
    if percent is not None and percent > 100:
        raise ValueError(f"{field} is the percentage of the time that is saved, so it cannot be {percent:g}")
    return percent


def _cell(value: object) -> Value:
    if value is None or isinstance(value, int | float):
        return value
    return inert(str(value))
