"""Budgets: filters that no launch of a run may match."""

from collections.abc import Iterator, Sequence

from ..summary.metric_columns import MetricColumns
from ..summary.query import NumberTerm, Query, TextTerm
from ..summary.rows import LaunchRow, kernel_rows
from ..summary.summary import Summary


def broken_budgets(run: Summary, budgets: Sequence[Query], columns: MetricColumns) -> Iterator[str]:
    """Yield a sentence for each kernel that matches a budget, and for whatever keeps us from knowing."""
    if not budgets:
        return
    yield from incomplete_reports(run)
    if not run.rows:
        yield "no launch is selected, so no budget was checked"
        return
    for budget in budgets:
        matching = budget.select(run.rows, run.names, columns)
        for kernel in kernel_rows(matching, run.names):
            where = _launches(kernel.rows) + _values(kernel.rows[0], budget, columns)
            yield f"{kernel.kernel} matches '{budget.text}' in {where}"
        for doubt in _doubts(run, budget, columns):
            yield f"{doubt}, so '{budget.text}' was not checked"


def incomplete_reports(run: Summary) -> list[str]:
    """Return a sentence for each report that is known to lack launches."""
    return [f"{report.name} is incomplete" for report in run.reports if report.incomplete]


def _launches(rows: Sequence[LaunchRow]) -> str:
    if len(rows) == 1:
        return f"launch {rows[0].id}"
    return f"{len(rows):,} launches, first in launch {rows[0].id}"


def _values(row: LaunchRow, budget: Query, columns: MetricColumns) -> str:
    """Return `, with 96` for a budget on one metric, or else nothing."""
    if len(set(budget.metrics)) != 1:
        return ""
    value = columns.value(row, budget.metrics[0])
    return "" if value is None else f", with {round(value, 2):,.15g}"


def _doubts(run: Summary, budget: Query, columns: MetricColumns) -> Iterator[str]:
    """Yield why no launch could have broken a limit. A mistyped name or an uncollected metric would pass for ever."""
    subjects = dict.fromkeys(term.subject for term in budget.terms if isinstance(term, NumberTerm))
    if not subjects:  # It forbids a name, which is then rightly absent.
        return
    naming = tuple(term for term in budget.terms if isinstance(term, TextTerm) and term.place != "verdict")
    named = Query(terms=naming).select(run.rows, run.names, columns)
    if not named:
        yield "no launch has the names in this budget"
        return
    for subject in subjects:
        is_known = Query(terms=(NumberTerm(subject, lambda _value: True, negated=False),))
        if not any(is_known.select([row], run.names, columns) for row in named):
            yield f"no {'such ' if naming else ''}launch has a value for {subject}"
