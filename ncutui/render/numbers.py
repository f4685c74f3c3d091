"""Numbers as people read them. What is unknown is a dash, and a failed counter is NaN; neither is ever 0."""

import math

from ..model import Metric, Value
from ..model.launch import Shape
from ..model.metric import as_number

UNKNOWN = "–"

_WIDE_POINTS = 15
_VERY_WIDE_POINTS = 40
_PREFIXES = ("", "K", "M", "G", "T", "P")
# The names of a unit at each step of 1000.
_LADDERS = {
    "ns": ("ns", "µs", "ms", "s"),
    "byte": tuple(f"{prefix}B" for prefix in _PREFIXES),
    "hz": tuple(f"{prefix}Hz" for prefix in _PREFIXES),
}
_EIGHTHS = " ▏▎▍▌▋▊▉"


def number(value: Value) -> str:
    """Return a value in full, with two decimals unless it is whole."""
    if value is None:
        return UNKNOWN
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return str(value)
    if value == int(value):
        return f"{int(value):,}"
    return f"{value:,.2f}"


def scaled(value: Value, unit: str) -> tuple[str, str]:
    """Return a value and its unit, with times, bytes, frequencies and rates scaled: `("296.22", "µs")`."""
    if value is None or isinstance(value, str) or not math.isfinite(value):
        return number(value), unit
    if unit == "%":
        return f"{value:,.2f}", unit
    value, unit = _rescale(value, unit)
    return number(value), unit


def brief(value: float | None, unit: str = "") -> str:
    """Return three significant digits and the unit, for narrow places: `296 µs`, `18.9M`."""
    if value is None or not math.isfinite(value):
        return number(value)
    rounded = float(f"{value:.3g}")
    value, unit = _rescale(rounded, unit)
    value, prefix = _climb(value, _PREFIXES)
    is_whole_count = value == int(value) and unit in ("", "B")
    if abs(value) >= 100 or value == 0 or is_whole_count:
        digits = f"{value:.0f}"
    else:
        digits = f"{value:#.3g}"
    return f"{digits}{prefix} {unit}".rstrip()


def brief_figure(value: float, unit: str) -> str:
    """Return a value with its unit, unless it is a count: a label beside it says what is counted."""
    if unit == "%":
        return percent(value)
    if unit.startswith(("byte", "ns", "hz")):
        return brief(value, unit.removesuffix("/block"))
    if value == int(value) and abs(value) < 10_000:
        return number(value)
    return brief(value)


def metric_figure(metric: Metric | None) -> str:
    """Return any metric for a narrow column."""
    if metric is None:
        return UNKNOWN
    value = as_number(metric.value)
    return number(metric.value) if value is None else brief_figure(value, metric.unit)


def duration(nanoseconds: float | None) -> str:
    return brief(nanoseconds, "ns")


def percent(value: float | None, decimals: int = 1) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:.{decimals}f}%"


def shape(dimensions: Shape | None) -> str:
    """Return `256` or `32×8`: trailing ones are left out."""
    if dimensions is None:
        return UNKNOWN
    return "×".join(map(str, dimensions)).removesuffix("×1").removesuffix("×1")


def counted(count: int, noun: str) -> str:
    """Return `1 launch` or `2,048 launches`."""
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("ch", "s", "x")) else "s"
    return f"{count:,} {noun}{ending}"


def bar(fraction: float | None, width: int) -> str:
    """Return a bar of exactly `width` cells, filled to the nearest eighth of one."""
    full_cells, eighths = divmod(round(8 * width * clamped(fraction)), 8)
    return ("█" * full_cells + _EIGHTHS[eighths].strip()).ljust(width)


def clamped(fraction: float | None) -> float:
    """Return a fraction of a bar or an axis, kept from 0 to 1."""
    return min(1.0, max(0.0, fraction or 0.0))


def _rescale(value: float, unit: str) -> tuple[float, str]:
    """Return a time, size, frequency or rate in the unit that suits it."""
    quantity, slash, per = unit.partition("/")
    if quantity in _LADDERS:
        value, quantity = _climb(value, _LADDERS[quantity])
    elif per == "s":
        value, prefix = _climb(value, _PREFIXES)
        quantity = prefix + quantity
    return value, quantity + slash + per


def _climb(value: float, ladder: tuple[str, ...]) -> tuple[float, str]:
    """Return a value divided by 1000 until it is below that, with the name of the step that it has reached."""
    step = 0
    while abs(value) >= 1000 and step < len(ladder) - 1:
        value /= 1000
        step += 1
    return value, ladder[step]


def is_wide(range_pct: tuple[float, float] | None) -> bool:
    """Return whether a range is too wide for its likely value to stand for it."""
    return range_pct is not None and range_pct[1] - range_pct[0] >= _WIDE_POINTS


def percent_range(range_pct: tuple[float, float] | None) -> str:
    """Return `20–55%`."""
    if range_pct is None:
        return UNKNOWN
    low, high = range_pct
    return f"{low:.0f}–{high:.0f}%"


def likely_gain(gain_pct: float | None, range_pct: tuple[float, float] | None) -> str:
    """Return a likely gain for a table: as its range alone, where that is too wide for one figure to mean much."""
    if range_pct is not None and range_pct[1] - range_pct[0] >= _VERY_WIDE_POINTS:
        return percent_range(range_pct)
    return percent(gain_pct, 0)
