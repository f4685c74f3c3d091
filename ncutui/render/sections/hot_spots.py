"""A table of the instructions that a per-instruction metric falls on most."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import PureWindowsPath

from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.compare.hot_spots import baseline_counts
from ...analysis.kernel.arithmetic import share
from ...analysis.kernel.hot_spots import InstructionCounts, counted_nothing, instruction_counts
from ...metrics.catalogue.naming import counts_samples
from ...model import Instruction, Launch
from ...model.section import HotSpotTable
from .. import style
from ..change import change_text
from ..column_widths import fits
from ..labels import offset_label
from ..layout import lay_out
from ..numbers import UNKNOWN, number, percent
from ..page import Cells, Drawing, Grid, Line, Page, Target, ToCode, note
from .cells import baseline_columns

_Columns = dict[str, Cells]
"""By header. Each has a cell for each instruction, and a last one for all instructions together."""


def hot_spots(
    table: HotSpotTable, launch: Launch, baselines: Baselines[Launch], instructions: Mapping[int, Instruction]
) -> Page:
    """Return the hottest instructions and their total. Those among `instructions` show their line and SASS."""
    counts = instruction_counts(launch, table.metrics)
    if not counts.by_address:
        if counted_nothing(launch, table.metrics):
            return [note("Nothing was counted on any instruction.")]
        return []

    hottest = counts.hottest(table.rows)
    metric = next(iter(counts.by_metric))
    values = [counts.by_address[address] for address in hottest] + [counts.total]
    figures = _figure_columns(metric, values)
    notes: Page = []
    before = baselines.map(lambda baseline: baseline_counts(launch, baseline, table.metrics))
    figures |= baseline_columns(
        before.map(lambda old: [old.at(launch.offset(address)) for address in hottest] + [old.total]),
        values=lambda old_values: [number(old) for old in old_values],
        changes=lambda old_values: [change_text(metric, *both) for both in zip(old_values, values, strict=True)],
    )
    if hottest and any(old.by_offset is None and old.total is not None for old in before.by_letter.values()):
        subject = "A baseline" if before.are_lettered else "The baseline"
        notes.append(note(f"{subject} ran other code, so only the totals compare."))

    places = _place_columns(launch, hottest, instructions)
    words = _word_columns(counts, hottest, instructions)
    columns = places | figures | words
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    align = "l" * len(places) + "r" * len(figures) + "l" * len(words)
    targets: list[Target | None] = [*map(ToCode, hottest), None]
    grid = Grid(list(columns), rows, align, targets)
    return [Drawing(partial(_draw, grid, len(places) + len(figures)), grid), *notes]


def _figure_columns(metric: str, values: Sequence[float]) -> _Columns:
    header = "Samples" if counts_samples(metric) else "Count"
    whole = values[-1]
    return {
        header: [number(value) for value in values],
        "Share": [percent(share(value, whole)) for value in values],
    }


def _word_columns(
    counts: InstructionCounts, hottest: Sequence[int], instructions: Mapping[int, Instruction]
) -> _Columns:
    """Return each instruction's SASS and main stall, as far as any of them has these."""
    sass = [_sass(instructions.get(address)) for address in hottest]
    stalls = [counts.main_stall(address) for address in hottest]
    columns: _Columns = {
        "Instruction": [*sass, ""],
        "Mostly": [*(stall.phrase if stall else "" for stall in stalls), ""],
    }
    return {header: cells for header, cells in columns.items() if any(cells)}


def _sass(instruction: Instruction | None) -> str:
    if instruction is None:
        return ""
    return " ".join(instruction.sass.split())


def _place_columns(launch: Launch, hottest: Sequence[int], instructions: Mapping[int, Instruction]) -> _Columns:
    """Return each instruction's line and offset, or only its offset where none has a line."""
    offsets = [offset_label(launch, address) for address in hottest]
    lines = [_line(instructions.get(address)) for address in hottest]
    if not any(lines):
        return {"Where": [*map(_link, offsets), style.muted("All")]}
    return {
        "Where": [*(_link(line or UNKNOWN) for line in lines), style.muted("All")],
        "Offset": [*offsets, ""],
    }


def _line(instruction: Instruction | None) -> str:
    if instruction is None or not instruction.file:
        return ""
    file_name = PureWindowsPath(instruction.file).name  # A Windows path splits at either kind of slash.
    return f"{file_name}:{instruction.line or UNKNOWN}"


def _link(place: str) -> Text:
    return Text.assemble((place, style.LINK))


def _draw(grid: Grid, figure_columns: int, width: int) -> list[Line]:
    """Draw the table. Where it is too wide, each row's words go beneath its figures."""
    if fits(grid, width):
        return lay_out([grid], width)
    figure_rows = [row[:figure_columns] for row in grid.rows]
    figures = Grid(grid.headers[:figure_columns], figure_rows, grid.align[:figure_columns], grid.targets)
    words = {target: row[figure_columns:] for row, target in zip(grid.rows, grid.targets, strict=True)}
    lines: list[Line] = []
    for target, row_lines in groupby(lay_out([figures], width), key=lambda line: line.target):
        lines += row_lines
        beneath = [[style.muted(str(cell))] for cell in words.pop(target, ()) if cell]
        lines += lay_out([Grid((), beneath, "l", [target] * len(beneath), indent=2)], width)
    return lines
