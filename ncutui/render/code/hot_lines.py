"""The hottest and the marked lines of a launch, as a short page."""

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...code.listing import Listing
from ...code.spots import at_line
from .. import style
from ..numbers import counted, percent
from ..page import Heading, Page, Prose, ToCode, note
from .columns import row_mark
from .explanations import chain_of_calls
from .table import code_text

_MOST_SAMPLED = 8
_MOST_MARKED = 40
_LONGEST_QUOTED = 200


def hot_spots_page(listing: Listing) -> Page:
    """Return the marked lines and the most sampled ones, each leading to its place in the listing."""
    view = CodeView(listing, by_line=bool(listing.lines))
    hot_rows = view.hot_rows(_MOST_SAMPLED, _MOST_MARKED)
    page: Page = [note(text) for text in listing.notes]
    for index in hot_rows:
        page += _hot_row(view, index)
    if listing.instructions and not hot_rows:
        instructions = counted(len(listing.instructions), "instruction")
        page.append(Prose(f"Browse its {instructions}", target=ToCode(listing.instructions[0].address)))
    return page


def _hot_row(view: CodeView, index: int) -> Page:
    listing = view.listing
    if view.by_line:
        place = listing.lines[index].place
        instruction = at_line(listing, index).instruction
    else:
        place = listing.place(index)
        instruction = index
    target = None
    if instruction is not None:
        target = ToCode(listing.instructions[instruction].address)

    title = Text.assemble(row_mark(view, index), " ", place)
    sample_pct = view.sample_pct(index)
    if sample_pct is not None:
        title.append(f"  {percent(sample_pct)} of samples", "not bold")

    page: Page = [Heading(title, target=target), Prose(_quoted(code_text(view, index)), 2, target)]
    if instruction is not None and len(listing.chain(instruction)) > 1:
        page.append(Prose(style.muted(chain_of_calls(listing, instruction)), 2, target))
    for marker in view.markers.get(index, ()):
        page.append(Prose(Text(marker.text, style.BAD), 2, target))
    return page


def _quoted(code: Text) -> Text:
    indentation = len(code) - len(code.plain.lstrip())
    return code[indentation:][:_LONGEST_QUOTED]
