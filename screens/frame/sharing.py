"""Takes a pane out of the terminal: to the clipboard, or to a file."""

import io
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from textual.app import App

from ncutui.errors import InputError
from ncutui.model.text import inert
from ncutui.render import documents
from ncutui.render.layout import lay_out
from ncutui.render.page import Page

SUFFIXES = (".md", ".csv", ".svg", ".txt")


def plain_text(page: Page, width: int) -> str:
    return "".join(f"{line.text.plain.rstrip()}\n" for line in lay_out(page, width))


def copy(app: App[None], text: str) -> None:
    """Copy text by an escape sequence, which reaches the user's own machine over SSH."""
    app.copy_to_clipboard(text)
    if "TMUX" in os.environ:  # It swallows that sequence by default.
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(["tmux", "load-buffer", "-w", "-"], input=text.encode(), capture_output=True, timeout=2)


def save(page: Page, name: str, width: int) -> Path:
    """Write a page in the format that the name ends in, and return the path. A file that exists is left alone."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if path.suffix not in SUFFIXES:
        raise InputError(f"end the name in one of {' '.join(SUFFIXES)}")
    content = _document(page, path, width)
    try:
        _create(path, content.encode())
    except OSError as error:
        raise InputError(f"cannot save {inert(name)}: {error.strerror}") from error
    return path


def _create(path: Path, content: bytes) -> None:
    """Make a new file with all of the content, or leave none."""
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _document(page: Page, path: Path, width: int) -> str:
    match path.suffix:
        case ".md":
            return documents.markdown(page)
        case ".csv":
            return _csv(page)
        case ".svg":
            return _svg(page, path.stem, width)
    return plain_text(page, width)


def _csv(page: Page) -> str:
    out = io.StringIO()
    documents.write_csv(documents.page_rows(page), out)
    return out.getvalue()


def _svg(page: Page, title: str, width: int) -> str:
    console = Console(file=io.StringIO(), width=width, record=True, no_color=False)
    for line in lay_out(page, width):
        console.print(line.text, no_wrap=True)
    return console.export_svg(title=title)
