"""Numbers as ncu prints them: in the machine's locale, and in scaled units."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from ...errors import InputError
from ...model.text import inert
from ..decimal_mark import DecimalMark
from .printed import Entry

_OTHER_SEPARATORS = r"\s'’\ufffd"  # The last is what becomes of a no-break space in a legacy encoding.


def _grammar(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    """Return the pattern of a number that is written with these marks."""
    separator = f"[{thousands_mark}{_OTHER_SEPARATORS}]"
    ungrouped = "[0-9]{0,40}"
    grouped = f"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{2,3}}){{0,12}}{separator}[0-9]{{3}}"  # India groups by twos.
    return re.compile(
        "(?P<sign>[-+]?)"
        f"(?P<whole>{ungrouped}|{grouped})"
        f"(?:[{decimal_mark}](?P<fraction>[0-9]{{1,40}}))?"
        "(?<=[0-9])"
        "(?:[eE](?P<exponent>[-+]?[0-9]{1,3}))?"
    )


_GRAMMARS: dict[DecimalMark, re.Pattern[str]] = {"point": _grammar(".", ","), "comma": _grammar(",", ".")}
_OTHER_MARK: dict[DecimalMark, DecimalMark] = {"point": "comma", "comma": "point"}
_LARGEST_EXACT_FLOAT = 2**53
_NOT_FINITE = {"nan": math.nan, "-nan": math.nan, "inf": math.inf, "-inf": -math.inf}
# ncu rounds to two decimals, so in these units three digits after a mark can only be thousands.
_COUNTED_UNITS = frozenset(["ns", "nsecond", "byte", "cycle", "inst", "sector", "request", "thread", "warp", ""])
_SECONDS = {"n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "": 0}
_TIME = re.compile(r"([nuµμm]?)s(?:ec|econds?)?")
_PREFIXES = {"K": 3, "M": 6, "G": 9, "T": 12, "P": 15}
_PREFIXED = re.compile(r"([KMGTP])([a-z]+)")


def bare(text: str) -> str:
    """Return a value without the mark of a failed counter before it, or its instances after it."""
    text = text.removeprefix("(!) ")
    if text[:1].isdigit() or text.startswith("-"):
        text, _, _ = text.partition(" (")
        text, _, _ = text.partition(" {")  # The GUI gives their number.
    return text


def parse_number(text: str, mark: DecimalMark, power: int = 0) -> float | None:
    """Return the number times ten to this power, or None. The mark matters only where the text reads both ways."""
    is_plain_integer = len(text) < 20 and text.isascii() and text.isdigit()
    if is_plain_integer and not power:
        return int(text)
    match = _GRAMMARS[mark].fullmatch(text) or _GRAMMARS[_OTHER_MARK[mark]].fullmatch(text)
    if not match:
        return _NOT_FINITE.get(text.lower())
    whole = match["sign"] + "".join(filter(str.isdigit, match["whole"]))
    if not (power or match["fraction"] or match["exponent"]):
        return int(whole)
    fraction = match["fraction"] or "0"
    exponent = int(match["exponent"] or 0) + power
    number = float(f"{whole}.{fraction}e{exponent}")
    if number.is_integer() and abs(number) < _LARGEST_EXACT_FLOAT:
        return int(number)
    return number


def settle_decimal_mark(entries: Iterable[Entry], given: DecimalMark | None) -> DecimalMark:
    """Return the mark that the file's own numbers show, or failing that the given one. It is never guessed."""
    proofs, ambiguous = _evidence(entries)
    if len(proofs) == 1 or not ambiguous:
        return next(iter(proofs), "point")
    if given:
        return given
    implied = {_mark_implied_by(entry) for entry in ambiguous if _is_count(entry)}
    if not proofs and len(implied) == 1:
        return implied.pop()
    doubt = f"{_cited(ambiguous[0])} may hold thousands or decimals"
    if proofs:
        doubt += ", as the file mixes " + " with ".join(map(_cited, proofs.values()))
    raise InputError(f"{doubt}; pass --decimal point or --decimal comma")


def _evidence(entries: Iterable[Entry]) -> tuple[dict[DecimalMark, Entry], list[Entry]]:
    """Return for each mark the first entry that reads only with it, and the entries that read with either."""
    proofs: dict[DecimalMark, Entry] = {}
    ambiguous = []
    seen = set()
    for entry in entries:
        if "," not in entry.text and "." not in entry.text:
            continue
        key = entry.text, entry.caption.unit
        if key in seen:
            continue
        seen.add(key)
        marks = [mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(bare(entry.text))]
        if len(marks) == 1:
            proofs.setdefault(marks[0], entry)
        elif marks:
            ambiguous.append(entry)
    return proofs, ambiguous


def _is_count(entry: Entry) -> bool:
    """Return whether the entry can only be a whole number."""
    caption = entry.caption
    if caption.unit not in _COUNTED_UNITS:
        return False
    is_whole = caption.label.endswith((".sum", ".max", ".min", "_count", "_size")) or caption.label == "Elapsed Cycles"
    return is_whole or caption.unit.startswith("ns")


def _mark_implied_by(count: Entry) -> DecimalMark:
    """Return the decimal mark that goes with the thousands mark in a whole number."""
    return "point" if "," in bare(count.text) else "comma"


def _cited(entry: Entry) -> str:
    return f"'{inert(bare(entry.text))}' on line {entry.line}"


@lru_cache(maxsize=1024)
def base_unit(unit: str) -> tuple[str, int]:
    """Return the unit without prefixes, and the power of ten that takes a value there: `byte/s`, 9 for `Kbyte/us`."""
    printed_numerator, _, printed_denominator = unit.partition("/")
    numerator, numerator_power = _base_numerator(printed_numerator)
    denominator, denominator_power = _base_denominator(printed_denominator)
    power = numerator_power + denominator_power
    if not denominator:
        return numerator, power
    if (numerator, denominator) == ("cycle", "s"):
        return "hz", power
    return f"{numerator}/{denominator}", power


def _base_numerator(unit: str) -> tuple[str, int]:
    if time := _TIME.fullmatch(unit.lower()):
        return "ns", _SECONDS[time[1]] - _SECONDS["n"]
    return _unprefixed(unit)


def _base_denominator(unit: str) -> tuple[str, int]:
    if time := _TIME.fullmatch(unit.lower()):
        return "s", -_SECONDS[time[1]]
    return _unprefixed(unit)  # The power is not negated: ncu prints 2610 %/byte as 2.61 %/Kbyte.


def _unprefixed(unit: str) -> tuple[str, int]:
    match = _PREFIXED.fullmatch(unit)
    if not match:
        return unit, 0
    prefix, base = match.groups()
    return base, _PREFIXES[prefix]
