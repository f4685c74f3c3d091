"""Raw metrics across launches. Rows do not hold them, so each is read from its report once, when it is asked for."""

from collections import defaultdict
from collections.abc import Iterable

from ...metrics.derived import DERIVED
from ...model import Launch, Metric
from ...model.metric import as_number
from .rows import KernelRow, LaunchKey, LaunchRow

Row = LaunchRow | KernelRow
"""A kernel's metrics are those of its longest launch."""


class MetricColumns:
    def __init__(self) -> None:
        self._columns: defaultdict[str, dict[LaunchKey, Metric | None]] = defaultdict(dict)
        self._found: set[str] = set()

    def value(self, row: Row, name: str) -> float | None:
        """Return a metric's value if it is a finite number."""
        metric = self.metric(row, name)
        return as_number(metric.value) if metric else None

    def metric(self, row: Row, name: str) -> Metric | None:
        """Return a metric, or None if it was not collected."""
        key = _launch_of(row).key
        if key not in self._columns[name]:
            self.read(row, [name])
        return self._columns[name][key]

    def read(self, row: Row, names: Iterable[str]) -> None:
        """Read those of these metrics that have not been read, for which the launch is decoded once."""
        unread = [name for name in names if not self.has_read(row, name)]
        if not unread:
            return
        row = _launch_of(row)
        launch = row.launch()
        for name in unread:
            metric = _metric_of(launch, name)
            self._columns[name][row.key] = metric
            if metric:
                self._found.add(name)

    def has_read(self, row: Row, name: str) -> bool:
        return _launch_of(row).key in self._columns[name]

    def is_absent(self, name: str) -> bool:
        """Return whether launches have been read for a metric, and none had it."""
        return bool(self._columns[name]) and name not in self._found


def _launch_of(row: Row) -> LaunchRow:
    """Return the launch that has a row's metrics: for one of a trace, any that ncu has measured in its place."""
    if isinstance(row, KernelRow):
        row = row.longest
    return row.counters or row


def _metric_of(launch: Launch, name: str) -> Metric | None:
    if name in DERIVED and (value := launch.get(DERIVED[name])) is not None:
        return Metric(name, value, DERIVED[name].unit)
    return launch.metrics.get(name)
