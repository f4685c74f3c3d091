"""The hottest and the marked lines of a launch, as a short page."""

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...code import counters
from ...code.listing import Listing
from ...code.spots import at_line
from .. import style
from ..numbers import counted, percent, share
from ..page import Heading, Page, Prose, ToCode
from .columns import row_mark
from .table import code_text

_HOT_SPOTS = 8
_MOST_MARKED = 40
_LONGEST_QUOTED = 200


def hot_spots_page(listing: Listing) -> Page:
    """The marked lines and the most sampled ones, each leading to its place in the listing."""
    view = CodeView(listing, by_line=bool(listing.lines))
    samples = view.column(counters.SAMPLES)
    sampled = [] if samples is None else [at for at in (-samples).argsort()[:_HOT_SPOTS].tolist() if samples[at]]
    places = sorted(
        {*sampled, *list(view.markers)[:_MOST_MARKED]}, key=lambda at: (-(view.value(counters.SAMPLES, at) or 0), at)
    )
    page: Page = [Prose(Text(note, style.MUTED)) for note in listing.notes]
    if not places:
        first = listing.instructions[:1]
        return page + [
            Prose(f"Browse its {counted(len(listing.instructions), 'instruction')}", target=ToCode(each.address))
            for each in first
        ]
    for at in places:
        instruction = at_line(listing, at).instruction if view.by_line else at
        target = None if instruction is None else ToCode(listing.instructions[instruction].address)
        place = listing.lines[at].place if view.by_line else listing.place(at)
        heat = share(view.value(counters.SAMPLES, at), listing.launch.metrics.number(counters.SAMPLES))
        sampled_share = "" if heat is None else f"  {percent(heat)} of samples"
        page.append(Heading(Text.assemble(row_mark(view, at), " ", place, (sampled_share, "not bold")), target=target))
        text = code_text(view, at)
        page.append(Prose(text[len(text) - len(text.plain.lstrip()) :][:_LONGEST_QUOTED], 2, target))
        page += [Prose(Text(marker.text, style.BAD), 2, target) for marker in view.markers.get(at, ())]
    return page
