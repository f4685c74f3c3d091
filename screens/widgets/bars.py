"""The lines of text around the panes."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ncutui.render import style
from ncutui.render.text import wrap

from .cells import fit, spread, to_strip


class Bar(Widget):
    """One line with a text at each end. It repaints only when they change, so an idle screen sends nothing."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._ends = Text(), Text()

    def show(self, left: Text, right: Text | None = None) -> None:
        if self._ends != (ends := (left, right or Text())):
            self._ends = ends
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return to_strip(Text.assemble(" ", spread(*self._ends, self.size.width - 2)), self.size.width)


class Buttons(Bar):
    """Keys with their names, each of which can be clicked. Where they do not fit, all but the last two give way."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._buttons: Sequence[tuple[Text, Callable[[], object]]] = ()

    def offer(self, buttons: Sequence[tuple[Text, Callable[[], object]]]) -> None:
        self._buttons = buttons
        self.show(Text("  ").join(label for label, _ in self._fitting()))

    def on_resize(self) -> None:
        self.offer(self._buttons)

    def on_click(self, event: events.Click) -> None:
        right = 0
        for label, press in self._fitting():
            right += label.cell_len + 2
            if event.x < right:
                self.app.call_later(press)
                return

    def _fitting(self) -> list[tuple[Text, Callable[[], object]]]:
        buttons = list(self._buttons)
        while len(buttons) > 2 and sum(label.cell_len + 2 for label, _ in buttons) > self.size.width:
            del buttons[-3]
        return buttons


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
        if y == self.size.height - 1 < len(self._lines) - 1:
            line = fit(Text.assemble(line, (" …", style.MUTED)), self.size.width - 2)
        return to_strip(Text.assemble(" ", line), self.size.width)

    def _wrapped(self, width: int) -> list[Text]:
        return [line for paragraph in self._paragraphs for line in wrap(paragraph[: 8 * width], max(width - 2, 2))]
