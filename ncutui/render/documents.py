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
# `@` and `#` would mention a user or an issue in a pull request.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?!\d)|(?<=\d)[.)](?= )|:(?=//)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;", "#": "#&#8203;", "\n": "<br>"})
_FORMULA = re.compile(r"\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d+ ?%?")


def write_json(records: Iterable[Record], out: TextIO) -> None:
    """One list, a record a line, written as the records come."""
    out.write("[")
    for index, record in enumerate(records):
        out.write((",\n" if index else "\n") + json.dumps({key: _finite(value) for key, value in record.items()}))
    out.write("\n]\n")


def write_csv(rows: Iterable[Iterable[object]], out: TextIO) -> None:
    csv.writer(out, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)


def page_rows(page: Iterable[Block]) -> Iterator[Sequence[object]]:
    """A page as rows for a spreadsheet."""
    for block in page:
        grid = block.data if isinstance(block, Drawing) else block
        if isinstance(grid, Heading | Prose):
            yield [str(grid.text)]
        elif grid:
            yield from ([str(cell) for cell in row] for row in (grid.headers, *grid.rows) if row)


def markdown(page: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown_block, page))) + "\n"


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        return f"'{value}"  # Or a spreadsheet would run it.
    return _finite(value)


def _escaped(content: object) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", str(content).strip()).translate(_ENTITIES)


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * (level + 1)} {_escaped(text)}"
        case Prose(text, _, ToUrl(address)) if re.fullmatch(r"https?://[\w./#%?=&~+:-]+", address):
            return f"[{_escaped(str(text).removesuffix(address))}]({address})"
        case Prose(text):
            return _escaped(text)
        case Grid(headers, rows, align):
            table = [
                [*map(_escaped, headers or [""] * len(align))],
                ["--:" if side == "r" else "---" for side in align],
                *([*map(_escaped, row)] for row in rows),
            ]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in table)
        case Drawing(draw):
            drawn = "\n".join(line.text.plain.rstrip() for line in draw(MARKDOWN_DRAWING_WIDTH))
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", drawn))])
            return f"{fence}text\n{drawn}\n{fence}"
