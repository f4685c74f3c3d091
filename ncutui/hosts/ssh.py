"""A machine that the user's own ssh reaches.

The far side's login shell is only asked to start `sh`, which reads the command from its input. So no word ever meets
a shell whose quoting we do not know.
"""

import os
import re
import shlex
import subprocess
import tempfile
from typing import BinaryIO

from .fetch import fetch
from .host import Command, Host, Process
from .local import LOCAL
from .transfer import QUIETLY, Transfer

_OPTIONS = (
    # As scp does, switch off what a host's configuration may hold for interactive logins.
    "-T",
    "-x",
    "-oRemoteCommand=none",
    "-oClearAllForwardings=yes",
    "-oPermitLocalCommand=no",
    # Compress, and notice a dead link.
    "-C",
    "-oServerAliveInterval=15",
)
_NEVER_ASK = "-oBatchMode=yes"
_BRACKETED_ADDRESS = re.compile(r"\[(.*)\]$")


class SshHost(Host):
    def __init__(self, name: str) -> None:
        """`name` is as the user wrote it: `gpu-box`, `me@gpu-box` or `[::1]`."""
        self.name = name

    def start(self, command: Command) -> Process:
        """Start the command through a login of its own. The status is 255 if ssh itself fails."""
        assert command.stdin == subprocess.DEVNULL, "ssh's input carries the command, so the program can have none"
        options = list(_OPTIONS)
        if not command.may_prompt:
            options.append(_NEVER_ASK)
        destination = _BRACKETED_ADDRESS.sub(r"\1", self.name)
        with tempfile.TemporaryFile() as script:
            script.write(os.fsencode(_script_for(command)))
            script.seek(0)
            ssh = Command(
                ["ssh", *options, "--", destination, "sh"],
                stdin=script.fileno(),
                stdout=command.stdout,
                stderr=command.stderr,
                may_prompt=command.may_prompt,
            )
            return LOCAL.start(ssh)

    def open(self, path: str, transfer: Transfer = QUIETLY) -> BinaryIO:
        """Return a private copy of the file, which is transferred unless it is cached."""
        return fetch(self, path, f"{self.name}:{path}", transfer).open("rb")


def _script_for(command: Command) -> str:
    """Return the lines that make `sh` run the command."""
    lines = []
    if command.folder:
        lines.append(f"cd -- {shlex.quote(command.folder)} || exit")
    for name, value in command.environment.items():
        lines.append("export " + shlex.quote(f"{name}={value}"))
    lines.append(f"exec {shlex.join(command.words)} </dev/null")
    return "\n".join(lines) + "\n"
