"""The occupancy calculator: a launch's block size, registers and shared memory, which the user varies."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from ncutui.analysis.kernel.block_settings import SETTINGS, Setting, parse_amount
from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError
from ncutui.render.kernel.what_if import what_if_page
from ncutui.render.labels import launch_title
from ncutui.render.page import ToSetting
from ncutui.session import Session

from ..frame.base import ExplorerScreen
from ..widgets.keys import key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList


class WhatIfScreen(ExplorerScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("left,h", "vary(-1)", "Try the next smaller value"),
        key("right,l", "vary(1)", "Try the next larger value"),
        key("backspace", "reset", "Return to the measured values"),
    ]

    def __init__(self, session: Session, row: LaunchRow) -> None:
        super().__init__(session)
        self._row = row
        self._calculator = self.snapshot.inspector.calculator(row)
        self._block = self._calculator.now.block
        self._page = PageView()

    def compose_panes(self) -> ComposeResult:
        yield self._page

    def on_mount(self) -> None:
        self._page.title = "What if · ← → vary a setting · ⏎ types it · backspace resets"
        self._page.on_choose = self._ask_for_value
        self._draw()
        self._page.go_to_first_target()
        self.focus_pane(self._page)

    @property
    def panes(self) -> list[RowList]:
        return [self._page]

    @property
    def current_row(self) -> LaunchRow:
        return self._row

    @property
    def heading(self) -> str:
        return launch_title(self.snapshot.summary, self._row)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("filter", "switch_pane") and super().check_action(action, parameters)

    def action_vary(self, step: int) -> None:
        now = self._calculator.now
        self._block = self._setting().step(self._block, step, now.sm, now.block)
        self._draw()

    def action_reset(self) -> None:
        self._block = self._calculator.now.block
        self._draw()

    async def _ask_for_value(self) -> None:
        setting = self._setting()

        def finish(text: str | None) -> None:
            if text:
                self._block = setting.set(self._block, parse_amount(text))
                self._draw()

        await self.ask(setting.label.lower(), f"now {setting.of(self._block):,}; K is 1,024", finish)

    def _setting(self) -> Setting:
        target = self._page.target
        if not isinstance(target, ToSetting):
            raise InputError(f"move to one of the {len(SETTINGS)} settings first")
        return target.setting

    def _draw(self) -> None:
        fit = self._calculator.fit(self._block)
        self._page.show(partial(what_if_page, self._calculator, fit), keep_place=True)
