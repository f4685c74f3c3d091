"""One line to type in, which takes the footer's place."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Label

from .keys import key
from .workarounds import LineInput


class Prompt(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter,down,up,tab", "finish(True)", "Accept"),
        key("escape,ctrl+c", "finish(False)", "Cancel"),
    ]

    def __init__(
        self,
        label: str,
        value: str,
        example: str,
        on_finish: Callable[[str | None], None],
        on_change: Callable[[str], None] | None,
    ) -> None:
        """`on_finish` is given the text, or None if the user cancelled."""
        super().__init__()
        self.input = LineInput(value, example)
        self.input.on_edit = on_change
        self._label = label
        self._on_finish = on_finish

    def compose(self) -> ComposeResult:
        yield Label(Text(f" {self._label}: "))
        yield self.input

    def action_finish(self, accepted: bool) -> None:
        self.input.on_edit = None
        self._on_finish(self.input.value if accepted else None)
