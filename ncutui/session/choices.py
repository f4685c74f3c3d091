"""What the user has chosen to look at, and the view of the runs that follows from it."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..analysis.compare.comparison import Comparison, Diff
from ..analysis.compare.pairs import ChosenPairs, with_lone_pair
from ..analysis.summary.metric_columns import MetricColumns
from ..analysis.summary.query import Query
from ..analysis.summary.rows import LaunchRow
from ..analysis.summary.summary import Summary


class Choices(NamedTuple):
    query: Query = Query()
    pinned: tuple[LaunchRow, ...] = ()
    pairs: ChosenPairs = MappingProxyType({})
    pairs_lone_kernels: bool = False
    """Whether two runs of one kernel each pair, whatever its names."""

    def pairing(self, before: str, after: str) -> "Choices":
        """Return these choices with two kernels paired, in place of any earlier pair of either."""
        others = {now: was for now, was in self.pairs.items() if was != before}
        return self._replace(pairs={**others, after: before})

    def apply(self, runs: Sequence[Summary], columns: MetricColumns) -> tuple[Summary, Comparison]:
        """Return the first run under the filter, and its comparison with the others under the same filter."""
        current, *earlier = [self._filtered(run, columns) for run in runs]
        diffs = [Diff.of(before, current, self._pairs_between(before, current)) for before in earlier]
        return current, Comparison(tuple(diffs), self.pinned, current.names, self.pairs)

    def _pairs_between(self, before: Summary, after: Summary) -> ChosenPairs:
        if self.pairs_lone_kernels:
            return with_lone_pair(before, after, self.pairs)
        return self.pairs

    def _filtered(self, run: Summary, columns: MetricColumns) -> Summary:
        if not self.query.terms:
            return run
        return run.selecting(self.query.select(run.all_rows, run.names, columns))
