"""Raw metrics across launches. Rows do not hold them, so each is read from its report once, when it is asked for."""

from collections import defaultdict

from ...metrics.derived import DERIVED
from .rows import LaunchKey, LaunchRow


class MetricColumns:
    def __init__(self) -> None:
        self._columns: defaultdict[str, dict[LaunchKey, float | None]] = defaultdict(dict)

    def value(self, row: LaunchRow, name: str) -> float | None:
        column = self._columns[name]
        if row.key not in column:
            column[row.key] = row.launch().get(DERIVED.get(name, name))
        return column[row.key]
