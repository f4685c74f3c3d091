"""Regular expressions that users type. One that backtracks for ever ends in a message, and blocks no other thread."""

import re
import time
import warnings

from ...errors import InputError

PATIENCE_SECONDS = 2
"""For all the texts that one pattern is tried on."""

_MOST_REPEATS = 100_000
_COUNTED_REPEAT = re.compile(r"\{(\d+)")


def check_pattern(text: str) -> None:
    """Raise ValueError with the cause unless the text is a regular expression that can be searched for."""
    try:
        with warnings.catch_warnings():  # Such as of `[[`, whose meaning may change in a later Python.
            warnings.simplefilter("ignore")
            re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from error
    repeats = 1
    for count in _COUNTED_REPEAT.findall(text):  # They are unrolled, and nested ones multiply.
        repeats *= max(1, int(count))
    if repeats > _MOST_REPEATS:
        raise ValueError("its repeat counts are too large")


class Pattern:
    def __init__(self, text: str) -> None:
        import regex  # Unlike `re`, it can time out, and lets other threads run. Few filters need it.

        try:
            check_pattern(text)
            self._compiled = regex.compile(text)
        except (ValueError, regex.error, RecursionError) as error:
            raise InputError(f"'{text}' is not a regular expression: {error}") from error
        self._answers: dict[str, bool] = {}
        self._seconds_left: float = PATIENCE_SECONDS

    def is_in(self, text: str) -> bool:
        if text not in self._answers:
            self._answers[text] = self._search(text)
        return self._answers[text]

    def _search(self, text: str) -> bool:
        began = time.thread_time()
        try:
            return bool(self._compiled.search(text, concurrent=True, timeout=max(0.001, self._seconds_left)))
        except TimeoutError:
            raise InputError(
                f"'{self._compiled.pattern}' found no answer in {PATIENCE_SECONDS} s; "
                "a repeat inside a repeat, as in (a+)+, can take for ever"
            ) from None
        finally:
            self._seconds_left -= time.thread_time() - began
