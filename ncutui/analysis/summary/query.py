"""The filter language: `speedup>20 time>=1ms copy -nvtx:warmup launch__registers_per_thread>64`."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...errors import InputError
from ...model.text import inert
from ...session.workspace import Workspace
from .rows import LaunchRow

FIELDS = {
    "speedup": "speedup_pct",
    "likely": "likely_gain_pct",
    "time": "duration_ns",
    "compute": "compute_pct",
    "memory": "memory_pct",
    "launch": "id",
}
_ALIASES = {"est": "speedup", "est.": "speedup", "duration": "time", "id": "launch"}
"""What the tables call them."""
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

_FIELD_NAMES = [*FIELDS, *map(re.escape, _ALIASES)]
_SUBJECT = rf"(?:(?i:{'|'.join(_FIELD_NAMES)})|[\w.:]*(?:__|inst_executed|memory_l[12]_)[\w.]*)"
_TERM = re.compile(
    rf"""(?P<negated>[-!](?=\S))?
    (?: (?P<subject>{_SUBJECT}) \s* (?P<operator>{"|".join(_OPERATORS)}) \s* (?P<amount>\S*)
      | (?:(?P<place>name|kernel|nvtx|verdict|file)(?P<how>[:~]))? (?:"(?P<quoted>[^"]*)"?|(?P<word>\S+)) )""",
    re.VERBOSE,
)
_AMOUNT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(.*)")
# `gemm<128` is the start of a name, but `duration<20us` is not.
_MISTYPED_COMPARISON = re.compile(r"([\w.]+)(?:(?:>=?|<=|==?)[\d.]+[%a-zA-Zµμ]*|<[\d.]+(?:%|[nuµμm]?s))")


class Comparison(NamedTuple):
    subject: str
    holds: Callable[[float], bool]
    negated: bool


class Search(NamedTuple):
    place: str
    holds: Callable[[str], object]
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
        subject = _ALIASES.get(subject.lower()) or (subject.lower() if subject.lower() in FIELDS else subject)
        return Comparison(subject, _number_test(subject, _OPERATORS[match["operator"]], match["amount"]), negated)
    word, place = match["word"] or "", match["place"] or "name"
    if not match["place"] and (mistyped := _MISTYPED_COMPARISON.fullmatch(word)):
        raise InputError(f"cannot compare '{mistyped[1]}': use {', '.join(FIELDS)} or a metric's full name")
    return Search(place, _text_test(match["how"], word or match["quoted"]), negated)


def _number_test(subject: str, compare: Callable[[float, float], bool], text: str) -> Callable[[float], bool]:
    if subject == "launch" and compare is operator.eq:
        return {_amount(subject, part) for part in text.split(",")}.__contains__
    amount = _amount(subject, text)
    return lambda value: compare(value, amount)


def _text_test(how: str | None, text: str) -> Callable[[str], object]:
    if how != "~":
        folded = text.casefold()
        return lambda found: folded in found.casefold()
    try:
        return re.compile(text).search
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"'{text}' is not a regular expression: {error}") from error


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
    subject, holds, _ = term
    read = operator.attrgetter(FIELDS[subject]) if subject in FIELDS else lambda row: workspace.metric(row, subject)
    return lambda row: (value := read(row)) is not None and holds(value)


def _searching(term: Search, workspace: Workspace) -> Callable[[LaunchRow], bool]:
    place, holds, _ = term
    if place == "nvtx":
        return lambda row: bool(holds("/".join(row.ranges)))
    if place == "verdict":
        return lambda row: bool(holds(row.verdict))
    if place == "file":
        return lambda row: bool(holds(row.report.name))
    matching = {full for full, short in workspace.names.items() if holds(short) or holds(full)}
    return lambda row: row.full_name in matching
