"""Prints a command's result in the format that was asked for."""

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import TextIO

from rich.console import Console

from ..errors import InputError
from ..model.text import inert
from ..render import documents
from ..render.ascii import locale_is_utf8, to_ascii
from ..render.documents import Record
from ..render.excerpts import first_rows, records_table
from ..render.layout import lay_out
from ..render.page import Block, Drawing, Grid
from .options import Printing

PIPED_WIDTH = 120


def emit(
    printing: Printing,
    keys: Sequence[str],
    records: Callable[[], Iterable[Record]],
    page: Callable[[], Iterable[Block]],
) -> None:
    """Print the records, which have these keys, as JSON or CSV, or else the page as text or Markdown.

    With `--fields` a table of the records stands in for the page. `--top` cuts the records, or the page's tables.
    """
    check_fields(printing, keys)
    if printing.is_for_people and not printing.fields:
        blocks = page()
        if printing.top is not None:
            blocks = first_rows(blocks, printing.top)
        print_page(printing, blocks)
        return

    keys = printing.fields or keys
    chosen: Iterable[Record] = islice(records(), printing.top)
    if printing.fields:
        chosen = ({key: record[key] for key in keys} for record in chosen)
    if printing.format == "json":
        documents.write_json(chosen, _utf8_stdout())
    elif printing.format == "csv":
        rows = ([record[key] for key in keys] for record in chosen)
        documents.write_csv(chain([keys], rows), _utf8_stdout())
    else:
        table = records_table(chosen, keys)
        print_page(printing, [table if printing.format == "markdown" else _unwrapped(table)])


def check_fields(printing: Printing, keys: Sequence[str]) -> None:
    """Raise InputError if a field was asked for that is not one of these keys."""
    for field in printing.fields:
        if field not in keys:
            raise InputError(f"there is no field '{inert(field)}'; these rows have: {', '.join(keys)}")


def print_page(printing: Printing, page: Iterable[Block]) -> None:
    """Print a page as text or Markdown."""
    if printing.format == "markdown":
        print_markdown(printing, documents.markdown(page))
    else:
        _print_text(page, ascii_only=needs_ascii(printing))


def print_markdown(printing: Printing, text: str) -> None:
    _utf8_stdout().write(to_ascii(text) if printing.ascii else text)


def needs_ascii(printing: Printing) -> bool:
    """Return whether text must be drawn with ASCII only."""
    return printing.ascii or not locale_is_utf8()


def _utf8_stdout() -> TextIO:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    return sys.stdout


def _print_text(page: Iterable[Block], *, ascii_only: bool) -> None:
    console = Console(soft_wrap=True)
    width = shutil.get_terminal_size((PIPED_WIDTH, 0)).columns
    if not console.is_terminal:
        page = map(_with_whole_names, page)
    for text, _ in lay_out(page, width):
        if ascii_only:
            text = text.copy()
            text.plain = to_ascii(text.plain)
        if console.is_terminal:
            console.print(text)
        else:
            print(text.plain)


def _with_whole_names(block: Block) -> Block:
    """Return a block for a file or a pipe, where a kernel's row is one line however long, so that grep finds it."""
    if isinstance(block, Grid) and block.names is not None:
        return _unwrapped(block)
    return block


def _unwrapped(table: Grid) -> Drawing:
    return Drawing(lambda _width: lay_out([table], sys.maxsize))
