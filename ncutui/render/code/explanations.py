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
from ..numbers import brief, percent
from .columns import row_mark

_SMALLEST_STALL_SHARE = 0.1
_FEWEST_SAMPLES_PCT = 0.05
"""Fewer would read as 0.0%."""

_ACCESS_KINDS = ((GLOBAL_EXCESS, "global", "sectors"), (SHARED_EXCESS, "shared", "wavefronts"))


def describe(view: CodeView, index: int) -> list[Text]:
    """Return sentences about one row, the most telling first."""
    markers = sorted(view.markers.get(index, ()), key=lambda marker: "excessive" not in marker.text)
    marked = [Text.assemble(row_mark(view, index), " ", (marker.text, style.HEADING)) for marker in markers]
    sentences = [*_accesses(view, index), *_stalls(view, index), *_threads(view, index)]
    return marked + [Text(sentence) for sentence in sentences]


def _accesses(view: CodeView, index: int) -> Iterator[str]:
    bits = view.value(counters.ACCESS_BITS, index)
    its = f"Its {bits:.0f}-bit" if bits else "Its"
    for excess, space, noun in _ACCESS_KINDS:
        actual = view.value(excess.actual, index)
        ideal = view.value(excess.ideal, index)
        if not actual or not ideal:
            continue
        cost = f"{its} {space} accesses take {brief(actual)} {noun}"
        if actual > ideal:
            yield f"{cost} where {brief(ideal)} would do ({actual / ideal:.1f}×)."
        else:
            yield f"{cost}, the ideal."
    if local := view.value(counters.LOCAL_SECTORS, index):
        yield f"{its} local accesses take {brief(local)} sectors."


def _stalls(view: CodeView, index: int) -> Iterator[str]:
    listing = view.listing
    if view.value(counters.CAUSED_STALLS, index):
        caused_pct = view.sample_pct(index, counters.CAUSED_STALLS)
        yield f"Later instructions wait for its loads in {percent(caused_pct)} of all samples (inferred)."

    sample_pct = view.sample_pct(index)
    if sample_pct is None or sample_pct < _FEWEST_SAMPLES_PCT:
        return
    shares = stall_shares(listing, index, by_line=view.by_line)
    main = [f"{explain_stall(reason).phrase} ({part:.0%})" for reason, part in shares if part >= _SMALLEST_STALL_SHARE]
    if main:
        yield f"{percent(sample_pct)} of all samples: {', '.join(main)}."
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
    has_code = not view.by_line or view.listing.lines[index].instructions
    if threads is not None:
        yield f"{brief(executed)} warp instructions ran, with {threads:.3g} of {counters.WARP_SIZE} threads active."
    elif executed == 0 and has_code:
        yield "It never ran."
