"""Bytes to the model. A file's kind is told by its content, never by its name.

A reader is a module with `recognises(start: bytes) -> bool` and `read(file, name) -> Report`.
To add one, name it in `_READERS`. What none of them recognises is searched for the output of ncu.
"""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, Literal

from ..errors import MORE_ROOM, InputError
from ..hosts.transfer import QUIETLY, Transfer
from ..model import Report
from ..model.text import inert

DecimalMark = Literal["point", "comma"]

STDIN = "-"
REPORT_SUFFIXES = (".ncu-rep", ".ncu-repz", ".nsight-cuprof-report", ".hatchet", ".chrome_trace")
# Tried in order, and imported only when their turn comes.
_READERS = (".ncu.report", ".proton")
_SNIFFED_BYTES = 4096


def open_report(path: str, *, decimal: DecimalMark | None = None, transfer: Transfer = QUIETLY) -> Report:
    """Opens a file, `host:path`, or standard input for `-`. Raises InputError with the cause if it cannot be read.

    `decimal` settles the numbers of an export that read both ways. `transfer` steers the fetching of a remote file.
    """
    name = "stdin" if path == STDIN else inert(path)
    try:
        with ExitStack() as on_failure:
            report = _read(on_failure.enter_context(_seekable(path, transfer)), name, decimal)
            on_failure.pop_all()
            return report
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def expand_folders(paths: Iterable[str]) -> list[str]:
    """Replaces each folder with the reports directly inside it."""
    found: list[str] = []
    for path in paths:
        found += _reports_in(path) if path != STDIN and Path(path).is_dir() else [path]
    return list(dict.fromkeys(found))


def _reports_in(folder: str) -> list[str]:
    try:
        reports = sorted(str(file) for file in Path(folder).iterdir() if file.suffix in REPORT_SUFFIXES)
    except OSError as error:
        raise InputError(f"{inert(folder)}: {error.strerror}") from error
    if not reports:
        suffixes = ", ".join(REPORT_SUFFIXES)
        raise InputError(f"{inert(folder)}: this folder holds no report ({suffixes}); an export has to be named")
    return reports


def _seekable(path: str, transfer: Transfer) -> BinaryIO:
    if path == STDIN:
        return _spooled(sys.stdin.buffer)
    if ":" in path:
        from ..hosts import ssh as remote  # Slow to import, and most paths are local.

        if remote.is_remote(path):
            return remote.fetch(path, partial(transfer.on_progress, inert(path))).open("rb")
    mode = Path(path).stat().st_mode
    if stat.S_ISFIFO(mode):
        with Path(path).open("rb") as pipe:
            return _spooled(pipe)
    if not stat.S_ISREG(mode):
        raise InputError("it is not a file")
    return Path(path).open("rb")


def _spooled(stream: BinaryIO) -> BinaryIO:
    try:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            return os.fdopen(os.dup(copy.fileno()), "rb")
    except OSError as error:
        raise InputError(f"cannot copy it into {tempfile.gettempdir()}: {error.strerror}. {MORE_ROOM}") from error


def _read(file: BinaryIO, name: str, decimal: DecimalMark | None) -> Report:
    start = file.read(_SNIFFED_BYTES)
    file.seek(0)
    if not start:
        raise InputError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the report itself; run `git lfs pull`")
    for reader in (import_module(module, __name__) for module in _READERS):
        if reader.recognises(start):
            report: Report = reader.read(file, name)
            return report
    from . import exports  # It has to see the whole file: a program may print any amount before ncu does.

    return exports.read(file, name, decimal)
