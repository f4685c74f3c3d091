"""Keeps a local copy abreast of a remote file that grows at its end."""

import gzip
import io
import os
import zlib
from pathlib import Path

import zstandard

from ..cancellation import NEVER, Cancellation
from ..errors import InputError
from .shell_words import path_word
from .ssh import SshHost

_PIECE_BYTES = 16 << 20
"""Between two pieces, other questions to the host get their turn."""
_OVERLAP_BYTES = 1 << 10
"""So much of the copy's start and end comes again, to tell a file that has grown from one that was replaced."""

# It follows a line that sets `file`, the bytes that we `have`, and which to send. It prints a line, and then those.
_SCRIPT = r"""
exec 2>/dev/null
unset GZIP
[ -f "$file" ] && size=$(wc -c <"$file") || exit
if [ $size -le $have ]; then echo $size cat; exit; fi
if zstd -V >/dev/null; then set -- zstd -q -c
elif gzip -c >/dev/null; then set -- gzip -1 -c
else set -- cat
fi
echo $size "$1"
{ head -c $overlap <"$file"; tail -c +$((have - overlap + 1)) <"$file" | head -c $((overlap + piece)); } | "$@"
"""


class Replaced(Exception):
    """The remote file no longer starts with what the copy holds."""


class Mirror:
    def __init__(self, host: SshHost, path: str, copy: Path) -> None:
        """`copy` holds the file's start, or is made once there is something to put in it."""
        self._host = host
        self._path = path
        self._copy = copy

    def catch_up(self, cancellation: Cancellation = NEVER) -> None:
        """Add all that is new to the copy. Raises Replaced, InputError, OSError or Cancelled."""
        while self.take_piece(cancellation):
            pass

    def take_piece(self, cancellation: Cancellation = NEVER) -> bool:
        """Add some of what is new, and return whether there is more. A file that is not there has nothing new."""
        have = self._copy.stat().st_size if self._copy.exists() else 0
        overlap = min(have, _OVERLAP_BYTES)
        settings = f"file={path_word(self._path)} have={have} overlap={overlap} piece={_PIECE_BYTES}"
        status, output = self._host.ask(settings + _SCRIPT, cancellation)
        if status:
            return False
        line, _, packed = output.partition(b"\n")
        size_text, packing = line.split()
        size = int(size_text)
        if size < have:
            raise Replaced
        if size == have:
            return False
        new = self._past_overlap(_unpacked(packed, packing), have, overlap)
        # Not by appending: another ncutui may be adding the same bytes to a cached copy.
        with os.fdopen(os.open(self._copy, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as copy:
            copy.seek(have)
            copy.write(new)
        return bool(new) and have + len(new) < size

    def _past_overlap(self, data: bytes, have: int, overlap: int) -> bytes:
        """Return the new bytes among those that came. Raises Replaced if the others are not the copy's."""
        if not have:
            return data
        with self._copy.open("rb") as copy:
            start = copy.read(overlap)
            copy.seek(have - overlap)
            known = start + copy.read(overlap)
        if not data.startswith(known):
            raise Replaced
        return data[len(known) :]


def _unpacked(packed: bytes, packing: bytes) -> bytes:
    most = _PIECE_BYTES + 2 * _OVERLAP_BYTES
    try:
        if packing == b"zstd":
            return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
        if packing == b"gzip":
            return gzip.GzipFile(fileobj=io.BytesIO(packed)).read(most)
    except (EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"its new bytes came damaged: {error}") from error
    return packed
