"""Rows for launches of which nothing but the time is known, as in a Proton trace."""

from collections.abc import Callable

from ..analysis.summary.rows import LaunchRow
from ..model import Contents, Launch, Report

_MORE_THAN_TIMES = Contents.COUNTERS | Contents.CODE | Contents.HOST


class TimedRows:
    """No built-in rule can tell such launches of one kernel apart, so the first one's row serves for the others."""

    def __init__(self, report: Report) -> None:
        self._has_only_times = not report.contents & _MORE_THAN_TIMES
        self._firsts: dict[tuple[object, ...], LaunchRow] = {}

    def row(self, launch: Launch, make_row: Callable[[Launch], LaunchRow]) -> LaunchRow:
        """Return the launch's row, which `make_row` makes unless one like it has been made."""
        if not self._has_only_times or len(launch.metrics) > 1 or launch.duration_ns is None:
            return make_row(launch)
        key = (launch.full_name, launch.ranges, launch.stream)
        if key not in self._firsts:
            self._firsts[key] = make_row(launch)
        return self._firsts[key]._replace(id=launch.id, duration_ns=launch.duration_ns)
