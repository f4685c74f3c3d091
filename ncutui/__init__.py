"""An unofficial terminal explorer for CUDA kernel profiles. `ncutui.open(path)` reads one into DataFrames."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from .errors import InputError

if TYPE_CHECKING:
    from .api import PathName, Profile

__all__ = ["InputError", "open"]


def open(
    *paths: "PathName | Iterable[PathName]",
    rules: Iterable["PathName"] = (),
    source_dirs: Iterable["PathName"] = (),
    decimal: Literal["point", "comma"] | None = None,
) -> "Profile":
    """Opens reports or folders of them. Raises InputError, with the cause, if none can be read."""
    from .api import Profile  # It needs pandas, which the commands do not.

    return Profile(paths, rules, source_dirs, decimal)
