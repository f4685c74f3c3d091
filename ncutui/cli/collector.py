"""When Python looks for cycles among its objects. A program may choose that, and the library must not."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""More than a frame makes. At Python's own 700, every few keys would wait for a walk through all the launches."""


def collect_sparingly() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # The last walk would only free memory that the system is about to take back.
