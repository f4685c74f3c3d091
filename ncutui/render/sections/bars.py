"""Bar charts, and the histograms and breakdowns that are drawn as one."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.cells import cell_len
from rich.text import Text

from ...model import Launch
from ...model.section import Axis, BarChart, Histogram
from .. import style
from ..layout import lay_out
from ..numbers import UNKNOWN, bar, brief, number
from ..page import Drawing, Grid, Line, Page, Prose
from ..text import wrap
from .readings import Reading, ordered, ratio, read, reading, stall_of
from .tables import change, figure, muted, note

_SHORTEST_BAR, _LONGEST_BAR = 8, 48
_EXPLAINED_SHARE = 0.01
_MOST_BINS = 64

Pair = tuple[Reading, Reading | None]


def bar_chart(item: BarChart, launch: Launch, baseline: Launch | None) -> Page:
    bars = _bars(item, launch)
    before = _bars(item, baseline) if baseline else None
    if before and bars:  # An opcode that a fix removed is news.
        labels, counted = {row.label for row in bars}, {row.name for row in bars if row.parts.keys}
        bars += [row._replace(value=0) for row in before if row.name in counted and row.label not in labels]
    bars = ordered(bars, item.ordering)
    return _chart(bars, before, item.axis, fold_zeros=item.ordering is not None) + _stall_glossary(bars)


def histogram(item: Histogram, launch: Launch, baseline: Launch | None) -> Page:
    """Counts the metric's instances by value."""
    samples = [list(each.metrics.instances(item.metric.name).numbers().values()) for each in (launch, baseline) if each]
    if not samples[0]:
        return []
    low, high = min(min(values) for values in samples if values), max(max(values) for values in samples if values)
    bins = min(item.bins or 10, _MOST_BINS) if high > low else 1
    edges = [low + (high / bins - low / bins) * index for index in range(bins + 1)]
    rows = []
    for values in samples:
        places = [min(bins - 1, int(ratio(value - low, high - low, bins) or 0)) for value in values]
        whole = reading(launch, item.metric)._replace(unit="")
        rows.append(
            [
                whole._replace(label=f"{number(edges[index])} to {number(edges[index + 1])}", value=places.count(index))
                for index in range(bins)
            ]
        )
    caption = " by ".join(filter(None, [item.y_axis.label or "Instances", item.x_label]))
    return _chart(rows[0], rows[1] if baseline else None, Axis(caption), fold_zeros=False)


def _bars(item: BarChart, launch: Launch) -> list[Reading]:
    bars = []
    for row in read(launch, item.metrics):
        if row.parts.keys:
            bars += [row._replace(label=str(key), value=value) for key, value in zip(*row.parts, strict=True)]
        elif stall := stall_of(row.name):
            bars.append(row._replace(label=row.label.removeprefix("Stall "), description=stall.sentence))
        else:
            bars.append(row)
    return bars if any(row.value is not None for row in bars) else []


def _phrase(row: Reading) -> str:
    """What a stall reason means, and for other metrics nothing."""
    stall = stall_of(row.name)
    return stall.phrase if stall else ""


def _chart(bars: Sequence[Reading], baseline: Sequence[Reading] | None, axis: Axis, fold_zeros: bool) -> Page:
    if not bars:
        return []
    before = {row.identity: row for row in baseline or ()}
    pairs = [(row, before.get(row.identity)) for row in bars]
    zeros = [row for row, old in pairs if fold_zeros and row.value == 0 and not (old and old.value)]
    shown = [(row, old) for row, old in pairs if row not in zeros]
    top = max([axis.high or 0, *(row.number or 0 for pair in shown for row in pair if row)])
    compared = any(old for _, old in pairs)
    data = Grid(
        ("", "Value", "Unit", *(["Baseline"] if compared else [])),
        [[row.label, number(row.value), row.unit, *([number(old and old.value)] * compared)] for row, old in pairs],
        "lrl" + "r" * compared,
    )
    page: Page = [Drawing(partial(_draw, shown, top, axis, compared), data)]
    return [*page, note(f"At zero: {', '.join(row.label for row in zeros)}.")] if zeros else page


