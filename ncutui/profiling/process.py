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
from typing import NamedTuple

from ..hosts.host import Command, Host, Process
from . import sudo

GUARD = Path(__file__).with_name("scripts") / "guard.py"
_POLL_SECONDS = 0.05
_CHUNK_BYTES = 1 << 16
_MAX_LAST_CHUNKS = 64
TERMINAL_ROWS = 24
TERMINAL_COLUMNS = 100


class Job(NamedTuple):
    """A build, or a profiler with its program."""

    words: tuple[str, ...]
    folder: Path
    environment: Mapping[str, str]
    """Added to the host's own."""
    grace_seconds: float
    """How long it may take to end once it is interrupted."""
    via: tuple[str, ...] = ()
    is_build: bool = False
    stdin: int = subprocess.DEVNULL
    reservations: tuple[str, ...] = ()
    """The markers that keep names for the run. On another host, the guard removes them if the link drops."""


class Lifeline:
    """A named pipe whose closing tells the guards to stop. It has a name because sudo passes no descriptor on."""

    def __init__(self) -> None:
        self.path = Path(tempfile.gettempdir(), f"ncutui-{uuid.uuid4().hex}")
        os.mkfifo(self.path, 0o600)
        self._held = self.path.open("r+b", buffering=0)

    @property
    def is_cut(self) -> bool:
        return self._held.closed

    def cut(self) -> None:
        self._held.close()

    def remove(self) -> None:
        self.cut()
        self.path.unlink(missing_ok=True)


def run_guarded(host: Host, job: Job, lifeline: Lifeline, on_output: Callable[[bytes], None]) -> int:
    """Run the job to its end, and return its exit status. `on_output` is called often, with no bytes if none came."""
    words = _guarded_words(host, job, lifeline)
    ours, theirs = _output_channel(job)
    command = Command(
        words,
        folder=str(job.folder),
        environment=job.environment,
        stdin=job.stdin,
        stdout=theirs,
        may_prompt=sudo.is_sudo(job.via),  # sudo remembers a password only within the terminal's session.
    )
    try:
        guard = host.start(command)
        try:
            _relay(guard, ours, on_output)
        except BaseException:  # The job must have ended by the time that the run is said to have failed.
            lifeline.cut()
            _relay(guard, ours, lambda _chunk: None)
            raise
        return guard.returncode
    finally:
        os.close(ours)
        os.close(theirs)


def _guarded_words(host: Host, job: Job, lifeline: Lifeline) -> tuple[str, ...]:
    """Return the job's words, with the guard and the launcher in front."""
    # A build may leave a compiler cache or a build server running on purpose.
    leftovers = "keep" if job.is_build else "sweep"
    guard = (sys.executable, "-I", "-S", str(GUARD), str(lifeline.path), str(job.grace_seconds), leftovers)
    # Only root can end root's processes. Where sudo allows nothing but ncu, we rely on it to pass signals on.
    if sudo.is_sudo(job.via) and sudo.allows(host, job.via, *guard, "true"):
        return (*guard, *job.via, *guard, *job.words)
    return (*guard, *job.via, *job.words)


def _output_channel(job: Job) -> tuple[int, int]:
    """Return the end that we read, and the end that the job writes."""
    # On a terminal, programs print each line at once. Launchers and builds would take it for one to talk to.
    if job.via or job.is_build:
        return os.pipe()
    ours, theirs = os.openpty()
    size = struct.pack("4H", TERMINAL_ROWS, TERMINAL_COLUMNS, 0, 0)
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, size)  # Progress bars need a width.
    return ours, theirs


def _relay(guard: Process, output: int, on_output: Callable[[bytes], None]) -> None:
    """Pass the output on until the guard has ended."""
    while guard.poll() is None:
        on_output(_read(output))
    for _ in range(_MAX_LAST_CHUNKS):  # Bounded, as a build server may go on writing.
        chunk = _read(output)
        if not chunk:
            break
        on_output(chunk)


def _read(descriptor: int) -> bytes:
    """Return what arrives within a moment, which may be nothing."""
    with suppress(OSError):
        readable, _, _ = select.select([descriptor], [], [], _POLL_SECONDS)
        if readable:
            return os.read(descriptor, _CHUNK_BYTES)
    return b""
