"""sudo as a launcher. It must never ask for a password while the explorer owns the terminal."""

import subprocess
from pathlib import Path

from ..errors import InputError
from .request import Request

_PATIENCE_SECONDS = 10


def is_sudo(via: tuple[str, ...]) -> bool:
    return bool(via) and Path(via[0]).name == "sudo"


def never_asking(via: tuple[str, ...]) -> tuple[str, ...]:
    """With -n, sudo fails with a message where it would prompt."""
    return (via[0], "-n", *via[1:]) if is_sudo(via) and "-n" not in via else via


def allows(via: tuple[str, ...], *command: str) -> bool:
    """Runs the command, and says whether sudo let it and it worked."""
    try:
        words = [*never_asking(via), *command]
        return not subprocess.run(words, input=b"", capture_output=True, timeout=_PATIENCE_SECONDS).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def needs_password(request: Request) -> bool:
    """Whether to call `ask_for_password` first. Listing what is allowed needs none where some command needs none."""
    return is_sudo(request.via) and not allows(request.via[:1], "-l")


def ask_for_password(request: Request) -> None:
    """Lets sudo ask on the terminal, which must be free. sudo remembers the answer for some minutes."""
    try:
        refused = subprocess.run([request.via[0], "-v"]).returncode
    except OSError as error:
        raise InputError(f"cannot run sudo: {error.strerror}") from error
    if refused:
        raise InputError("sudo did not accept a password; run `sudo -v` in a terminal first")
