"""How a kernel's code changed: line by line, and by opcode."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from ...analysis.compare.line_pairing import LinePair, pair_lines
from ...analysis.compare.metric_changes import executed_opcodes, per_launch
from ...metrics.catalogue.timing import DURATION
from .. import style
from ..change import change_text
from ..layout import GAP, as_text, lay_out
from ..numbers import brief, counted
from ..page import Drawing, Grid, Heading, Line, Page, Prose, ToCode

if TYPE_CHECKING:
    from ...code.listing import Listing

_MOST_LINES = 10
_MOST_OPCODES = 12
_NARROWEST_CODE = 14
_NOTABLE = 0.01


def code_changes(before: "Listing", after: "Listing") -> Page:
    """The lines whose figures changed most, and the compiled opcode mix where the executed one was not counted."""
    notes = [*before.notes, *after.notes, *(file.note for side in (before, after) for file in side.files)]
    page: Page = [Prose(Text(note, style.MUTED)) for note in dict.fromkeys(notes) if note]
    if before.lines and after.lines:
        page += _line_tables(before, after)
    is_counted = executed_opcodes(before.launch) and executed_opcodes(after.launch)
    if before.has_sass and after.has_sass and not is_counted:
        page += opcode_mix("Opcode mix: instructions in the code", _static_opcodes(before), _static_opcodes(after))
    return [Heading("Code", 2), *(page or [Prose("No line's figures changed notably.")])]


def opcode_mix(title: str, before: Mapping[str, float], after: Mapping[str, float]) -> Page:
    counts = {opcode: (before.get(opcode, 0), after.get(opcode, 0)) for opcode in {**after, **before}}
    changed = sorted(
        (item for item in counts.items() if item[1][0] != item[1][1]), key=lambda item: -abs(item[1][1] - item[1][0])
    )
    if not changed:
        return [Heading(title), Prose("The same in both.", 2)]
    shown = [("All", (sum(before.values()), sum(after.values()))), *changed[:_MOST_OPCODES]]
    rows: list[list[str | Text]] = [
        [opcode, brief(old), brief(new), change_text("", old, new)] for opcode, (old, new) in shown
    ]
    page: Page = [Heading(title), Grid(("Opcode", "Before", "After", "Change"), rows, "lrrr", indent=2)]
    return page + _rest(len(changed) - _MOST_OPCODES, "opcode")


def _static_opcodes(listing: "Listing") -> Counter[str]:
    opcodes = map(listing.opcode, range(len(listing.instructions)))
    return Counter(opcode for opcode in opcodes if opcode not in ("", "NOP"))  # NOPs only pad the function.


def _line_tables(before: "Listing", after: "Listing") -> Page:
    from ...code import counters  # It needs numpy, which came with the listings.

    # Each title, the column, its unit, and a metric that is better in the same direction.
    figures = [
        ("Time by line, from its share of the samples", counters.SAMPLES, "ns", DURATION.name),
        ("Excessive sectors by line", counters.EXCESS_SECTORS, "", counters.EXCESS_SECTORS),
        ("Excessive wavefronts by line", counters.EXCESS_WAVEFRONTS, "", counters.EXCESS_WAVEFRONTS),
        ("Instructions executed by line", counters.EXECUTED, "", counters.EXECUTED),
    ]
    pairs = pair_lines(before, after)
    page: Page = []
    has_counters = False
    for title, name, unit, judged_as in figures:
        old, new = (_column(side, name, as_time=unit == "ns") for side in (before, after))
        if old and new:
            has_counters = True
            page += _line_table(title, before, after, pairs, old, new, unit, judged_as)
    if not has_counters and before.has_sass and after.has_sass:
        old, new = ([float(len(line.instructions)) for line in side.lines] for side in (before, after))
        page += _line_table("Instructions in the code by line", before, after, pairs, old, new, "", "")
    return page


def _column(listing: "Listing", name: str, *, as_time: bool) -> list[float]:
    """Samples become time, as their interval differs between runs. Empty if the figure is not known."""
    by_line, everything = listing.by_line(name), listing.by_instruction(name)
    if by_line is None or everything is None:
        return []
    if not as_time:
        return list(map(float, by_line))
    time, samples = per_launch(listing.launch, DURATION), everything.sum()
    return list(map(float, by_line * time / samples)) if time and samples else []


def _line_table(
    title: str,
    before: "Listing",
    after: "Listing",
    pairs: Sequence[LinePair],
    old: Sequence[float],
    new: Sequence[float],
    unit: str,
    name: str,
) -> Page:
    values = {(was, now): (0 if was is None else old[was], 0 if now is None else new[now]) for was, now in pairs}
    sizes = {pair: abs(now - was) for pair, (was, now) in values.items()}
    least = _NOTABLE * max(sum(old), sum(new))
    changed = sorted((pair for pair in pairs if sizes[pair] > least), key=lambda pair: -sizes[pair])
    rows: list[list[str | Text]] = []
    targets = []
    for was, now in changed[:_MOST_LINES]:
        figures = values[was, now]
        change = "new" if was is None else "gone" if now is None else change_text(name, *figures)
        cells = ["" if line is None else brief(figure, unit) for line, figure in zip((was, now), figures, strict=True)]
        rows.append([_line_label(before, after, was, now), *cells, change])
        targets.append(None if now is None else ToCode(after.instructions[after.lines[now].instructions[0]].address))
    grid = Grid(("Line", "Before", "After", "Change"), rows, "lrrr", targets, indent=2)
    return [Heading(title), _clipped(grid), *_rest(len(changed) - _MOST_LINES, "line")] if rows else []


def _clipped(grid: Grid) -> Drawing:
    """The table with its first column cut to fit, as wrapped code is hard to read."""
    columns = [*zip(grid.headers, *grid.rows, strict=True)]
    taken = grid.indent + sum(max(map(len, column)) + GAP for column in columns[1:])

    def draw(width: int) -> list[Line]:
        rows = []
        for label, *figures in grid.rows:
            lines = as_text(label).split()
            for line in lines:
                line.truncate(max(_NARROWEST_CODE, width - taken), overflow="ellipsis")
            rows.append([Text("\n").join(lines), *figures])
        return lay_out([grid._replace(rows=rows)], width)

    return Drawing(draw, grid)


def _line_label(before: "Listing", after: "Listing", was: int | None, now: int | None) -> Text:
    lines = [listing.lines[index] for listing, index in ((before, was), (after, now)) if index is not None]
    old, new = ((line.text or "").strip() for line in (lines[0], lines[-1]))
    label = Text.assemble((lines[-1].place, style.ACCENT), " ", new)
    is_edited = old and new and old.replace(" ", "") != new.replace(" ", "")
    return label.append(f"\nwas {old}", style.MUTED) if is_edited else label


def _rest(count: int, noun: str) -> Page:
    return [Prose(Text(f"and {counted(count, noun)} that changed less", style.MUTED), 2)] if count > 0 else []
