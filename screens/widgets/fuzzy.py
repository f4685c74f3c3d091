"""Finds names from a few of their letters, as `regthr` finds `launch__registers_per_thread`."""

from collections.abc import Sequence

_TO_A_WORD = 1
_INTO_A_WORD = 3
"""What a jump over letters costs, by where it lands. People abbreviate with the starts of words."""


def looseness(words: Sequence[str], text: str) -> int | None:
    """Return how far the words are from being in the text, or None unless it has each one's letters in order."""
    if not all(_has_in_order(word, text) for word in words):
        return None
    return sum(_least_cost(word, text) for word in words)


def _has_in_order(word: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in word)


def _least_cost(word: str, text: str) -> int:
    costs = {-2: 0}  # Of the letters so far, by the place of the last. The first always jumps.
    for letter in word:
        places = [place for place, found in enumerate(text) if found == letter and place > min(costs)]
        costs = {
            place: min(cost + _jump(text, last, place) for last, cost in costs.items() if last < place)
            for place in places
        }
    return min(costs.values())


def _jump(text: str, start: int, end: int) -> int:
    if end == start + 1:
        return 0
    if end == 0 or not text[end - 1].isalnum():
        return _TO_A_WORD
    return _INTO_A_WORD
