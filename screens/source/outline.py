"""A dialog with the kernel's registers, loops, functions and files. Enter goes to a row's code."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from ncutui.render.page import Page, ToCode, ToLine

from ..widgets.keys import key
from ..widgets.page_view import PageView


class Outline(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [key("escape,q,o,ctrl+c", "app.pop_screen", "Close")]

    def __init__(self, build: Callable[[], Page], go_to: Callable[[ToCode | ToLine], object]) -> None:
        super().__init__()
        self._build = build
        self._go_to = go_to
        self._view = PageView()
        self._view.on_choose = self._follow

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = Text("Outline")
            box.border_subtitle = Text("⏎ goes there, esc closes")
            yield self._view

    def on_mount(self) -> None:
        self.set_focus(self._view)
        self._view.show(self._build)
        self._view.go_to_first_target()

    async def _follow(self) -> None:
        target = self._view.target
        if isinstance(target, ToCode | ToLine):
            self.app.pop_screen()
            self._go_to(target)
