"""Raw metrics across launches. Rows do not hold them, so each is read from its report once, when it is asked for."""

from collections import defaultdict

from ...metrics.derived import DERIVED
from .rows import KernelRow, LaunchKey, LaunchRow


class MetricColumns:
    def __init__(self) -> None:
        self._columns: defaultdict[str, dict[LaunchKey, float | None]] = defaultdict(dict)

    def value(self, row: LaunchRow | KernelRow, name: str) -> float | None:
        """Return a launch's value of a metric. A kernel's is that of its longest launch."""
        if isinstance(row, KernelRow):
            row = row.longest
        column = self._columns[name]
        if row.key not in column:
            column[row.key] = row.launch().get(DERIVED.get(name, name))
        return column[row.key]
