"""The options that a session keeps for its whole life."""

from collections.abc import Sequence
from typing import NamedTuple

from ..readers import DecimalMark


class Settings(NamedTuple):
    rule_paths: Sequence[str] = ()
    """Files and folders of the user's own rules."""
    source_dirs: Sequence[str] = ()
    """Where to look for source files that a report does not embed."""
    decimal: DecimalMark | None = None
    """The decimal mark of an export whose numbers read both ways."""
