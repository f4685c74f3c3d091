"""The instructions that a per-instruction metric falls on most."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PureWindowsPath

from rich.text import Text

from ...model import Instruction, Launch
from ...model.section import HotSpotTable
from .. import style
from ..column_widths import fits
from ..layout import lay_out
from ..numbers import UNKNOWN, number, percent
from ..page import Drawing, Grid, Line, Page, Target, ToCode
from .readings import Reading, expand, ratio, stall_of
from .tables import change, muted, note

Counts = dict[str, dict[int, float]]
"""By metric, then by address."""


def hot_spots(
    item: HotSpotTable, launch: Launch, baseline: Launch | None, instructions: Mapping[int, Instruction]
) -> Page:
    counts = _counts(item, launch)
    totals = _totals(counts)
    if not totals:
        measured = any(launch.metrics.number(ref.name) == 0 for ref in expand(launch, item.metrics))
        return [note("Nothing was counted on any instruction.")] * measured
    whole, name = sum(totals.values()), next(iter(counts))
    hottest = heapq.nlargest(item.rows, totals, key=totals.__getitem__)
    headers = ["Samples" if "pcsamp" in name else "Count", "Share"]
    figures: list[list[str | Text]] = [
        [number(count), percent(ratio(count, whole, 100))] for count in (*map(totals.__getitem__, hottest), whole)
    ]
    if baseline:
        headers += ["Baseline", "Change"]
        before = _baseline_counts(item, launch, baseline, hottest)
        for row, old, count in zip(figures, before, (*map(totals.__getitem__, hottest), whole), strict=True):
            row += [muted(number(old)), change(Reading("", name, old), Reading("", name, count))]
    places = [*(_place(launch, address, instructions.get(address)) for address in hottest), muted("All")]
    sass = [" ".join(instructions[address].sass.split()) if address in instructions else "" for address in hottest]
    reasons = [_reason(counts, address) for address in hottest]
    targets: list[Target | None] = [*map(ToCode, hottest), None]
    words = {header: [*cells, ""] for header, cells in (("Instruction", sass), ("Mostly", reasons)) if any(cells)}
    rows = [[place, *figures[at], *(cells[at] for cells in words.values())] for at, place in enumerate(places)]
    wide = Grid(("Where", *headers, *words), rows, "l" + "r" * len(headers) + "l" * len(words), targets)
    page: Page = [Drawing(partial(_draw, wide, len(headers) + 1), wide)]
    if baseline and before[0] is None and before[-1] is not None:
        page.append(note("The baseline ran other code, so only the totals compare."))
    return page


def _draw(grid: Grid, figures: int, width: int) -> list[Line]:
    """Where the table is too wide, each row's words go beneath its figures."""
    if fits(grid, width):
        return lay_out([grid], width)
    narrow = Grid(grid.headers[:figures], [row[:figures] for row in grid.rows], grid.align[:figures], grid.targets)
    words = {target: row[figures:] for row, target in zip(grid.rows, grid.targets, strict=True) if target}
    lines = []
    laid_out = lay_out([narrow], width)
    for line, following in zip(laid_out, [*laid_out[1:], Line(Text())], strict=True):
        lines.append(line)
        if line.target and line.target != following.target:
            beneath = [[muted(str(cell))] for cell in words.pop(line.target, ()) if cell]
            lines += lay_out([Grid((), beneath, "l", [line.target] * len(beneath), indent=2)], width)
    return lines


def _counts(item: HotSpotTable, launch: Launch) -> Counts:
    counts = {}
    for ref in expand(launch, item.metrics):
        if launch.metrics.number(ref.name) != 0:  # Most stall reasons never occur, and decoding takes time.
            pairs = launch.metrics.instances(ref.name).numbers().items()
            counts[ref.name] = {address: count for address, count in pairs if count > 0 and isinstance(address, int)}
    return counts


def _totals(counts: Counts) -> dict[int, float]:
    totals: Counter[int] = Counter()
    for by_address in counts.values():
        totals.update(by_address)
    return dict(totals)


def _baseline_counts(
    item: HotSpotTable, launch: Launch, baseline: Launch, addresses: Sequence[int]
) -> list[float | None]:
    """At each address, then in all. An offset means the same instruction only if the code is the same."""
    totals = _totals(_counts(item, baseline))
    by_offset = {baseline.offset(address): count for address, count in totals.items()}
    same = totals and len(launch.function_starts) == 1 and _fingerprint(launch) == _fingerprint(baseline)
    counts = [by_offset.get(launch.offset(address), 0) if same else None for address in addresses]
    return [*counts, sum(totals.values()) if totals else None]


def _fingerprint(launch: Launch) -> tuple[object, ...]:
    opcodes = launch.metrics.instances("sass__inst_executed_per_opcode_with_modifier_all").keys
    executed = launch.metrics.instances("inst_executed").values
    return launch.full_name, set(opcodes), [bool(count) for count in executed]


def _place(launch: Launch, address: int, instruction: Instruction | None) -> Text:
    if instruction and instruction.file:
        # A Windows path splits at either kind of slash.
        return Text.assemble((f"{PureWindowsPath(instruction.file).name}:{instruction.line or UNKNOWN}", style.LINK))
    # A range's functions are numbered by address: the report does not list their names in the same order.
    place = sum(start <= address for start in launch.function_starts)
    offset, function = launch.offset(address), f"fn {place}+" if len(launch.function_starts) > 1 else ""
    return Text.assemble((f"{function}0x{offset:04x}", style.LINK))


def _reason(counts: Counts, address: int) -> str:
    stall = stall_of(max(counts, key=lambda name: counts[name].get(address, 0)))
    return stall.phrase if stall else ""
