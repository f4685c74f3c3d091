"""The machine that ncutui runs on."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from glob import glob
from pathlib import Path
from typing import BinaryIO

from ..cancellation import Cancellation
from ..errors import MORE_ROOM, InputError
from .host import Command, Host, Process
from .pipes import CHUNK_BYTES, cancellable_reader
from .transfer import QUIETLY, Transfer

STDIN = "-"


class LocalHost(Host):
    @property
    def is_logged_in(self) -> bool:
        return True

    def log_in(self, transfer: Transfer = QUIETLY) -> None:
        pass

    def start(self, command: Command) -> Process:
        return subprocess.Popen(
            command.words,
            cwd=command.folder or None,
            env={**os.environ, **command.environment},
            stdin=command.stdin,
            stdout=command.stdout,
            stderr=command.stderr,
            start_new_session=not command.may_prompt,
        )

    def open(self, path: str, transfer: Transfer = QUIETLY) -> BinaryIO:
        """Return the file itself, or a copy of all that comes from a named pipe, or for `-` from standard input."""
        if path == STDIN:
            return _copy_of(sys.stdin.buffer, transfer.cancellation)
        mode = Path(path).stat().st_mode
        if stat.S_ISFIFO(mode):
            return _copy_of_fifo(path, transfer.cancellation)
        if not stat.S_ISREG(mode):
            raise InputError("it is not a file")
        return Path(path).open("rb")

    def programs_among(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if shutil.which(path)]

    def provide(self, script: Path) -> str:
        return str(script)

    def read(self, path: str, size: int) -> bytes:
        with Path(path).open("rb") as file:
            return file.read(size)

    def variable(self, name: str) -> str:
        return os.environ.get(name, "")

    def expand_home(self, path: str) -> str:
        return os.path.expanduser(path)  # noqa: PTH111 (Path raises for an unknown ~user)

    def find_folder(self, path: str) -> str | None:
        folder = str(Path(self.expand_home(path)).absolute())
        return folder if os.path.isdir(folder) else None  # noqa: PTH112 (Path raises for a name too long)

    def list_folder(self, path: str) -> list[str]:
        return [entry.name for entry in Path(path).iterdir()]

    def matching(self, patterns: Sequence[str]) -> list[list[str]]:
        expanded = [self.expand_home(os.path.expandvars(pattern)) for pattern in patterns]
        return [glob(pattern) for pattern in expanded]  # noqa: PTH207 (Path takes no absolute pattern)

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def create(self, path: str) -> None:
        Path(path).touch(exist_ok=False)

    def remove(self, path: str) -> None:
        Path(path).unlink(missing_ok=True)


LOCAL = LocalHost()


def _copy_of_fifo(path: str, cancellation: Cancellation) -> BinaryIO:
    # Without O_NONBLOCK this would wait for a writer, and that wait cannot be cancelled.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        os.set_blocking(descriptor, True)
        return _copy_of(cancellable_reader(descriptor, cancellation), cancellation)
    finally:
        os.close(descriptor)


def _copy_of(stream: BinaryIO, cancellation: Cancellation) -> BinaryIO:
    """Return a temporary file, which has no name, with the rest of the stream in it."""
    try:
        with tempfile.TemporaryFile() as copy:
            while chunk := stream.read(CHUNK_BYTES):
                cancellation.check()
                copy.write(chunk)
            copy.seek(0)
            return os.fdopen(os.dup(copy.fileno()), "rb")
    except OSError as error:
        raise InputError(f"cannot copy it into {tempfile.gettempdir()}: {error.strerror}. {MORE_ROOM}") from error
