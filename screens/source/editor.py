"""Opens a source line in the user's editor."""

import os
import shlex
import subprocess
from functools import partial
from pathlib import Path

from textual.app import App

from ncutui.code.listing import SourceLine
from ncutui.errors import InputError

from ..widgets.workarounds import with_terminal

_COLON_STYLE = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "subl": [], "zed": [], "hx": []}
"""Editors that take FILE:LINE, with the options that they need for it. Others take +LINE FILE."""


def edit(app: App[None], line: SourceLine) -> None:
    if line.file.on_disk is None:
        if line.file.refusal:
            raise InputError(line.file.note)
        raise InputError(f"{line.file.name} is not on this machine; pass --source-dir FOLDER to say where it is")
    with_terminal(app, partial(_run, editor_command(line.file.on_disk, line.number)))


def _run(command: list[str]) -> None:
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}; set $EDITOR") from error


def editor_command(path: Path, line: int) -> list[str]:
    """Return the command that opens a file at a line in the user's editor."""
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        editor = shlex.split(setting) or ["vi"]
    except ValueError as error:
        raise InputError(f"$EDITOR cannot be read: {error}") from error
    file = str(path.absolute())  # So that it cannot pass for an option.
    program = Path(editor[0]).name
    if program in _COLON_STYLE:
        return [*editor, *_COLON_STYLE[program], f"{file}:{line}"]
    return [*editor, f"+{line}", file]
