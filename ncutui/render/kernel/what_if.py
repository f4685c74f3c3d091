"""The occupancy calculator's page and its rows: a launch as it was measured, beside what it would be."""

from collections.abc import Sequence

from rich.text import Text

from ...analysis.kernel.block_settings import SETTINGS, Setting
from ...analysis.kernel.gain import RangedGain
from ...analysis.kernel.what_if import Calculator, Fit
from .. import style
from ..documents import Record
from ..layout import lay_out
from ..numbers import UNKNOWN, brief, number, percent, percent_range
from ..page import Cells, Drawing, Grid, Line, Page, Prose, ToSetting, blank_line, note

WHAT_IF_KEYS = (
    *("block_size", "registers", "shared_memory", "grid_size", "blocks_per_sm", "warps_per_sm", "occupancy_pct"),
    *("limited_by", "limits", "waves", "likely_gain_pct", "likely_gain_low_pct", "likely_gain_high_pct"),
    "likely_reason",
)

_LEVELS = "▁▂▃▄▅▆▇█"
_ROOM_FOR_CURVES = 76
_SMALLEST_GAIN_PCT = 0.5


def what_if_page(calculator: Calculator, fit: Fit) -> Page:
    """Return the settings, the outcome in a sentence, and the figures behind it."""
    old_figures = _figures(calculator.now)
    figures = [[label, *_beside(old_figures[label], new)] for label, new in _figures(fit).items()]
    return [
        _settings(calculator, fit),
        blank_line(),
        Prose(_outcome(calculator, fit)),
        blank_line(),
        Grid(("", "Now", "What if"), figures, "lrr"),
        *map(note, _caveats(calculator, fit)),
    ]


def what_if_record(calculator: Calculator, fit: Fit) -> Record:
    gain, reason = calculator.forecast(fit) if fit != calculator.now else (None, "")
    return {
        "block_size": fit.block.threads,
        "registers": fit.block.registers,
        "shared_memory": fit.block.shared_memory,
        "grid_size": fit.grid,
        "blocks_per_sm": fit.blocks,
        "warps_per_sm": fit.warps,
        "occupancy_pct": fit.occupancy_pct,
        "limited_by": fit.limiters,
        "limits": [{"resource": resource, "blocks": blocks} for resource, blocks in fit.limits.items()],
        "waves": fit.waves,
        "likely_gain_pct": gain and gain.pct,
        "likely_gain_low_pct": gain and gain.low_pct,
        "likely_gain_high_pct": gain and gain.high_pct,
        "likely_reason": (gain.reason if gain else reason) or None,
    }


def _settings(calculator: Calculator, fit: Fit) -> Drawing:
    """Return the settings, each with its curve where there is room for that in one line."""
    rows: list[Cells] = []
    for setting in SETTINGS:
        values = _beside(number(setting.of(calculator.now.block)), number(setting.of(fit.block)))
        rows.append([setting.label, *values, _curve(calculator, fit, setting)])
    targets = [ToSetting(setting) for setting in SETTINGS]
    with_curves = Grid(("Setting", "Now", "What if", "Occupancy as it grows"), rows, "lrrl", targets)
    without_curves = Grid(with_curves.headers[:-1], [row[:-1] for row in rows], "lrr", targets)

    def draw(width: int) -> list[Line]:
        return lay_out([with_curves if width >= _ROOM_FOR_CURVES else without_curves], width)

    return Drawing(draw, without_curves)


def _beside(old: str, new: str) -> Cells:
    return [old, Text(new, style.MUTED if new == old else "bold")]


def _figures(fit: Fit) -> dict[str, str]:
    figures = {
        "Occupancy": percent(fit.occupancy_pct),
        "Warps per SM": f"{fit.warps} of {fit.sm.warp_slots}",
        "Blocks per SM": number(fit.blocks),
    }
    for resource, blocks in fit.limits.items():
        mark = "▸ " if resource in fit.limiters else ""
        figures[f"  by {resource}"] = f"{mark}{blocks}"
    figures["Blocks in the grid"] = number(fit.grid)
    figures["Waves"] = UNKNOWN if fit.waves is None else f"{fit.waves:,.2f}"
    return figures


def _curve(calculator: Calculator, fit: Fit, setting: Setting) -> Text:
    """Return the occupancy at each of a setting's stops, with the one in force marked."""
    stops = setting.stops(fit.sm)
    here = next((stop for stop in stops if stop >= setting.of(fit.block)), None)
    curve = Text()
    for stop in stops:
        occupancy_pct = calculator.fit(setting.set(fit.block, stop)).occupancy_pct
        cell = _LEVELS[round((len(_LEVELS) - 1) * occupancy_pct / 100)] if occupancy_pct else "·"
        curve.append(cell, f"bold underline {style.ACCENT}" if stop == here else style.MUTED)
    return curve


def _outcome(calculator: Calculator, fit: Fit) -> Text:
    outcome = Text()
    if fit.blocks:
        outcome.append(f"{percent(fit.occupancy_pct, 0)} occupancy", style.HEADING)
        outcome.append(f", limited by {_listed(fit.limiters)}. ")
    if fit == calculator.now:
        if calculator.achieved_pct is not None:
            outcome.append(f"It achieved {percent(calculator.achieved_pct, 0)}.")
        return outcome
    gain, reason = calculator.forecast(fit)
    if gain is None:
        return outcome.append(f"No likely gain can be given: {reason}.", style.ATTENTION)
    return outcome + _gain_text(gain)


def _gain_text(gain: RangedGain) -> Text:
    if gain.low_pct < 0:
        likely, least, most = (brief(1 - pct / 100) for pct in (gain.pct, gain.high_pct, gain.low_pct))
        return Text(f"Likely {likely}× the time ({least}–{most}×).", style.BAD)
    if gain.pct < _SMALLEST_GAIN_PCT:
        return Text(f"Likely no gain: {gain.reason.removeprefix('then ')}.")
    span = percent_range((gain.low_pct, gain.high_pct))
    return Text(f"Likely gain {percent(gain.pct, 0)} ({span}): {gain.reason}.", style.gain(gain.pct))


def _caveats(calculator: Calculator, fit: Fit) -> list[str]:
    now = calculator.now
    caveats = []
    if fit.block.threads != now.block.threads:
        caveats.append("The grid keeps its number of threads, and each thread its work.")
    if fit.block.registers < now.block.registers:
        caveats.append("Fewer registers may spill, which is not counted.")
    if fit.sm.carve_out > now.sm.carve_out:
        caveats.append("The shared memory carve-out grows, at the cost of L1, which is not counted.")
    if calculator.has_small_carve_out:
        caveats.append(f"The program holds the carve-out to {now.sm.carve_out:,} of {now.sm.shared_memory:,} bytes.")
    if calculator.has_clusters:
        caveats.append("Its blocks run in clusters, which may leave SMs unused.")
    return caveats


def _listed(names: Sequence[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
