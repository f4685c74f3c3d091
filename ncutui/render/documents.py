"""Pages and records as Markdown, CSV and JSON, with a report's text kept inert in each."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TextIO

from .page import Block, Drawing, Grid, Heading, Prose, ToUrl

Record = Mapping[str, object]

MARKDOWN_DRAWING_WIDTH = 96
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?!\d)|(?<=\d)[.)](?= )|:(?=//)")
# `@` and `#` would mention a user or an issue in a pull request.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;", "#": "#&#8203;", "\n": "<br>"})
_WEB_ADDRESS = re.compile(r"https?://[\w./#%?=&~+:-]+")
_FORMULA = re.compile(r"\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[-+]?[\d,]*(\.\d+|\d) ?%?")


def write_json(records: Iterable[Record], out: TextIO) -> None:
    """Write one list, a record a line, as the records come."""
    out.write("[")
    separator = "\n"
    for record in records:
        finite = {key: _finite(value) for key, value in record.items()}
        out.write(separator + json.dumps(finite))
        separator = ",\n"
    out.write("\n]\n")


def write_csv(rows: Iterable[Iterable[object]], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows(map(_csv_cell, row) for row in rows)


def page_rows(page: Iterable[Block]) -> Iterator[Sequence[object]]:
    """Yield a page as rows for a spreadsheet."""
    for block in page:
        match block:
            case Heading() | Prose():
                yield [str(block.text)]
            case Grid():
                yield from _grid_rows(block)
            case Drawing(data=Grid() as grid):
                yield from _grid_rows(grid)


def markdown(page: Iterable[Block]) -> str:
    blocks = [_markdown_block(block) for block in page]
    return "\n\n".join(block for block in blocks if block) + "\n"


def folded_markdown(title: str, page: Iterable[Block]) -> str:
    """Return a page that shows only its title until it is clicked."""
    return f"<details>\n<summary>{title.translate(_ENTITIES)}</summary>\n\n{markdown(page)}\n</details>\n"


def _grid_rows(grid: Grid) -> list[list[str]]:
    return [[str(cell) for cell in row] for row in (grid.headers, *grid.rows) if row]


def _finite(value: object) -> object:
    """Return None for NaN and infinity, which JSON does not have, and any other value as it is."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _csv_cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        return f"'{value}"  # Or a spreadsheet would run it.
    return _finite(value)


def _escaped(content: object) -> str:
    text = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", str(content).strip())
    return text.translate(_ENTITIES)


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * (level + 1)} {_escaped(text)}"
        case Prose(text, _, ToUrl(address)) if _WEB_ADDRESS.fullmatch(address):
            label = str(text).removesuffix(address)
            return f"[{_escaped(label)}]({address})"
        case Prose(text):
            return _escaped(text)
        case Grid():
            return _markdown_table(block)
        case Drawing():
            return _markdown_drawing(block)


def _markdown_table(grid: Grid) -> str:
    headers = [_escaped(header) for header in grid.headers] or [""] * len(grid.align)
    rules = ["--:" if side == "r" else "---" for side in grid.align]
    rows = [[_escaped(cell) for cell in row] for row in grid.rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headers, rules, *rows))


def _markdown_drawing(drawing: Drawing) -> str:
    lines = drawing.draw(MARKDOWN_DRAWING_WIDTH)
    drawn = "\n".join(line.text.plain.rstrip() for line in lines)
    longest_backticks = max(map(len, re.findall("`+", drawn)), default=0)
    fence = "`" * max(3, longest_backticks + 1)
    return f"{fence}text\n{drawn}\n{fence}"
