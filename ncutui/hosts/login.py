"""The one login to a host, which every command there shares.

It is an ssh connection that later ones are multiplexed over. Its own session is a `sh` that stays, and answers short
questions in one round trip each. That `sh` ends with its input, so the login does not outlive ncutui.
"""

import atexit
import os
import re
import select
import shutil
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..cancellation import NEVER, Cancellation
from ..errors import InputError
from .connection import Connection, connected
from .host import Command, Process
from .local import LOCAL
from .pipes import CHUNK_BYTES
from .transfer import Transfer

_OPTIONS = (
    # As scp does, switch off what a host's configuration may hold for interactive logins.
    "-x",
    "-oRemoteCommand=none",
    "-oClearAllForwardings=yes",
    "-oPermitLocalCommand=no",
    # Compress, and notice a dead link.
    "-C",
    "-oServerAliveInterval=15",
)
_NEVER_ASK = "-oBatchMode=yes"
# Where the shared connection is gone, ssh would else log in afresh.
_ONLY_SHARED = ("-oControlMaster=no", "-oProxyCommand=false", _NEVER_ASK)
# Ctrl-C stops a run, and the link must stay to bring back what it collected.
_IGNORING_CTRL_C = ("sh", "-c", 'trap "" INT QUIT; exec "$@"', "sh")
_LONGEST_FOLDER = 60
"""A socket's path has about 100 bytes at most, and ssh needs some for a suffix."""
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1


class LinkLost(InputError):
    """The connection to a host has ended."""


class Reply(NamedTuple):
    """How a script ended, and all that it printed."""

    status: int
    output: bytes


