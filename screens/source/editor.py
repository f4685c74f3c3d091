"""Opens a source line in the user's editor."""

import os
import shlex
import subprocess
from functools import partial
from pathlib import Path

from textual.app import App

from ncutui.code.line_map import SourceLine
from ncutui.code.sources import MAX_SOURCE_BYTES, RemoteSources
from ncutui.errors import InputError
from ncutui.hosts.paths import host_named
from ncutui.model.text import inert

from ..widgets.workarounds import with_terminal

_COLON_STYLE = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "subl": [], "zed": [], "hx": []}
"""Editors that take FILE:LINE, with the options that they need for it. Others take +LINE FILE."""
_WAIT_OPTIONS = dict.fromkeys(("code", "codium", "cursor", "subl", "zed"), "--wait") | {"gvim": "-f", "mvim": "-f"}
"""These return at once unless they are given this option."""


def edit(app: App[None], line: SourceLine) -> None:
    if line.file.remote:
        with_terminal(app, partial(_edit_remotely, line, line.file.remote))
        return
    if line.file.on_disk is None:
        if line.file.refusal:
            raise InputError(line.file.note)
        raise InputError(f"{line.file.name} is not on this machine; pass --source-dir FOLDER to say where it is")
    with_terminal(app, partial(_run, editor_command(line.file.on_disk, line.number)))


def _edit_remotely(line: SourceLine, sources: RemoteSources) -> None:
    """Edit a copy here, and write it back. If that cannot be done safely, the copy stays and the error names it."""
    from ncutui.hosts.editing import editing  # Slow to import, and most files are local.

    host_named(sources.host).log_in()
    found = sources.find(line.file.path)
    if found is None:
        host = inert(sources.host)
        raise InputError(f"{line.file.name} is not on {host}; pass --source-dir {host}:FOLDER to say where it is")
    file, _ = found
    with editing(sources.host, file, MAX_SOURCE_BYTES) as copy:
        _run(editor_command(copy, line.number, waits=True))


def _run(command: list[str]) -> None:
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}; set $EDITOR") from error


def editor_command(path: Path, line: int, *, waits: bool = False) -> list[str]:
    """Return the command that opens a file at a line in the user's editor, and that `waits` until it is closed."""
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        editor = shlex.split(setting) or ["vi"]
    except ValueError as error:
        raise InputError(f"$EDITOR cannot be read: {error}") from error
    file = str(path.absolute())  # So that it cannot pass for an option.
    program = Path(editor[0]).name
    if waits and program in _WAIT_OPTIONS and not {"-w", "-f", "--wait"}.intersection(editor):
        editor.append(_WAIT_OPTIONS[program])
    if program in _COLON_STYLE:
        return [*editor, *_COLON_STYLE[program], f"{file}:{line}"]
    return [*editor, f"+{line}", file]
