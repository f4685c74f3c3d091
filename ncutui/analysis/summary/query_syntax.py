"""The filter language: `speedup>20 time>=1ms copy -nvtx:warmup METRIC>64`."""

import operator
import re
from collections.abc import Callable, Sequence

from ...errors import InputError
from ...metrics.families import RAW_NAME
from ...model.text import inert
from .patterns import Pattern
from .query import FIELDS, TEXTS, NumberTerm, Query, Term, TextTerm

_ALIASES = {"est": "speedup", "est.": "speedup", "duration": "time", "id": "launch"}
"""What the tables call the fields."""
_IDENTIFIERS = ("launch", "rank", "pid", "device", "stream")
"""These take a list, as in `stream=7,13`."""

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

_FIELD = "|".join([*FIELDS, *map(re.escape, _ALIASES)])
_PLACE = "|".join(["name", "kernel", *TEXTS])
_COMPARISON = rf"(?P<subject>(?i:{_FIELD})|{RAW_NAME}) \s* (?P<operator>{'|'.join(_OPERATORS)}) \s* (?P<amount>\S*)"
_SEARCH = rf'(?:(?P<place>{_PLACE})(?P<how>~|:(?!:)|==?))? (?:"(?P<quoted>[^"]*)"?|(?P<word>\S+))'
_TERM = re.compile(rf"(?P<negated>[-!](?=\S))? (?:{_COMPARISON}|{_SEARCH})", re.VERBOSE)
_AMOUNT = re.compile(r"(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?P<unit>.*)")
_NUMBERED = re.compile(rf"({'|'.join(_IDENTIFIERS)}):(\d[\d,]*)")
# `gemm<128` is the start of a name, but `duration<20us` is not.
_MISTYPED_COMPARISON = re.compile(r"([\w.]+)(?:(?:>=?|<=|==?)[\d.]+[%a-zA-Zµμ]*|<[\d.]+(?:%|[nuµμm]?s))")
_SPACED_COMPARISON = re.compile(r"[-!]?([\w.]+) (?:[<>]=?|[=!]?=) ?[\d.]+[%a-zA-Zµμ]*(?: |$)")
_CONNECTIVES = ("and", "or", "&", "&&", "|", "||")


def parse_query(text: str) -> Query:
    """Return the filter that a text spells. Raises InputError if it has a mistake."""
    text = inert(text).strip()
    matches = list(_TERM.finditer(text))
    _check_words([match[0] for match in matches])
    return Query(text, tuple(map(_term, matches)))


def parse_time(text: str) -> float | None:
    """Return the nanoseconds in a time such as `50us`, or None if it is not one."""
    try:
        return _amount("time", text.replace(" ", ""))
    except InputError:
        return None


def _check_words(words: Sequence[str]) -> None:
    """Raise InputError for the syntax of other languages. As parts of a name, it would match nothing."""
    for word in words[1:-1]:
        if word.lower() in _CONNECTIVES:
            raise InputError(f"a filter has no '{word}': all its words must hold. For either name, use name~a|b")
    for start, word in enumerate(words):
        mistyped = _SPACED_COMPARISON.match(" ".join(words[start : start + 3]))
        if mistyped and " " not in word:  # A known comparison is one word, blanks and all.
            raise _cannot_compare(mistyped[1])


def _cannot_compare(subject: str) -> InputError:
    return InputError(f"cannot compare '{subject}': use {', '.join(FIELDS)} or a metric's full name")


def _term(match: re.Match[str]) -> Term:
    negated = bool(match["negated"])
    if match["subject"]:
        subject = _subject(match["subject"])
        return NumberTerm(subject, _number_test(subject, match["operator"], match["amount"]), negated)
    word = match["word"] or ""
    numbered = _NUMBERED.fullmatch(word)
    if numbered and not match["place"]:
        return NumberTerm(numbered[1], _number_test(numbered[1], "=", numbered[2]), negated)
    mistyped = _MISTYPED_COMPARISON.fullmatch(word)
    if mistyped and not match["place"]:
        raise _cannot_compare(mistyped[1])
    return TextTerm(match["place"] or "name", _text_test(match["how"], word or match["quoted"]), negated)


def _subject(typed: str) -> str:
    """Return the field that was meant, in whatever case it was typed, or else the metric as it was typed."""
    field = _ALIASES.get(typed.lower(), typed.lower())
    return field if field in FIELDS else typed


def _number_test(subject: str, sign: str, text: str) -> Callable[[float], bool]:
    compare = _OPERATORS[sign]
    if subject in _IDENTIFIERS and compare is operator.eq:
        ids = {_amount(subject, part) for part in text.split(",")}
        return ids.__contains__
    amount = _amount(subject, text)
    return lambda value: compare(value, amount)


def _text_test(how: str | None, text: str) -> Callable[[str], bool]:
    if how == "~":
        return Pattern(text).is_in
    folded = text.casefold()
    if how in ("=", "=="):
        return lambda found: folded == found.casefold()
    return lambda found: folded in found.casefold()


def _amount(subject: str, text: str) -> float:
    """Return a number with its unit, such as `50us`, in base units."""
    example = "time>50us" if subject == "time" else f"{subject}>20"
    match = _AMOUNT.fullmatch(text)
    if not match:
        raise InputError(f"{subject} needs a number, as in {example}")
    number = float(match["number"])
    unit = match["unit"]
    units = _units_of(subject)
    if unit in units:
        return number * units[unit]
    if not unit and not number:  # Zero needs no unit.
        return number
    listed = " ".join(filter(str.isascii, units)).strip()
    raise InputError(f"{subject} takes these units: {listed}, as in {example}")


def _units_of(subject: str) -> dict[str, float]:
    if subject == "time":
        return _TIME_UNITS
    if subject in FIELDS:
        return _SCALES
    return _SCALES | _TIME_UNITS
