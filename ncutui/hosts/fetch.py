"""Copies a remote file into the cache, by running one script on its host.

The script prints one reply line, and then the file unless we have it already.
"""

import gzip
import re
import shlex
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import zstandard

from ..errors import InputError
from ..model.text import inert
from .cache import Copies
from .connection import Connection, connected
from .host import Command, Process
from .pipes import CHUNK_BYTES
from .shell_words import path_word
from .transfer import Transfer

# It follows a line that sets `file`, and `cached` to the stamps of the copies that we have.
_SCRIPT = r"""
unset GZIP
reply() { printf '\n%s %s\n' ncutui-reply "$*"; }
size() { wc -c <"$file" | tr -cd 0-9; }
stamp() {
    { stat -L -c '%s_%i_%y_%z' "$file" || stat -L -f '%z_%i_%Fm_%Fc' "$file" || cksum <"$file"; } 2>/dev/null |
        tr -cd 0-9_
}

if [ -d "$file" ]; then reply folder; exit; fi
if [ ! -e "$file" ]; then ls -Ld "$file" >/dev/null; reply missing; exit; fi
if [ ! -f "$file" ]; then reply special; exit; fi
true <"$file" || { reply unreadable; exit; }  # Opening it also makes NFS look at its size and time afresh.

before=$(stamp)
bytes=$(size)
case " $cached " in *" $before "*) reply cached "$before" "$bytes"; exit ;; esac

if zstd -V >/dev/null 2>&1; then set -- zstd -q -c
elif gzip -c >/dev/null 2>&1; then set -- gzip -1 -c
else set -- cat
fi
reply "$1" "$before" "$bytes"
cat <"$file" | "$@" || exit

# A report that ncu is still writing only grows, and what we took of it stands.
[ "$(stamp)" = "$before" ] || [ "$(size)" -gt "$bytes" ] || { echo "it changed meanwhile" >&2; exit 1; }
"""
# Stamps and messages must not depend on the far side's language or time zone.
_ENVIRONMENT = {"LC_ALL": "C", "TZ": "UTC0"}

_OFFER = re.compile(
    rb"ncutui-reply (?P<packing>cached|zstd|gzip|cat) (?P<stamp>[0-9_]{1,160}) (?P<size>\d{1,18})\n",
)
_REFUSAL = re.compile(rb"ncutui-reply (folder|missing|special|unreadable)\n")
_CAUSES = {
    b"folder": "it is a folder",
    b"missing": "No such file or directory",
    b"special": "it is not a file",
    b"unreadable": "Permission denied",
}


class SessionRefused(InputError):
    """The server allows no further session on the connection."""


class _Offer(NamedTuple):
    """The script's reply for a file that it can read."""

    packing: str
    """The program that the file comes through, or `cached` if it does not come."""
    stamp: str
    """It differs for each version of the file."""
    size: int


def fetch(start: Callable[[Command], Process], path: str, name: str, transfer: Transfer) -> Path:
    """Return a private local copy of a file. `name` is its `host:path`, which it is cached and shown under."""
    copies = Copies(name)
    stamps = " ".join(copies.stamps())
    script = f"file={path_word(path)} cached={shlex.quote(stamps)}{_SCRIPT}"
    command = Command(["sh", "-c", script], environment=_ENVIRONMENT, may_prompt=transfer.may_prompt)
    with connected(start, command, transfer.cancellation) as connection:
        offer = _await_offer(connection)
        try:
            if offer.packing != "cached":
                with copies.writing(offer.stamp, transfer.cancellation) as copy:
                    _receive(connection, offer, copy, partial(transfer.on_progress, inert(name)))
            connection.finish()
            return copies.use(offer.stamp)
        except OSError as error:
            raise InputError(
                f"cannot keep a copy in {copies.folder}: {error.strerror}. XDG_CACHE_HOME names another place"
            ) from error


def _await_offer(connection: Connection) -> _Offer:
    """Return the script's offer, reading past whatever the login scripts print. Raises InputError if it makes none."""
    last_line = b""
    while line := connection.output.readline(CHUNK_BYTES):
        if offer := _OFFER.fullmatch(line):
            return _Offer(offer["packing"].decode(), offer["stamp"].decode(), int(offer["size"]))
        if refusal := _REFUSAL.fullmatch(line):
            raise InputError(_explain_refusal(connection, refusal[1]))
        last_line = line.strip() or last_line
    cause = connection.explain_failed_login(last_line)
    if connection.has_said("Session open refused"):
        raise SessionRefused(cause)
    raise InputError(cause)


def _explain_refusal(connection: Connection, refusal: bytes) -> str:
    connection.finish()
    denied = _CAUSES[b"unreadable"]
    # Only `ls` can tell a missing file from one in a folder that is closed to us.
    if refusal == b"missing" and connection.last_errors().endswith(denied):
        return denied
    return _CAUSES[refusal]


def _receive(connection: Connection, offer: _Offer, copy: IO[bytes], on_progress: Callable[[int, int], None]) -> None:
    """Write the whole file into the copy, or raise InputError."""
    read = _unpacking_read(connection, offer.packing)
    done = 0
    on_progress(done, offer.size)
    with suppress(EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError):
        while done < offer.size:
            chunk = read(min(CHUNK_BYTES, offer.size - done))
            if not chunk:
                break
            done += copy.write(chunk)
            on_progress(done, offer.size)
    status = connection.finish()
    if status or done < offer.size:
        cause = connection.last_errors() or "the connection ended early"
        raise InputError(f"the transfer failed after {done:,} of {offer.size:,} bytes: {cause}")


def _unpacking_read(connection: Connection, packing: str) -> Callable[[int], bytes]:
    """Return a function that reads up to so many of the file's own bytes."""
    output = connection.output
    if packing == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(output, read_size=1 << 12, closefd=False).read1
    if packing == "gzip":
        return gzip.GzipFile(fileobj=output, mode="rb").read1
    return output.read1
