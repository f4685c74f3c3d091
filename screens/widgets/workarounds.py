"""Where Textual's own behaviour does not suit us."""

import asyncio
import io
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rich.segment import Segment
from textual.app import App, SuspendNotSupported
from textual.binding import Binding
from textual.color import Color
from textual.filter import LineFilter
from textual.widgets import Input

from ncutui.errors import InputError
from ncutui.render.ascii import to_ascii
from ncutui.signal_handlers import Handler, handlers_replaced


class AsciiFilter(LineFilter):
    """Rewrites everything on its way to the terminal, as Textual has no ASCII mode."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


class _DroppableOutput(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def outlive_the_terminal() -> None:
    """Drop writes that fail, as they do once a connection is lost.

    A failure kills Textual's writer, and the app would wait on it for ever.
    """
    buffered = io.BufferedWriter(_DroppableOutput(2, "w", closefd=False))
    output = io.TextIOWrapper(buffered, sys.stderr.encoding, sys.stderr.errors, line_buffering=True)
    sys.stderr = sys.__stderr__ = output  # type: ignore[misc]


class LineInput(Input, inherit_bindings=False):
    """An Input whose cursor does not blink (that costs 2.5 KB/s), and that takes typed-ahead keys in order."""

    BINDINGS = tuple(  # type: ignore[assignment]
        replace(binding, priority=True, description="")
        for binding in Binding.make_bindings(Input.BINDINGS)
        if binding.key not in ("enter", "ctrl+c")
    )

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self.on_edit: Callable[[str], None] | None = None
        """Hears of each new value before it is drawn. The `Changed` message would come a frame later."""

    def watch_value(self, value: str) -> None:
        if self.is_mounted and self.on_edit:
            self.on_edit(value)

    async def catch_up(self) -> None:
        """Wait until all typed characters are in the value. They are queued, while bindings run at once."""
        emptied = asyncio.Event()
        if self.call_later(emptied.set):
            await emptied.wait()


def with_terminal(app: App[None], work: Callable[[], object]) -> None:
    """Hand the terminal to another program. An exception raised through `suspend` would never take it back."""
    failure = None
    try:
        with app.suspend(), _standing_by():
            try:
                work()
            except InputError as error:
                failure = error
    except SuspendNotSupported as error:
        raise InputError("this terminal cannot be handed to another program") from error
    if failure:
        raise failure


@contextmanager
def _standing_by() -> Iterator[None]:
    """Leave the terminal's signals to the program that has it. They reach us too, as we are in its process group."""

    def overlook(_number: int, _frame: object) -> None:
        """Unlike SIG_IGN, this is not handed down to that program."""

    handlers: dict[signal.Signals, Handler] = {
        signal.SIGINT: overlook,
        signal.SIGQUIT: overlook,
        # Textual's own handlers would take the terminal back after `fg`.
        signal.SIGTSTP: signal.SIG_DFL,
        signal.SIGCONT: signal.SIG_DFL,
    }
    with handlers_replaced(handlers):
        yield
