"""An unofficial terminal explorer for CUDA kernel profiles. `ncutui.open(path)` reads one into DataFrames."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from .errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from .api import PathName, Paths, Profile

__all__ = ["InputError", "diff", "open"]


def open(
    *paths: "Paths",
    rules: Iterable["PathName"] = (),
    source_dirs: Iterable["PathName"] = (),
    decimal: Literal["point", "comma"] | None = None,
) -> "Profile":
    """Opens reports or folders of them. Raises InputError, with the cause, if none can be read."""
    from .api import Profile  # It needs pandas, which the commands do not.

    return Profile(paths, rules, source_dirs, decimal)


def diff(
    before: "Paths | Profile",
    after: "Paths | Profile",
    *,
    where: str = "",
    pairs: Mapping[str, str] | None = None,
    decimal: Literal["point", "comma"] | None = None,
) -> "pd.DataFrame":
    """Compares two runs, with a row for each kernel. `pairs` maps a kernel's old name to its new one."""
    from . import api

    return api.diff(before, after, where, pairs or {}, decimal)
