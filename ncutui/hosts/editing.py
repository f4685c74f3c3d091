"""Lends out a copy of a remote file to be changed here, and writes it back."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..model.text import inert
from .ssh import SshHost, ssh_host


@contextmanager
def editing(host_name: str, file: Path, most_bytes: int) -> Iterator[Path]:
    """Give the copy. Raises InputError if a change to it cannot be saved, and then it is kept."""
    host = ssh_host(host_name)
    name = inert(host.label(file))
    try:
        before = host.read(str(file), most_bytes + 1)
        if len(before) > most_bytes:
            raise InputError(f"{name} is too large to edit from here")
        copy = Path(tempfile.mkdtemp(prefix="ncutui-"), file.name)
        copy.write_bytes(before)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error

    yield copy

    try:
        _write_back(host, file, before, copy.read_bytes())
    except (InputError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{name} was not saved: {cause}. Your edit is in {inert(str(copy))}") from error
    shutil.rmtree(copy.parent, ignore_errors=True)


def _write_back(host: SshHost, file: Path, before: bytes, after: bytes) -> None:
    if after == before:
        return
    host.log_in()  # The link may have dropped meanwhile.
    if host.read(str(file), len(before) + 1) != before:
        raise InputError("it changed there meanwhile")
    host.write(str(file), after)