def _draw(pairs: Sequence[Pair], top: float, axis: Axis, compared: bool, width: int) -> list[Line]:
    if not pairs:
        return []
    values = max(cell_len(figure(row)) for pair in pairs for row in pair if row)
    changes = max(change(old, row).cell_len for row, old in pairs) if compared else 0
    # A change stands in the label's column, on the baseline's line.
    labels = max(max(cell_len(row.label) for row, _ in pairs), compared * (changes + 2), 1)
    labels = min(labels, max(width - values - 4 - max(_SHORTEST_BAR, width // 4), compared * (changes + 2), 8), 44)
    room = width - labels - values - 4
    if room < 4:
        rows = [[row.label, figure(row), *([figure(old) if old else UNKNOWN] * compared)] for row, old in pairs]
        return lay_out([Grid((), rows, "lr" + "r" * compared, [row.target for row, _ in pairs])], width)
    length, phrases_at = _share_room(pairs, top, room)
    longest = max(row.number or 0 for row, _ in pairs)
    lines = []
    for row, old in pairs:
        *above, label = wrap(row.label, labels)
        colour = style.ATTENTION if _phrase(row) and row.number == longest else style.ACCENT
        drawn = bar(ratio(row.number, top), length).rstrip()
        line = Text.assemble(
            label, " " * (labels - label.cell_len), figure(row).rjust(values + 2), "  ", (drawn, colour)
        )
        if phrases_at is not None and _phrase(row):
            line.append(" " * (phrases_at - len(drawn)) + f"  {_phrase(row)}", style.MUTED)
        elif axis.high:
            line.append("·" * (length - len(drawn)), style.MUTED)
        line.rstrip()
        lines += [Line(text, row.target) for text in (*above, line)]
        if compared:
            lines.append(Line(_baseline_bar(row, old, top, labels, values, length), row.target))
    return lines + [Line(text) for text in _scale(axis, top, compared, labels + values + 4, length, width)]


def _share_room(pairs: Sequence[Pair], top: float, room: int) -> tuple[int, int | None]:
    """The length of a full bar, and where phrases start: in a column, just after each bar (0), or nowhere (None)."""
    spare = [(room - cell_len(phrase) - 2, ratio(row.number, top) or 0) for row, _ in pairs if (phrase := _phrase(row))]
    aligned = min([_LONGEST_BAR, room, *(cells for cells, _ in spare)])
    if aligned >= 2 * _SHORTEST_BAR:
        return aligned, aligned
    ragged = int(min([_LONGEST_BAR, room, *((cells - 1) / max(share, 0.001) for cells, share in spare)]))
    return (ragged, 0) if ragged >= 2 * _SHORTEST_BAR else (min(room, _LONGEST_BAR), None)


def _baseline_bar(row: Reading, old: Reading | None, top: float, labels: int, values: int, length: int) -> Text:
    moved = change(old, row)
    drawn = "▒" * round(length * max(0.0, ratio(old and old.number, top) or 0))
    before = f"{figure(old) if old else UNKNOWN:>{values + 2}}  {drawn}".rstrip()
    return Text.assemble(" " * (labels - moved.cell_len), moved, (before, style.MUTED))


def _scale(axis: Axis, top: float, compared: bool, indent: int, length: int, width: int) -> Iterator[Text]:
    if axis.high and len(brief(top)) + 1 < length:
        yield muted(" " * indent + "0" + brief(top).rjust(length - 1))
    caption = "  ".join(filter(None, ["" if axis.label.endswith("[%]") else axis.label, "▒ baseline" * compared]))
    if caption:
        yield from wrap(muted(" " * max(0, min(indent, width - cell_len(caption))) + caption), width)


def _stall_glossary(bars: Sequence[Reading]) -> Page:
    stalls = [row for row in bars if _phrase(row) and row.number]
    whole = sum(row.number or 0 for row in stalls)
    entries: Page = []
    for row in stalls:
        if (share := ratio(row.number, whole) or 0) >= _EXPLAINED_SHARE:
            title = (f"{row.label}, {share:.0%}. ", style.HEADING)
            entries.append(Prose(Text.assemble(title, row.description), target=row.target))
    return [Prose(""), *entries] if entries else []
