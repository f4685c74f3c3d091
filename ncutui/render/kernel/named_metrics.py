"""The rows of metrics that were chosen by name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache

from ...analysis.summary.summary import Summary
from ...metrics.derived import with_derived
from ..documents import Record
from ..records import identity


class NameGlobs:
    """Patterns such as `dram__*`. It remembers which of them have matched."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._globs = list(dict.fromkeys(globs))
        self._unmatched = set(globs)
        self.place_of: Callable[[str], int | None] = cache(self._place_of)
        """Gives the index of the first pattern that a name matches, or None."""

    def choose(self, names: Iterable[str]) -> list[str]:
        """Return the names that match, in the order of the patterns."""
        places = [(self.place_of(name), name) for name in names]
        return [name for _, name in sorted(place for place in places if place[0] is not None)]

    def warnings(self) -> list[str]:
        """Return a sentence for each pattern that has matched nothing."""
        return [f"no metric matches {glob!r}" for glob in self._globs if glob in self._unmatched]

    def _place_of(self, name: str) -> int | None:
        matching = [glob for glob in self._globs if name == glob or fnmatchcase(name, glob)]
        self._unmatched.difference_update(matching)
        return self._globs.index(matching[0]) if matching else None


def named_records(summary: Summary, globs: NameGlobs) -> Iterator[Record]:
    """Yield a record for each matching metric of each launch, derived ones included."""
    for row in summary.rows:
        launch = identity(summary, row)
        metrics = with_derived(row.launch().metrics)
        for name in globs.choose(metrics):
            yield launch | metrics[name]._asdict()
