"""How a session tells its user that something has happened."""

from ..errors import InputError


class Listener:
    """Hears from a session, on whichever thread has the news. This one ignores it all."""

    def on_snapshot(self) -> None:
        """There is a new snapshot."""

    def on_inspection(self) -> None:
        """A listing, an assessment or a metric that was asked for is ready."""

    def on_error(self, error: InputError) -> None:
        """A worker has failed."""
