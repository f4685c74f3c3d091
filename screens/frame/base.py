"""The keys that work on every screen of the explorer."""

from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from ncutui.analysis.summary.query_syntax import parse_query
from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.errors import InputError
from ncutui.model.text import inert

from ..widgets.dialogs import Choice, Chooser, Reader
from ..widgets.keys import available_actions, key
from . import sharing, status
from .frame import Frame
from .help import help_page


class ExplorerScreen(Frame):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "back", "Come back", "back"),
        key("tab,shift+tab", "switch_pane", "Go to the other pane"),
        key("f", "filter", "Filter kernels", "filter"),
        key("slash", "search", "Search this pane", "search"),
        key("n", "next(1)", "Next match or mark"),
        key("N", "next(-1)", "Previous match or mark"),
        key("s", "source", "Show source and SASS", "source"),
        key("x", "stop", "Stop profiling, or whatever is taking long", "stop"),
        key("L", "log", "Show the run's command and output", "log"),
        key("r", "rerun", "Build and profile again, against this run", "rerun"),
        key("z", "zoom", "Profile just this kernel in full", "zoom"),
        key("b", "pin", "Make this launch the baseline, or undo that", "baseline"),
        key("p", "profile", "Profile a program", "profile"),
        key("O", "open", "Open another report"),
        key("R", "reload_rules", "Reload the rules"),
        key("y", "copy", "Copy this pane"),
        key("Y", "save", "Save this pane as Markdown, CSV or SVG"),
        key("colon,ctrl+p", "palette", "Find a command"),
        key("q,ctrl+c", "app.quit", "Quit", "quit"),
        key("question_mark", "help", "Help", "help"),
    ]

    searched = ""

    @property
    def current_row(self) -> LaunchRow | None:
        raise NotImplementedError

    def step_marks(self, step: int) -> None:
        """Goes to the next thing worth a look."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("source", "pin", "zoom") and self.current_row is None:
            return False
        has_run = self.session.run is not None
        conditions = {
            "stop": self.snapshot.is_running or bool(self._slow_work),
            "log": has_run,
            "zoom": has_run,
            "rerun": not self.snapshot.is_running,
        }
        return conditions.get(action, True) and super().check_action(action, parameters)

    def set_filter(self, text: str, *, on_mistake: str = "") -> None:
        """Put a filter in force, or if it has a mistake, the other one."""

        def apply(cancellation: Cancellation) -> None:
            try:
                self.session.set_filter(text, cancellation)
            except InputError:
                self.session.set_filter(on_mistake, cancellation)
                raise

        self.app.attempt(self.session, "filter", "the filter", apply)

    async def action_filter(self) -> None:
        before = self.snapshot.filter_text

        def finish(text: str | None) -> None:
            # What was typed on the way to a mistake must not stay in force.
            self.set_filter(before if text is None else text, on_mistake=before)

        def preview(text: str) -> None:
            try:
                parse_query(text)
            except InputError as error:  # Half a filter is no mistake yet.
                self.say(str(error))
            else:
                self.session.submit("filter", "the filter", partial(self.session.set_filter, text))

        await self.ask("filter", "speedup>20  likely>10  time>1ms  NAME  nvtx:RANGE  METRIC>N", finish, before, preview)

    async def action_search(self) -> None:
        def finish(text: str | None) -> None:
            self.searched = text or ""
            if self.searched:
                self.action_next(1)

        await self.ask("search", "then n and N step through the matches", finish)

    def action_next(self, step: int) -> None:
        if not self.searched:
            self.step_marks(step)
        elif not self.pane.find(self.searched, step):
            self.say(f"'{inert(self.searched)}' is not in this pane.")

    async def action_back(self) -> None:
        if self.searched:
            self.searched = ""
            self.say("Search cleared.")
        else:
            self.go_back()

    def go_back(self) -> None:
        self.app.pop_screen()

    def action_switch_pane(self) -> None:
        panes = self.panes
        self.focus_pane(panes[(panes.index(self.pane) + 1) % len(panes)] if self.pane in panes else panes[0])

    async def action_source(self) -> None:
        if self.current_row:
            await self.app.show_source(self.session, self.current_row)

    def action_pin(self) -> None:
        row = self.current_row
        comparison = self.snapshot.comparison
        if row and row not in comparison.pinned:
            self.app.attempt(self.session, "pin", "comparing", lambda _: self.session.pin(row))
            self.say("Other launches now show their change from this one.")
        else:
            self.app.attempt(self.session, "pin", "comparing", lambda _: self.session.pin())
            self.say("The earlier run is the baseline again." if comparison.diffs else "Baseline removed.")

    def action_stop(self) -> None:
        self.session.stop()
        self.update()

    async def action_log(self) -> None:
        if run := self.session.run:
            await self.app.push_screen(Reader("Run", partial(status.run_page, run), live=True, follow=True))

    async def action_profile(self) -> None:
        await self.app.ask_to_profile(self.session)

    async def action_rerun(self) -> None:
        await self.app.rerun(self.session)

    async def action_zoom(self) -> None:
        if self.current_row:
            await self.app.zoom(self.session, self.current_row)

    async def action_open(self) -> None:
        await self.app.pick_report()

    def action_reload_rules(self) -> None:
        self.app.attempt(self.session, "rules", "reloading the rules", self.session.reload_rules)

    def action_copy(self) -> None:
        text = sharing.plain_text(self.pane.as_page(), max(self.pane.row_width, 100))
        sharing.copy(self.app, text)
        self.say(f"Copied {text.count(chr(10)):,} lines.")

    async def action_save(self) -> None:
        pane = self.pane

        def finish(name: str | None) -> None:
            if name:
                self.say(f"Saved {inert(str(sharing.save(pane.as_page(), name, max(pane.row_width, 100))))}.")

        await self.ask("save as", f"a name that ends in {' '.join(sharing.SUFFIXES)}", finish)

    def palette_choices(self) -> list[Choice]:
        return [
            Choice(action.binding.description, partial(self.perform, action), action.keys)
            for action in available_actions(self)
        ]

    async def action_palette(self) -> None:
        await self.app.push_screen(Chooser("Commands", self.palette_choices()))

    async def action_help(self) -> None:
        await self.app.push_screen(Reader("Help", partial(help_page, available_actions(self))))
