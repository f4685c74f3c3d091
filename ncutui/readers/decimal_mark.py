"""The choice that the user makes for an export whose numbers read both ways."""

from typing import Literal

DecimalMark = Literal["point", "comma"]
