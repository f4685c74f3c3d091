"""sudo as a launcher. It must never ask for a password while the explorer owns the terminal."""

import subprocess
from pathlib import Path

from ..errors import InputError
from ..hosts.host import Command, Host
from .request import Request

_PATIENCE_SECONDS = 10


def is_sudo(via: tuple[str, ...]) -> bool:
    return bool(via) and Path(via[0]).name == "sudo"


def may_leave_the_host(via: tuple[str, ...]) -> bool:
    """Return whether the launcher may run its command on another machine, as srun does."""
    return bool(via) and not is_sudo(via)


def never_asking(via: tuple[str, ...]) -> tuple[str, ...]:
    """Return the launcher with -n if it is sudo, which then fails with a message where it would prompt."""
    if is_sudo(via) and "-n" not in via:
        return (via[0], "-n", *via[1:])
    return via


def allows(host: Host, via: tuple[str, ...], *words: str) -> bool:
    """Run a command under sudo, and return whether sudo let it and it worked."""
    try:
        answer = host.run(Command([*never_asking(via), *words]), _PATIENCE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return answer.status == 0


def needs_password(request: Request) -> bool:
    """Return whether to call `ask_for_password` first."""
    if not is_sudo(request.via) or request.host.name:  # There, sudo would forget it with the ssh session.
        return False
    # Listing what is allowed needs no password where some command needs none.
    return not allows(request.host, request.via[:1], "-l")


def ask_for_password(request: Request) -> None:
    """Let sudo ask on the terminal, which must be free. sudo remembers the answer for some minutes."""
    validate = Command([request.via[0], "-v"], stdin=None, stdout=None, stderr=None)
    try:
        answer = request.host.run(validate)
    except OSError as error:
        raise InputError(f"cannot run sudo: {error.strerror}") from error
    if answer.status:
        raise InputError("sudo did not accept a password; run `sudo -v` in a terminal first")
