"""What the memory chart shows, whichever way it is drawn: its links, and the captions of links and units."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....analysis.kernel.traffic import MAIN_ROUTES, Link, Route, UnitActivity, busiest_link, links, unit_activity
from ....model import Launch
from ... import style
from ...numbers import brief

BUSIEST_STYLE = f"bold {style.ATTENTION}"

Hop = tuple[str, str]
"""Two units that links run between: the one nearer to the kernel, then the other."""


class Caption(NamedTuple):
    text: str
    style: str = ""


class Strokes(NamedTuple):
    """What an arrow's shaft is drawn with."""

    busiest: str
    used: str
    idle: str


class Chart(NamedTuple):
    links: Sequence[Link]
    units: Mapping[str, UnitActivity]
    busiest: Link | None
    old_links: Mapping[Route, Link]
    old_units: Mapping[str, UnitActivity]

    @classmethod
    def of(cls, launch: Launch, baseline: Launch | None) -> "Chart | None":
        """Return the main links, and the others that either launch used; or None if no traffic was measured."""
        new_links = {link.route: link for link in links(launch)}
        if all(link.amount is None for link in new_links.values()):
            return None
        old_links = {link.route: link for link in links(baseline)} if baseline else {}
        old_units = unit_activity(baseline) if baseline else {}
        for route, link in old_links.items():
            new_links.setdefault(route, _idle(link))
        used = {link.route for link in (*new_links.values(), *old_links.values()) if link.amount}
        shown = [link for route, link in new_links.items() if route in MAIN_ROUTES or route in used]
        return cls(shown, unit_activity(launch), busiest_link(shown), old_links, old_units)

    @property
    def is_compared(self) -> bool:
        return bool(self.old_links)

    def in_baseline(self, link: Link) -> Link:
        return self.old_links.get(link.route, _idle(link))

    def between(self, hop: Hop) -> list[Link]:
        return [link for link in self.links if (link.route.near, link.route.far) == hop]

    def stroke(self, link: Link, strokes: Strokes) -> str:
        if link is self.busiest:
            return strokes.busiest
        return strokes.used if link.amount else strokes.idle

    def arrow_style(self, link: Link) -> str:
        if link is self.busiest:
            return BUSIEST_STYLE
        return style.ACCENT if link.amount else style.MUTED

    def link_captions(self, link: Link, room: int = 0, with_share: bool = False) -> list[Caption]:
        """Return a link's name, then its figures. Two share a line where there is `room`."""
        share = share_of_peak(link) if with_share else ""
        rate = brief(link.per_second, "byte/s") if link.per_second else ""
        texts = _on_one_line(link.route.name, share, room) + _on_one_line(_amount(link), rate, room)
        captions = [Caption(text, self._caption_style(link)) for text in texts]
        if self.is_compared:
            captions.append(Caption(f"was {_amount(self.in_baseline(link))}", style.MUTED))
        return captions

    def unit_captions(self, unit: str) -> list[Caption]:
        """Return a unit's name, then its hit rate and how busy it was."""
        new = self.units.get(unit, UnitActivity())
        old = self.old_units.get(unit, UnitActivity())
        name = Caption(unit, style.HEADING)
        return [name, *_percentages("hit", new.hit_rate, old.hit_rate), *_percentages("busy", new.busy, old.busy)]

    def _caption_style(self, link: Link) -> str:
        if link is self.busiest:
            return BUSIEST_STYLE
        return "" if link.amount else style.MUTED


def share_of_peak(link: Link) -> str:
    """Return the percentage on a link's arrow, which an idle link does not have."""
    if not link.amount or link.of_peak is None:
        return ""
    return whole_percent(link.of_peak)


def whole_percent(value: float | None) -> str:
    if not value:
        return "0%"
    if 0 < value < 0.5:
        return "<1%"
    return f"{value:.0f}%"


def _idle(link: Link) -> Link:
    return link._replace(amount=0, of_peak=0, per_second=0)


def _amount(link: Link) -> str:
    if link.unit != "byte":
        return f"{brief(link.amount)} {link.unit}"
    if link.amount is not None and abs(link.amount) < 100:
        return f"{link.amount:.0f} B"
    return brief(link.amount, "byte")


def _on_one_line(first: str, second: str, room: int) -> list[str]:
    if not second:
        return [first]
    both = f"{first} · {second}"
    if len(both) <= room:
        return [both]
    return [first, second]


def _percentages(label: str, new: float | None, old: float | None) -> list[Caption]:
    if new is None:
        return []
    captions = [Caption(f"{label} {whole_percent(new)}")]
    if old is not None:
        captions.append(Caption(f"was {whole_percent(old)}", style.MUTED))
    return captions
