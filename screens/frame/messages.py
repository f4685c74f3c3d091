"""News from a session's threads, as messages for the event loop."""

from textual.app import App
from textual.message import Message

from ncutui.errors import InputError
from ncutui.session import Listener


class SnapshotChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, SnapshotChanged)


class InspectionReady(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, InspectionReady)


class WorkerFailed(Message):
    def __init__(self, error: InputError) -> None:
        super().__init__()
        self.error = error


class Messenger(Listener):
    """Posts what it hears to the app."""

    def __init__(self, app: App[None]) -> None:
        self._app = app

    def on_snapshot(self) -> None:
        self._app.post_message(SnapshotChanged())

    def on_inspection(self) -> None:
        self._app.post_message(InspectionReady())

    def on_error(self, error: InputError) -> None:
        self._app.post_message(WorkerFailed(error))
