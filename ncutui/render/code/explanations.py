"""What the counters say about one line or instruction, in plain words."""

from collections.abc import Iterator

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...analysis.kernel.stalls import explain_stall
from ...code import counters
from ...code.flow import AWAITED
from ...code.spots import awaited, stall_shares
from ...metrics.catalogue.code import GLOBAL_EXCESS, SHARED_EXCESS
from .. import style
from ..numbers import brief, percent, share
from .columns import row_mark

_SMALLEST_STALL_SHARE = 0.1
_FEWEST_SAMPLES_PCT = 0.05
"""Fewer would read as 0.0%."""


def describe(view: CodeView, index: int) -> list[Text]:
    """Sentences, the most telling first."""
    markers = sorted(view.markers.get(index, ()), key=lambda marker: "excessive" not in marker.text)
    sentences = [Text.assemble(row_mark(view, index), " ", (marker.text, style.HEADING)) for marker in markers]
    return sentences + [Text(sentence) for part in (_accesses, _stalls, _threads) for sentence in part(view, index)]


def _accesses(view: CodeView, index: int) -> Iterator[str]:
    bits = view.value(counters.ACCESS_BITS, index)
    width = f"{bits:.0f}-bit " if bits else ""
    for pair, space, noun in ((GLOBAL_EXCESS, "global", "sectors"), (SHARED_EXCESS, "shared", "wavefronts")):
        actual, ideal = view.value(pair.actual, index), view.value(pair.ideal, index)
        if actual and ideal:
            verdict = f" where {brief(ideal)} would do ({actual / ideal:.1f}×)" if actual > ideal else ", the ideal"
            yield f"Its {width}{space} accesses take {brief(actual)} {noun}{verdict}."
    if local := view.value(counters.LOCAL_SECTORS, index):
        yield f"Its {width}local accesses take {brief(local)} sectors."


def _stalls(view: CodeView, index: int) -> Iterator[str]:
    listing = view.listing
    total = listing.launch.metrics.number(counters.SAMPLES)
    if caused := view.value(counters.CAUSED_STALLS, index):
        yield f"Later instructions wait for its loads in {percent(share(caused, total))} of all samples (inferred)."
    if (heat := share(view.value(counters.SAMPLES, index), total) or 0) < _FEWEST_SAMPLES_PCT:
        return
    shares = stall_shares(listing, index, by_line=view.by_line)
    reasons = [
        f"{explain_stall(reason).phrase} ({part:.0%})" for reason, part in shares if part >= _SMALLEST_STALL_SHARE
    ]
    yield f"{percent(heat)} of all samples" + (f": {', '.join(reasons)}." if reasons else ".")
    if not view.by_line and shares and shares[0][0] in AWAITED and (producer := awaited(listing, index)) is not None:
        yield f"It waits for the {listing.opcode(producer)} at {listing.place(producer)} (inferred)."


def _threads(view: CodeView, index: int) -> Iterator[str]:
    executed, threads = view.value(counters.EXECUTED, index), view.active_threads(index)
    if executed and threads is not None:
        yield f"{brief(executed)} warp instructions ran, with {threads:.3g} of {counters.WARP_SIZE} threads active."
    elif executed == 0 and (not view.by_line or view.listing.lines[index].instructions):
        yield "It never ran."
