"""The form that starts a profiling run."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Label

from ncutui.cancellation import Cancellation
from ncutui.errors import InputError
from ncutui.model.text import inert
from ncutui.profiling import ProtonRequest, Request
from ncutui.profiling.preview import commands_of
from ncutui.render import style

from ..widgets.bars import Paragraphs
from ..widgets.keys import key
from ..widgets.workarounds import LineInput
from .fields import FIELDS, NCU, PROTON, to_fields, to_request
from .preview import Preview

_LEAST_HEIGHT = 22
_LINES_AROUND_PREVIEW = 18


class ProfileForm(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "start", "Start"),
        key("escape,ctrl+c", "cancel", "Cancel"),
        key("down,tab", "step(1)", "Next field"),
        key("up,shift+tab", "step(-1)", "Previous field"),
        key("pagedown", "turn_page(1)", "Show more of the command"),
        key("pageup", "turn_page(-1)", "Show the command's earlier lines"),
        key("ctrl+t", "switch_profiler", "Switch between ncu and Proton"),
    ]

    def __init__(
        self, request: Request | None, start: Callable[[Request], Awaitable[None]], *, is_from_report: bool
    ) -> None:
        """`start` closes the form once the run is going. It raises InputError, or later calls `show_error`, if not.

        A report can come from anyone, so a command that `is_from_report` starts only once all of it has been shown.
        """
        super().__init__()
        values = to_fields(request) if request else {}
        self._start = start
        self._starting = Cancellation()
        self._is_from_report = is_from_report
        self._profiler = PROTON if isinstance(request, ProtonRequest) else NCU
        self._inputs: dict[str, LineInput] = {}
        self._rows: dict[str, Horizontal] = {}
        for name, field in FIELDS.items():
            self._inputs[name] = LineInput(inert(values.get(name, "")), field.hint, name)
            self._rows[name] = Horizontal(Label(field.label), self._inputs[name], classes="field")
        self._box = Vertical(classes="dialog form")
        self._hint = Paragraphs("hint")
        self._preview = Preview()

    def compose(self) -> ComposeResult:
        with self._box:
            yield VerticalScroll(*self._rows.values(), can_focus=False)
            yield self._hint
            yield self._preview

    def on_mount(self) -> None:
        self._show_profiler()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_preview)

    def on_input_changed(self) -> None:
        self._show_preview()

    def on_descendant_focus(self) -> None:
        if self.focused and self.focused.id in FIELDS:
            self._hint.show([Text(FIELDS[self.focused.id].hint, style.MUTED)])

    @property
    def _other_profiler(self) -> str:
        return PROTON if self._profiler == NCU else NCU

    def _show_profiler(self) -> None:
        self._box.border_title = Text(f"Profile with {self._profiler}")
        self._box.border_subtitle = Text(f"⏎ start  ↑↓ field  ctrl+t use {self._other_profiler}  esc cancel")
        for field, row in self._rows.items():
            row.display = FIELDS[field].only_for in ("", self._profiler)
        self.set_focus(self._inputs["program"])
        self._show_preview()

    def _show_preview(self) -> None:
        try:
            self._preview.show(commands_of(self._as_run(self._request())))
        except InputError:  # It is half typed, and Enter will say what is wrong.
            self._preview.show([])
        self._box.styles.height = max(_LEAST_HEIGHT, _LINES_AROUND_PREVIEW + self._preview.line_count)

    def _request(self) -> Request:
        return to_request(self._profiler, {name: field.value.strip() for name, field in self._inputs.items()})

    def _as_run(self, request: Request) -> Request:
        """Return what starting the request will run."""
        return request

    def action_turn_page(self, step: int) -> None:
        self._preview.turn_page(step)

    def action_switch_profiler(self) -> None:
        self._profiler = self._other_profiler
        self._show_profiler()

    def action_step(self, step: int) -> None:
        shown = [field for name, field in self._inputs.items() if self._rows[name].display]
        here = next((index for index, field in enumerate(shown) if field is self.focused), 0)
        self.set_focus(shown[(here + step) % len(shown)])

    async def action_start(self) -> None:
        self._show_preview()  # A key runs before the input's own message arrives.
        if self._is_from_report and not self._preview.is_at_end:
            self._preview.turn_page(1)
            self._hint.show(
                [Text("This command is the report's. Read it to its end; then ⏎ starts it.", style.ATTENTION)]
            )
            return
        try:
            await self._start(self._request())
        except InputError as error:
            self.show_error(error)

    def action_cancel(self) -> None:
        self._starting.request()
        self.app.pop_screen()

    def show_wait(self, label: str, starting: Cancellation) -> None:
        """Say that the run is being started, which closing the form gives up."""
        self._starting = starting
        self._hint.show([Text(f"Still {label}; esc cancels", style.ATTENTION)])

    def show_error(self, error: InputError) -> None:
        self._hint.show([Text(str(error), style.BAD)])
