"""What ncutui asks of a machine: run this, and read that file."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import BinaryIO, NamedTuple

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
    """A machine that runs commands and holds files."""

    @abstractmethod
    def start(self, command: Command) -> Process:
        """Start the command, and return at once. Raises OSError if no process can be started."""

    @abstractmethod
    def open(self, path: str, transfer: Transfer = QUIETLY) -> BinaryIO:
        """Return the file's bytes as a regular file here, which is a copy if it has to be.

        Raises OSError or InputError with the cause, to which the caller adds the path, or Cancelled.
        """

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
