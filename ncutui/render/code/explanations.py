"""What the counters say about one line or instruction, in plain words."""

from collections.abc import Iterator

from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.kernel.code_view import CodeView
from ...code import counters, sass
from ...code.causes import AWAITED
from ...code.listing import Listing
from ...code.spots import awaited, hottest_of
from ...code.totals import figures_of
from ...metrics.catalogue.code import GLOBAL_EXCESS, SAMPLES, SHARED_EXCESS
from ...metrics.chips import WARP_SIZE
from .. import style
from ..numbers import brief, counted, percent
from .columns import row_mark
from .outline import loop_place, trips_label
from .stall_bars import named_stall

_SMALLEST_STALL_SHARE = 0.1
_FEWEST_SAMPLES_PCT = 0.05
"""Fewer would read as 0.0%."""

_ACCESS_KINDS = ((GLOBAL_EXCESS, "global", "sectors"), (SHARED_EXCESS, "shared", "wavefronts"))


def describe(view: CodeView, index: int) -> list[Text]:
    """Return sentences about one row, the most telling first."""
    markers = sorted(view.markers.get(index, ()), key=lambda marker: "excessive" not in marker.text)
    marked = [Text.assemble(row_mark(view, index), " ", (marker.text, style.HEADING)) for marker in markers]
    parts = (_wasteful_accesses, _stalls, _ideal_accesses, _inlined_here, _inlined_at, _loop, _registers, _threads)
    return marked + [Text.assemble(sentence) for part in parts for sentence in part(view, index)]


def chain_of_calls(listing: Listing, instruction: int) -> str:
    """Return an instruction's line and the calls around it, as in `index.cuh:5 ← zoo.cu:19`."""
    places = [listing.lines[line].place for line in listing.chain(instruction)] or [listing.place(instruction)]
    return " ← ".join(places) + _if_inferred(listing, instruction)


def _inlined_here(view: CodeView, index: int) -> Iterator[str]:
    if not view.has_inlined(index):
        return
    listing = view.listing
    hottest = hottest_of(listing, listing.inlined_into(index))
    innermost = listing.chain(hottest)[0]
    if innermost == index:
        yield f"Includes a routine of the compiler's{_if_inferred(listing, hottest)}."
    else:
        place = listing.lines[innermost].place
        yield f"Includes inlined code{_if_inferred(listing, hottest)}, the hottest from {place}."


def _inlined_at(view: CodeView, index: int) -> Iterator[str]:
    """Yield the calls around a line's hottest instruction."""
    instructions = view.instructions_of(index)
    if not view.by_line or not instructions:
        return
    listing = view.listing
    hottest = hottest_of(listing, instructions)
    chain = listing.chain(hottest)
    if index in chain[:-1]:
        calls = [listing.lines[line].place for line in chain[chain.index(index) + 1 :]]
        yield f"Inlined at {' ← '.join(calls)}{_if_inferred(listing, hottest)}."


def _if_inferred(listing: Listing, instruction: int) -> str:
    return " (inferred)" if listing.is_own_line_inferred(instruction) else ""


def _loop(view: CodeView, index: int) -> Iterator[str]:
    loop = view.loop_at(index)
    if loop is None:
        return
    figures = figures_of(view.listing, loop.body)
    facts = [counted(len(loop.body), "instruction")]
    if loop.trips is not None:
        facts.insert(0, f"{trips_label(loop.trips, figures.executed)} trips")
    if sample_pct := share(figures.samples, view.listing.launch.get(SAMPLES)):
        facts.append(f"{percent(sample_pct)} of samples")
    yield f"In the loop at {loop_place(view.listing, loop)}: {', '.join(facts)}."


def _registers(view: CodeView, index: int) -> Iterator[str]:
    live = view.value(counters.LIVE_REGISTERS, index)
    if not live:
        return
    spills = view.value(counters.SPILLS, index)
    if view.by_line:
        beside = f", with {counted(int(spills), 'spill instruction')}" if spills else ""
        yield f"Up to {counted(int(live), 'register')} live{beside}."
    elif view.listing.opcode(index) in sass.CALLS:
        yield f"{counted(int(live), 'register')} live, with all that a callee may change."
    else:
        yield f"{counted(int(live), 'register')} live{'; this is a spill' if spills else ''}."


def _wasteful_accesses(view: CodeView, index: int) -> Iterator[str]:
    for cost, actual, ideal in _access_costs(view, index):
        if actual > ideal:
            yield f"{cost} where {brief(ideal)} would do ({actual / ideal:.1f}×)."
    if local := view.value(counters.LOCAL_SECTORS, index):
        yield f"{_its_accesses(view, index, 'local')} take {brief(local)} sectors."


def _ideal_accesses(view: CodeView, index: int) -> Iterator[str]:
    for cost, actual, ideal in _access_costs(view, index):
        if actual <= ideal:
            yield f"{cost}, the ideal."


def _access_costs(view: CodeView, index: int) -> Iterator[tuple[str, float, float]]:
    """Yield what each kind of access takes: in words, as a count, and at best."""
    for excess, space, noun in _ACCESS_KINDS:
        actual = view.value(excess.actual, index)
        ideal = view.value(excess.ideal, index)
        if actual and ideal:
            yield f"{_its_accesses(view, index, space)} take {brief(actual)} {noun}", actual, ideal


def _its_accesses(view: CodeView, index: int, space: str) -> str:
    bits = view.value(counters.ACCESS_BITS, index)
    return f"Its {bits:.0f}-bit {space} accesses" if bits else f"Its {space} accesses"


def _stalls(view: CodeView, index: int) -> Iterator[str | Text]:
    listing = view.listing
    caused_pct = view.sample_pct(index, counters.CAUSED_STALLS)
    if caused_pct and caused_pct >= _FEWEST_SAMPLES_PCT:
        yield f"Later instructions wait for its loads in {percent(caused_pct)} of all samples (inferred)."

    sample_pct = view.sample_pct(index)
    if sample_pct is None or sample_pct < _FEWEST_SAMPLES_PCT:
        return
    shares = view.stall_shares(index)
    main = [named_stall(listing, reason, part) for reason, part in shares if part >= _SMALLEST_STALL_SHARE]
    if main:
        yield Text.assemble(f"{percent(sample_pct)} of all samples: ", Text(", ").join(main), ".")
    else:
        yield f"{percent(sample_pct)} of all samples."

    if view.by_line or not shares:
        return
    top_reason, _ = shares[0]
    if top_reason in AWAITED:
        producer = awaited(listing, index)
        if producer is not None:
            yield f"It waits for the {listing.opcode(producer)} at {listing.place(producer)} (inferred)."


def _threads(view: CodeView, index: int) -> Iterator[str]:
    executed = view.value(counters.EXECUTED, index)
    threads = view.active_threads(index)
    has_code = view.instructions_of(index)
    if threads is not None:
        yield f"{brief(executed)} warp instructions ran, with {threads:.3g} of {WARP_SIZE} threads active."
    elif executed == 0 and has_code:
        yield "It never ran."
