"""Opens the files, folders and remote paths that the user named."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

from ..errors import InputError
from ..hosts.transfer import Transfer
from ..model import Report
from ..readers import DecimalMark, expand_folders, expand_remote_folder, open_report


class Opened(NamedTuple):
    reports: list[Report]
    errors: list[str]
    """Why the others cannot be read."""


def open_paths(paths: Iterable[str], decimal: DecimalMark | None, transfer: Transfer) -> Opened:
    """Open what can be read. Raises InputError if nothing can, and Cancelled if the transfer is cancelled."""
    opened = Opened([], [])
    with ExitStack() as on_failure:
        for path in _files(paths, transfer, opened.errors):
            try:
                report = _open_readable(path, decimal, transfer)
            except InputError as error:
                opened.errors.append(str(error))
            else:
                opened.reports.append(report)
                on_failure.callback(report.close)
            transfer.cancellation.check()
        on_failure.pop_all()
    if opened.errors and not opened.reports:
        raise InputError(opened.errors[0])
    return opened


def _files(paths: Iterable[str], transfer: Transfer, errors: list[str]) -> Iterator[str]:
    """Yield each file, with folders expanded. A host that cannot be reached adds to the errors."""
    for path in expand_folders(paths):
        try:
            yield from expand_remote_folder(path, transfer)
        except InputError as error:
            errors.append(str(error))


def _open_readable(path: str, decimal: DecimalMark | None, transfer: Transfer) -> Report:
    report = open_report(path, decimal=decimal, transfer=transfer)
    try:
        report.check_readable()
    except InputError:
        report.close()
        raise
    return report
