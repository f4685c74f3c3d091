"""Bytes to the model. A file's kind is told by its content, never by its name.

A reader is a module with `recognises(start: bytes) -> bool` and `read(file, name) -> Report`.
To add one, give it a line in `_READERS`. What none of them recognises is searched for the output of ncu.
"""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..hosts.host import Host
from ..hosts.local import LOCAL, STDIN
from ..hosts.paths import locate
from ..hosts.transfer import QUIETLY, Transfer
from ..model import Report
from ..model.report import RemoteFile
from ..model.text import inert
from .decimal_mark import DecimalMark

__all__ = ["REPORT_SUFFIXES", "DecimalMark", "expand_folders", "expand_remote_folder", "is_report", "open_report"]

_JSON_SUFFIXES = (".json", ".json.gz")
# Each reader's module, and the suffixes by which its files are picked out of a folder.
# They are tried in order, and imported only when their turn comes.
_READERS = {
    ".ncu.report": (".ncu-rep", ".ncu-repz", ".nsight-cuprof-report"),
    ".pytorch": _JSON_SUFFIXES,
    ".proton": (".hatchet", ".hatchet_msgpack", ".chrome_trace"),
}
REPORT_SUFFIXES = tuple(suffix for suffixes in _READERS.values() for suffix in suffixes)
_EXPORT_SUFFIXES = (".csv", ".txt", ".log")

SNIFFED_BYTES = 4096
"""How much of a file's start a reader is given to recognise."""


def open_report(path: str, *, decimal: DecimalMark | None = None, transfer: Transfer = QUIETLY) -> Report:
    """Open a file, `host:path`, or standard input for `-`. Raises InputError with the cause if it cannot be read.

    `decimal` settles the numbers of an export that read both ways. `transfer` steers the copying, if any is needed.
    """
    name = "stdin" if path == STDIN else inert(path)
    try:
        host, path_on_host = locate(path)
        file = host.open(path_on_host, transfer)
        try:
            report = _read(file, name, decimal)
        except BaseException:
            file.close()
            raise
        if host is not LOCAL:
            report.remote = RemoteFile(host.name, path_on_host, Path(file.name))
        elif path != STDIN and Path(path).is_file():
            report.path = Path(path).absolute()
        return report
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def expand_folders(paths: Iterable[str]) -> list[str]:
    """Return the paths, each once, with each folder replaced by the reports directly inside it."""
    found: list[str] = []
    for path in paths:
        if path != STDIN and Path(path).is_dir():
            found += _reports_in(LOCAL, path, path)
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def expand_remote_folder(path: str, transfer: Transfer = QUIETLY) -> list[str]:
    """Return the reports directly inside `host:folder`, or any other path as it is. Raises InputError or Cancelled."""
    try:
        host, path_on_host = locate(path)
        host.log_in(transfer)
        is_folder = host is not LOCAL and host.find_folder(path_on_host)
    except InputError as error:
        raise InputError(f"{inert(path)}: {error}") from error
    if not is_folder:
        return [path]
    return [f"{host.name}:{file}" for file in _reports_in(host, path_on_host, path)]


def is_report(path: str, host: Host = LOCAL) -> bool:
    """Return whether a file in a folder passes for a report. Most JSON is none, so there the content decides."""
    if not path.endswith(_JSON_SUFFIXES):
        return path.endswith(REPORT_SUFFIXES)
    if host is LOCAL and not Path(path).is_file():
        return False
    try:
        start = host.read(path, SNIFFED_BYTES)
    except OSError:
        return False
    return bool(import_module(".pytorch", __name__).recognises(start))


def _reports_in(host: Host, folder: str, name: str) -> list[str]:
    """Return a folder's reports or, if it has none, its exports. Beside a report, such a file is likely its log."""
    try:
        files = sorted(str(Path(folder, file)) for file in host.list_folder(folder))
    except OSError as error:
        raise InputError(f"{inert(name)}: {error.strerror}") from error
    reports = [file for file in files if is_report(file, host)]
    exports = [file for file in files if file.endswith(_EXPORT_SUFFIXES)]
    if reports or exports:
        return reports or exports
    known = ", ".join((*REPORT_SUFFIXES, *_EXPORT_SUFFIXES))
    raise InputError(f"{inert(name)}: this folder holds no report or export ({known})")


def _read(file: BinaryIO, name: str, decimal: DecimalMark | None) -> Report:
    """Return the report that the first reader to recognise the file makes of it. The file is then the reader's."""
    start = file.read(SNIFFED_BYTES)
    file.seek(0)
    if not start:
        raise InputError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the report itself; run `git lfs pull`")
    for module in _READERS:
        reader = import_module(module, __name__)
        if reader.recognises(start):
            report: Report = reader.read(file, name)
            return report

    from . import exports  # It has to see the whole file: a program may print any amount before ncu does.

    return exports.read(file, name, decimal)
