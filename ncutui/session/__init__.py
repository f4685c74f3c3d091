"""What is open, chosen and compared. The commands, `ncutui.open` and the explorer all work through a `Session`."""

from .inspector import Inspector
from .listener import Listener
from .session import Session
from .settings import Settings
from .snapshot import Snapshot

__all__ = ["Inspector", "Listener", "Session", "Settings", "Snapshot"]
