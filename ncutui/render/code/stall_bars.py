"""A bar of samples, split by stall reason. The launch's main reasons each have a colour and a shade of their own."""

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...analysis.kernel.stalls import explain_stall, ncu_name
from ...code.listing import Listing
from .. import style

_SWATCHES = (("█", style.ACCENT), ("▒", style.ATTENTION), ("▄", style.GOOD), ("▆", "yellow"))
"""They differ without colour too, and in ASCII."""
_OTHER = ("░", style.MUTED)


def stall_bar(view: CodeView, index: int, cells: int) -> Text:
    """Return so many cells, shared out among a row's reasons. Each reason has the same place in every bar."""
    shares = dict(view.stall_shares(index))
    main = _main_reasons(view.listing)
    parts = [shares.pop(reason, 0.0) for reason in main]
    parts.append(sum(shares.values()))
    bar = Text()
    for count, (shade, colour) in zip(_apportioned(parts, cells), (*_SWATCHES[: len(main)], _OTHER), strict=True):
        bar.append(shade * count, colour)
    return bar


def stall_colour(listing: Listing, reason: str) -> str:
    _, colour = _swatch(listing, reason)
    return colour


def named_stall(listing: Listing, reason: str, share: float | None = None) -> Text:
    """Return a reason's swatch, our words and ncu's name, as in `█ waiting at a barrier (Barrier, 40%)`."""
    remark = ncu_name(reason)
    if share is not None:
        remark += f", {share:.0%}"
    return Text.assemble(_swatch(listing, reason), f" {explain_stall(reason).phrase} ({remark})")


def stall_legend(listing: Listing) -> Text | None:
    main = _main_reasons(listing)
    if not main:
        return None
    entries = [named_stall(listing, reason) for reason in main]
    if len(listing.counters.stall_reasons) > len(main):
        entries.append(Text.assemble(_OTHER, " others"))
    return Text("  ").join(entries)


def _swatch(listing: Listing, reason: str) -> tuple[str, str]:
    swatches = dict(zip(_main_reasons(listing), _SWATCHES, strict=False))
    return swatches.get(reason, _OTHER)


def _main_reasons(listing: Listing) -> list[str]:
    return listing.counters.stall_reasons_by_samples[: len(_SWATCHES)]


def _apportioned(shares: list[float], cells: int) -> list[int]:
    """Return whole numbers in about these shares, which add up to `cells`."""
    exact = [share * cells for share in shares]
    counts = [int(each) for each in exact]
    by_remainder = sorted(range(len(exact)), key=lambda place: counts[place] - exact[place])
    for place in by_remainder[: cells - sum(counts)]:
        counts[place] += 1
    return counts
