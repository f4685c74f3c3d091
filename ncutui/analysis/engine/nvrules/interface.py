"""What all objects that a script is handed have in common."""

from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")


class Unsupported(AttributeError):
    """A script has asked for a part of the API that we lack."""

    def __init__(self, call: str) -> None:
        super().__init__(f"ncutui does not support {call}")


class Interface:
    """An object of the API, which names any attribute that it lacks as unsupported."""

    def __getattr__(self, name: str) -> Any:
        raise Unsupported(f"NvRules.{type(self).__name__}.{name}")


class Map(dict[str, Item]):
    """A dictionary of the API, which comes from C++ and so has a few more methods."""

    def has_key(self, key: str) -> bool:
        return key in self

    def size(self) -> int:
        return len(self)

    def empty(self) -> bool:
        return not self

    def asdict(self) -> dict[str, Item]:
        return dict(self)


class Container(Interface, Generic[Item]):
    """An object of the API that is indexed and iterated like a tuple."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = tuple(items)

    def __getitem__(self, key: int | slice) -> Item | tuple[Item, ...]:
        return self._items[key]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def _at(self, index: int) -> Item | None:
        if 0 <= index < len(self._items):
            return self._items[index]
        return None
