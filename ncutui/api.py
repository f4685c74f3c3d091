"""The Python interface: what the commands print, as DataFrames."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import get_args

import pandas as pd

from .analysis.summary.advice import kernels_that_matter
from .analysis.summary.summary import Summary
from .errors import InputError
from .readers.decimal_mark import DecimalMark
from .render import records
from .render.compare.records import PAIR_KEYS, pair_records
from .render.documents import Record, markdown
from .render.excerpts import first_rows
from .render.kernel.named_metrics import NameGlobs, named_records
from .render.labels import headline
from .render.summary.advice_records import ADVICE_KEYS, advice_record
from .render.summary.overview import kernels_page
from .render.summary.ranks import RANK_KEYS, rank_records
from .render.summary.roofline_records import ROOFLINE_KEYS, roofline_records
from .session import Session, Settings
from .session.named_pairs import diff_with_pairs

PathName = str | os.PathLike[str]
Paths = PathName | Iterable[PathName]

_KERNELS_IN_A_NOTEBOOK = 15
_FIGURE_ENDINGS = ("_pct", "_ns", "_per_s", "_per_byte", "_cycles")


class Profile:
    """One or more open reports. Each method's columns are the JSON keys of the matching command.

    `launch` picks one launch by its ID, and `where` is a filter such as "speedup>20".
    """

    def __init__(
        self,
        paths: Iterable[Paths],
        rules: Iterable[PathName],
        source_dirs: Iterable[PathName],
        decimal: DecimalMark | None,
    ) -> None:
        names = [name for path in paths for name in _paths(path)]
        if not names:
            raise InputError("name a report to open")
        self._paths = list(map(_anchored, names))
        self._decimal = decimal
        self._is_closed = False
        self._session = Session(Settings(_paths(rules), _paths(source_dirs), _checked(decimal)))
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

    def operators(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each PyTorch operator, the longest in total first."""
        return _frame(records.operators(self._chosen(None, where)), records.OPERATOR_KEYS)

    def ranges(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each nest of NVTX ranges or Proton scopes, the longest in total first."""
        return _frame(records.ranges(self._chosen(None, where)), records.RANGE_KEYS)

    def ranks(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each kernel on each rank of a parallel job."""
        return _frame(rank_records(self._chosen(None, where)), RANK_KEYS)

    def advise(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each of the few kernels that matter, with its best fixes."""
        summary = self._chosen(None, where)
        found = [advice_record(summary, kernel, self._inspector) for kernel in kernels_that_matter(summary)]
        return _frame(found, ADVICE_KEYS)

    def roofline(self, *, where: str = "") -> pd.DataFrame:
        """Return a row for each launch: its arithmetic and DRAM traffic, and the GPU's peaks."""
        return _frame(roofline_records(self._chosen(None, where)), ROOFLINE_KEYS)

    def metrics(self, launch: int | None = None, *, where: str = "") -> pd.DataFrame:
        """Return a row for each metric of each launch, in base units. Some values are text; see `metric_table`."""
        return _frame(records.metrics(self._chosen(launch, where)), records.METRIC_KEYS)

    def metric_table(self, *names: str | Iterable[str], where: str = "") -> pd.DataFrame:
        """Return a row for each launch, with a column for each metric that a pattern such as `dram__*` matches.

        Values are in base units, which `attrs["units"]` gives.
        """
        patterns = [pattern for name in names for pattern in _names(name)]
        if not patterns:
            raise InputError("name a metric, or a pattern as in metric_table('dram*')")
        globs = NameGlobs(patterns)
        summary = self._chosen(None, where)
        rows = []
        units: dict[str, object] = {}
        for row in summary.rows:
            found = list(named_records(summary.selecting([row]), globs))
            rows.append(records.identity(summary, row) | {str(each["name"]): each["value"] for each in found})
            units |= {str(each["name"]): each["unit"] for each in found}
        for warning in globs.warnings() if rows else ["no launch matches"]:
            warnings.warn(warning, stacklevel=2)

        columns = globs.choose(units)
        table = pd.DataFrame(rows, columns=["report", "launch", "kernel", *columns])
        numeric = [name for name in columns if not any(isinstance(value, str) for value in table[name])]
        table = table.astype(dict.fromkeys(numeric, "float64"))
        table.attrs["units"] = units
        return table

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

    def __repr__(self) -> str:
        state = " (closed)" if self._is_closed else ""
        return f"<Profile {headline(self._session.snapshot.summary)}{state}>"

    def _repr_markdown_(self) -> str:
        """Return what a notebook shows: the longest kernels and the best fixes."""
        return markdown(first_rows(kernels_page(self._session.snapshot.summary), _KERNELS_IN_A_NOTEBOOK))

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


def diff(
    before: Paths | Profile,
    after: Paths | Profile,
    where: str,
    pairs: Mapping[str, str],
    decimal: DecimalMark | None,
) -> pd.DataFrame:
    """Return the rows of `ncutui diff`, and warn of what the command warns of."""
    old_paths, new_paths = _paths_of(before), _paths_of(after)
    for run in (before, after):
        if isinstance(run, Profile):
            decimal = decimal or run._decimal
    with Session(Settings(decimal=_checked(decimal))) as session:
        session.set_filter(where)
        session.open_baseline(old_paths)
        session.open(new_paths)
        snapshot = session.read()
        is_one_report = list(map(_anchored, old_paths)) == list(map(_anchored, new_paths))
        compared = diff_with_pairs(session, list(pairs.items()), is_one_report=is_one_report)
        for warning in (*snapshot.warnings, *compared.warnings()):
            warnings.warn(warning, stacklevel=3)
        return _frame(pair_records(compared.pairs), PAIR_KEYS)


def _paths_of(run: Paths | Profile) -> list[str]:
    paths = run._paths if isinstance(run, Profile) else _paths(run)
    if not paths:
        raise InputError("name a report on each side")
    return paths


def _paths(paths: Paths) -> list[str]:
    """Return one path or several as a list, with `~` expanded as a shell would have."""
    return list(map(os.path.expanduser, _names(paths)))


def _anchored(path: str) -> str:
    """Return a path that names the same file after a change of folder. A remote one stays as it is."""
    return str(Path(path).absolute()) if os.path.lexists(path) else path


def _checked(decimal: DecimalMark | None) -> DecimalMark | None:
    if decimal not in (None, *get_args(DecimalMark)):
        raise InputError(f"decimal is 'point' or 'comma', not {decimal!r}")
    return decimal


def _names(paths: Paths) -> list[str]:
    """Return one path or several as a list of strings."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


def _frame(found: Iterable[Record], keys: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(list(found), columns=list(keys))
    # A column that is wholly unknown should still compare as numbers do.
    figures = [key for key in keys if key.endswith(_FIGURE_ENDINGS)]
    return frame.astype(dict.fromkeys(figures, "float64"))
