"""A kernel's code at a glance: its register peak and spills, its loops, and its totals by function and by file."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.summary.names import split_name
from ...code import totals
from ...code.listing import Listing
from ...code.loops import Loop
from ...code.pressure import local_accesses, register_peak
from ...code.sources import base_name
from ...code.spots import hottest_of
from ...metrics.catalogue.code import SAMPLES
from ...metrics.catalogue.launch import REGISTERS_PER_THREAD
from ..numbers import UNKNOWN, brief, counted, number, percent
from ..page import Cells, Grid, Heading, Page, Prose, Target, ToCode, ToLine, blank_line, note
from ..text import shorten

_LONGEST_NAME = 100
_MOST_LOCAL_LINES = 5


def outline_page(listing: Listing) -> Page:
    """Return all the tables. Each row leads to its place in the code."""
    page: Page = [note(text) for text in listing.notes]
    if listing.has_sass:
        page += [Heading("Registers"), *registers_page(listing), blank_line()]
        page += [Heading("Loops"), *loops_page(listing), blank_line()]
    page += [Heading("Functions"), *functions_page(listing)]
    if listing.lines:
        page += [blank_line(), Heading("Files"), *files_page(listing)]
    return page


def peak_sentence(listing: Listing) -> str:
    """Return a sentence such as `Peak: 120 of 128 registers live at gemm.cu:40; 12 spill instructions.`"""
    peak = register_peak(listing)
    assert peak
    allocated = listing.launch.get(REGISTERS_PER_THREAD)
    of_all = f" of {allocated:.0f}" if allocated else ""
    accesses = local_accesses(listing)
    spills = sum(len(each.instructions) for each in accesses if each.are_spills)
    others = sum(len(each.instructions) for each in accesses) - spills
    if spills:
        beside = counted(spills, "spill instruction")
    elif others:
        beside = counted(others, "local memory instruction")
    else:
        beside = "no spills"
    return f"Peak: {peak.registers}{of_all} registers live at {listing.own_place(peak.instruction)}; {beside}."


def registers_page(listing: Listing) -> Page:
    peak = register_peak(listing)
    if peak is None:
        return []
    page: Page = [Prose(peak_sentence(listing), target=_to(listing, peak.instruction))]
    accesses = local_accesses(listing)
    rows: list[Cells] = []
    targets = []
    for each in accesses[:_MOST_LOCAL_LINES]:
        figures = totals.figures_of(listing, each.instructions)
        kind = "spills" if each.are_spills else "local memory"
        hottest = hottest_of(listing, each.instructions)
        rows.append([f"{kind} at {listing.own_place(hottest)}", *_sizes(figures), _share(listing, figures)])
        targets.append(_to(listing, hottest))
    if rows:
        page.append(Grid(["", "Size", "Executed", "Live", "Samples"], rows, "lrrrr", targets))
    if len(accesses) > len(rows):
        page.append(note(f"and {counted(len(accesses) - len(rows), 'more line')}"))
    return page


def loops_page(listing: Listing) -> Page:
    if not listing.has_sass:
        return []
    if not listing.loops:
        return [note("The machine code has no loop.")]
    rows: list[Cells] = []
    for loop in listing.loops:
        figures = totals.figures_of(listing, loop.body)
        place = "· " * loop.depth + loop_place(listing, loop)
        offset = f"{listing.offset(loop.head):04x}"
        rows.append(
            [place, offset, trips_label(loop.trips, figures.executed), *_sizes(figures), _share(listing, figures)]
        )
    targets = [_to(listing, loop.latch) for loop in listing.loops]
    return [Grid(["Loop", "Offset", "Trips", "Size", "Executed", "Live", "Samples"], rows, "lrrrrrr", targets)]


def loop_place(listing: Listing, loop: Loop) -> str:
    """Return the line of its `for` or `while`, or else the offsets of its first and last instruction."""
    if listing.own_line_of(loop.latch) is None:
        return f"{listing.offset(loop.body[0]):04x}–{listing.offset(loop.body[-1]):04x}"
    return listing.own_place(loop.latch)


def functions_page(listing: Listing) -> Page:
    parts = totals.by_function(listing)
    labels = [function_label(part.name) for part in parts]
    counts = Counter(labels)
    names = []
    for label, part in zip(labels, parts, strict=True):
        if counts[label] > 1:  # Overloads, whose parameters can take several lines to spell.
            names.append(f"{label} at {listing.own_place(hottest_of(listing, part.with_inlined))}")
        else:
            names.append(label)
    return _parts_page(listing, "Function", names, parts)


def files_page(listing: Listing) -> Page:
    parts = totals.by_file(listing)
    names = [base_name(part.name) for part in parts]
    distinct = [part.name if names.count(name) > 1 else name for name, part in zip(names, parts, strict=True)]
    return _parts_page(listing, "File", distinct, parts)


TOTALS_PAGES = {"function": functions_page, "file": files_page, "loop": loops_page}


def function_label(full_name: str) -> str:
    """Return a function's name without its namespaces and parameters."""
    base, template, _ = split_name(full_name.removesuffix(" const"))
    return shorten(base + template, _LONGEST_NAME)


def trips_label(trips: float | None, executed: float | None) -> str:
    if executed == 0:
        return "0"
    if trips is None:
        return UNKNOWN
    return f"{trips:,.1f}".removesuffix(".0")


def _parts_page(listing: Listing, title: str, names: Sequence[str], parts: Sequence[totals.Part]) -> Page:
    if not parts:
        return []
    rows: list[Cells] = []
    targets = []
    for name, part in zip(names, parts, strict=True):
        own = totals.figures_of(listing, part.own)
        whole = totals.figures_of(listing, part.with_inlined)
        rows.append([Text(name), *_sizes(own), _share(listing, own), _share(listing, whole)])
        targets.append(_to(listing, hottest_of(listing, part.own or part.with_inlined), innermost=bool(part.own)))
    return [Grid([title, "Size", "Executed", "Live", "Samples", "With inlined"], rows, "lrrrrr", targets, names=0)]


def _sizes(figures: totals.Figures) -> list[str]:
    return [number(figures.instructions), brief(figures.executed), brief(figures.live_registers)]


def _share(listing: Listing, figures: totals.Figures) -> str:
    return percent(share(figures.samples, listing.launch.get(SAMPLES)))


def _to(listing: Listing, instruction: int, *, innermost: bool = False) -> Target:
    if innermost and (chain := listing.chain(instruction)):
        line = listing.lines[chain[0]]
        return ToLine(line.file.path, line.number)
    return ToCode(listing.instructions[instruction].address)
