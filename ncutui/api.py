"""The Python interface: what the commands print, as DataFrames."""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal

import pandas as pd

from .analysis.engine.rulebook import RuleBook
from .analysis.summary.query import parse_query
from .analysis.summary.rows import LaunchRow
from .errors import InputError
from .readers import expand_folders, open_report
from .render import records
from .render.documents import Record
from .session.workspace import Workspace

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
        if not (names := [name for path in paths for name in _names(path)]):
            raise InputError("name a report to open")
        self._is_closed = False
        self._workspace = Workspace(rules=RuleBook(_names(rules)))
        self._workspace.source_dirs = _names(source_dirs)
        try:
            self._workspace.open(expand_folders(names), partial(open_report, decimal=decimal))
            self._workspace.read_all()
        except BaseException:
            self.close()
            raise
        for warning in [*self._workspace.errors, *self._workspace.warnings]:
            warnings.warn(warning, stacklevel=3)

    def kernels(self, *, where: str = "") -> pd.DataFrame:
        return _frame(records.kernels(self._workspace, self._rows(None, where)), records.KERNEL_KEYS)

    def launches(self, *, where: str = "") -> pd.DataFrame:
        return _frame(records.launches(self._workspace, self._rows(None, where)), records.LAUNCH_KEYS)

    def metrics(self, launch: int | None = None, *, where: str = "") -> pd.DataFrame:
        return _frame(records.metrics(self._workspace, self._rows(launch, where)), records.METRIC_KEYS)

    def findings(self, launch: int | None = None, *, where: str = "") -> pd.DataFrame:
        return _frame(records.findings(self._workspace, self._rows(launch, where)), records.FINDING_KEYS)

    def source(self, launch: int | None = None, *, where: str = "", sass: bool = False) -> pd.DataFrame:
        found = records.source(self._workspace, self._rows(launch, where), sass=sass, on_note=warnings.warn)
        return _frame(found, records.SASS_KEYS if sass else records.SOURCE_KEYS)

    def close(self) -> None:
        self._is_closed = True
        self._workspace.close()

    def __enter__(self) -> "Profile":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _rows(self, launch: int | None, where: str) -> list[LaunchRow]:
        if self._is_closed:
            raise InputError("this profile has been closed")
        rows = [row for row in self._workspace.rows if launch in (None, row.id)]
        if launch is not None and not rows:
            raise InputError(f"there is no launch {launch}")
        return parse_query(where).select(rows, self._workspace)


def _names(paths: PathName | Iterable[PathName]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _frame(found: Iterable[Record], keys: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(list(found), columns=list(keys))
    # A column that is wholly unknown should still compare as numbers do.
    return frame.astype({key: "float64" for key in keys if key.endswith(("_pct", "_ns"))})
