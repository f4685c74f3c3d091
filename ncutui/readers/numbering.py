"""Small numbers for the values that recur in a trace, so that its events fit in arrays."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Numbering(dict[Key, int], Generic[Key]):
    """Gives each distinct key the next number. `list` of it has the keys in that order."""

    def __missing__(self, key: Key) -> int:
        number = self[key] = len(self)
        return number
