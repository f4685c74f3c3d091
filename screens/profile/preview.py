"""All that the form will run, in full. Its fields are one line each, and may hide the end of a long value."""

from collections.abc import Sequence

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from ncutui.render.numbers import counted
from ncutui.render.text import wrap

from ..widgets.cells import to_strip


class Preview(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._commands: Sequence[str] = ()
        self._lines: list[Text] = []
        self._top = 0

    @property
    def line_count(self) -> int:
        return len(self._lines)

    @property
    def is_at_end(self) -> bool:
        """Whether the last line is in view."""
        return self.size.height > 0 and self._lines_below == 0

    def show(self, commands: Sequence[str]) -> None:
        if commands != self._commands:
            self._commands = commands
            self.on_resize()

    def on_resize(self) -> None:
        width = self.size.width - 2
        self._lines = [line for command in self._commands for line in wrap(f"$ {command}", width)] if width > 0 else []
        self.turn_page(0)

    def turn_page(self, step: int) -> None:
        last_top = max(0, len(self._lines) - self.size.height)
        self._top = min(last_top, max(0, self._top + step * self.size.height))
        title = "Will run"
        if self._lines_below:
            title += f" · {counted(self._lines_below, 'more line')}, pgdn"
        elif self._top:
            title += f" · {counted(self._top, 'earlier line')}, pgup"
        self.border_title = Text(title)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index = self._top + y
        line = self._lines[index] if index < len(self._lines) else Text()
        return to_strip(Text.assemble(" ", line), self.size.width)

    @property
    def _lines_below(self) -> int:
        return max(0, len(self._lines) - self._top - self.size.height)
