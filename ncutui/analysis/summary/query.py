"""A filter, and the launches that pass it. `query_syntax` makes one from text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import compress
from operator import attrgetter, not_
from typing import NamedTuple

from ...cancellation import NEVER, Cancellation
from .metric_columns import MetricColumns
from .rows import LaunchRow

FIELDS = {
    "speedup": "speedup_pct",
    "likely": "likely_gain_pct",
    "time": "duration_ns",
    "compute": "compute_pct",
    "memory": "memory_pct",
    "launch": "id",
    "gb_per_s": "gb_per_s",
    "tflop_per_s": "tflop_per_s",
    "rank": "rank",
    "pid": "pid",
    "device": "device",
    "stream": "stream",
}
"""The numbers of a row that can be compared, by what the filter calls them."""

TEXTS: dict[str, Callable[[LaunchRow], str]] = {
    "nvtx": lambda row: "/".join(row.ranges),
    "operator": attrgetter("operator"),
    "module": lambda row: "/".join(row.call.modules) if row.call else "",
    "owner": attrgetter("owner"),
    "verdict": attrgetter("verdict"),
    "file": attrgetter("report.name"),
}
"""The texts of a row that can be searched, besides its kernel's names."""


class NumberTerm(NamedTuple):
    subject: str
    """One of `FIELDS`, or a raw metric."""
    holds: Callable[[float], bool]
    negated: bool


class TextTerm(NamedTuple):
    place: str
    """One of `TEXTS`, or else the kernel's names."""
    holds: Callable[[str], bool]
    negated: bool


Term = NumberTerm | TextTerm


class Query(NamedTuple):
    """Terms that must all hold for a launch. A comparison with an unknown value does not hold."""

    text: str = ""
    terms: tuple[Term, ...] = ()

    @property
    def metrics(self) -> list[str]:
        """The raw metrics that it compares, which have to be read from the report."""
        return [term.subject for term in self.terms if isinstance(term, NumberTerm) and _reads_report(term)]

    @property
    def is_slow(self) -> bool:
        """Whether its first use may take long, as it reads the report or runs a regular expression."""
        return "~" in self.text or bool(self.metrics)

    def select(
        self,
        rows: Sequence[LaunchRow],
        names: Mapping[str, str],
        columns: MetricColumns,
        cancellation: Cancellation = NEVER,
    ) -> Sequence[LaunchRow]:
        """Return the rows that pass. `names` are the short names by full name."""
        for term in sorted(self.terms, key=_reads_report):  # The quick terms leave fewer launches to read.
            if isinstance(term, TextTerm):
                holds = _searched(term, rows, names)
            elif _reads_report(term):
                holds = _compared(term, _metric_values(term.subject, rows, columns, cancellation))
            else:
                holds = _compared(term, map(attrgetter(FIELDS[term.subject]), rows))
            rows = list(compress(rows, map(not_, holds) if term.negated else holds))
        return rows


def _reads_report(term: Term) -> bool:
    return isinstance(term, NumberTerm) and term.subject not in FIELDS


# Each of these tells, row by row, whether a term holds. They make few calls, as they run between a key and its frame.


def _compared(term: NumberTerm, values: Iterable[float | None]) -> Iterable[bool]:
    holds = term.holds
    return [value is not None and holds(value) for value in values]


def _searched(term: TextTerm, rows: Sequence[LaunchRow], names: Mapping[str, str]) -> Iterable[bool]:
    if term.place in TEXTS:
        return map(cache(term.holds), map(TEXTS[term.place], rows))
    matching = {full for full, short in names.items() if term.holds(short) or term.holds(full)}
    return map(matching.__contains__, map(attrgetter("full_name"), rows))


def _metric_values(
    name: str, rows: Sequence[LaunchRow], columns: MetricColumns, cancellation: Cancellation
) -> Iterator[float | None]:
    for row in rows:
        cancellation.check()
        yield columns.value(row, name)
