"""A launch's code beside that of its baseline, as source or as SASS, with the current row spelled out below."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from ncutui.analysis.compare.launch_pair import launch_times
from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError
from ncutui.render.compare.times import time_change
from ncutui.render.page import Prose, ToCode
from ncutui.session import Session

from ..frame.base import ExplorerScreen
from ..widgets.bars import Paragraphs
from ..widgets.cells import fit
from ..widgets.keys import Task, key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList

if TYPE_CHECKING:
    from concurrent.futures import Future

    from ncutui.analysis.compare.sides import Sides

    from .pane import SidesPane

_PAN_COLUMNS = 16


class SidesScreen(ExplorerScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("n", "next(1)", "Next match, or next largest change", "next", task=Task.FIND),
        key("tab,shift+tab", "switch_pane", "Switch between source and SASS", "source/SASS"),
        key("right_square_bracket", "version(1)", "Compare the next version with this one", "step", task=Task.COMPARE),
        key("left_square_bracket", "version(-1)", "Compare the two versions before", task=Task.COMPARE),
        key("P", "peak", "Go to the later version's peak of live registers"),
        key("right,l", "pan(1)", "Scroll right"),
        key("left,h", "pan(-1)", "Scroll left"),
    ]

    def __init__(self, session: Session, row: LaunchRow) -> None:
        super().__init__(session)
        before = self.snapshot.comparison.counterpart(row)
        if before is None:
            raise InputError("this launch has no baseline: press b on an earlier version, or open with --baseline")
        self._before = before
        self._row = row
        times = launch_times(before.launch(), row.launch())
        self._change = time_change(times, self.snapshot.comparison.noise_pct(row)).plain
        self._aligning: Future[list[Sides]] | None = None
        self._views: list[SidesPane] = []
        """Source and SASS, as far as both launches have them. The one in view is first."""
        self._came_from: int | None = None
        """The row of source from which Enter led to the SASS."""
        self._waiting = PageView()
        self._box = Container(id="code")
        self._words = Paragraphs("both-rows")

    def compose_panes(self) -> ComposeResult:
        with self._box:
            yield self._waiting
        yield self._words

    def on_mount(self) -> None:
        self._waiting.placeholder = "Disassembling…"
        self.focus_pane(self._waiting)
        self.show_rows()

    def on_resize(self) -> None:  # Textual calls the base class's handler too.
        self._show_words()

    @property
    def panes(self) -> list[RowList]:
        return [*self._views[:1]] or [self._waiting]

    @property
    def current_row(self) -> LaunchRow:
        return self._row

    @property
    def heading(self) -> str:
        comparison = self.snapshot.comparison
        names = dict.fromkeys(comparison.kernel_name(row) for row in (self._before, self._row))
        return f"{' → '.join(names)} · {self._change}"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not super().check_action(action, parameters):
            return False
        match action:
            case "filter" | "pin":
                return False
            case "pan":
                return bool(self._views)
            case "peak":
                return any(not view.sides.by_line for view in self._views)
            case "switch_pane":
                return len(self._views) > 1
            case "version":
                return self._neighbour(is_later=parameters[0] == 1) is not None
        return True

    # Getting the code

    def show_rows(self) -> None:
        self.show_inspection()

    def show_inspection(self) -> None:
        if self._views:
            return
        try:
            found = self._aligned_sides()
        except InputError as error:
            self._give_up(str(error))
            return
        if found:
            self._show_sides(found)

    def _aligned_sides(self) -> "list[Sides] | None":
        """Return the source and the SASS once workers have made them. Raises InputError if there is neither."""
        inspections = self.session.inspections
        before = inspections.listing(self._before)
        after = inspections.listing(self._row)
        if before is None or after is None:  # Asked anew each time, as a screen beneath may have asked for others.
            inspections.want_listings(self._row, self._before)
            return None
        if self._aligning is None:
            self._aligning = inspections.align(before, after)
        if not self._aligning.done():
            return None
        found = self._aligning.result()
        if not found:
            raise InputError(" ".join(["There is no code to compare.", *dict.fromkeys([*before.notes, *after.notes])]))
        return found

    def _show_sides(self, found: "list[Sides]") -> None:
        from .pane import SidesPane  # It needs numpy, which came with the listings.

        self._views = [SidesPane(sides) for sides in found]
        for view in self._views:
            view.on_move = self._show_words
            view.on_choose = self._go_deeper
            view.display = view is self._views[0]
            view.go_to_change(0)
        self._waiting.display = False
        self._box.mount(*self._views)
        self.focus_pane(self._views[0])
        self.say(self._views[0].go_to_change(0))
        self._show_words()

    def _give_up(self, reason: str) -> None:
        self._waiting.show(lambda: [Prose(reason)])

    def _show_words(self) -> None:
        if self._views:
            from ncutui.render.compare.sides import row_in_words

            view = self._views[0]
            lines = row_in_words(view.sides, view.current, view.pan)
            self._words.show([fit(line, self.app.size.width - 2) for line in lines])

    # Moving about

    def step_marks(self, step: int) -> None:
        if self._views:
            self.say(self._views[0].step_changes(step))

    def action_switch_pane(self) -> None:
        """Show the other view, at the same place in the code."""
        shown, other = self._views
        if shown.sides.by_line:
            self._swap(other.sides.hottest_row_of(shown.current))
        else:
            self._swap(other.sides.row_with_line_of(shown.current))

    def _swap(self, cursor: int | None) -> None:
        self._came_from = None
        self._views.reverse()
        shown, hidden = self._views
        shown.display = True
        hidden.display = False
        if cursor is not None:
            shown.place_cursor(cursor)
        self.focus_pane(shown)
        self._show_words()

    async def _go_deeper(self) -> None:
        """Go from a line to its instructions, or from an instruction to its own launch's source screen."""
        from ..source.screen import SourceScreen

        view = self._views[0]
        if view.sides.by_line:
            if len(self._views) > 1:
                self.action_switch_pane()
                self._came_from = view.cursor
            return
        old, new, _ = view.current
        row, side, index = (self._row, view.sides.new, new) if new is not None else (self._before, view.sides.old, old)
        assert index is not None
        await self.app.push_screen(SourceScreen(self.session, row, ToCode(side.listing.instructions[index].address)))

    def go_back(self) -> None:
        if self._came_from is None:
            super().go_back()
        else:
            self._swap(self._came_from)

    def action_peak(self) -> None:
        if self._views[0].sides.by_line:
            self._swap(None)
        self.say(self._views[0].go_to_peak())

    def action_pan(self, step: int) -> None:
        view = self._views[0]
        view.pan = max(0, view.pan + step * _PAN_COLUMNS)
        view.refresh()
        self._show_words()

    async def action_version(self, step: int) -> None:
        row = self._neighbour(is_later=step > 0)
        assert row
        await self.app.switch_screen(SidesScreen(self.session, row))

    def _neighbour(self, *, is_later: bool) -> LaunchRow | None:
        """Return the next or the previous of the marked versions, if that has one before it."""
        comparison = self.snapshot.comparison
        if is_later:
            return next((row for row in comparison.pinned if comparison.counterpart(row) is self._row), None)
        return self._before if self._before in comparison.pinned[1:] else None
