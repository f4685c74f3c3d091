"""The first screen: what to fix, and the views of the whole report."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from ncutui.analysis.summary.fixes import best_fixes
from ncutui.analysis.summary.rows import KernelRow, LaunchRow
from ncutui.errors import InputError
from ncutui.render import style
from ncutui.render.page import Page, Prose, ToLaunch
from ncutui.render.summary.overview import MORE_TO_COLLECT, fixes_in_brief
from ncutui.session import Session

from ..frame.base import ExplorerScreen
from ..widgets.bars import Bar, Buttons
from ..widgets.dialogs import Choice, Chooser
from ..widgets.keys import key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList
from ..widgets.table import Column, Table
from .columns import Row, figures_in_words, kernel_columns, launch_columns
from .views import CHANGES, KERNELS, LAUNCHES, empty_reason, first_view, view_page, view_titles

_MOST_FIXES = 3


class OverviewScreen(ExplorerScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("o", "sort", "Sort by a column", "sort"),
        key("right,l", "fold(True)", "Unfold a kernel's launches"),
        key("left,h", "fold(False)", "Fold them"),
        key("space", "toggle_fold", ""),
        key("v", "next_view", "Next view (or press its number)"),
        *(key(str(number), f"view({number})", "") for number in range(1, 10)),
        key("equals_sign", "pair", "Pair this kernel with one of the baseline"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = KERNELS
        self._tabs, self._detail = Buttons(), Bar()
        self._table: Table[Row] = Table()
        self._fixes, self._page = PageView("fixes"), PageView()
        self._unfolded: set[str] = set()
        self._sorting = {KERNELS: ("Time", True), LAUNCHES: ("ID", False)}
        self._has_moved = False
        self._awaits_outcome = session.run is not None

    def compose_panes(self) -> ComposeResult:
        yield from (self._tabs, self._table, self._detail, self._fixes, self._page)

    def on_mount(self) -> None:
        self._table.on_choose = self._fixes.on_choose = self._page.on_choose = self._open
        self._table.on_move = self._on_move
        self._table.on_header_click = self._sort_by
        self._fixes.title = "Fixes that save most time"
        self.show_view(first_view(self.snapshot))

    @property
    def panes(self) -> list[RowList]:
        if self.view not in self._sorting:
            return [self._page]
        return [self._table, self._fixes] if self._fixes.row_count else [self._table]

    @property
    def current_row(self) -> LaunchRow | None:
        pane = self.pane
        if isinstance(pane, PageView):
            return pane.target.row if isinstance(pane.target, ToLaunch) else None
        row = self._table.current
        return row.most_promising if isinstance(row, KernelRow) else row

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        conditions = {
            "sort": self.view in self._sorting,
            "fold": self.view == KERNELS,
            "toggle_fold": self.view == KERNELS,
            "pair": bool(self.snapshot.comparison.diffs) and self.current_row is not None,
            "back": bool(self.searched or self.snapshot.filter_text) or self.view != KERNELS or self.app.can_go_back,
        }
        return conditions.get(action, True) and super().check_action(action, parameters)

    def show_view(self, view: str) -> None:
        self.view, self._has_moved = view, False
        self._table.rows = ()
        self._page.show(list)
        self.show_rows()
        self._page.go_to_first_target()
        self.focus_pane(self.panes[0])

    def update(self) -> None:
        super().update()
        self._table.placeholder = empty_reason(self.snapshot)
        if not self._table.rows:
            self._table.refresh()
        if self._awaits_outcome and not self.snapshot.is_loading:
            self._awaits_outcome = False
            self._show_outcome()

    def on_screen_resume(self) -> None:
        if not self.session.snapshot.is_loading:  # The run ended while the user was looking at something else.
            self._awaits_outcome = False

    def show_inspection(self) -> None:
        if self.view == CHANGES:
            self.show_rows()

    def show_rows(self) -> None:
        is_table = self.view in self._sorting
        self._tabs.offer([self._tab(number, title) for number, title in enumerate(view_titles(self.snapshot), 1)])
        self._table.display = self._detail.display = is_table
        self._page.display = not is_table
        self._show_fixes()
        if is_table:
            self._show_table()
        else:
            self._page.show(partial(view_page, self.session, self.view), keep_place=True)
        if self.focused is self._fixes and not self._fixes.display:
            self.focus_pane(self._table)

    def _show_fixes(self) -> None:
        kernels = self.snapshot.summary.kernels if self.view == KERNELS else []
        fixes = best_fixes(kernels, _MOST_FIXES)
        caveats = [Prose(MORE_TO_COLLECT)] if any(kernel.longest.lacks_metrics for kernel in kernels) else []
        page: Page = [fixes_in_brief(fixes), *caveats] if fixes else [*caveats]
        self._fixes.display, self._fixes.styles.height = bool(page), 1 + len(fixes) + len(caveats)
        self._fixes.show(lambda: page, keep_place=self.focused is self._fixes)

    def palette_choices(self) -> list[Choice]:
        views = enumerate(view_titles(self.snapshot), 1)
        return super().palette_choices() + [
            Choice(f"View: {title}", partial(self.show_view, title), str(number)) for number, title in views
        ]

    def _tab(self, number: int, title: str) -> tuple[Text, Callable[[], None]]:
        label = (
            Text(f"{number} {title}", "reverse bold")
            if title == self.view
            else Text.assemble((f"{number} ", style.MUTED), title)
        )
        return label, partial(self.action_view, number)

    def _show_table(self) -> None:
        table, snapshot = self._table, self.snapshot
        table.sorted_by = self._sorting[self.view]
        if self.view == LAUNCHES:
            columns = launch_columns(snapshot)
            rows = table.in_order(snapshot.summary.rows, columns)
        else:
            columns = kernel_columns(snapshot, self._unfolded)
            rows = [
                row
                for kernel in table.in_order(snapshot.summary.kernels, columns)
                for row in self._with_launches(kernel)
            ]
        # Until the user moves, the cursor stays on top while rows stream in and change places.
        current = _identity(table.current) if self._has_moved and table.current else None
        table.show(columns, rows, next((at for at, row in enumerate(rows) if current and _identity(row) == current), 0))
        self._show_detail()

    def _with_launches(self, kernel: Row) -> tuple[Row, ...]:
        return (
            (kernel, *kernel.rows)
            if isinstance(kernel, KernelRow) and kernel.full_name in self._unfolded
            else (kernel,)
        )

    def _on_move(self) -> None:
        self._has_moved = True
        self._show_detail()

    def _show_detail(self) -> None:
        row = self._table.current
        name = Text(self.snapshot.summary.names[row.full_name] if row else "", style.MUTED)
        self._detail.show(name, Text(figures_in_words(row) if row else "", style.MUTED))

    async def _open(self) -> None:
        from ..kernel.screen import KernelScreen

        if row := self.current_row:
            self._has_moved = True
            await self.app.push_screen(KernelScreen(self.session, row))

    def go_back(self) -> None:
        if self.view != KERNELS:
            self.show_view(KERNELS)
        elif self.snapshot.filter_text:
            self.set_filter("")
        else:
            self.app.close_session()

    def _show_outcome(self) -> None:
        """Show what a run has brought, unless the user has gone on to something else."""
        outcome = CHANGES if self.snapshot.comparison.diffs else first_view(self.snapshot)
        is_untouched = self.view == KERNELS and self.focused is self._table
        if self.snapshot.summary.rows and outcome != KERNELS and is_untouched:
            self.show_view(outcome)

    def action_view(self, number: int) -> None:
        titles = view_titles(self.snapshot)
        if number <= len(titles):
            self.show_view(titles[number - 1])

    def action_next_view(self) -> None:
        titles = view_titles(self.snapshot)
        self.show_view(titles[(titles.index(self.view) + 1) % len(titles)] if self.view in titles else KERNELS)

    def action_fold(self, unfold: bool) -> None:
        row, rows = self._table.current, self._table.rows
        if row is None or (isinstance(row, KernelRow) and len(row.rows) == 1):
            return
        (self._unfolded.add if unfold else self._unfolded.discard)(row.full_name)
        if not unfold:
            self._table.place_cursor(next(at for at, other in enumerate(rows) if other.full_name == row.full_name))
        self._has_moved = True
        self._show_table()

    def action_toggle_fold(self) -> None:
        if row := self._table.current:
            self.action_fold(row.full_name not in self._unfolded)

    async def action_sort(self) -> None:
        title, _ = self._table.sorted_by
        choices = [
            Choice(
                column.title.strip(),
                partial(self._sort_by, column),
                "reverse the order" if column.title == title else "",
            )
            for column in self._table.columns
            if column.sort_key
        ]
        await self.app.push_screen(Chooser("Sort by", choices))

    def _sort_by(self, column: Column) -> None:
        title, descending = self._table.sorted_by
        if column.sort_key:
            is_figure = column.align == "r" and column.title != "ID"
            self._sorting[self.view] = column.title, not descending if column.title == title else is_figure
            self._has_moved = False
            self._show_table()

    async def action_pair(self) -> None:
        diff = self.snapshot.comparison.diff
        row = self.current_row
        if not (diff and diff.before.all_rows and row):
            raise InputError("the baseline has no kernels to pair with")

        def pair_with(before: KernelRow) -> None:
            self.app.attempt(
                self.session, "pair", "pairing", lambda _: self.session.pair(before.full_name, row.full_name)
            )

        choices = [Choice(kernel.kernel, partial(pair_with, kernel)) for kernel in diff.before.all_kernels]
        await self.app.push_screen(Chooser("Compare it with", choices))


def _identity(row: Row) -> object:
    return row.full_name if isinstance(row, KernelRow) else row.key
