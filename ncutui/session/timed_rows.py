"""Rows for launches of which nothing but the time is known, as in a Proton trace."""

from collections.abc import Callable, Hashable, Iterator

from ..analysis.summary.rows import LaunchRow
from ..model import Launch, Report


def timed_rows(report: Report, start: int, make_row: Callable[[Launch], LaunchRow]) -> Iterator[LaunchRow]:
    """Yield the rows from ID `start` on. No built-in rule judges a time alone, so like launches share one's row."""
    firsts: dict[Hashable, LaunchRow] = {}
    for launch_id, (likeness, duration_ns) in enumerate(report.timings(start), start):
        if likeness not in firsts:
            firsts[likeness] = make_row(report.launch(launch_id))
        yield firsts[likeness]._replace(id=launch_id, duration_ns=duration_ns)
