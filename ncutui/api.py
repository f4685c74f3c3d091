"""The Python interface: what the commands print, as DataFrames."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Literal

import pandas as pd

from .analysis.summary.summary import Summary
from .errors import InputError
from .render import records
from .render.documents import Record
from .session import Session, Settings

PathName = str | os.PathLike[str]


class Profile:
    """One or more open reports. Each method's columns are the JSON keys of the matching command.

    `launch` picks one launch by its ID, and `where` is a filter such as "speedup>20".
    """

    def __init__(
        self,
        paths: Iterable[PathName | Iterable[PathName]],
        rules: Iterable[PathName],
        source_dirs: Iterable[PathName],
        decimal: Literal["point", "comma"] | None,
    ) -> None:
        names = [name for path in paths for name in _names(path)]
        if not names:
            raise InputError("name a report to open")
        self._is_closed = False
        self._session = Session(Settings(_names(rules), _names(source_dirs), decimal))
        try:
            self._session.open(names)
            snapshot = self._session.read()
        except BaseException:
            self.close()
            raise
        self._inspector = snapshot.inspector
        for warning in snapshot.warnings:
            warnings.warn(warning, stacklevel=3)

    def kernels(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each kernel, the longest in total first."""
        return _frame(records.kernels(self._chosen(None, where)), records.KERNEL_KEYS)

    def launches(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each launch, in order."""
        return _frame(records.launches(self._chosen(None, where)), records.LAUNCH_KEYS)

    def metrics(self, launch: int | None = None, *, where: str = "") -> pd.DataFrame:
        """Return a row for each metric of each launch, in base units."""
        return _frame(records.metrics(self._chosen(launch, where)), records.METRIC_KEYS)

    def findings(self, launch: int | None = None, *, where: str = "") -> pd.DataFrame:
        """Return a row for each rule message."""
        found = records.findings(self._chosen(launch, where), self._inspector)
        return _frame(found, records.FINDING_KEYS)

    def source(self, launch: int | None = None, *, where: str = "", sass: bool = False) -> pd.DataFrame:
        """Return a row for each source line, or with `sass` for each instruction."""
        found = records.source(self._chosen(launch, where), self._inspector, sass=sass, on_note=warnings.warn)
        return _frame(found, records.SASS_KEYS if sass else records.SOURCE_KEYS)

    def close(self) -> None:
        self._is_closed = True
        self._session.close()

    def __enter__(self) -> "Profile":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _chosen(self, launch: int | None, where: str) -> Summary:
        if self._is_closed:
            raise InputError("this profile has been closed")
        summary = self._session.snapshot.summary
        if launch is not None:
            rows = [row for row in summary.rows if row.id == launch]
            if not rows:
                raise InputError(f"there is no launch {launch}")
            summary = summary.selecting(rows)
        return self._session.select(summary, where)


def _names(paths: PathName | Iterable[PathName]) -> list[str]:
    """Return one path or several as a list of strings."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


def _frame(found: Iterable[Record], keys: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(list(found), columns=list(keys))
    # A column that is wholly unknown should still compare as numbers do.
    figures = [key for key in keys if key.endswith(("_pct", "_ns"))]
    return frame.astype(dict.fromkeys(figures, "float64"))
