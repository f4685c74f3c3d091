"""The keys that work on every screen of the explorer."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import ClassVar

from textual.binding import BindingType

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.errors import InputError
from ncutui.model import Contents
from ncutui.model.text import inert
from ncutui.render.page import ToScreen

from ..widgets.dialogs import Choice, Chooser, Reader
from ..widgets.keys import Task, available_actions, key
from . import sharing, status
from .frame import Frame
from .help import help_page

_FILTER_EXAMPLE = "speedup>20  likely>10  time>1ms  NAME  nvtx:RANGE  METRIC>N"
_NARROWEST_COPY = 100
_PREVIEW_SECONDS = 0.02
"""Rows that are filtered this soon are drawn with the letter that was typed, rather than a frame later."""
_KEYLESS_SCREENS = {
    ToScreen.SIDES: "Side by side: this code and the baseline's",
    ToScreen.WHAT_IF: "What if: the occupancy calculator",
}


class ExplorerScreen(Frame):
    """To add a screen, subclass this to take a session and a launch's row, and give it a `visit` key below."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "back", "Come back", "back", task=Task.GO),
        key("tab,shift+tab", "switch_pane", "Go to the other pane", task=Task.GO),
        key("f", "filter", "Filter kernels", "filter", task=Task.FIND),
        key("slash", "search", "Search this pane", "search", task=Task.FIND),
        key("n", "next(1)", "Next match or mark", task=Task.FIND),
        key("N", "next(-1)", "Previous match or mark", task=Task.FIND),
        key("s", "visit('source.screen:SourceScreen')", "Show source and SASS", "source"),
        key("x", "stop", "Stop profiling, or whatever is taking long", "stop", task=Task.PROFILE),
        key("L", "log", "Show the run's command and output", "log", task=Task.PROFILE),
        key("r", "rerun", "Build and profile again, against this run", "rerun", task=Task.PROFILE),
        key("z", "zoom", "Profile just this kernel in full", "zoom", task=Task.PROFILE),
        key("b", "pin", "Mark this launch as a baseline, or unmark it", "baseline", task=Task.COMPARE),
        key("p", "profile", "Profile a program", "profile", task=Task.PROFILE),
        key("O", "open", "Open another report", task=Task.FILES),
        key("R", "reload_rules", "Reload the rules", task=Task.FILES),
        key("y", "copy", "Copy this pane", task=Task.FILES),
        key("Y", "save", "Save this pane as Markdown, CSV, text or SVG", task=Task.FILES),
        key("colon,ctrl+p", "palette", "Find a command", task=Task.GENERAL),
        key("question_mark", "help", "Help", "help", task=Task.GENERAL),
        key("q,ctrl+c", "app.quit", "Quit", "quit", task=Task.GENERAL),
    ]

    searched = ""
    """The text that `n` looks for."""

    @property
    def current_row(self) -> LaunchRow | None:
        """The launch that keys act on."""
        raise NotImplementedError

    def step_marks(self, step: int) -> None:
        """Go to the next thing worth a look, or with a step of -1 to the previous one."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Return whether an action can be done now. One that cannot is also left out of the footer and the help."""
        if not super().check_action(action, parameters):
            return False
        match action:
            case "visit":
                is_here = str(parameters[0]).endswith(f":{type(self).__name__}")
                return self.current_row is not None and not is_here
            case "pin":
                return self.current_row is not None
            case "zoom":
                row = self.current_row
                return row is not None and (self.session.run is not None or Contents.HOST in row.report.contents)
            case "log":
                return self.session.run is not None
            case "stop":
                return self.snapshot.is_running or bool(self.slow_work)
            case "rerun":
                return not self.snapshot.is_running
        return True

    # Moving about

    async def action_visit(self, screen: str) -> None:
        """Open a screen on the current launch. It is named as `module:Class`, and imported on first use."""
        screen_class = resolve_name(f"ncutui.screens.{screen}")
        await self.app.push_screen(screen_class(self.session, self.current_row))

    def action_back(self) -> None:
        if self.searched:
            self.searched = ""
            self.say("Search cleared.")
        else:
            self.go_back()

    def go_back(self) -> None:
        self.app.pop_screen()

    def action_switch_pane(self) -> None:
        panes = self.panes
        following = 0
        if self.pane in panes:
            following = (panes.index(self.pane) + 1) % len(panes)
        self.focus_pane(panes[following])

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

    # Choosing and comparing

    async def action_filter(self) -> None:
        before = self.snapshot.filter_text

        def finish(text: str | None) -> None:
            self.set_filter(before if text is None else text, fallback=before)

        await self.ask("filter", _FILTER_EXAMPLE, finish, before, self._preview_filter)

    def set_filter(self, text: str, *, fallback: str = "") -> None:
        """Put a filter in force. If it has a mistake or is stopped, the `fallback` is left in force."""

        def apply(cancellation: Cancellation) -> None:
            if self.session.snapshot.filter_text != text.strip():  # It may be what was typed on the way.
                self.session.set_filter(fallback, cancellation)
            self.session.set_filter(text, cancellation)

        self.app.attempt(self.session, "filter", "the filter", apply)

    def _preview_filter(self, text: str) -> None:
        """Apply what has been typed so far. Half a filter is no mistake yet, so its fault is only a hint."""

        fault = ""

        def show_hint() -> None:
            if self.typed_text == text:
                self.say(fault)

        def apply(cancellation: Cancellation) -> None:
            nonlocal fault
            try:
                self.session.set_filter(text, cancellation)
            except InputError as error:
                fault = str(error)
                self.app.call_later(show_hint)

        # It has no label, as x is text while the prompt is open. Escape cancels it.
        task = self.session.submit("filter", "", apply)
        if task.ended.wait(_PREVIEW_SECONDS):
            self.app.on_snapshot_changed()
        show_hint()

    def action_pin(self) -> None:
        row = self.current_row
        assert row
        comparison = self.snapshot.comparison
        if row.key in comparison.letters:
            self._pin([pinned for pinned in comparison.pinned if pinned.key != row.key])
        elif comparison.pinned:
            self._pin([*comparison.pinned, row], "Each baseline is now compared with the one before; see Steps.")
        else:
            self._pin([row], "Other launches now show their change from this one. b on another adds a step.")

    def _pin(self, rows: Sequence[LaunchRow], message: str = "Baseline removed.") -> None:
        self.app.attempt(self.session, "pin", "", lambda _: self.session.pin(*rows))
        if not rows and self.snapshot.comparison.diffs:
            message = "The earlier run is the baseline again."
        self.say(message)

    # Reports, rules and runs

    async def action_open(self) -> None:
        await self.app.pick_report()

    def action_reload_rules(self) -> None:
        # It has no label, as the file that takes long is named.
        self.app.attempt(self.session, "rules", "", self.session.reload_rules)

    def action_stop(self) -> None:
        # It goes by what is shown: if that has just ended by itself, the run must not be stopped in its place.
        if not self.slow_work:
            self.session.stop_run()
        elif stopped := self.session.stop_slow_work():
            self.say(f"Stopped {' and '.join(stopped)}.")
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

    # Sharing

    def action_copy(self) -> None:
        text = sharing.plain_text(self.pane.as_page(), self._shared_width)
        sharing.copy(self.app, text)
        lines = text.count("\n")
        self.say(f"Copied {lines:,} lines.")

    async def action_save(self) -> None:
        pane = self.pane
        width = self._shared_width

        def finish(name: str | None) -> None:
            if name:
                path = sharing.save(pane.as_page(), name, width)
                self.say(f"Saved {inert(str(path))}.")

        await self.ask("save as", f"a name that ends in {' '.join(sharing.SUFFIXES)}", finish)

    @property
    def _shared_width(self) -> int:
        return max(self.pane.row_width, _NARROWEST_COPY)

    # Finding one's way

    def palette_choices(self) -> list[Choice]:
        choices = [
            Choice(action.binding.description, partial(self.perform, action), action.keys)
            for action in available_actions(self)
        ]
        if self.snapshot.comparison.pinned:
            choices.append(Choice("Unmark all baselines", partial(self._pin, [], "Baselines removed.")))
        return choices

    async def action_palette(self) -> None:
        await self.app.push_screen(Chooser("Commands", [*self.palette_choices(), *self._keyless_screens()]))

    def _keyless_screens(self) -> list[Choice]:
        return [
            Choice(label, partial(self.action_visit, screen.value))
            for screen, label in _KEYLESS_SCREENS.items()
            if self.check_action("visit", (screen.value,))
        ]

    async def action_help(self) -> None:
        choices = [*self.palette_choices(), *self._keyless_screens()]
        keyless = [choice.label for choice in choices if not choice.detail]
        await self.app.push_screen(Reader("Help", partial(help_page, available_actions(self), keyless)))
