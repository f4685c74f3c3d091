"""Runs commands under the guard, which sees to it that none outlives a stop or ncutui itself."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import tempfile
import termios
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from . import sudo

GUARD = Path(__file__).with_name("scripts") / "guard.py"
_POLL_SECONDS = 0.05
_CHUNK_BYTES = 1 << 16
_MAX_LAST_CHUNKS = 64


class Lifeline:
    """A named pipe whose closing tells the guards to stop. It has a name because sudo passes no descriptor on."""

    def __init__(self) -> None:
        self.path = Path(tempfile.gettempdir(), f"ncutui-{uuid.uuid4().hex}")
        os.mkfifo(self.path, 0o600)
        self._held = self.path.open("r+b", buffering=0)

    def cut(self) -> None:
        self._held.close()

    def remove(self) -> None:
        self.cut()
        self.path.unlink(missing_ok=True)


def run_guarded(
    command: tuple[str, ...],
    lifeline: Lifeline,
    on_output: Callable[[bytes], None],
    *,
    folder: Path,
    environment: Mapping[str, str],
    grace_seconds: float,
    via: tuple[str, ...] = (),
    is_build: bool = False,
    stdin: int = subprocess.DEVNULL,
) -> int:
    """Returns the exit status. `on_output` is called often, with no bytes when there are none."""
    # A build may leave a compiler cache or a build server running on purpose.
    leftovers = "keep" if is_build else "sweep"
    guard = (sys.executable, "-I", "-S", str(GUARD), str(lifeline.path), str(grace_seconds), leftovers)
    # Only root can end root's processes. Where sudo allows nothing but ncu, we rely on it to pass signals on.
    inner_guard = guard if sudo.is_sudo(via) and sudo.allows(via, *guard, "true") else ()
    # On a terminal, programs print each line at once. Launchers and builds would take it for one to talk to.
    ours, theirs = os.pipe() if via or is_build else _terminal()
    try:
        child = subprocess.Popen(
            [*guard, *via, *inner_guard, *command],
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=theirs,
            stderr=theirs,
            start_new_session=not sudo.is_sudo(via),  # sudo remembers a password only within the terminal's session.
        )
        while child.poll() is None:
            on_output(_read(ours, _POLL_SECONDS))
        for _ in range(_MAX_LAST_CHUNKS):  # Bounded, as a build server may go on writing.
            if not (chunk := _read(ours, _POLL_SECONDS)):
                break
            on_output(chunk)
        return child.returncode
    finally:
        os.close(ours)
        os.close(theirs)


def _terminal() -> tuple[int, int]:
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))  # Progress bars need a width.
    return ours, theirs


def _read(descriptor: int, timeout: float) -> bytes:
    with suppress(OSError):
        if select.select([descriptor], [], [], timeout)[0]:
            return os.read(descriptor, _CHUNK_BYTES)
    return b""
