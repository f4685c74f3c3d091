"""The first screen: what to fix, and the views of the whole report."""

from collections.abc import Sequence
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
from ncutui.render.summary.step import fixes_title, verdict_lines
from ncutui.session import Session

from ..frame.base import ExplorerScreen
from ..widgets.bars import Bar, Button, Buttons, Paragraphs
from ..widgets.dialogs import Choice, Chooser
from ..widgets.keys import Task, key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList
from .columns import figures_in_words
from .table import OverviewTable
from .views import (
    CHANGES,
    KERNELS,
    LAUNCHES,
    OPERATORS,
    STEPS,
    TABLES,
    empty_reason,
    first_view,
    view_page,
    view_titles,
)

_MOST_FIXES = 3
_LONG_PAGE_ROWS = 1000


class OverviewScreen(ExplorerScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("o", "sort", "Sort by a column", "sort", task=Task.FIND),
        key("c", "columns", "Add any metric as a column, or remove one", "columns"),
        key("right,l", "fold(True)", "Unfold a kernel's launches"),
        key("left,h", "fold(False)", "Fold them"),
        key("space", "toggle_fold", ""),
        key("v", "next_view", "Next view (or press its number)", task=Task.GO),
        *(key(str(number), f"view({number})", "") for number in range(1, 10)),
        key("equals_sign", "pair", "Pair this kernel with one of the baseline", task=Task.COMPARE),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = KERNELS
        self._tabs = Buttons()
        self._verdict = Paragraphs()
        self._table = OverviewTable(self.snapshot)
        self._detail = Bar()
        self._fixes = PageView("fixes")
        self._page = PageView()
        self._awaits_outcome = session.run is not None
        self._page_filter = ""
        self._page_is_behind = False
        self._metrics_wanted: tuple[Sequence[str], Sequence[LaunchRow]] = (), ()
        """The metrics that were last asked for, and for which launches."""

    def compose_panes(self) -> ComposeResult:
        yield from (self._tabs, self._verdict, self._table, self._detail, self._fixes, self._page)

    def on_mount(self) -> None:
        for pane in (self._table, self._fixes, self._page):
            pane.on_choose = self._open_launch
        self._table.on_move = self._show_detail
        try:
            self._table.metrics.load()
        except InputError as error:
            self.say(str(error), is_error=True)
        self.show_view(first_view(self.snapshot))

    @property
    def panes(self) -> list[RowList]:
        if self.view not in TABLES:
            return [self._page]
        if self._fixes.row_count:
            return [self._table, self._fixes]
        return [self._table]

    @property
    def current_row(self) -> LaunchRow | None:
        pane = self.pane
        if not isinstance(pane, PageView):
            return self._table.current_launch
        if isinstance(pane.target, ToLaunch):
            return pane.target.row
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not super().check_action(action, parameters):
            return False
        match action:
            case "sort":
                return self.view in TABLES
            case "columns":
                return self.view in (KERNELS, LAUNCHES)
            case "fold" | "toggle_fold":
                return self.view in (KERNELS, OPERATORS)
            case "pair":
                return bool(self.snapshot.comparison.diffs) and self.current_row is not None
            case "back":
                is_narrowed = bool(self.searched or self.snapshot.filter_text)
                return is_narrowed or self.view != KERNELS or self.app.can_go_back
        return True

    # What is shown

    def show_view(self, view: str) -> None:
        self.view = view
        self._table.clear()
        self._page.show(list)
        self.show_rows()
        self._page.go_to_first_target()
        self.focus_pane(self.panes[0])

    def update(self) -> None:
        super().update()
        if self._page_is_behind and not self.snapshot.is_loading:
            self.show_rows()
        self._table.placeholder = empty_reason(self.snapshot)
        if not self._table.rows:
            self._table.refresh()
        if self._awaits_outcome and not self.snapshot.is_loading:
            self._awaits_outcome = False
            self._show_outcome()

    def on_screen_resume(self) -> None:
        if not self.session.snapshot.is_loading:  # The run ended while the user was looking at something else.
            self._awaits_outcome = False

    def on_resize(self) -> None:
        self._show_verdict()

    def show_inspection(self) -> None:
        if self.view == CHANGES:
            self.show_rows()
        elif self.view in TABLES and self._table.metrics.names:
            self._table.show_snapshot(self.snapshot, self.view)
            self._show_detail()

    def show_rows(self) -> None:
        if self.view == STEPS and not self.snapshot.comparison.has_steps:  # Its last step was unmarked.
            self.show_view(KERNELS)
            return
        is_table = self.view in TABLES
        self._table.display = is_table
        self._detail.display = is_table
        self._page.display = not is_table
        self._show_tabs()
        self._show_verdict()
        self._show_fixes()
        self._page_is_behind = self._page_can_wait
        if is_table:
            self._table.show_snapshot(self.snapshot, self.view)
            self._show_detail()
            self._read_metrics()
        elif not self._page_is_behind:
            self._page_filter = self.snapshot.filter_text
            self._page.show(partial(view_page, self.session, self.view), keep_place=True)
        if self.focused is self._fixes and not self._fixes.display:
            self.focus_pane(self._table)

    @property
    def _page_can_wait(self) -> bool:
        """Whether to leave the page until the files are read. Building a long one for each batch holds up the keys."""
        is_reading = self.snapshot.is_loading and not self.snapshot.is_running
        is_long = self._page.row_count > _LONG_PAGE_ROWS
        return is_reading and is_long and self._page_filter == self.snapshot.filter_text

    def _read_metrics(self) -> None:
        """Have the metrics' columns filled, first for the rows in view."""
        names = self._table.metrics.names
        all_rows = self.snapshot.summary.all_rows
        wanted_names, wanted_rows = self._metrics_wanted
        if names and (names is not wanted_names or all_rows is not wanted_rows):
            self._metrics_wanted = names, all_rows
            rows = [*self._table.rows[self._table.top :][: self.app.size.height], *all_rows]
            self.session.submit("metric columns", "", partial(self.session.read_metrics, rows, names))

    def _show_tabs(self) -> None:
        tabs = []
        for number, title in enumerate(view_titles(self.snapshot), 1):
            if title == self.view:
                label = Text(f"{number} {title}", "reverse bold")
            else:
                label = Text.assemble((f"{number} ", style.MUTED), title)
            tabs.append(Button(label, partial(self.action_view, number), need=title in (self.view, STEPS)))
        self._tabs.offer(tabs)

    def _show_verdict(self) -> None:
        self._verdict.show(verdict_lines(self.snapshot.summary) if self.view in TABLES else [])
        self._verdict.styles.height = self._verdict.height_for(self.app.size.width)

    def _show_fixes(self) -> None:
        kernels = self.snapshot.summary.kernels if self.view in (KERNELS, OPERATORS) else []
        page: Page = []
        height = 1  # The title's.
        if fixes := best_fixes(kernels, _MOST_FIXES):
            page.append(fixes_in_brief(fixes))
            height += len(fixes)
        if any(kernel.longest.lacks_metrics for kernel in kernels):
            page.append(Prose(MORE_TO_COLLECT))
            height += 1
        self._fixes.title = fixes_title(self.snapshot.summary)
        self._fixes.display = bool(page)
        self._fixes.styles.height = height
        self._fixes.show(lambda: page, keep_place=self.focused is self._fixes)

    def _show_detail(self) -> None:
        """Show the current row's name and figures below the table, which may have cut them."""
        row = self._table.current
        if row is None:
            self._detail.show(Text())
            return
        name = row.kernel if isinstance(row, KernelRow) else self.snapshot.summary.names[row.full_name]
        self._detail.show(Text(name, style.MUTED), Text(figures_in_words(row), style.MUTED))

    def _show_outcome(self) -> None:
        """Show what a run has brought, unless the user has gone on to something else."""
        outcome = CHANGES if self.snapshot.comparison.diffs else first_view(self.snapshot)
        is_untouched = self.view == KERNELS and self.focused is self._table
        if self.snapshot.summary.rows and outcome != KERNELS and is_untouched:
            self.show_view(outcome)

    # Keys

    async def _open_launch(self) -> None:
        if self.current_row:
            self._table.follows_row = True
            await self.action_visit("kernel.screen:KernelScreen")

    def go_back(self) -> None:
        if self.view != KERNELS:
            self.show_view(KERNELS)
        elif self.snapshot.filter_text:
            self.set_filter("")
        else:
            self.app.close_session()

    def palette_choices(self) -> list[Choice]:
        choices = super().palette_choices()
        for number, title in enumerate(view_titles(self.snapshot), 1):
            choices.append(Choice(f"View: {title}", partial(self.show_view, title), str(number)))
        return choices

    def action_view(self, number: int) -> None:
        titles = view_titles(self.snapshot)
        if number <= len(titles):
            self.show_view(titles[number - 1])

    def action_next_view(self) -> None:
        titles = view_titles(self.snapshot)
        following = 0
        if self.view in titles:
            following = (titles.index(self.view) + 1) % len(titles)
        self.show_view(titles[following])

    def action_fold(self, unfold: bool) -> None:
        self._table.set_unfolded(unfold)

    def action_toggle_fold(self) -> None:
        self._table.toggle_unfolded()

    async def action_sort(self) -> None:
        table = self._table
        choices = []
        for column in table.columns:
            if column.sort_key:
                detail = "reverse the order" if column.title == table.sorted_by.title else ""
                choices.append(Choice(column.title.strip(), partial(table.sort_by, column), detail))
        await self.app.push_screen(Chooser("Sort by", choices))

    async def action_columns(self) -> None:
        def toggle(name: str) -> None:
            with self.app.showing_errors():
                self._table.toggle_metric(name)
            self._read_metrics()
            self.update_footer()

        choices = self._table.metrics.choices(self.snapshot.summary, self.current_row, toggle)
        await self.app.push_screen(Chooser("Metrics as columns", choices, is_fuzzy=True))

    async def action_pair(self) -> None:
        diff = self.snapshot.comparison.diff
        row = self.current_row
        if not (diff and diff.before.all_rows and row):
            raise InputError("the baseline has no kernels to pair with")

        def pair_with(before: KernelRow) -> None:
            self.app.attempt(self.session, "pair", "", lambda _: self.session.pair(before.full_name, row.full_name))

        choices = [Choice(kernel.kernel, partial(pair_with, kernel)) for kernel in diff.before.all_kernels]
        await self.app.push_screen(Chooser("Compare it with", choices))
