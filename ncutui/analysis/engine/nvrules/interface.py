"""What all objects that a script is handed have in common."""

from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")


class Unsupported(AttributeError):
    def __init__(self, call: str) -> None:
        super().__init__(f"ncutui does not support {call}")


class Interface:
    def __getattr__(self, name: str) -> Any:
        raise Unsupported(f"NvRules.{type(self).__name__}.{name}")


class Container(Interface, Generic[Item]):
    """Indexed and iterated like a tuple."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = tuple(items)

    def __getitem__(self, key: int | slice) -> Item | tuple[Item, ...]:
        return self._items[key]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def _at(self, index: int) -> Item | None:
        return self._items[index] if 0 <= index < len(self._items) else None
