"""What is open, chosen and compared. The commands, `ncutui.open` and the explorer all work through a `Session`."""

from .inspector import Inspector
from .session import Listener, Session
from .settings import Settings
from .snapshot import Snapshot

__all__ = ["Inspector", "Listener", "Session", "Settings", "Snapshot"]
