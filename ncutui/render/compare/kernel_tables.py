"""The tables of a comparison: kernels that are in both runs, and those that are in only one."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from ...analysis.compare.pairing import same_signature
from ...analysis.compare.pairs import Match, Pair, TimeChange
from ...analysis.compare.timing import Timing
from ...analysis.summary.rows import LaunchRow
from ...model.launch import Shape
from .. import style
from ..labels import launch_shape
from ..numbers import counted, percent, shape
from ..page import Cells, Grid, Target, ToLaunch
from .times import interval_text, time_change, time_text

_MOST_SHAPES = 6


def paired_table(paired: Sequence[Pair]) -> Grid:
    """Return a row for each kernel, and beneath it one for each of its shapes where they tell more."""
    has_intervals = any(pair.interval_pct for pair in paired)
    noise_cell = interval_text if has_intervals else _spread_cell
    rows: list[Cells] = []
    targets: list[Target | None] = []
    for pair in paired:
        _, typical_launch = pair.typical
        rows.append([_kernel_label(pair), *_figures(pair), noise_cell(pair)])
        targets.append(ToLaunch(typical_launch))

        shapes = _telling_shapes(pair)
        for match in shapes[:_MOST_SHAPES]:
            rows.append([Text(f"  {_shape_label(match)}", style.MUTED), *_figures(match), noise_cell(match)])
            targets.append(ToLaunch(match.after[0]) if match.after else None)
        if len(shapes) > _MOST_SHAPES:
            rest = counted(len(shapes) - _MOST_SHAPES, "more shape")
            rows.append([Text(f"  {rest}", style.MUTED), "", "", "", ""])
            targets.append(None)

    if any(row[-1] for row in rows):
        noise = "95% interval" if has_intervals else "Spread"
        return Grid(("Kernel", "Before", "After", "Change", noise), rows, "lrrrr", targets)
    return Grid(("Kernel", "Before", "After", "Change"), [row[:-1] for row in rows], "lrrr", targets)


def unpaired_table(pairs: Sequence[Pair]) -> Grid:
    """Return a row for each new or vanished kernel."""
    rows = []
    targets: list[Target | None] = []
    for pair in pairs:
        if pair.after:
            timing = pair.new
            targets.append(ToLaunch(pair.after.longest))
        else:
            timing = pair.old
            targets.append(None)
        rows.append([pair.kernel, f"{timing.launches:,}", time_text(timing)])
    return Grid(("Kernel", "Launches", "Per launch"), rows, "lrr", targets)


def _telling_shapes(pair: Pair) -> list[Match]:
    """Return all of a kernel's shapes, the most changed first, unless they would only repeat its own row."""
    is_telling = any(match.is_beyond_noise or not match.is_in_both for match in pair.shapes)
    if len(pair.shapes) == 1 or not is_telling:
        return []
    return sorted(pair.shapes, key=lambda match: -abs(match.change_pct or 0))


def _figures(timed: Pair | Match) -> Cells:
    """Return the cells under Before, After and Change."""
    change: str | Text
    if not timed.after:
        change = "gone"
    elif not timed.before:
        change = "new"
    else:
        change = time_change(timed)
    return [_time_cell(timed.old), _time_cell(timed.new), change]


def _time_cell(timing: Timing) -> str:
    return time_text(timing) if timing.launches else ""


def _spread_cell(timed: TimeChange) -> str:
    spreads = [timing.spread_pct for timing in (timed.old, timed.new) if timing.spread_pct is not None]
    if not spreads:
        return ""
    return f"±{percent(max(spreads))}"


def _kernel_label(pair: Pair) -> Text:
    """Return `invert (2 launches; grid 32 → 2048)`."""
    label = Text(pair.kernel)
    notes = [*_name_notes(pair), *_launch_notes(pair), *_shape_notes(pair)]
    if notes:
        label.append(f" ({'; '.join(notes)})", style.MUTED)
    return label


def _name_notes(pair: Pair) -> list[str]:
    if not pair.before or not pair.after or same_signature(pair.before, pair.after):
        return []
    if pair.before.kernel == pair.kernel:
        return ["signature changed"]
    return [f"was {pair.before.kernel}"]


def _launch_notes(pair: Pair) -> list[str]:
    old = pair.old.launches
    new = pair.new.launches
    per = ""
    if pair.old.runs and pair.new.runs and len(pair.old.runs) + len(pair.new.runs) > 2:
        old = round(old / len(pair.old.runs))
        new = round(new / len(pair.new.runs))
        per = " a run"

    notes = []
    if old != new:
        notes.append(f"{old:,} → {counted(new, 'launch')}{per}")
    elif new > 1:
        notes.append(counted(new, "launch") + per)
    if pair.change_pct is not None:
        if pair.old.untimed:
            notes.append(f"{pair.old.untimed:,} untimed before")
        if pair.new.untimed:
            notes.append(f"{pair.new.untimed:,} untimed after")
    return notes


def _shape_notes(pair: Pair) -> list[str]:
    if len(pair.shapes) != 1:
        return [counted(len(pair.shapes), "shape")]
    match = pair.shapes[0]
    notes = []
    for part in ("grid", "block"):
        old = _sizes(match.before, part)
        new = _sizes(match.after, part)
        if old and new and old != new:
            notes.append(f"{part} {_sizes_text(old)} → {_sizes_text(new)}")
    return notes


def _sizes(rows: Iterable[LaunchRow], part: str) -> set[Shape]:
    """Return the different sizes that these launches have for their `grid` or `block`."""
    return {getattr(row, part) for row in rows} - {None, (0, 0, 0)}


def _sizes_text(sizes: set[Shape]) -> str:
    if len(sizes) == 1:
        return shape(*sizes)
    return f"{len(sizes)} sizes"


def _shape_label(match: Match) -> str:
    """Return `(32, 256)`, or `(32, 256) → (2048, 256)` if the shape changed."""
    labels = [_shapes_text(rows) for rows in (match.before, match.after) if rows]
    return " → ".join(dict.fromkeys(labels))


def _shapes_text(rows: Iterable[LaunchRow]) -> str:
    shapes = {launch_shape(row) for row in rows}
    if len(shapes) == 1:
        return shapes.pop()
    return counted(len(shapes), "shape")
