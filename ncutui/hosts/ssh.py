"""Fetches `host:path` through the user's own ssh, in one connection.

The far side's login shell is only asked to start `sh`, which reads a script from its input. So the path never meets
a shell whose quoting we do not know. The script prints one reply line, and then the file unless we have it already.
"""

import gzip
import io
import os
import re
import shlex
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import zstandard

from ..errors import InputError
from ..model.text import inert
from .cache import Copies

Progress = Callable[[int, int], None]

_REMOTE = re.compile(r"(?P<host>(?:[^/:]*@)?\[[^/\]]+\]|[^/:]+):(?P<file>.*)", re.DOTALL)
_URL = re.compile(r"(https?|s?ftp|ssh|scp|s3|gs|file)://")
_HOME = re.compile(r"~(?:[A-Za-z_][\w.-]*)?(?:/|\Z)", re.ASCII)
# As scp does, switch off what a host's configuration may hold for interactive logins. Then notice a dead link.
_SSH_OPTIONS = (
    *("-T", "-x", "-C", "-oRemoteCommand=none", "-oClearAllForwardings=yes", "-oPermitLocalCommand=no"),
    "-oServerAliveInterval=15",
)
_CHUNK_BYTES = 1 << 18

_SCRIPT = r"""
LC_ALL=C TZ=UTC0; export LC_ALL TZ; unset GZIP
reply() { printf '\n%s %s\n' ncutui-reply "$*"; }
size() { wc -c <"$file" | tr -cd 0-9; }
stamp() {
    { stat -L -c '%s_%i_%y_%z' "$file" || stat -L -f '%z_%i_%Fm_%Fc' "$file" || cksum <"$file"; } 2>/dev/null |
        tr -cd 0-9_
}
main() {
    if [ -d "$file" ]; then reply folder; return; fi
    if [ ! -e "$file" ]; then ls -Ld "$file" >/dev/null; reply missing; return; fi
    if [ ! -f "$file" ]; then reply special; return; fi
    true <"$file" || { reply unreadable; return; }  # Opening it also makes NFS look at its size and time afresh.
    before=$(stamp) bytes=$(size)
    case " $cached " in *" $before "*) reply cached "$before" "$bytes"; return ;; esac
    if zstd -V >/dev/null 2>&1; then set -- zstd -q -c; elif gzip -c >/dev/null 2>&1; then set -- gzip -1 -c
    else set -- cat; fi
    reply "$1" "$before" "$bytes"
    cat <"$file" | "$@" || return
    # A report that ncu is still writing only grows, and what we took of it stands.
    [ "$(stamp)" = "$before" ] || [ "$(size)" -gt "$bytes" ] || { echo "it changed meanwhile" >&2; return 1; }
}
main </dev/null
"""
_REPLY = re.compile(
    rb"ncutui-reply (?:(?P<refusal>folder|missing|special|unreadable)"
    rb"|(?P<packing>cached|zstd|gzip|cat) (?P<stamp>[0-9_]{1,160}) (?P<size>\d{1,18}))\n"
)
_REFUSALS = {
    b"folder": "it is a folder; name one report in it, as remote folders are not listed",
    b"missing": "No such file or directory",
    b"special": "it is not a file",
    b"unreadable": "Permission denied",
}


def is_remote(path: str) -> bool:
    """Whether a colon comes before any slash, as for scp. A local file of that name wins."""
    return bool(_REMOTE.fullmatch(path)) and not os.path.lexists(path)


def fetch(path: str, on_progress: Progress | None = None) -> Path:
    """A private local copy, transferred unless it is cached. `on_progress` gets the bytes done and their total.

    Raises InputError with the cause, to which the caller adds the path.
    """
    parts = _REMOTE.fullmatch(path)
    if not parts or _URL.match(path):
        raise InputError("a remote report is written as for scp: HOST:PATH")
    copies = Copies(path)
    script = f"file={_shell_word(parts['file'])} cached={shlex.quote(' '.join(copies.stamps()))}{_SCRIPT}"
    with _connected(re.sub(r"\[(.*)\]$", r"\1", parts["host"]), script) as connection:
        reply = connection.reply()
        stamp = reply["stamp"].decode()
        try:
            if reply["packing"] != b"cached":
                with copies.writing(stamp) as copy:
                    connection.receive(reply["packing"], int(reply["size"]), copy, on_progress or (lambda *_: None))
            connection.finish()
            return copies.use(stamp)
        except OSError as error:
            raise InputError(
                f"cannot keep a copy in {copies.folder}: {error.strerror}. XDG_CACHE_HOME names another place"
            ) from error


