"""Prints a command's result in the format that was asked for."""

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from rich.console import Console

from ..render import documents
from ..render.ascii import locale_is_utf8, to_ascii
from ..render.documents import Record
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
    """Print the records, which have these keys, as JSON or CSV, or else the page as text or Markdown."""
    if printing.format != "text":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if printing.format == "json":
        documents.write_json(records(), sys.stdout)
    elif printing.format == "csv":
        rows = ([record[key] for key in keys] for record in records())
        documents.write_csv(chain([keys], rows), sys.stdout)
    elif printing.format == "markdown":
        text = documents.markdown(page())
        sys.stdout.write(to_ascii(text) if printing.ascii else text)
    else:
        _print_page(page(), ascii_only=needs_ascii(printing))


def needs_ascii(printing: Printing) -> bool:
    """Return whether text must be drawn with ASCII only."""
    return printing.ascii or not locale_is_utf8()


def _print_page(page: Iterable[Block], *, ascii_only: bool) -> None:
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
        return Drawing(lambda _width: lay_out([block], sys.maxsize))
    return block
