"""What the counters say about one line or instruction, in plain words."""

from collections.abc import Iterator

from rich.text import Text

from ..analysis.kernel.stalls import explain_stall
from ..code import counters
from ..code.flow import AWAITED
from ..code.spots import awaited, stall_shares
from ..metrics.catalogue.code import GLOBAL_EXCESS, SHARED_EXCESS
from . import style
from .code_columns import Side
from .numbers import brief, percent, share

_SMALLEST_STALL_SHARE = 0.1
_FEWEST_SAMPLES_PCT = 0.05
"""Fewer would read as 0.0%."""


def describe(side: Side, index: int) -> list[Text]:
    """Sentences, the most telling first."""
    markers = sorted(side.markers.get(index, ()), key=lambda marker: "excessive" not in marker.text)
    sentences = [Text.assemble(side.mark(index), " ", (marker.text, style.HEADING)) for marker in markers]
    return sentences + [Text(sentence) for part in (_accesses, _stalls, _threads) for sentence in part(side, index)]


def _accesses(side: Side, index: int) -> Iterator[str]:
    bits = side.value(counters.ACCESS_BITS, index)
    width = f"{bits:.0f}-bit " if bits else ""
    for pair, space, noun in ((GLOBAL_EXCESS, "global", "sectors"), (SHARED_EXCESS, "shared", "wavefronts")):
        actual, ideal = side.value(pair.actual, index), side.value(pair.ideal, index)
        if actual and ideal:
            verdict = f" where {brief(ideal)} would do ({actual / ideal:.1f}×)" if actual > ideal else ", the ideal"
            yield f"Its {width}{space} accesses take {brief(actual)} {noun}{verdict}."
    if local := side.value(counters.LOCAL_SECTORS, index):
        yield f"Its {width}local accesses take {brief(local)} sectors."


def _stalls(side: Side, index: int) -> Iterator[str]:
    listing = side.listing
    total = listing.launch.metrics.number(counters.SAMPLES)
    if caused := side.value(counters.CAUSED_STALLS, index):
        yield f"Later instructions wait for its loads in {percent(share(caused, total))} of all samples (inferred)."
    if (heat := share(side.value(counters.SAMPLES, index), total) or 0) < _FEWEST_SAMPLES_PCT:
        return
    shares = stall_shares(listing, index, by_line=side.by_line)
    reasons = [
        f"{explain_stall(reason).phrase} ({part:.0%})" for reason, part in shares if part >= _SMALLEST_STALL_SHARE
    ]
    yield f"{percent(heat)} of all samples" + (f": {', '.join(reasons)}." if reasons else ".")
    if not side.by_line and shares and shares[0][0] in AWAITED and (producer := awaited(listing, index)) is not None:
        yield f"It waits for the {listing.opcode(producer)} at {listing.place(producer)} (inferred)."


def _threads(side: Side, index: int) -> Iterator[str]:
    executed, threads = side.value(counters.EXECUTED, index), side.active_threads(index)
    if executed and threads is not None:
        yield f"{brief(executed)} warp instructions ran, with {threads:.3g} of {counters.WARP_SIZE} threads active."
    elif executed == 0 and (not side.by_line or side.listing.lines[index].instructions):
        yield "It never ran."
