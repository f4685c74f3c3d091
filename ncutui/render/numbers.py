"""Numbers as people read them. What is unknown is a dash, and a failed counter is NaN; neither is ever 0."""

import math

from ..model import Value
from ..model.launch import Shape

UNKNOWN = "–"
_PREFIXES = ("", "K", "M", "G", "T", "P")
# The names of a unit at each step of 1000.
_LADDERS = {
    "ns": ("ns", "µs", "ms", "s"),
    "byte": tuple(f"{prefix}B" for prefix in _PREFIXES),
    "hz": tuple(f"{prefix}Hz" for prefix in _PREFIXES),
}
_EIGHTHS = " ▏▎▍▌▋▊▉"


def number(value: Value) -> str:
    """In full, with two decimals unless it is whole."""
    if value is None or isinstance(value, str):
        return UNKNOWN if value is None else value
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value)
    return f"{int(value):,}" if value == int(value) else f"{value:,.2f}"


def scaled(value: Value, unit: str) -> tuple[str, str]:
    """A value and its unit, with times, bytes, frequencies and rates scaled: `("296.22", "µs")`."""
    if value is None or isinstance(value, str) or not math.isfinite(value):
        return number(value), unit
    value, unit = _rescale(value, unit)
    return (f"{value:,.2f}" if unit == "%" else number(value)), unit


def brief(value: float | None, unit: str = "") -> str:
    """Three significant digits and the unit, for narrow places: `296 µs`, `18.9M`."""
    if value is None or not math.isfinite(value):
        return number(value)
    value, unit = _rescale(float(f"{value:.3g}"), unit)
    value, prefix = _climb(value, _PREFIXES)
    digits = (
        f"{value:.0f}"
        if abs(value) >= 100 or not value or (value == int(value) and unit in ("", "B"))
        else f"{value:#.3g}"
    )
    return f"{digits}{prefix} {unit}".rstrip()


def duration(nanoseconds: float | None) -> str:
    return brief(nanoseconds, "ns")


def percent(value: float | None, decimals: int = 1) -> str:
    return UNKNOWN if value is None else f"{value:.{decimals}f}%"


def share(part: float | None, whole: float | None) -> float | None:
    """As a percentage, if both are known."""
    return 100 * part / whole if part is not None and whole else None


def shape(dimensions: Shape | None) -> str:
    """`256` or `32×8`: trailing ones are left out."""
    if dimensions is None:
        return UNKNOWN
    return "×".join(map(str, dimensions)).removesuffix("×1").removesuffix("×1")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("ch", "s", "x")) else "s")


def bar(fraction: float | None, width: int) -> str:
    """Exactly `width` cells, filled to the nearest eighth of one."""
    eighths = round(8 * width * min(1.0, max(0.0, fraction or 0.0)))
    return ("█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()).ljust(width)


def _rescale(value: float, unit: str) -> tuple[float, str]:
    quantity, slash, per = unit.partition("/")
    if quantity in _LADDERS:
        value, quantity = _climb(value, _LADDERS[quantity])
    elif per == "s":
        value, prefix = _climb(value, _PREFIXES)
        quantity = prefix + quantity
    return value, quantity + slash + per


def _climb(value: float, ladder: tuple[str, ...]) -> tuple[float, str]:
    step = 0
    while abs(value) >= 1000 and step < len(ladder) - 1:
        value, step = value / 1000, step + 1
    return value, ladder[step]
