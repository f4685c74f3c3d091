"""Sums and ratios of numbers that may be unknown. What is unknown gives None, and never 0."""

from collections.abc import Iterable

from ...model.metric import as_number


def total(numbers: Iterable[float | None]) -> float | None:
    """Return the sum, or None if there is no number or any is unknown."""
    terms = list(numbers)
    if not terms or None in terms:
        return None
    return as_number(sum(filter(None, terms)))


def ratio(part: float | None, whole: float | None, times: float = 1) -> float | None:
    """Return `times × part ÷ whole`, if that is a finite number."""
    if part is None or not whole:
        return None
    return as_number(times * part / whole)


def scale(number: float | None, factor: float) -> float | None:
    """Return the product, if that is a finite number."""
    return ratio(number, 1, factor)


def share(part: float | None, whole: float | None) -> float | None:
    """Return the part as a percentage of the whole."""
    return ratio(part, whole, 100)
