"""What ncutui asks of a machine: run this, and read that file."""

import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..signal_handlers import wait_interruptibly
from .transfer import QUIETLY, Transfer

Process = subprocess.Popen[bytes]
"""The process here that stands for a command: the command itself, or the ssh that runs it."""

Stream = int | None
"""As for `subprocess`: a file descriptor, PIPE, STDOUT or DEVNULL, or None for ncutui's own stream."""


class Command(NamedTuple):
    """A program to run. By default it reads nothing, and all that it prints goes into one pipe."""

    words: Sequence[str]
    """They reach the program as they are: no shell expands them."""
    folder: str = ""
    environment: Mapping[str, str] = {}
    """Added to the host's own."""
    stdin: Stream = subprocess.DEVNULL
    stdout: Stream = subprocess.PIPE
    stderr: Stream = subprocess.STDOUT
    may_prompt: bool = True
    """Whether it shares the user's terminal. If not, its process leads a session and a process group of its own."""


class Answer(NamedTuple):
    """How a command ended, and what it printed."""

    status: int
    output: str


class Host(ABC):
    """A machine that runs commands and holds files.

    Methods on files raise OSError with the cause. Any method raises InputError if the host cannot be reached.
    """

    name = ""
    """As the user wrote it. This machine has none."""

    @property
    @abstractmethod
    def is_logged_in(self) -> bool: ...

    @abstractmethod
    def log_in(self, transfer: Transfer = QUIETLY) -> None:
        """Log in, unless the last login still stands. Raises InputError with the cause, or Cancelled."""

    @abstractmethod
    def start(self, command: Command) -> Process:
        """Start the command, and return at once. Raises OSError if no process can be started."""

    @abstractmethod
    def open(self, path: str, transfer: Transfer = QUIETLY) -> BinaryIO:
        """Return the file's bytes as a regular file here, which is a copy if it has to be.

        Raises OSError or InputError with the cause, to which the caller adds the path, or Cancelled.
        """

    @abstractmethod
    def programs_among(self, paths: Sequence[str]) -> list[str]:
        """Return those of the paths that are executable files."""

    @abstractmethod
    def provide(self, script: Path) -> str:
        """Return the path there of one of ncutui's own scripts, which is copied over if it has to be."""

    @abstractmethod
    def read(self, path: str, size: int) -> bytes:
        """Return the start of a file, up to so many bytes."""

    @abstractmethod
    def variable(self, name: str) -> str:
        """Return the value of an environment variable, which is empty if it is not set."""

    @abstractmethod
    def expand_home(self, path: str) -> str:
        """Return the path with a leading `~` or `~user` replaced, where there is such a user."""

    @abstractmethod
    def find_folder(self, path: str) -> str | None:
        """Return the absolute path of a folder, or None if it is none."""

    @abstractmethod
    def list_folder(self, path: str) -> list[str]:
        """Return the names in a folder."""

    @abstractmethod
    def matching(self, patterns: Sequence[str]) -> list[list[str]]:
        """Return the paths that match each pattern. These are ncutui's own, as `~`, `$NAME` and `*` are expanded."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Return whether anything has this path, be it only a broken link."""

    @abstractmethod
    def create(self, path: str) -> None:
        """Make an empty file. Raises FileExistsError if the path is taken."""

    @abstractmethod
    def remove(self, path: str) -> None:
        """Remove a file, if it is there."""

    def label(self, path: object) -> str:
        """Return a path there as the user would write it here."""
        if not self.name:
            return str(path)
        return f"{self.name}:{path}"

    def wait_for(self, ended: threading.Event) -> bool:
        """Wait for the end of work that needs the host, and return True. If it falls silent, log out instead."""
        return wait_interruptibly(ended)

    def run(self, command: Command, timeout: float | None = None) -> Answer:
        """Run the command to its end. Raises OSError as `start` does, or TimeoutExpired after killing it."""
        with self.start(command) as process:
            try:
                output, _ = process.communicate(timeout=timeout)
            except BaseException:
                process.kill()
                raise
        text = output.decode(errors="replace") if output else ""
        return Answer(process.returncode, text)
