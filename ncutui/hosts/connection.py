"""One command over ssh while it runs: its output, why it failed, and its end."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ..cancellation import Cancellation
from ..errors import InputError
from ..model.text import inert
from .host import Command, Process
from .pipes import CHUNK_BYTES, cancellable_reader

_SSH_FAILED = 255
_NEW_HOST_WARNING = "Warning: Permanently added"
_CANNOT_ASK = "If ssh has to ask for a password or about the host's key, open it from the command line."
_GRACE_SECONDS = 1


class Connection:
    def __init__(self, ssh: Process, errors: IO[bytes], cancellation: Cancellation, *, may_prompt: bool) -> None:
        assert ssh.stdout
        self.output = cancellable_reader(ssh.stdout.fileno(), cancellation)
        self._ssh = ssh
        self._errors = errors
        self._may_prompt = may_prompt

    def finish(self) -> int:
        """Let ssh end by itself, and return its exit status."""
        while self.output.read1(CHUNK_BYTES):
            pass
        return self._ssh.wait()

    def end(self) -> None:
        """End ssh now, if it is still running. Any thread may call this."""
        ssh = self._ssh
        if ssh.returncode is not None:
            return
        if self._may_prompt:
            ssh.terminate()  # Gently at first: in the middle of a prompt it has the terminal's echo to restore.
            with suppress(subprocess.TimeoutExpired):
                ssh.wait(_GRACE_SECONDS)
            ssh.kill()
        else:
            with suppress(OSError):  # Its group also holds what it started, such as the ssh to a jump host.
                os.killpg(ssh.pid, signal.SIGKILL)

    def last_errors(self) -> str:
        """Return the last two lines of its stderr. The cause may be one line up, but further up are banners."""
        self._errors.seek(0)
        text = self._errors.read().decode(errors="replace")
        lines = [line.strip() for line in text.splitlines()]
        telling = [line for line in lines if line and not line.startswith(_NEW_HOST_WARNING)]
        return inert(" ".join(telling[-2:]))

    def has_said(self, text: str) -> bool:
        self._errors.seek(0)
        return text.encode() in self._errors.read()

    def explain_failed_login(self, last_line: bytes) -> str:
        """Return why the command never ran, given the last line of the output."""
        status = self.finish()
        said = self.last_errors()
        if status != _SSH_FAILED:  # The login worked, so an account without a shell may have printed the cause.
            printed = inert(last_line.decode(errors="replace"))
            said = f"{said} {printed}".strip()
        cause = said or f"ssh ended with status {status} and said nothing"
        if status == _SSH_FAILED and not self._may_prompt:
            return f"{cause.removesuffix('.')}. {_CANNOT_ASK}"
        return cause


@contextmanager
def connected(
    start: Callable[[Command], Process], command: Command, cancellation: Cancellation
) -> Iterator[Connection]:
    """Run the command for as long as the block lasts. A cancellation ends both."""
    cancellation.check()
    with tempfile.TemporaryFile() as errors:
        try:
            ssh = start(command._replace(stderr=errors.fileno()))
        except OSError as error:
            raise InputError(f"cannot run ssh, which other hosts need: {error.strerror}") from error
        with ssh:
            connection = Connection(ssh, errors, cancellation, may_prompt=command.may_prompt)
            try:
                # The thread that cancels ends ssh itself, as on quitting nothing waits for this one.
                with cancellation.interrupting(connection.end):
                    yield connection
            finally:
                connection.end()
