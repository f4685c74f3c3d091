"""The metrics that the user has made columns of the overview, and the list to pick them from."""

from collections.abc import Callable
from functools import partial

from ncutui.analysis.kernel.metric_labels import metric_labels
from ncutui.analysis.summary.metric_columns import Row
from ncutui.analysis.summary.rows import LaunchRow
from ncutui.analysis.summary.summary import Summary
from ncutui.errors import InputError
from ncutui.metrics.derived import with_derived
from ncutui.metrics.titles import short_titles
from ncutui.model.metric import as_number
from ncutui.model.text import inert
from ncutui.render.numbers import metric_figure
from ncutui.render.text import shorten
from ncutui.session import Snapshot
from ncutui.session.configuration import forget_column, save_column, saved_columns

from ..widgets.columns import Column
from ..widgets.dialogs import Choice

_NARROWEST = 10
_USUAL_WIDTH = 20
_FIRST_TO_GO = 9
_NOT_READ_YET = "…"
_MOST_SAMPLED_REPORTS = 8
"""A launch of each is decoded while the key waits, and a job may have hundreds of ranks."""


class ChosenMetrics:
    def __init__(self) -> None:
        self.names: list[str] = []

    def load(self) -> None:
        """Take the columns of the user's configuration. Raises InputError if that cannot be used."""
        self.names = saved_columns()

    def toggle(self, name: str) -> None:
        """Add a column or remove it. If that cannot be saved it still holds for now, and InputError says why."""
        if name in self.names:
            self.names = [other for other in self.names if other != name]
            save = forget_column
        else:
            self.names = [*self.names, name]
            save = save_column
        try:
            save(name)
        except InputError as error:
            raise InputError(f"the columns are not saved: {error}") from None

    def choices(self, summary: Summary, current: LaunchRow | None, toggle: Callable[[str], object]) -> list[Choice]:
        """Return the chosen metrics, then those of the current launch and of the first of some reports."""
        first_of_each_report = {row.report: row for row in reversed(summary.all_rows)}
        sampled = list(first_of_each_report.values())[:_MOST_SAMPLED_REPORTS]
        labels: dict[str, str] = {}
        for row in filter(None, (current, *sampled)):
            launch = row.launch()
            metrics = with_derived(launch.metrics)
            known = metric_labels(launch)
            labels = {name: known.get(name, "") for name in metrics if _is_figure(name, metrics.value(name))} | labels
        others = sorted(labels.keys() - self.names, key=lambda name: (not labels[name], name.casefold()))
        shown = [Choice(inert(name), partial(toggle, name), "remove") for name in self.names]
        return shown + [Choice(name, partial(toggle, name), labels[name]) for name in others]

    def columns(self, snapshot: Snapshot) -> list[Column]:
        titles = short_titles(self.names)
        return [_column(snapshot, name, title) for name, title in zip(self.names, titles, strict=True)]


def _is_figure(name: str, value: object) -> bool:
    """Return whether a metric has a value of its own. Those with a prefix such as `group:` only list others."""
    return value is not None and not name.startswith(("breakdown:", "group:"))


def _column(snapshot: Snapshot, name: str, short_title: str) -> Column:
    """Return a metric's column, which shows what has been read so far and never reads the report itself."""
    columns = snapshot.metric_columns

    def cell(row: Row, width: int) -> str:
        if not columns.has_read(row, name):
            return _NOT_READ_YET
        return shorten(metric_figure(columns.metric(row, name)), width)

    def sort_key(row: Row) -> tuple[str, float] | None:
        metric = columns.metric(row, name) if columns.has_read(row, name) else None
        if metric is None:
            return None
        if isinstance(metric.value, str):
            return metric.value, 0
        number = as_number(metric.value)
        return None if number is None else ("", number)

    title = inert(name)
    widest = max(_NARROWEST, len(title) + 1)
    width = min(widest, _USUAL_WIDTH)
    column = Column(title, width, cell, "r", sort_key, widest, narrowest=_NARROWEST, short_title=inert(short_title))
    if columns.is_absent(name):  # It was chosen for another kind of report.
        return column._replace(dispensable=_FIRST_TO_GO)
    return column
