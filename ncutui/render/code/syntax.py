"""Syntax colours for source lines and SASS."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token
from rich.text import Text

from ...code.listing import SourceLine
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
    if line.text is None:
        return Text("(source not available)", style.MUTED)
    lines, index = line.file.lines, line.number - 1
    start, end = _stretch_around(lines, index)
    if any(len(text) > _LONGEST_LEXED for text in lines[start:end]):
        return Text(line.text)
    return _lexed(lines[start:end], line.file.name.rpartition(".")[2].lower())[index - start]


def sass_text(sass: str) -> Text:
    text = Text(sass)
    text.highlight_regex(_SASS_PARTS)  # Each group is named for its style.
    return text


def _stretch_around(lines: Sequence[str], index: int) -> tuple[int, int]:
    """Ends are moved back to a blank line, which is seldom inside a comment or string."""

    def boundary(number: int) -> int:
        at = number * _STRETCH
        if at >= len(lines):
            return len(lines)
        return next((blank for blank in range(at, max(0, at - _STRETCH), -1) if not lines[blank].strip()), at)

    number = index // _STRETCH
    number += index >= boundary(number + 1)
    return boundary(number), boundary(number + 1)


@lru_cache(maxsize=64)
def _lexed(lines: tuple[str, ...], suffix: str) -> list[Text]:
    texts = [Text()]
    for _, token, content in _lexer(suffix).get_tokens_unprocessed("\n".join(lines) + "\n"):
        token_style = next((found for kind, found in _TOKEN_STYLES.items() if token[: len(kind)] == kind), None)
        first, *rest = content.split("\n")
        texts[-1].append(first, token_style)
        texts += [Text().append(piece, token_style) for piece in rest]
    return texts


@lru_cache
def _lexer(suffix: str) -> Lexer:
    return get_lexer_by_name(_LANGUAGES.get(suffix, "cuda"))