def _shell_word(file: str) -> str:
    """Quoted, but for a leading `~/` or `~user/`, and never to be taken for an option."""
    if home := _HOME.match(file):
        return home[0].removesuffix("/") + "/" + shlex.quote(file[home.end() :])
    return shlex.quote(file if file.startswith("/") else f"./{file}")


class _Connection:
    def __init__(self, ssh: "subprocess.Popen[bytes]", complaints: IO[bytes]) -> None:
        assert isinstance(ssh.stdout, io.BufferedReader)
        self._ssh = ssh
        self._output = ssh.stdout
        self._complaints = complaints

    def reply(self) -> re.Match[bytes]:
        """Reads past whatever the login scripts print."""
        banner = b""
        while line := self._output.readline(_CHUNK_BYTES):
            if not (reply := _REPLY.fullmatch(line)):
                banner = line.strip() or banner
            elif refusal := reply["refusal"]:
                self.finish()
                # Only `ls` can tell a missing file from one in a folder that is closed to us.
                closed = refusal == b"missing" and self._last_words().endswith(_REFUSALS[b"unreadable"])
                raise InputError(_REFUSALS[b"unreadable" if closed else refusal])
            else:
                return reply
        status = self._ssh.wait()
        said = inert(banner.decode(errors="replace")) if status != 255 else ""
        raise InputError(
            " ".join(filter(None, [self._last_words(), said])) or f"ssh ended with status {status} and sent no file"
        )

    def receive(self, packing: bytes, size: int, copy: IO[bytes], on_progress: Progress) -> None:
        """Writes the file's `size` bytes, or raises."""
        read: Callable[[int], bytes] = self._output.read1
        if packing == b"zstd":
            read = zstandard.ZstdDecompressor().stream_reader(self._output, read_size=1 << 12, closefd=False).read1
        elif packing == b"gzip":
            read = gzip.GzipFile(fileobj=self._output, mode="rb").read1
        done = 0
        on_progress(done, size)
        with suppress(EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError):
            while done < size and (chunk := read(min(_CHUNK_BYTES, size - done))):
                done += copy.write(chunk)
                on_progress(done, size)
        if self.finish() or done < size:
            cause = self._last_words() or "the connection ended early"
            raise InputError(f"the transfer failed after {done:,} of {size:,} bytes: {cause}")

    def finish(self) -> int:
        """Lets ssh end by itself, and gives its exit status."""
        while self._output.read1(_CHUNK_BYTES):
            pass
        return self._ssh.wait()

    def _last_words(self) -> str:
        """The end of ssh's messages. The cause may be one line up, but further up are banners."""
        self._complaints.seek(0)
        lines = [line.strip() for line in self._complaints.read().decode(errors="replace").splitlines()]
        return inert(" ".join([line for line in lines if line and not line.startswith("Warning: Perm")][-2:]))


@contextmanager
def _connected(host: str, script: str) -> Iterator[_Connection]:
    # Passwords are asked for on the terminal itself, whatever these streams are.
    with tempfile.TemporaryFile() as commands, tempfile.TemporaryFile() as complaints:
        commands.write(os.fsencode(script))
        commands.seek(0)
        command = ["ssh", *_SSH_OPTIONS, "--", host, "sh"]
        try:
            ssh = subprocess.Popen(command, stdin=commands, stdout=subprocess.PIPE, stderr=complaints)
        except OSError as error:
            raise InputError(f"cannot run ssh, which remote reports need: {error.strerror}") from error
        with ssh:
            try:
                yield _Connection(ssh, complaints)
            finally:
                ssh.terminate()
