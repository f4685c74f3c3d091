"""The filter language: `speedup>20 time>=1ms copy -nvtx:warmup launch__registers_per_thread>64`."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..model.text import inert
from .overview import LaunchRow
from .workspace import Workspace

FIELDS = {
    "speedup": "speedup_pct",
    "likely": "likely_gain_pct",
    "time": "duration_ns",
    "compute": "compute_pct",
    "memory": "memory_pct",
    "launch": "id",
}
_OPERATORS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_TIME_UNITS = {"ns": 1.0, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9}
_SCALES = {"": 1.0, "%": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}

_SUBJECT = rf"(?:(?i:{'|'.join(FIELDS)})|[\w.:]*(?:__|inst_executed|memory_l[12]_)[\w.]*)"
_TERM = re.compile(
    rf"""(?P<negated>[-!](?=\S))?
    (?: (?P<subject>{_SUBJECT}) \s* (?P<operator>{"|".join(_OPERATORS)}) \s* (?P<amount>\S*)
      | (?:(?P<place>name|nvtx|verdict|file):)? (?:"(?P<quoted>[^"]*)"?|(?P<word>\S+)) )""",
    re.VERBOSE,
)
_AMOUNT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(.*)")
_MISTYPED_COMPARISON = re.compile(r"([\w.]+)(?:[<>=]=?)[\d.]+[%a-zA-Z]*")


class Comparison(NamedTuple):
    subject: str
    test: Callable[[float, float], bool]
    amount: float
    negated: bool


class Search(NamedTuple):
    place: str
    text: str
    negated: bool


class Query(NamedTuple):
    """Terms that must all hold for a launch. A comparison with an unknown value does not hold."""

    terms: tuple[Comparison | Search, ...] = ()

    @property
    def metrics(self) -> list[str]:
        """The raw metrics that it compares, which have to be read from the report."""
        return [term.subject for term in self.terms if isinstance(term, Comparison) and term.subject not in FIELDS]

    def select(self, rows: Sequence[LaunchRow], workspace: Workspace) -> list[LaunchRow]:
        kept = list(rows)
        for term in sorted(self.terms, key=lambda term: term[0] in self.metrics):
            holds = _comparing(term, workspace) if isinstance(term, Comparison) else _searching(term, workspace)
            kept = [row for row in kept if holds(row) != term.negated]
        return kept


def parse_query(text: str) -> Query:
    return Query(tuple(map(_term, _TERM.finditer(inert(text)))))


def _term(match: re.Match[str]) -> Comparison | Search:
    negated = bool(match["negated"])
    if subject := match["subject"]:
        subject = subject.lower() if subject.lower() in FIELDS else subject
        return Comparison(subject, _OPERATORS[match["operator"]], _amount(subject, match["amount"]), negated)
    word = match["word"] or ""
    if not match["place"] and ">" in word and (mistyped := _MISTYPED_COMPARISON.fullmatch(word)):
        raise InputError(f"cannot compare '{mistyped[1]}': use {', '.join(FIELDS)} or a metric's full name")
    return Search(match["place"] or "name", (word or match["quoted"]).casefold(), negated)


def _amount(subject: str, text: str) -> float:
    example = "time>50us" if subject == "time" else f"{subject}>20"
    units = _TIME_UNITS if subject == "time" else _SCALES if subject in FIELDS else _SCALES | _TIME_UNITS
    match = _AMOUNT.fullmatch(text)
    if not match:
        raise InputError(f"{subject} needs a number, as in {example}")
    number, unit = float(match[1]), match[2]
    if unit not in units and (unit or number):
        raise InputError(
            f"{subject} takes these units: {' '.join(filter(str.isascii, units)).strip()}, as in {example}"
        )
    return number * units.get(unit, 1)


def _comparing(term: Comparison, workspace: Workspace) -> Callable[[LaunchRow], bool]:
    subject, test, amount, _ = term
    read = operator.attrgetter(FIELDS[subject]) if subject in FIELDS else lambda row: workspace.metric(row, subject)
    return lambda row: (value := read(row)) is not None and test(value, amount)


def _searching(term: Search, workspace: Workspace) -> Callable[[LaunchRow], bool]:
    text = term.text
    if term.place == "nvtx":
        return lambda row: text in "/".join(row.ranges).casefold()
    if term.place == "verdict":
        return lambda row: text in row.verdict.casefold()
    if term.place == "file":
        return lambda row: text in row.report.name.casefold()
    matching = {full for full, short in workspace.names.items() if text in short.casefold() or text in full.casefold()}
    return lambda row: row.full_name in matching


class Selection(NamedTuple):
    """The launches that --launch and --kernel pick."""

    launches: tuple[int, ...] = ()
    kernel: re.Pattern[str] | None = None

    def select(self, rows: Sequence[LaunchRow], workspace: Workspace) -> Sequence[LaunchRow]:
        if self.launches:
            rows = [row for row in rows if row.id in self.launches]
        if pattern := self.kernel:
            named = {full for full, short in workspace.names.items() if pattern.search(short) or pattern.search(full)}
            rows = [row for row in rows if row.full_name in named]
        return rows
