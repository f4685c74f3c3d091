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
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_GRAMMARS: dict[DecimalMark, re.Pattern[str]] = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?P<whole>[0-9]{{0,40}}|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}}){{0,12}}{group}[0-9]{{3}})"
        rf"(?:[{point}](?P<fraction>[0-9]{{1,40}}))?(?<=[0-9])(?:[eE](?P<exponent>[-+]?[0-9]{{1,3}}))?"
    )
    for mark, (point, thousands) in _MARKS.items()
    for group in [f"[{thousands}{_OTHER_SEPARATORS}]"]
}
_NOT_FINITE = {"nan": math.nan, "-nan": math.nan, "inf": math.inf, "-inf": -math.inf}
# ncu rounds to two decimals, so in these units three digits after a mark can only be thousands.
_COUNTED_UNITS = frozenset(["ns", "nsecond", "byte", "cycle", "inst", "sector", "request", "thread", "warp", ""])
_SECONDS = {"n": -9, "u": -6, "µ": -6, "m": -3, "": 0}
_TIME = re.compile(r"([nuµm]?)s(?:econd)?")
_PREFIXES = {"K": 3, "M": 6, "G": 9, "T": 12, "P": 15}
_PREFIXED = re.compile(r"([KMGTP])([a-z]+)")


def bare(text: str) -> str:
    """A value without the mark of a failed counter before it, or its instances after it."""
    text = text.removeprefix("(!) ")
    return text.partition(" (")[0] if text[:1].isdigit() or text[:1] == "-" else text


def parse_number(text: str, mark: DecimalMark, power: int = 0) -> float | None:
    """The number times ten to this power. The mark matters only where the text reads both ways."""
    if not power and len(text) < 20 and text.isascii() and text.isdigit():
        return int(text)
    match = _GRAMMARS[mark].fullmatch(text) or _GRAMMARS["comma" if mark == "point" else "point"].fullmatch(text)
    if not match:
        return _NOT_FINITE.get(text.lower())
    whole = "".join(filter(str.isdigit, match["whole"]))
    if not (power or match["fraction"] or match["exponent"]):
        return int(match["sign"] + whole)
    number = float(f"{match['sign']}{whole}.{match['fraction'] or 0}e{int(match['exponent'] or 0) + power}")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def settle_decimal_mark(entries: Iterable[Entry], given: DecimalMark | None) -> DecimalMark:
    """The mark that the file's own numbers show, or failing that the given one. It is never guessed."""
    proofs: dict[DecimalMark, Entry] = {}
    two_way: list[Entry] = []
    seen = set()
    for entry in entries:
        if ("," in entry.text or "." in entry.text) and (key := (entry.text, entry.caption.unit)) not in seen:
            seen.add(key)
            marks = [mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(bare(entry.text))]
            if len(marks) == 1:
                proofs.setdefault(marks[0], entry)
            elif marks:
                two_way.append(entry)
    if len(proofs) == 1 or not two_way:
        return next(iter(proofs), "point")
    if given:
        return given
    implied: set[DecimalMark] = {
        "point" if "," in bare(entry.text) else "comma" for entry in two_way if _is_count(entry)
    }
    if not proofs and len(implied) == 1:
        return implied.pop()
    mixed = f", as the file mixes {' with '.join(map(_cited, proofs.values()))}" if proofs else ""
    raise InputError(
        f"{_cited(two_way[0])} may hold thousands or decimals{mixed}; pass --decimal point or --decimal comma"
    )


@lru_cache(maxsize=1024)
def base_unit(unit: str) -> tuple[str, int]:
    """The unit without its prefixes, and the power of ten that takes a value there: `Kbyte/us` gives `byte/s`, 9."""
    quantity, _, per = unit.partition("/")
    if time := _TIME.fullmatch(quantity):
        quantity, power = "ns", _SECONDS[time[1]] + 9
    else:
        quantity, power = _unprefixed(quantity)
    if time := _TIME.fullmatch(per):
        per, more = "s", -_SECONDS[time[1]]
    else:
        per, more = _unprefixed(per)  # ncu prints 2610 %/byte as 2.61 %/Kbyte.
    base = f"{quantity}/{per}" if per else quantity
    return "hz" if base == "cycle/s" else base, power + more


def _unprefixed(unit: str) -> tuple[str, int]:
    match = _PREFIXED.fullmatch(unit)
    return (match[2], _PREFIXES[match[1]]) if match else (unit, 0)


def _is_count(entry: Entry) -> bool:
    unit, label = entry.caption.unit, entry.caption.label
    return unit in _COUNTED_UNITS and (label.endswith((".sum", ".max", ".min")) or unit.startswith("ns"))


def _cited(entry: Entry) -> str:
    return f"'{inert(bare(entry.text))}' on line {entry.line}"
