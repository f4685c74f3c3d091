"""Rows with the advice that is about them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...model import Severity
from ..engine.assessment import WORTH_A_MARK_PCT
from ..engine.sequence_rules import Advice
from .rows import LaunchRow


def with_advice(rows: Sequence[LaunchRow], advice: Iterable[Advice]) -> list[LaunchRow]:
    """Return one report's rows with this advice in place of any that they had."""
    by_launch: defaultdict[int, list[Advice]] = defaultdict(list)
    for each in advice:
        for launch_id in each.finding.launches:
            by_launch[launch_id].append(each)
    return [advised_row(row, by_launch[row.id]) if row.advice or row.id in by_launch else row for row in rows]


def said_once(rows: Iterable[LaunchRow]) -> list[LaunchRow]:
    """Return the rows with each piece of advice on only the first that has it, so that a list of findings adds up."""
    said: set[int] = set()
    kept = []
    for row in rows:
        unsaid = tuple([advice for advice in row.advice if id(advice) not in said])
        said.update(map(id, unsaid))
        kept.append(row if len(unsaid) == len(row.advice) else row._replace(advice=unsaid))
    return kept


def advised_row(row: LaunchRow, advice: Sequence[Advice]) -> LaunchRow:
    """Return the row with the gain of its advice, which is spread evenly, if that beats its own findings'."""
    row = _without_advice(row)
    finding = next((each.finding for each in advice if not each.saves_idle_time), None)
    if not finding or (finding.likely_gain_pct or 0) <= (row.likely_gain_pct or 0):
        return row._replace(advice=tuple(advice))
    severity = row.severity
    if (finding.likely_gain_pct or 0) >= WORTH_A_MARK_PCT:
        severity = max(severity, Severity.OPTIMIZATION)
    return row._replace(
        advice=tuple(advice),
        likely_gain_pct=finding.likely_gain_pct,
        likely_range_pct=finding.likely_range_pct,
        severity=severity,
    )


def _without_advice(row: LaunchRow) -> LaunchRow:
    """Return the row with the gain of its own findings. Where advice had replaced that, its range is lost."""
    if not row.advice:
        return row
    own_pct = max([gain_pct for _, gain_pct in row.gains], default=None)
    if (row.likely_gain_pct or 0) <= (own_pct or 0):
        return row._replace(advice=())
    return row._replace(advice=(), likely_gain_pct=own_pct, likely_range_pct=None)
