"""A machine that the user's own ssh reaches.

The far side's login shell is only asked to start `sh`, which reads the command from its input. So no word ever meets
a shell whose quoting we do not know.
"""

import errno
import hashlib
import os
import re
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import BinaryIO

from ..cancellation import NEVER, Cancellation
from ..model.text import inert
from ..signal_handlers import wait_interruptibly
from .fetch import SessionRefused, fetch
from .host import Command, Host, Process
from .login import Login, Reply
from .shell_words import path_word, printing
from .transfer import QUIETLY, Transfer

_BRACKETED_ADDRESS = re.compile(r"\[(.*)\]$")
_SCRIPTS_FOLDER = '"${XDG_CACHE_HOME:-$HOME/.cache}"/ncutui/scripts'
_EXISTS = 3
_SILENCE_SECONDS = 5
"""How long one who is leaving waits for a sign of life. ssh itself waits for about a minute."""


@cache
def ssh_host(name: str) -> "SshHost":
    """Return the one object for a host, so that all who name it share its login."""
    return SshHost(name)


class SshHost(Host):
    """Its methods log in if that has not been done yet. Once the link is lost they raise LinkLost, until `log_in`."""

    def __init__(self, name: str) -> None:
        """`name` is as the user wrote it: `gpu-box`, `me@gpu-box` or `[::1]`."""
        self.name = name
        self._login: Login | None = None
        self._logging_in = threading.Lock()

    # The login

    @property
    def is_logged_in(self) -> bool:
        return self._login is not None and self._login.is_alive

    def log_in(self, transfer: Transfer = QUIETLY) -> None:
        with self._logging_in:
            if not self.is_logged_in:
                self.log_out()
                self._login = Login(_BRACKETED_ADDRESS.sub(r"\1", self.name), transfer)

    def log_out(self) -> None:
        if self._login:
            self._login.close()

    def wait_for(self, ended: threading.Event) -> bool:
        while not wait_interruptibly(ended, 1):
            if not self.is_logged_in or self.login.is_silent(_SILENCE_SECONDS):
                self.log_out()
                return wait_interruptibly(ended, 1)
        return True

    @property
    def login(self) -> Login:
        if self._login is None:
            self.log_in()
        assert self._login
        return self._login

    def ask(self, script: str, cancellation: Cancellation = NEVER) -> Reply:
        """Run a short script in `sh`, in one round trip."""
        return self.login.ask(script, cancellation)

    # Commands

    def start(self, command: Command) -> Process:
        """Start the command, whose status is 255 if ssh itself fails.

        Its input is nothing or a pipe. Write to that only once the command has printed something, or `sh` may take it.
        """
        assert command.stdin in (subprocess.DEVNULL, subprocess.PIPE), "ssh's input also carries the command"
        if command.stdin == subprocess.DEVNULL:
            return _start_from_file(self.login.start, command)
        ssh = self.login.start("sh", command)
        assert ssh.stdin
        os.write(ssh.stdin.fileno(), os.fsencode(_script_for(command)))
        return ssh

    def _start_apart(self, command: Command) -> Process:
        return _start_from_file(self.login.start_apart, command)

    def programs_among(self, paths: Sequence[str]) -> list[str]:
        test = r"""[ -f "$path" ] && [ -x "$path" ] && printf '%s\0' "$path" """
        return _separated(self._output(f"for path in {shlex.join(paths)}; do {test}; done; :"))

    def provide(self, script: Path) -> str:
        text = script.read_bytes()
        version = hashlib.sha256(text).hexdigest()[:16]
        place = f'folder={_SCRIPTS_FOLDER}/{version}; file="$folder"/{shlex.quote(script.name)}'
        copy = f'mkdir -p "$folder" && {printing(text)} >"$file.$$" && mv "$file.$$" "$file"'
        return os.fsdecode(self._output(f'{place}; [ -f "$file" ] || {{ {copy}; }} && printf %s "$file"'))

    # Files

    def open(self, path: str, transfer: Transfer = QUIETLY) -> BinaryIO:
        """Return a private copy of the file, which is transferred unless it is cached."""
        self.log_in(transfer)
        try:
            copy = fetch(self.start, path, self.label(path), transfer)
        except SessionRefused:
            copy = fetch(self._start_apart, path, self.label(path), transfer)
        return copy.open("rb")

    def read(self, path: str, size: int) -> bytes:
        return self._output(f"[ -f {path_word(path)} ] && head -c {size} <{path_word(path)}")

    def write(self, path: str, data: bytes) -> None:
        """Replace a file's bytes in place, so that its links and mode stay. A full disk leaves it as it was."""
        file = path_word(path)
        trial = f"{file}.ncutui-$$"
        self._output(f"{printing(data)} >{trial} && cat {trial} >{file}; status=$?; rm -f {trial}; exit $status")

    def variable(self, name: str) -> str:
        return os.fsdecode(self._output(f'printf %s "${name}"'))

    def expand_home(self, path: str) -> str:
        if not path.startswith("~"):
            return path
        return os.fsdecode(self._output(f"printf %s {path_word(path)}")).removeprefix("./")

    def find_folder(self, path: str) -> str | None:
        status, output = self.ask(f"cd {path_word(path)} && pwd")
        return os.fsdecode(output).removesuffix("\n") if status == 0 else None

    def list_folder(self, path: str) -> list[str]:
        folder = path_word(path)
        each_name = r"""for name in * .[!.]*; do [ -e "$name" ] || [ -h "$name" ] && printf '%s\0' "$name"; done; :"""
        # `ls` comes first, as it names the cause of a failure and `cd` need not.
        return _separated(self._output(f"ls {folder}/ >/dev/null && cd {folder} || exit; {each_name}"))

    def matching(self, patterns: Sequence[str]) -> list[list[str]]:
        script = ""
        for pattern in patterns:
            quoted = re.sub(r"\$(\w+)", r'"${\1:-/unset}"', pattern)
            script += rf"""for path in {quoted}; do [ -e "$path" ] && printf '%s\0' "$path"; done; printf '\1'; """
        return [_separated(paths) for paths in self._output(script).split(b"\1")[:-1]]

    def exists(self, path: str) -> bool:
        return self.ask(f"[ -e {path_word(path)} ] || [ -h {path_word(path)} ]").status == 0

    def create(self, path: str) -> None:
        file = path_word(path)
        self._output(f"(set -C; : >{file}) && exit; [ -e {file} ] && exit {_EXISTS}")

    def remove(self, path: str) -> None:
        self._output(f"rm -f {path_word(path)}")

    def _output(self, script: str) -> bytes:
        """Return what a script prints. If it fails, raises OSError with the end of its message."""
        status, output = self.ask(script)
        if status == _EXISTS:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        if status:
            _, _, cause = output.decode(errors="replace").strip().rpartition(": ")
            raise OSError(errno.EIO, inert(cause) or "it is not a file")
        return output


def _separated(output: bytes) -> list[str]:
    """Return the names, each of which ends in a NUL."""
    return os.fsdecode(output).split("\0")[:-1]


def _start_from_file(start: Callable[[str, Command], Process], command: Command) -> Process:
    with tempfile.TemporaryFile() as script:
        script.write(os.fsencode(_script_for(command)))
        script.seek(0)
        return start("sh", command._replace(stdin=script.fileno()))


def _script_for(command: Command) -> str:
    """Return the lines that make `sh` run the command."""
    lines = []
    if command.folder:
        lines.append(f"cd -- {shlex.quote(command.folder)} || exit")
    for name, value in command.environment.items():
        lines.append("export " + shlex.quote(f"{name}={value}"))
    no_input = " </dev/null" if command.stdin == subprocess.DEVNULL else ""
    lines.append(f"exec {shlex.join(command.words)}{no_input}")
    return "\n".join(lines) + "\n"
