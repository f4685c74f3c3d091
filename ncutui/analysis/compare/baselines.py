"""What one launch is compared with. Each baseline has a letter, which names it in every table and chart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, Generic, TypeVar

Item_co = TypeVar("Item_co", covariant=True)
Other = TypeVar("Other")


@dataclass(frozen=True)
class Baselines(Generic[Item_co]):
    """A launch's baselines, or something read from each of them. It is false where there are none."""

    by_letter: Mapping[str, Item_co] = field(default_factory=dict)
    """In the order of the steps."""
    previous_letter: str = ""
    """That of the step before this launch, which changes are measured from. The first step has none."""
    own_letter: str = ""
    """The launch's own, if it is a baseline itself."""

    def __bool__(self) -> bool:
        return bool(self.by_letter)

    @property
    def previous(self) -> Item_co | None:
        return self.by_letter.get(self.previous_letter)

    @property
    def are_lettered(self) -> bool:
        """Whether views name them by their letters. One that the launch is measured from is just "the baseline"."""
        return any(each != self.previous_letter for each in self.by_letter)

    def title(self, of_letter: str) -> str:
        """Return the header of a baseline's column."""
        return of_letter if self.are_lettered else "Baseline"

    @property
    def change_title(self) -> str:
        return f"vs {self.previous_letter}" if self.are_lettered else "Change"

    def map(self, read: Callable[[Item_co], Other]) -> "Baselines[Other]":
        by_letter = {each: read(item) for each, item in self.by_letter.items()}
        return Baselines(by_letter, self.previous_letter, self.own_letter)


NO_BASELINES: Baselines[Any] = Baselines()


def letter(index: int) -> str:
    """Return A to Z, and then AA, AB and so on."""
    rounds, place = divmod(index, len(ascii_uppercase))
    if rounds:
        return letter(rounds - 1) + ascii_uppercase[place]
    return ascii_uppercase[place]
