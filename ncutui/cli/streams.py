"""Makes the standard streams safe to use, whatever state the caller left them in."""

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Lossy(io.FileIO):
    """A file that drops what it cannot write."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            written = super().write(data)
        except OSError:
            written = 0
        return written or memoryview(data).nbytes


def mend_streams() -> None:
    """Lead each closed stream to the null device, and let no message that nobody reads change the exit status."""
    # A new file takes the lowest free descriptor, so in this order each gets its own. Else a report would.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            stream = os.fdopen(descriptor, mode, errors="replace", closefd=False)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)

    original = sys.__stderr__
    if original and sys.stderr is original:
        lossy = io.BufferedWriter(_Lossy(original.fileno(), "w", closefd=False))
        sys.stderr = io.TextIOWrapper(lossy, original.encoding, "backslashreplace", line_buffering=True)
