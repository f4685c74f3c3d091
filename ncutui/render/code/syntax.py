"""Syntax colours for source lines and SASS."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token
from rich.text import Text

from ...code.line_map import SourceLine
from .. import style

# A file is lexed a stretch at a time, so that a long header costs no more than a short one.
_STRETCH = 64
_LONGEST_LEXED = 1000
_LANGUAGES = {"py": "python", "jl": "julia", "rs": "rust", "f90": "fortran", "cuf": "fortran"}
_TOKEN_STYLES = {
    Token.Comment.Preproc: style.ATTENTION,
    Token.Comment: style.MUTED,
    Token.Keyword.Type: style.ACCENT,
    Token.Keyword: "blue",
    Token.Name.Builtin: style.ACCENT,
    Token.Name.Decorator: style.ATTENTION,
    Token.Name.Function: "bold",
    Token.Literal: style.GOOD,
}
_SASS_PARTS = re.compile(
    r"^(?:(?P<magenta>@!?\w+) )?(?P<bold>[A-Z0-9_]+)|\b(?P<cyan>U?[RP](?:\d+|[ZT]))\b|\b(?P<green>0x[0-9a-f]+)"
)


def source_text(line: SourceLine) -> Text:
    """Return a source line in colour."""
    if line.text is None:
        return Text("(source not available)", style.MUTED)
    index = line.number - 1
    start, end = _stretch_around(line.file.lines, index)
    stretch = line.file.lines[start:end]
    if any(len(text) > _LONGEST_LEXED for text in stretch):
        return Text(line.text)
    suffix = line.file.name.rpartition(".")[2].lower()
    return _lexed(stretch, suffix)[index - start]


def sass_text(sass: str) -> Text:
    """Return an instruction in colour."""
    text = Text(sass)
    text.highlight_regex(_SASS_PARTS)  # Each group is named for its style.
    return text


def _stretch_around(lines: Sequence[str], index: int) -> tuple[int, int]:
    """Return the start and end of the stretch that holds a line."""
    number = index // _STRETCH
    if index >= _start_of_stretch(lines, number + 1):
        number += 1
    return _start_of_stretch(lines, number), _start_of_stretch(lines, number + 1)


def _start_of_stretch(lines: Sequence[str], number: int) -> int:
    """Return where the nth stretch starts. That is moved back to a blank line, which is seldom inside a comment."""
    start = number * _STRETCH
    if start >= len(lines):
        return len(lines)
    for index in range(start, max(0, start - _STRETCH), -1):
        if not lines[index].strip():
            return index
    return start


@lru_cache(maxsize=64)
def _lexed(lines: tuple[str, ...], suffix: str) -> list[Text]:
    source = "\n".join(lines) + "\n"
    texts = [Text()]
    for _, token, content in _lexer(suffix).get_tokens_unprocessed(source):
        token_style = _style_of(token)
        first, *rest = content.split("\n")
        texts[-1].append(first, token_style)
        texts += [Text().append(piece, token_style) for piece in rest]
    return texts


def _style_of(token: tuple[str, ...]) -> str | None:
    for kind, token_style in _TOKEN_STYLES.items():
        if token[: len(kind)] == kind:
            return token_style
    return None


@lru_cache
def _lexer(suffix: str) -> Lexer:
    return get_lexer_by_name(_LANGUAGES.get(suffix, "cuda"))
