"""The third screen: source and SASS in linked panes, with the current line explained below."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError
from ncutui.render.labels import launch_title
from ncutui.render.page import Prose, ToSource
from ncutui.session import Session

from ..frame.base import ExplorerScreen
from ..widgets.bars import Paragraphs
from ..widgets.dialogs import Choice, Chooser, Reader
from ..widgets.keys import Task, key
from ..widgets.page_view import PageView
from ..widgets.rows import RowList
from . import editor
from .outline import Outline

if TYPE_CHECKING:
    from ncutui.code.listing import Listing

    from .linked_code import LinkedCode

_PAN_COLUMNS = 16
_CODE_ACTIONS = ("waits_for", "marked_only", "columns", "ptx", "file", "pan", "edit", "explain", "outline", "peak")


class SourceScreen(ExplorerScreen):
    HORIZONTAL_BREAKPOINTS = [(0, "stacked"), (130, "side-by-side")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (36, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        key("n", "next(1)", "Next match, or next marked line by heat", "next", task=Task.FIND),
        key("w", "waits_for", "Go to the instruction that this one waits for (inferred)", "waits for"),
        key("c", "columns", "Choose the columns", "columns"),
        key("e", "edit", "Open this line in $EDITOR", "edit", task=Task.FILES),
        key("space", "explain", "Show all that is known of this line", "more"),
        key("o", "outline", "Show loops, functions, files and spills", "outline"),
        key("P", "peak", "Go to the peak of live registers"),
        key("M", "marked_only", "Show only marked lines, or all", task=Task.FIND),
        key("t", "ptx", "Show or hide PTX"),
        key("right_square_bracket", "file(1)", "Next source file"),
        key("left_square_bracket", "file(-1)", "Previous source file"),
        key("right,l", "pan(1)", "Scroll right"),
        key("left,h", "pan(-1)", "Scroll left"),
    ]

    def __init__(self, session: Session, row: LaunchRow, goal: ToSource | None = None) -> None:
        super().__init__(session)
        self._row = row
        self._goal = goal
        self._code: LinkedCode | None = None
        self._waiting = PageView()
        """It stands in for the code until that is ready, or says why there is none."""
        self._box = Container(id="code")
        self._explanation = Paragraphs("explanation")

    def compose_panes(self) -> ComposeResult:
        with self._box:
            yield self._waiting
        yield self._explanation

    def on_mount(self) -> None:
        self._waiting.placeholder = "Disassembling…"
        self.focus_pane(self._waiting)
        self.show_rows()

    def show_rows(self) -> None:
        if not self._code:  # It is asked for again after a reload of the rules, which drops all listings.
            self.session.inspections.want_listings(self._row)
            self.show_inspection()

    @property
    def panes(self) -> list[RowList]:
        return [*self._code.panes] if self._code else [self._waiting]

    @property
    def current_row(self) -> LaunchRow:
        return self._row

    @property
    def heading(self) -> str:
        return launch_title(self.snapshot.summary, self._row)

    @property
    def code(self) -> "LinkedCode":
        assert self._code, "check_action allows no action on code before it is there"
        return self._code

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "filter":
            return False
        if action in _CODE_ACTIONS and self._code is None:
            return False
        return super().check_action(action, parameters)

    def show_inspection(self) -> None:
        if self._code:
            return
        try:
            listing = self.session.inspections.listing(self._row)
        except InputError as error:
            self._give_up(str(error))
            return
        if listing is None:
            return
        if listing.lines or listing.has_sass:
            self._show_listing(listing)
        else:
            self._give_up(" ".join(listing.notes))

    def _show_listing(self, listing: "Listing") -> None:
        from .linked_code import LinkedCode  # It needs numpy, which came with the listing.

        code = LinkedCode(listing, self._explanation.show, self.focus_pane, self._offer_related)
        self._code = code
        self._waiting.display = False
        self._box.mount(*code.panes)
        self.focus_pane(code.panes[0])
        if not code.open_at(self._goal):
            self.say("Nothing in the report ties this finding to a line.")

    def _give_up(self, reason: str) -> None:
        self._waiting.show(lambda: [Prose(reason)])

    def on_descendant_focus(self) -> None:
        if self._code:
            for pane in self._code.panes:
                if pane is self.focused:
                    self._code.lead_with(pane)
        self.update_footer()

    def step_marks(self, step: int) -> None:
        if self._code:
            self.say(self._code.step_by_heat(step))

    def go_back(self) -> None:
        if self._code and self._code.go_back():
            return
        super().go_back()

    def action_waits_for(self) -> None:
        self.say(self.code.go_to_awaited())

    def action_peak(self) -> None:
        self.say(self.code.go_to_register_peak())

    async def action_outline(self) -> None:
        await self.app.push_screen(Outline(self.code.outline, self.code.follow))

    def palette_choices(self) -> list[Choice]:
        choices = super().palette_choices()
        if self._code:
            choices.append(Choice("Go to this instruction's writers, readers or call sites", self._offer_related))
        return choices

    async def _offer_related(self) -> None:
        if choices := self.code.related():
            await self.app.push_screen(Chooser("Go to a writer, a reader or a call site", choices))
        else:
            self.say("No other instruction shares a register with this one.")

    def action_marked_only(self) -> None:
        self.code.toggle_marked_only()

    def action_ptx(self) -> None:
        self.code.columns.toggle_ptx()

    def action_file(self, step: int) -> None:
        self.code.step_file(step)

    def action_pan(self, step: int) -> None:
        pane = self.code.lead
        pane.pan = max(0, pane.pan + step * _PAN_COLUMNS)
        pane.refresh()

    def action_edit(self) -> None:
        editor.edit(self.app, self.code.current_line())
        self.say("Press r to build and profile again.")

    async def action_explain(self) -> None:
        await self.app.push_screen(Reader("This line", self.code.explanation))

    async def action_columns(self) -> None:
        await self.app.push_screen(Chooser("Columns: a preset, or one more metric", self.code.columns.choices()))
