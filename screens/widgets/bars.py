"""The lines of text around the panes."""

from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ncutui.render import style
from ncutui.render.text import wrap

from .cells import fit, spread, to_strip

_GAP = Text("  ")
_BETWEEN_GROUPS = style.muted(" │ ")
_MOST_WRAPPED_LINES = 8


class Button(NamedTuple):
    label: Text
    press: Callable[[], object]
    need: int = 0
    """Where buttons do not fit, those that are needed least give way, from the right."""
    group: Hashable = None
    """A line stands between buttons of different groups."""


class Bar(Widget):
    """One line with a text at each end. It repaints only when they change, so an idle screen sends nothing."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._ends = Text(), Text()

    def show(self, left: Text, right: Text | None = None) -> None:
        ends = (left, right or Text())
        if ends != self._ends:
            self._ends = ends
            self.refresh()

    def render_line(self, y: int) -> Strip:
        left, right = self._ends
        line = spread(left, right, self.size.width - 2)
        return to_strip(Text.assemble(" ", line), self.size.width)


class Buttons(Bar):
    """Keys with their names, each of which can be clicked."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._buttons: Sequence[Button] = ()

    def offer(self, buttons: Sequence[Button]) -> None:
        self._buttons = buttons
        self.show(_joined(self._fitting()))

    def on_resize(self) -> None:
        self.offer(self._buttons)

    def on_click(self, event: events.Click) -> None:
        buttons = self._fitting()
        for count, button in enumerate(buttons, 1):
            if event.x <= _width(buttons[:count]) + 1:
                self.app.call_later(button.press)
                return

    def _fitting(self) -> list[Button]:
        kept = list(self._buttons)
        while len(kept) > 1 and _width(kept) > self.size.width - 2:
            kept.remove(min(reversed(kept), key=lambda button: button.need))
        return kept


def _joined(buttons: Sequence[Button]) -> Text:
    line = Text()
    for index, button in enumerate(buttons):
        if index:
            line.append(_gap(buttons[index - 1], button))
        line.append(button.label)
    return line


def _width(buttons: Sequence[Button]) -> int:
    gaps = starmap(_gap, pairwise(buttons))
    return sum(button.label.cell_len for button in buttons) + sum(map(len, gaps))


def _gap(left: Button, right: Button) -> Text:
    return _GAP if left.group == right.group else _BETWEEN_GROUPS


class Paragraphs(Widget):
    """A few wrapped lines. What does not fit the height is left out."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._paragraphs: Sequence[Text] = ()
        self._lines: list[Text] = []

    def show(self, paragraphs: Sequence[Text]) -> None:
        if paragraphs != self._paragraphs:
            self._paragraphs = paragraphs
            self.refresh()

    def height_for(self, width: int) -> int:
        return len(self._wrapped(width))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._lines = self._wrapped(self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Text()
        is_last = y == self.size.height - 1
        if is_last and len(self._lines) > self.size.height:
            line = fit(Text.assemble(line, (" …", style.MUTED)), self.size.width - 2)
        return to_strip(Text.assemble(" ", line), self.size.width)

    def _wrapped(self, width: int) -> list[Text]:
        lines: list[Text] = []
        for paragraph in self._paragraphs:
            start = paragraph[: _MOST_WRAPPED_LINES * width]  # A kernel's name can fill a hundred.
            lines += wrap(start, max(width - 2, 2))
        return lines
