"""Bytes to text, for the formats that are text."""

import os
from typing import BinaryIO

import webencodings

from ..errors import InputError

MAX_TEXT_BYTES = 1 << 30
GZIP_MAGIC = b"\x1f\x8b"


def decode(raw: bytes) -> str:
    """Return the bytes read as UTF-8, or as what a byte order mark names."""
    text: str = webencodings.decode(raw, "utf-8")[0]
    return text


def read_text(file: BinaryIO) -> str:
    return decode(read_whole(file))


def read_whole(file: BinaryIO) -> bytes:
    """Return the whole file. Raises InputError if it is too large to hold in memory."""
    if os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES:
        raise InputError(
            f"it is no .ncu-rep, and exports and Proton's trees have a limit of {MAX_TEXT_BYTES >> 30} GiB"
        )
    return file.read()
