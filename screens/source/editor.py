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

# Most editors take +LINE FILE. These take FILE:LINE, after the options given.
_COLON_STYLE = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "subl": [], "zed": [], "hx": []}


def edit(app: App[None], line: SourceLine) -> None:
    if line.file.on_disk is None:
        raise InputError(f"{line.file.name} is not on this machine; pass --source-dir FOLDER to say where it is")
    with_terminal(app, partial(_run, editor_command(line.file.on_disk, line.number)))


def _run(command: list[str]) -> None:
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}; set $EDITOR") from error


def editor_command(path: Path, line: int) -> list[str]:
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
    except ValueError as error:
        raise InputError(f"$EDITOR cannot be read: {error}") from error
    file = str(path.absolute())  # So that it cannot pass for an option.
    options = _COLON_STYLE.get(Path(editor[0]).name)
    return [*editor, f"+{line}", file] if options is None else [*editor, *options, f"{file}:{line}"]
