"""Turns anything we draw into ASCII of the same width, for terminals without UTF-8."""

import locale
import os
import sys
import unicodedata
from functools import cache

from rich.cells import cell_len

_LOOKALIKES = {
    "-": "–—−─━╌┄╴╶╸╺▔",
    "|": "│┃║┆╎▏▎▍▕▐",
    "=": "═≈▃▄",
    "#": "█▉▊▋▌▇▓■▀",
    "_": "▁▂",
    "%": "▅▆",
    ":": "▒",
    ".": "·░…",
    "*": "•●◆★",
    "o": "○◇",
    "^": "▲↑▴",
    "v": "▼↓▾✓",
    ">": "▶▸►→›↳⏎≥❯",
    "<": "◀◂◄←‹≤",
    "x": "×✗",
    "u": "µμ",
    "/": "╱",
    "\\": "╲",
    "~": "±",
}
_SET_BY_PYTHON = ("C.UTF-8", "C.utf8", "UTF-8")
_REPLACEMENTS = {fancy: plain for plain, group in _LOOKALIKES.items() for fancy in group}


def locale_is_utf8() -> bool:
    """Return whether the user's locale says that the terminal shows UTF-8."""
    # Python quietly turns the C locale into UTF-8, and sets LC_CTYPE to match, which says nothing of the terminal.
    character_type = os.environ.get("LC_CTYPE")
    if sys.flags.utf8_mode and character_type in _SET_BY_PYTHON:
        character_type = None
    named = os.environ.get("LC_ALL") or character_type or os.environ.get("LANG")
    if named in ("C", "POSIX"):
        return False
    return locale.nl_langinfo(locale.CODESET).upper() == "UTF-8"


def to_ascii(text: str) -> str:
    if text.isascii():
        return text
    return "".join(map(_plain, text))


@cache
def _plain(character: str) -> str:
    if character.isascii():
        return character
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    name = unicodedata.name(character, "")
    if not name:
        return "?"
    if name.startswith("BOX DRAWINGS"):
        return "+"
    if name.startswith("BRAILLE"):
        return " " if name.endswith("BLANK") else "."
    unaccented = unicodedata.normalize("NFKD", character)[0]
    stand_in = unaccented if unaccented.isascii() else "?"
    return stand_in * cell_len(character)