class Login:
    def __init__(self, destination: str, transfer: Transfer) -> None:
        """Log in. Raises InputError with ssh's own words, or Cancelled."""
        self._destination = destination
        self._turn = threading.Lock()
        self._unread = bytearray()
        self._is_lost = False
        self._heard_at = 0.0
        self._folder = ""
        self._socket = _users_socket(destination, transfer.cancellation)
        words = [*_IGNORING_CTRL_C, "ssh", "-T", *_OPTIONS]
        if not self._socket:
            self._folder = _private_folder()
            self._socket = f"{self._folder}/ssh".replace("%", "%%")
            words += ["-oControlMaster=yes", "-oControlPersist=no", "-S", self._socket]
        if not transfer.may_prompt:
            words.append(_NEVER_ASK)
        words += ["--", destination, "sh -s"]

        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by close)
        errors = self._errors.fileno()
        self._ssh = LOCAL.start(Command(words, stdin=subprocess.PIPE, stderr=errors, may_prompt=transfer.may_prompt))
        self._connection = Connection(self._ssh, self._errors, transfer.cancellation, may_prompt=transfer.may_prompt)
        atexit.register(self.close)
        try:
            with transfer.cancellation.interrupting(self._connection.end):
                self._await_shell(transfer.cancellation)
        except BaseException:
            self._connection.end()
            self.close()
            raise

    @property
    def is_alive(self) -> bool:
        return not self._is_lost and self._ssh.poll() is None

    def start(self, line: str, streams: Command, *, on_terminal: bool = False) -> Process:
        """Have the far side's login shell run a line, which must mean the same in any shell."""
        terminal = ("-tt", "-enone") if on_terminal else ("-T",)
        words = ["ssh", *terminal, *_OPTIONS, *_ONLY_SHARED, "-S", self._socket, "--", self._destination, line]
        return LOCAL.start(streams._replace(words=words, folder="", environment={}, may_prompt=False))

    def start_apart(self, line: str, streams: Command) -> Process:
        """Do the same through a login of its own, which may prompt."""
        asking = () if streams.may_prompt else (_NEVER_ASK,)
        words = ["ssh", "-T", *_OPTIONS, *asking, "-S", "none", "--", self._destination, line]
        return LOCAL.start(streams._replace(words=words, folder="", environment={}))

    def ask(self, script: str, cancellation: Cancellation = NEVER) -> Reply:
        """Run a short script, and return its reply. Any thread may ask. Raises LinkLost, or Cancelled."""
        # It sets the reply apart from what login scripts print, and from a reply that nobody waited for.
        mark = uuid.uuid4().hex
        with self._turn:
            self._send(f"echo {mark}; (\n{script}\n) </dev/null 2>&1; echo {mark} $?\n")
            self._read_until(f"{mark}\n", cancellation)
            output = self._read_until(f"{mark} ", cancellation)
            return Reply(int(self._read_until("\n", cancellation)), output)

    def is_silent(self, seconds: float) -> bool:
        """Return whether a question meets so long a silence. A long reply to an earlier one is no silence."""

        def ask() -> None:
            with suppress(LinkLost):
                self.ask(":")

        asked_at = time.monotonic()
        question = threading.Thread(target=ask, name="asking", daemon=True)
        question.start()
        while question.is_alive():
            if time.monotonic() - max(asked_at, self._heard_at) > seconds:
                return True
            question.join(_POLL_SECONDS)
        return False

    def close(self) -> None:
        atexit.unregister(self.close)
        self._is_lost = True
        assert self._ssh.stdin and self._ssh.stdout
        with suppress(OSError):
            self._ssh.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._ssh.wait(_GRACE_SECONDS)
        if self._folder:  # The user's own connection may carry other sessions.
            self._connection.end()
            shutil.rmtree(self._folder, ignore_errors=True)
        self._ssh.stdout.close()
        self._errors.close()

    def _await_shell(self, cancellation: Cancellation) -> None:
        try:
            self.ask(":", cancellation)
        except LinkLost:
            _, _, last_line = bytes(self._unread).strip().rpartition(b"\n")
            raise InputError(self._connection.explain_failed_login(last_line)) from None

    def _send(self, script: str) -> None:
        assert self._ssh.stdin
        if self._is_lost:
            raise self._lost()
        with suppress(OSError, ValueError):  # If ssh has ended, its output ends too.
            self._ssh.stdin.write(os.fsencode(script))
            self._ssh.stdin.flush()

    def _read_until(self, text: str, cancellation: Cancellation) -> bytes:
        """Return the output that comes before the text, and pass over the text."""
        end = text.encode()
        searched = 0
        while (place := self._unread.find(end, searched)) < 0:
            searched = max(0, len(self._unread) - len(end))
            self._unread += self._read(cancellation)
        before = bytes(self._unread[:place])
        del self._unread[: place + len(end)]
        return before

    def _read(self, cancellation: Cancellation) -> bytes:
        """Return what arrives within a moment, which may be nothing."""
        assert self._ssh.stdout
        cancellation.check()
        try:
            if not select.select([self._ssh.stdout], [], [], _POLL_SECONDS)[0]:
                return b""
            chunk = os.read(self._ssh.stdout.fileno(), CHUNK_BYTES)
        except (OSError, ValueError):  # Another thread has closed it.
            chunk = b""
        if not chunk:
            raise self._lost()
        self._heard_at = time.monotonic()
        return chunk

    def _lost(self) -> LinkLost:
        self._is_lost = True
        return LinkLost("the connection was lost")


def _users_socket(destination: str, cancellation: Cancellation) -> str:
    """Return the socket by which the user's configuration shares connections to the host, if it does."""
    with connected(LOCAL.start, Command(["ssh", "-G", "--", destination], may_prompt=False), cancellation) as ssh:
        settings = os.fsdecode(ssh.output.read())
    socket = re.search(r"^controlpath (.+)", settings, re.MULTILINE)
    if not socket:
        return ""
    starts_by_itself = re.search(r"^controlmaster auto$", settings, re.MULTILINE)
    if starts_by_itself and Path(socket[1]).expanduser().parent.is_dir():
        return socket[1]
    with connected(
        LOCAL.start, Command(["ssh", "-O", "check", "--", destination], may_prompt=False), cancellation
    ) as ssh:
        is_open = ssh.finish() == 0
    return socket[1] if is_open else ""


def _private_folder() -> str:
    """Return a new folder for a socket, which only the user can enter."""
    is_too_long = len(os.fsencode(tempfile.gettempdir())) > _LONGEST_FOLDER
    return tempfile.mkdtemp(prefix="ncutui-", dir="/tmp" if is_too_long else None)
